"""The pages on which people choose a new password."""

from typing import Any

from django import forms
from django.contrib import auth
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from annotation.errors import InputError
from frontend.access import user_of
from frontend.people import accounts, passwords


def password_field(autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(max_length=200, strip=False, widget=widget, **options)


def new_password_field(**options: Any) -> forms.CharField:
    advice = "At least 8 characters. Not only digits, not a common password, and not like your name."
    return password_field("new-password", help_text=advice, **options)


class ResetForm(forms.Form):
    password = new_password_field(label="New password")

    def __init__(self, request: HttpRequest, user: User) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.user = user

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, self.user)
        return password


class ChangeForm(ResetForm):
    current = password_field("current-password", label="Current password")
    field_order = ("current", "password")


@never_cache
@sensitive_post_parameters()
@login_required
def change(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form, changed = ChangeForm(request, user), False
    if form.is_valid():
        try:
            accounts.check_password(user.username, form.cleaned_data["current"], request.META["REMOTE_ADDR"])
        except InputError as error:
            throttled = isinstance(error, accounts.Throttled)
            form.add_error("current", str(error) if throttled else "That is not your current password.")
        else:
            passwords.change_password(user, form.cleaned_data["password"])
            auth.update_session_auth_hash(request, user)
            changed = True
    return render(request, "accounts/password.html", {"form": form, "changed": changed})


@never_cache
@sensitive_post_parameters()
def reset(request: HttpRequest, secret: str) -> HttpResponse:
    user = passwords.user_to_reset(secret)
    if user is None:
        advice = "A password link works once, within a day. Ask the project's lead for another."
        return render(request, "accounts/dead_link.html", {"advice": advice}, status=404)
    form = ResetForm(request, user)
    if form.is_valid():
        try:
            passwords.redeem(secret, user, form.cleaned_data["password"])
        except InputError as error:
            form.add_error(None, str(error))
        else:
            auth.login(request, user)
            return redirect("projects")
    return render(request, "accounts/reset.html", {"form": form, "name": user.username})

"""The pages on which people get in and out."""

import unicodedata
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from annotation.errors import InputError
from frontend.pages import passwords
from frontend.people import accounts, invitations
from pipeline import pay
from pipeline.models import Member


class SignInForm(forms.Form):
    name = forms.CharField(
        max_length=60, widget=forms.TextInput({"autocomplete": "username", "autofocus": True})
    )
    password = passwords.password_field("current-password")

    def clean_name(self) -> str:
        return " ".join(unicodedata.normalize("NFC", self.cleaned_data["name"]).split())


class NewAccountForm(SignInForm):
    password = passwords.new_password_field()

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, User(username=self.cleaned_data.get("name", "")))
        return password


@never_cache
@sensitive_post_parameters()
def login(request: HttpRequest) -> HttpResponse:
    then = request.GET.get("next", "")
    return _account_page(
        request,
        "accounts/login.html",
        SignInForm,
        lambda name, password: accounts.check_password(name, password, request.META["REMOTE_ADDR"]),
        then=then if url_has_allowed_host_and_scheme(then, request.get_host()) else reverse("projects"),
        is_set_up=accounts.is_set_up(),
    )


@require_POST
def logout(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("login")


@never_cache
@sensitive_post_parameters()
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if accounts.is_set_up() or not accounts.links(secret).filter(user=None).exists():
        return _dead_link(
            request, "A set-up link works once. For a new one, restart a server that has no lead."
        )
    return _account_page(
        request, "accounts/setup.html", NewAccountForm, accounts.create_first_lead, then=reverse("projects")
    )


@never_cache
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    link = accounts.links(secret).filter(user__is_active=True).first()
    if link is None:
        return _dead_link(request, "Start the demo again to get a new one.")
    auth.login(request, link.user)
    return redirect("projects")


@never_cache
@sensitive_post_parameters()
def join(request: HttpRequest, code: str) -> HttpResponse:
    invitation = invitations.usable().filter(code=code).select_related("project").first()
    if invitation is None:
        return _dead_link(
            request,
            "It is used up, expired, withdrawn or not copied whole. If you have joined already, sign in. "
            "If not, ask the project's lead for another.",
        )
    project = invitation.project
    home = reverse("project", args=[project.pk])
    rate = pay.rate_in_words(project) if invitation.role == Member.Role.WORKER else ""
    context = {"project": project, "role": invitation.role, "rate": rate}

    def sign_up(name: str, password: str) -> User:
        accounts.throttle_joining(request)
        return invitations.sign_up(invitation, name, password)

    if not isinstance(request.user, User):
        return _account_page(request, "accounts/join.html", NewAccountForm, sign_up, then=home, **context)
    if request.method != "POST":
        return render(request, "accounts/join.html", context)
    try:
        invitations.accept(invitation, request.user)
    except InputError as error:
        return _dead_link(request, str(error))
    return redirect(home)


def _account_page(
    request: HttpRequest,
    template: str,
    form_class: type[SignInForm],
    get_user: Callable[[str, str], User],
    *,
    then: str,
    **context: Any,
) -> HttpResponse:
    """Ask for a name and password, and sign in whoever `get_user` makes of them."""
    form = form_class(request.POST if request.method == "POST" else None)
    status = 200
    if form.is_valid():
        try:
            auth.login(request, get_user(form.cleaned_data["name"], form.cleaned_data["password"]))
            return redirect(then)
        except InputError as error:
            form.add_error(None, str(error))
            status = 429 if isinstance(error, accounts.Throttled) else 200
    return render(request, template, {"form": form, **context}, status=status)


def _dead_link(request: HttpRequest, advice: str) -> HttpResponse:
    return render(request, "accounts/dead_link.html", {"advice": advice}, status=404)

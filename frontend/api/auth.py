from copy import copy
from typing import Any

from django.contrib.auth.models import User
from django.http import QueryDict
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from frontend.models import digest_of


class TokenAuthentication(BaseAuthentication):
    """`Authorization: Bearer TOKEN`, checked in one statement."""

    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        try:
            return User.objects.get(tokens__digest=digest_of(secret.strip()), is_active=True), None
        except User.DoesNotExist:
            raise AuthenticationFailed("This token is unknown or has been revoked.") from None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BrowserAuthentication(SessionAuthentication):
    """Takes the CSRF token from its header only, so that no upload is read before its sender is allowed."""

    def enforce_csrf(self, request: Request) -> None:
        bodiless: Any = copy(request._request)
        bodiless.POST = QueryDict()
        super().enforce_csrf(bodiless)

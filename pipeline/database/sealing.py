"""Secrets that must be read back, encrypted under the server's key so that the database alone hides them."""

from base64 import urlsafe_b64encode
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def seal(secret: str) -> str:
    return secret and _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    """Empty if it was sealed under another key."""
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return ""


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(urlsafe_b64encode(salted_hmac("sealing", "", algorithm="sha256").digest()))

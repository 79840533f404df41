"""Reaching the model's processes."""

import zlib
from collections.abc import Sequence
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from importlib.util import find_spec
from urllib.parse import urlsplit

import msgspec
from django.conf import settings
from django.utils.crypto import salted_hmac

from pipeline.assist.messages import AssistReply, Inquiry, ModelDownError, NotYetError, Photo, Prompt, Status

CLICK_SECONDS = 1.5
GLANCE_SECONDS = 0.3


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers")))


def authorization() -> str:
    return f"Bearer {salted_hmac('crowdmask.assist', 'model', algorithm='sha256').hexdigest()}"


def status() -> Status:
    """Of several processes, that of the first which is not ready."""
    if not settings.ASSIST_URLS:
        return "off" if is_installed() else "not_installed"
    for url in settings.ASSIST_URLS:
        try:
            found: Status = msgspec.json.decode(_post(url, "/status", None, GLANCE_SECONDS))
        except ModelDownError:
            return "down"
        if found != "ready":
            return found
    return "ready"


def ask(inquiry: Inquiry) -> AssistReply:
    if not settings.ASSIST_URLS:
        raise ModelDownError
    reply = _post(_url_for(inquiry.prompt.photo), "/masks", inquiry, CLICK_SECONDS)
    return msgspec.json.decode(reply, type=AssistReply)


def expect(prompts: Sequence[Prompt]) -> None:
    """Tell each process what it will be asked next, soonest first."""
    for url in settings.ASSIST_URLS:
        with suppress(ModelDownError):
            _post(url, "/expect", [each for each in prompts if _url_for(each.photo) == url], GLANCE_SECONDS)


def _url_for(photo: Photo) -> str:
    """Always the same one, so that a photo is encoded once."""
    urls: list[str] = settings.ASSIST_URLS
    return urls[zlib.crc32(photo.file.encode()) % len(urls)]


def _post(url: str, path: str, content: object, seconds: float) -> bytes:
    address = urlsplit(url)
    connect = HTTPSConnection if address.scheme == "https" else HTTPConnection
    try:
        with closing(connect(address.netloc, timeout=seconds)) as connection:
            connection.request("POST", path, msgspec.json.encode(content), {"Authorization": authorization()})
            response = connection.getresponse()
            body = response.read()
    except (OSError, HTTPException) as error:
        raise ModelDownError from error
    if response.status == HTTPStatus.ACCEPTED:
        raise NotYetError
    if response.status != HTTPStatus.OK:
        raise ModelDownError
    return body

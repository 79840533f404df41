"""Every API error is `{"detail": "one readable message"}`."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import Http404
from rest_framework.exceptions import NotFound, ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.errors import InputError
from frontend.outages import RETRY, status_of
from pipeline.background.outages import outage_behind

log = logging.getLogger(__name__)


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if outage := outage_behind(error):
        log.error("%s %s", outage.value, error)
        return Response({"detail": outage.value}, status_of(outage), headers=RETRY)
    match error:
        case InputError():
            error = ParseError(str(error))
        case ValidationError():
            error = ParseError(_in_words(error.detail))
        case TooManyFilesSent():
            error = ParseError("That is too many files for one request. Send them in batches, or as a zip.")
        case RequestDataTooBig():
            error = ParseError("The request is too large.")
        case Http404():
            error = NotFound()
    return exception_handler(error, context)


def _in_words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(
            _in_words(errors) if field == "non_field_errors" else f"{field}: {_in_words(errors)}"
            for field, errors in detail.items()
        )
    if isinstance(detail, list):
        return " ".join(map(_in_words, detail))
    return str(detail)

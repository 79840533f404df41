"""What the lead's routes share."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.errors import InputError
from frontend.access import led_project
from frontend.guards import LARGEST_INTEGER
from pipeline.models import Project

M = TypeVar("M", bound=Model)
Serializer = serializers.Serializer[Any]

# COCO's training photos are a zip of 18 GB.
LARGEST_UPLOAD = 64 * 2**30
DEEPEST = 20
TOO_DEEP = f"The request is nested deeper than the limit of {DEEPEST} levels."
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class LeadView(APIView):
    """For the project's leads only."""

    project: Project

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.project = led_project(request, self.kwargs.pop("project_id"))


class FileView(LeadView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple[BaseRenderer, str]:
        """A client that accepts only the file's own type is no reason to refuse."""
        return super().perform_content_negotiation(request, force=True)


class Pages(CursorPagination):
    """By cursor, so that the last page costs what the first does."""

    page_size = 200


class PagedView(LeadView):
    pagination_class = Pages
    ordering = "id"

    def page(self, rows: QuerySet[M], serializer: type[serializers.BaseSerializer[M]]) -> Response:
        return self.page_as(rows, lambda page: serializer(page, many=True).data)

    def page_as(self, rows: QuerySet[Any, Any], serialize: Callable[[Any], Any]) -> Response:
        pages = Pages()
        pages.ordering = self.ordering
        try:
            page = pages.paginate_queryset(rows, self.request, self)
        except (ValueError, ValidationError) as error:
            raise NotFound(pages.invalid_cursor_message) from error
        return pages.get_paginated_response(serialize(page))


def valid(serializer: type[Serializer], request: Request) -> dict[str, Any]:
    """The request's body. A misspelt field is refused, where DRF would drop it in silence."""
    try:
        body = serializer(data=_storable(request.data))
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    body.is_valid(raise_exception=True)
    if unknown := set(request.data) - set(body.fields):
        raise InputError(f"There is no field called {min(unknown)}. Choose from {', '.join(body.fields)}.")
    # Again, as fields make numbers of text such as "NaN".
    return dict(_storable(body.validated_data))


def valid_query(serializer: type[Serializer], request: Request) -> dict[str, Any]:
    query = serializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    return dict(query.validated_data)


def _storable(value: Any, depth: int = 0) -> Any:
    """The value, if both databases can hold all that is in it."""
    if depth > DEEPEST:
        raise InputError(TOO_DEEP)
    match value:
        case str() if UNSTORABLE.search(value):
            raise InputError("The request holds a NUL character, or half of a surrogate pair.")
        case int() if abs(value) > LARGEST_INTEGER:
            raise InputError("The request holds a whole number of more than 64 bits.")
        case float() if not math.isfinite(value):
            raise InputError("The request holds a number that is not finite.")
        case Mapping() | list():
            for each in (*value, *value.values()) if isinstance(value, Mapping) else value:
                _storable(each, depth + 1)
    return value


def counts(name: str, *fields: str) -> serializers.BaseSerializer[Any]:
    """The schema of a reply made of whole numbers."""
    return inline_serializer(name, {field: serializers.IntegerField() for field in fields})


def still_counting() -> Response:
    return Response({"detail": "This is being counted for the first time. Ask again shortly."}, status=202)


def saved_as(name: str) -> dict[str, str]:
    """The headers that make a reply a download."""
    return {"Content-Disposition": content_disposition_header(True, name) or ""}


def file_stem(project: Project) -> str:
    return slugify(project.name, allow_unicode=True) or "dataset"

"""What the lead's routes share."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.pagination import CursorPagination
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.errors import InputError
from frontend.access import led_project
from pipeline.models import Project

M = TypeVar("M", bound=Model)
Serializer = serializers.Serializer[Any]


class LeadView(APIView):
    """A route under a project, for its leads only."""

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
        pages = Pages()
        pages.ordering = self.ordering
        page = pages.paginate_queryset(rows, self.request, self)
        return pages.get_paginated_response(serializer(page, many=True).data)  # type: ignore[arg-type]


def valid(serializer: type[Serializer], request: Request) -> dict[str, Any]:
    """The request's body. A misspelt field is refused, where DRF would drop it in silence."""
    body = serializer(data=request.data)
    body.is_valid(raise_exception=True)
    if unknown := set(request.data) - set(body.fields):
        raise InputError(f"There is no field called {min(unknown)}. Choose from {', '.join(body.fields)}.")
    return dict(body.validated_data)


def counts(name: str, *fields: str) -> serializers.BaseSerializer[Any]:
    """The schema of a reply made of whole numbers."""
    return inline_serializer(name, {field: serializers.IntegerField() for field in fields})


def still_counting() -> Response:
    return Response({"detail": "This is being counted for the first time. Ask again shortly."}, status=202)

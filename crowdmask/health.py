"""Routes that do nothing but show that the server works."""

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Healthy means able to save answers, which takes the database and nothing else."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


@extend_schema(tags=["Tokens"], summary="Check that a token works", responses={200: dict})
@api_view()
def ping(request: Request) -> Response:
    return Response({})

"""What is refused before a view, or Django's CSRF check, reads a request."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

LARGEST_INTEGER = 2**63 - 1


class RequestGuard(MiddlewareMixin):
    """Django puts no limit on files, and would store anybody's. A view that takes them has `largest_body`."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], args: object, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        if any(isinstance(value, int) and value > LARGEST_INTEGER for value in kwargs.values()):
            raise Http404
        # PostgreSQL cannot even look for one.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse({"detail": "The address holds a NUL character."}, status=400)
        limit = getattr(getattr(view, "cls", None), "largest_body", settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
        if _length(request) > limit:
            detail = f"The request is too large. The limit is {limit // 2**20:,} MB."
            return JsonResponse({"detail": detail}, status=413)
        return None


def _length(request: HttpRequest) -> int:
    """Django reads no more than this."""
    try:
        return int(request.META.get("CONTENT_LENGTH", ""))
    except ValueError:
        return 0

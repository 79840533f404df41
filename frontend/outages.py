"""What a request gets while the disk is full, or the database or storage is away."""

import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from pipeline.background.outages import Outage, outage_behind

RETRY = {"Retry-After": "5"}


def status_of(outage: Outage) -> int:
    return 507 if outage is Outage.FULL else 503


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which also sees what middleware raises."""
    outage = outage_behind(sys.exc_info()[1])
    if outage is None:
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": outage.value}, status=status_of(outage), headers=RETRY)
    # Without the request, whose user is in the database.
    page = render_to_string("outage.html", {"cause": outage.value})
    return HttpResponse(page, status=status_of(outage), headers=RETRY)

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

from crowdmask.metrics.counting import count_request

View = Callable[[HttpRequest], HttpResponseBase]

requests_log = logging.getLogger("crowdmask.requests")


def content_security_policy(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", settings.CONTENT_SECURITY_POLICY)
        return response

    return respond


def client_address(get_response: View) -> View:
    """Each proxy appends its caller to the header. Anything before that is the client's own claim."""
    if not settings.PROXIES:
        raise MiddlewareNotUsed

    def respond(request: HttpRequest) -> HttpResponseBase:
        callers = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
        # A health check comes through no proxy.
        with suppress(IndexError, ValueError):
            request.META["REMOTE_ADDR"] = str(ip_address(callers[-settings.PROXIES].strip()))
        return get_response(request)

    return respond


def observe(get_response: View) -> View:
    """Count and log each request by its route's name, as its path may hold a secret."""
    if not (settings.METRICS_TOKEN or settings.LOG_FORMAT == "json"):
        raise MiddlewareNotUsed

    def respond(request: HttpRequest) -> HttpResponseBase:
        began = time.perf_counter()
        response = get_response(request)
        seconds = time.perf_counter() - began
        route = request.resolver_match.view_name if request.resolver_match else "other"
        if settings.METRICS_TOKEN:
            count_request(route, response.status_code, seconds)
        fields = {
            "method": request.method,
            "route": route,
            "status": response.status_code,
            "ms": round(1000 * seconds, 1),
            "address": request.META.get("REMOTE_ADDR"),
        }
        requests_log.info("request", extra={"fields": fields})
        return response

    return respond

"""A lead's pages within a project. They only read: their forms post to the API."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from frontend.access import led_project

Context = dict[str, Any]


def lead_page(context_of: Callable[..., Context]) -> Callable[..., HttpResponse]:
    """Make a view, for the project's leads only, that renders the template named after the function."""

    @login_required
    @wraps(context_of)
    def view(request: HttpRequest, project_id: int, **ids: int) -> HttpResponse:
        project = led_project(request, project_id)
        context = {"project": project, "leads": True, **context_of(request, project, **ids)}
        return render(request, f"lead/{context_of.__name__}.html", context)

    return view

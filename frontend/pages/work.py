from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie

from frontend.access import led_project, membership


@login_required
@ensure_csrf_cookie
def work(request: HttpRequest, project_id: int) -> HttpResponse:
    making_gold = request.GET.get("gold") == "1"
    project = led_project(request, project_id) if making_gold else membership(request, project_id).project
    return render(request, "work/page.html", {"project": project, "making_gold": making_gold})

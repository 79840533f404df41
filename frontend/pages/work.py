from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import ensure_csrf_cookie

from frontend.access import membership


@login_required
@ensure_csrf_cookie
def work(request: HttpRequest, project_id: int) -> HttpResponse:
    return render(request, "work/page.html", {"project": membership(request, project_id).project})

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.http import require_safe
from drf_spectacular.views import SpectacularJSONAPIView


@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Healthy means able to save answers, which takes the database and nothing else."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("healthz", health, name="health"),
    path("api/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("", include("frontend.urls")),
]

from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from crowdmask.health import health, ping

urlpatterns = [
    path("healthz", health, name="health"),
    path("api/ping/", ping, name="ping"),
    path("api/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("", include("frontend.urls")),
]

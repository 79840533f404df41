from django.urls import include, path
from drf_spectacular.views import SpectacularJSONAPIView

from crowdmask.health import health, ping
from crowdmask.metrics.page import metrics

handler500 = "frontend.outages.server_error"
urlpatterns = [
    path("healthz", health, name="health"),
    path("metrics", metrics, name="metrics"),
    path("api/ping/", ping, name="ping"),
    path("api/schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("", include("frontend.urls")),
]

from django.urls import path

from frontend.api import amodal

urlpatterns = [
    path("repeats/", amodal.Repeats.as_view(), name="api-repeats"),
    path("agreement/", amodal.Agreement.as_view(), name="api-agreement"),
]

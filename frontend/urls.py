from django.urls import include, path

from frontend.pages import work

urlpatterns = [
    path("api/", include("frontend.api.urls")),
    path("projects/<int:project_id>/work/", work.work, name="work"),
]

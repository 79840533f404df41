from django.urls import include, path

from frontend.pages import (
    accounts,
    amodal,
    developers,
    duplicates,
    importing,
    lead,
    projects,
    quality,
    releases,
    scoring,
    vocabulary,
    work,
)

in_project = [
    path("", projects.project, name="project"),
    path("work/", work.work, name="work"),
    path("images/", lead.images, name="images"),
    path("duplicates/", duplicates.duplicates, name="duplicates"),
    path("people/", lead.people, name="people"),
    path("people/<int:member_id>/", quality.worker, name="worker"),
    path("people/<int:member_id>/revoke/", quality.revoke, name="revoke"),
    path("gold/", quality.gold, name="gold"),
    path("flags/", lead.flags, name="flags"),
    path("completion/", amodal.completion, name="completion"),
    path("agreement/", amodal.agreement, name="agreement"),
    path("export/", lead.export, name="export"),
    path("settings/", lead.settings, name="settings"),
    *vocabulary.urlpatterns,
    *importing.urlpatterns,
    *releases.urlpatterns,
    *scoring.urlpatterns,
]

urlpatterns = [
    path("api/", include("frontend.api.urls")),
    path("", projects.projects, name="projects"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("projects/<int:project_id>/", include(in_project)),
    path("tokens/", developers.tokens, name="tokens"),
    path("api/", developers.reference, name="reference"),
    path("login/", accounts.login, name="login"),
    path("logout/", accounts.logout, name="logout"),
    path("setup/<str:secret>/", accounts.setup, name="setup"),
    path("enter/<str:secret>/", accounts.enter, name="enter"),
    path("join/<str:code>/", accounts.join, name="join"),
]

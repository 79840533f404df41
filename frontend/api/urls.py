from django.urls import include, path

from frontend.api import (
    annotations,
    flags,
    gold,
    images,
    jobs,
    people,
    projects,
    standings,
    tokens,
    vocabulary,
    work,
)

in_project = [
    path("", projects.OneProject.as_view(), name="api-project"),
    path("progress/", projects.ProjectProgress.as_view(), name="api-progress"),
    path("images/", images.Images.as_view(), name="api-images"),
    path("images/<int:image_id>/photo/", images.Photo.as_view(), name="api-photo"),
    path("images/<int:image_id>/thumbnail/", images.Thumbnail.as_view(), name="api-thumbnail"),
    path("categories/", vocabulary.Categories.as_view(), name="api-categories"),
    path("categories/<int:category_id>/", vocabulary.OneCategory.as_view(), name="api-category"),
    path("categories/<int:category_id>/merge/", vocabulary.Merge.as_view(), name="api-merge"),
    path("vocabulary/", vocabulary.Vocabulary.as_view(), name="api-vocabulary"),
    path("vocabulary/pass/", vocabulary.Pass.as_view(), name="api-pass"),
    path("invitations/", people.Invitations.as_view(), name="api-invitations"),
    path("invitations/<int:invitation_id>/", people.OneInvitation.as_view(), name="api-invitation"),
    path("members/", people.Members.as_view(), name="api-members"),
    path("members/<int:member_id>/", people.OneMember.as_view(), name="api-member"),
    path("members/<int:member_id>/standings/", standings.Standings.as_view(), name="api-standings"),
    path("members/<int:member_id>/pauses/<slug:stage>/", standings.Pause.as_view(), name="api-pause"),
    path("members/<int:member_id>/revocation/", standings.Revocation.as_view(), name="api-revocation"),
    path("annotations/", annotations.Annotations.as_view(), name="api-annotations"),
    path("gold/", gold.Pool.as_view(), name="api-gold"),
    path("gold/authoring/", gold.Authoring.as_view(), name="api-authoring"),
    path("gold/promotion/", gold.Promotion.as_view(), name="api-promotion"),
    path("gold/images/", gold.GoldImages.as_view(), name="api-gold-images"),
    path("gold/images/<int:image_id>/", gold.GoldImage.as_view(), name="api-gold-image"),
    path("gold/doubtful/", gold.Doubtful.as_view(), name="api-doubtful"),
    path("gold/<int:gold_id>/", gold.OneGold.as_view(), name="api-one-gold"),
    path("gold/<int:gold_id>/vouch/", gold.Vouch.as_view(), name="api-vouch"),
    path("flags/", flags.Flags.as_view(), name="api-flags"),
    path("flags/<int:question_id>/send-back/", flags.SendBack.as_view(), name="api-send-back"),
    path("flags/<int:question_id>/give-up/", flags.GiveUp.as_view(), name="api-give-up"),
    path("exports/", jobs.Exports.as_view(), name="api-exports"),
    path("exports/<uuid:job_id>/download/", jobs.Download.as_view(), name="api-download"),
    path("jobs/<uuid:job_id>/", jobs.OneJob.as_view(), name="api-job"),
]

urlpatterns = [
    # First, as they are by far the busiest.
    *work.urlpatterns,
    path("projects/", projects.Projects.as_view(), name="api-projects"),
    path("projects/<int:project_id>/", include(in_project)),
    path("tokens/", tokens.Tokens.as_view(), name="api-tokens"),
    path("tokens/<int:token_id>/", tokens.OneToken.as_view(), name="api-token"),
]

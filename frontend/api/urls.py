from django.urls import include, path

from frontend.api import flags, images, jobs, people, projects, tokens, vocabulary, work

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

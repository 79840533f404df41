from django.urls import path

from frontend.api import precision

urlpatterns = [
    path("audit/", precision.Sample.as_view(), name="api-audit-sample"),
    path("audit/masks/", precision.SampledMasks.as_view(), name="api-audit-masks"),
    path("audit/masks/<int:audited_id>/", precision.Verdict.as_view(), name="api-audit-verdict"),
]

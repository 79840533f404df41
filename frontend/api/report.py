import msgspec
from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import FileView, LeadView, Serializer, file_stem, saved_as
from frontend.api.jobs import JobSerializer, started
from pipeline import report as reports


class KeptReportSerializer(Serializer):
    report = serializers.DictField(allow_null=True, help_text="As `crowdmask report --json` prints it.")
    at = serializers.DateTimeField(allow_null=True, help_text="The moment that it shows.")
    job = JobSerializer(allow_null=True, help_text="A newer report that is under way, or has failed.")


@extend_schema(tags=["Report"])
class LatestReport(LeadView):
    @extend_schema(summary="Read the last dataset report", responses=KeptReportSerializer)
    def get(self, request: Request) -> Response:
        job = reports.unfinished(self.project)
        report, at = reports.latest(self.project) or (None, None)
        return Response(
            KeptReportSerializer({"report": msgspec.to_builtins(report), "at": at, "job": job}).data
        )

    @extend_schema(summary="Make a new dataset report", request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        return started(reports.start(self.project))


@extend_schema(tags=["Report"])
class ReportFile(FileView):
    @extend_schema(summary="Download the last dataset report", responses={(200, "text/html"): bytes})
    def get(self, request: Request) -> HttpResponse:
        if not (kept := reports.latest(self.project)):
            raise Http404("No report has been made yet.")
        content = reports.html(kept.report, f"Dataset report of {kept.at:%Y-%m-%d, %H:%M} UTC")
        return HttpResponse(content, headers=saved_as(f"{file_stem(self.project)}-report.html"))

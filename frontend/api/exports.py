"""Exports of the dataset as it stands."""

from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.export import FORMATS
from frontend.api.base import FileView, LeadView, Serializer, file_stem, valid
from frontend.api.jobs import JobSerializer, started
from pipeline.files import transfers
from pipeline.models import Job


class ExportSerializer(JobSerializer):
    options = serializers.DictField(source="arguments")
    download = serializers.SerializerMethodField(help_text="Where the zip is, once the job is done.")

    class Meta:
        model = Job
        fields = (*JobSerializer.Meta.fields, "options", "download")

    def get_download(self, job: Job) -> str:
        return reverse("api-download", args=[job.project_id, job.pk])


class NewExportSerializer(Serializer):
    format = serializers.ChoiceField(list(FORMATS))
    images = serializers.BooleanField(default=True, help_text="Include the photos.")
    partial = serializers.BooleanField(  # type: ignore[assignment]
        default=False, help_text="Keep the images that the format would leave out."
    )


@extend_schema(tags=["Exports"])
class Exports(LeadView):
    parser_classes = (JSONParser,)

    @extend_schema(summary="List the latest exports", responses=ExportSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(ExportSerializer(transfers.exports(self.project), many=True).data)

    @extend_schema(summary="Start an export", request=NewExportSerializer, responses={202: ExportSerializer})
    def post(self, request: Request) -> Response:
        job = transfers.start_export(self.project, **valid(NewExportSerializer, request))
        return started(job, ExportSerializer)


@extend_schema(tags=["Exports"])
class Download(FileView):
    @extend_schema(summary="Download a finished export", responses={(200, "application/zip"): bytes})
    def get(self, request: Request, job_id: UUID) -> FileResponse:
        job = get_object_or_404(transfers.exports(self.project), pk=job_id, state=Job.State.DONE)
        name = f"{file_stem(self.project)}-{job.arguments['format']}-{job.created_at:%Y%m%d-%H%M}.zip"
        return FileResponse(transfers.open_export(job), as_attachment=True, filename=name)

"""Picking up an upload, and the stand-ins for a worker's routes that a preview uses."""

import msgspec
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from frontend.api.base import FileView, LeadView, Serializer, valid
from frontend.api.photos import photo_response
from frontend.api.proposals import NewProposalSerializer
from frontend.api.work import decoded
from pipeline.engine.messages import WorkReply, WorkRequest
from pipeline.engine.preview import preview_tasks
from pipeline.files import transfers


class HashesSerializer(Serializer):
    hashes = serializers.ListField(
        child=serializers.RegexField(r"^[0-9a-f]{64}$"),
        max_length=500,
        help_text="Each file's SHA-256, in lower-case hexadecimal.",
    )


@extend_schema(tags=["Images"])
class Received(LeadView):
    @extend_schema(
        summary="Ask which files need not be uploaded",
        request=HashesSerializer,
        responses=inline_serializer("Received", {"received": serializers.DictField()}),
    )
    def post(self, request: Request) -> Response:
        """`received` maps each hash that the server has to null, or to the job that has yet to read it."""
        found = transfers.received(self.project, valid(HashesSerializer, request)["hashes"])
        urls = {
            sha256: job and reverse("api-job", args=[job.project_id, job.pk]) for sha256, job in found.items()
        }
        return Response({"received": urls})


@extend_schema(exclude=True)
class PreviewWork(LeadView):
    def get(self, request: Request, stage: str) -> Response:
        return Response([])

    def post(self, request: Request, stage: str) -> HttpResponse:
        work = decoded(request, WorkRequest)
        if stage not in self.project.stage_names:
            raise InputError(f"This project has no stage called {stage}.")
        # Nothing is held for anyone, so a page that still shows a task needs no other.
        tasks = [] if work.renew or not work.want else preview_tasks(self.project, stage, work.want)
        reply = WorkReply(saved=[], tasks=tasks, idle=None, lessons=[])
        return HttpResponse(msgspec.json.encode(reply), content_type="application/json")


@extend_schema(exclude=True)
class PreviewProposal(LeadView):
    def post(self, request: Request, stage: str) -> Response:
        return Response({"name": valid(NewProposalSerializer, request)["name"]})


@extend_schema(exclude=True)
class PreviewPhoto(FileView):
    def get(self, request: Request, image_id: int) -> FileResponse:
        return photo_response(request, get_object_or_404(self.project.images, pk=image_id))


urlpatterns = [
    path("images/received/", Received.as_view(), name="api-received"),
    path("preview/<slug:stage>/work/", PreviewWork.as_view(), name="api-preview"),
    path("preview/<slug:stage>/propose/", PreviewProposal.as_view(), name="api-preview-propose"),
    path("preview/images/<int:image_id>/", PreviewPhoto.as_view(), name="api-preview-photo"),
]

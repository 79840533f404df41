"""Stand-ins for a worker's routes, with which a lead previews the tasks. They save nothing."""

import msgspec
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from frontend.api.base import FileView, LeadView, valid
from frontend.api.photos import photo_response
from frontend.api.proposals import NewProposalSerializer
from frontend.api.work import decoded
from pipeline.engine.messages import WorkReply, WorkRequest
from pipeline.engine.preview import preview_tasks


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

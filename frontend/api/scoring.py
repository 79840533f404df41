from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.scoring import Iou, Task, summary
from annotation.sources import clean_name
from frontend.api.base import LARGEST_UPLOAD, LeadView, PagedView, Serializer, valid
from frontend.api.jobs import JobSerializer, started
from pipeline.models import Job
from pipeline.releases import scoring

MAX_NAME = 100


class NewScoringSerializer(Serializer):
    file = serializers.FileField(help_text="The predictions, as JSON or in a zip.")
    release = serializers.IntegerField(min_value=1, max_value=2**31 - 1, help_text="The release's number.")
    split = serializers.CharField(max_length=20, help_text="`train`, `val` or `test`.")
    task = serializers.ChoiceField([each.value for each in Task])
    iou = serializers.ChoiceField(
        [each.value for each in Iou], required=False, help_text="For lvis and coco. By default masks, if any."
    )
    name = serializers.CharField(max_length=MAX_NAME, required=False, help_text="By default the file's.")


class ScoringSerializer(JobSerializer):
    name = serializers.CharField(source="arguments.name")
    release = serializers.IntegerField(source="arguments.release")
    split = serializers.CharField(source="arguments.split")
    task = serializers.CharField(source="arguments.task")
    result = serializers.DictField(help_text="Once it is done, what `crowdmask evaluate --json` prints.")

    class Meta:
        model = Job
        fields = (*JobSerializer.Meta.fields, "name", "release", "split", "task")

    def get_url(self, job: Job) -> str:
        return reverse("api-scoring", args=[job.project_id, job.pk])


class BriefScoringSerializer(ScoringSerializer):
    def to_representation(self, instance: Job) -> dict[str, Any]:
        return super().to_representation(instance) | {"result": summary(instance.result)}


@extend_schema(tags=["Scoring"])
class Scorings(PagedView):
    parser_classes = (MultiPartParser,)
    largest_body = LARGEST_UPLOAD
    ordering = "-created_at"

    @extend_schema(summary="List the scorings, newest first", responses=BriefScoringSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(scoring.scorings(self.project), BriefScoringSerializer)

    @extend_schema(
        summary="Score predictions against a release",
        request=NewScoringSerializer,
        responses={202: ScoringSerializer},
    )
    def post(self, request: Request) -> Response:
        body = valid(NewScoringSerializer, request)
        job = scoring.start_scoring(
            self.project,
            body["file"],
            name=body.get("name") or clean_name(body["file"].name)[-MAX_NAME:],
            release=body["release"],
            split=body["split"],
            task=Task(body["task"]),
            iou=Iou(body["iou"]) if body.get("iou") else None,
        )
        return started(job, ScoringSerializer)


@extend_schema(tags=["Scoring"])
class OneScoring(LeadView):
    @extend_schema(summary="Get a scoring, with each category's figures", responses=ScoringSerializer)
    def get(self, request: Request, job_id: UUID) -> Response:
        return Response(ScoringSerializer(get_object_or_404(scoring.scorings(self.project), pk=job_id)).data)

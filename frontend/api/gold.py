from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct, to_builtins
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Image, Sheet
from frontend.access import user_of
from frontend.api.base import LeadView, PagedView, Serializer, counts, valid
from frontend.api.images import ImageSerializer
from frontend.api.jobs import JobSerializer, started
from frontend.api.schema import struct_schema
from pipeline.gold import pool, sources
from pipeline.models import Gold, Project
from pipeline.oversight.log import log
from pipeline.oversight.queue import doubtful_gold, subject_of
from pipeline.stages import stages_of

RETIRED = counts("Retired", "retired")


class StageGold(Struct):
    """One worker gets at most `per_worker` of the questions, as some would give others away."""

    stage: str
    title: str
    by_source: dict[str, int]
    per_worker: int


class GoldSummary(Struct):
    doubtful: int
    authoring_left: int
    stages: list[StageGold]


def summary_of(project: Project) -> GoldSummary:
    rows = project.gold.filter(state=Gold.State.ACTIVE).values_list("stage", "source").annotate(Count("pk"))
    found = {(stage, source): count for stage, source, count in rows}
    sizes = pool.sizes(project)
    stages = [
        StageGold(
            stage.name,
            stage.title,
            {source: found.get((stage.name, source), 0) for source in Gold.Source.values},
            sizes[stage.name],
        )
        for stage in stages_of(project)
    ]
    return GoldSummary(doubtful_gold(project).count(), sources.authoring_left(project), stages)


def unretired_gold(project: Project) -> QuerySet[Gold]:
    return project.gold.exclude(state=Gold.State.RETIRED)


def gold_images(project: Project) -> QuerySet[Image]:
    return Image.objects.filter(id__in=gold_sheets(project).values("image"))


def gold_sheets(project: Project) -> QuerySet[Sheet]:
    unretired = Gold.objects.filter(question__sheet=OuterRef("pk")).exclude(state=Gold.State.RETIRED)
    return Sheet.objects.filter(Exists(unretired), replica__dataset=project, replica__name="gold")


class DoubtfulGoldSerializer(serializers.ModelSerializer[Gold]):
    id = serializers.IntegerField(source="pk")
    image = serializers.IntegerField(source="question.sheet.image_id")
    category = serializers.IntegerField(source="question.category_id", allow_null=True)
    state = serializers.CharField(help_text="`suspect` gold is not asked. Flagged gold stays `active`.")

    class Meta:
        model = Gold
        fields = ("id", "stage", "state", "image", "category", "view", "solution", "passed", "failed", "flag")


class SampleSerializer(Serializer):
    count = serializers.IntegerField(
        min_value=1, max_value=sources.MOST_IMAGES, default=sources.USUAL_IMAGES, help_text="How many images."
    )


class PromotionSerializer(SampleSerializer):
    images = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**53),
        max_length=sources.MOST_IMAGES,
        required=False,
        help_text="Image ids, in place of a random sample.",
    )


@extend_schema(tags=["Gold"])
class Pool(LeadView):
    @extend_schema(summary="Count the gold, by stage and source", responses=struct_schema(GoldSummary))
    def get(self, request: Request) -> Response:
        return Response(to_builtins(summary_of(self.project)))

    @extend_schema(summary="Retire all gold", operation_id="retire_all_gold", responses={200: RETIRED})
    def delete(self, request: Request) -> Response:
        return Response({"retired": pool.retire(self.project, self.project.gold.all())})


@extend_schema(tags=["Gold"])
class Authoring(LeadView):
    @extend_schema(
        summary="Set images aside to annotate as gold",
        request=SampleSerializer,
        responses=counts("SetAside", "images"),
    )
    def post(self, request: Request) -> Response:
        """Leads get their tasks from `work/`, with `making_gold`."""
        return Response({"images": sources.begin_authoring(self.project, **valid(SampleSerializer, request))})


@extend_schema(tags=["Gold"])
class Promotion(LeadView):
    @extend_schema(
        summary="Make gold of finished images", request=PromotionSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        job = sources.promote(self.project, **valid(PromotionSerializer, request))
        return started(job)


@extend_schema(tags=["Gold"])
class GoldImages(PagedView):
    @extend_schema(summary="List the images that have gold", responses=ImageSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(gold_images(self.project), ImageSerializer)


@extend_schema(tags=["Gold"])
class GoldImage(LeadView):
    @extend_schema(summary="Retire an image's gold", responses={200: RETIRED})
    def delete(self, request: Request, image_id: int) -> Response:
        image = get_object_or_404(self.project.images, pk=image_id)
        gold = self.project.gold.filter(question__sheet__image=image)
        return Response({"retired": pool.retire(self.project, gold)})


@extend_schema(tags=["Gold"])
class Doubtful(PagedView):
    ordering = "pk"

    @extend_schema(summary="List suspect and flagged gold", responses=DoubtfulGoldSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(doubtful_gold(self.project), DoubtfulGoldSerializer)


@extend_schema(tags=["Gold"])
class OneGold(LeadView):
    @extend_schema(summary="Retire one gold question", responses={204: None})
    @transaction.atomic
    def delete(self, request: Request, gold_id: int) -> Response:
        gold = get_object_or_404(self.project.gold, pk=gold_id)
        pool.retire(self.project, self.project.gold.filter(pk=gold.pk))
        log(self.project, user_of(request), "retired_gold", **subject_of(gold.question))
        return Response(status=204)


@extend_schema(tags=["Gold"])
class Vouch(LeadView):
    @extend_schema(summary="Say that suspect or flagged gold is right", request=None, responses={204: None})
    @transaction.atomic
    def post(self, request: Request, gold_id: int) -> Response:
        gold = get_object_or_404(unretired_gold(self.project), pk=gold_id)
        pool.vouch_for(gold)
        log(self.project, user_of(request), "vouched_for_gold", **subject_of(gold.question))
        return Response(status=204)

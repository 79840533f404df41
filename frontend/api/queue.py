from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.models import Instance
from frontend.access import user_of
from frontend.api.base import LeadView, PagedView, Serializer, counts, valid
from pipeline.models import Question
from pipeline.oversight import failed_scenes, failures, queue


class FailedObjectSerializer(serializers.ModelSerializer[Instance]):
    image = serializers.IntegerField(source="pair.sheet.image_id")
    category = serializers.IntegerField(source="pair.category_id")

    class Meta:
        model = Instance
        fields = ("id", "image", "category", "x", "y")


class FailedSceneSerializer(serializers.ModelSerializer[Question]):
    image = serializers.IntegerField(source="sheet.image_id")

    class Meta:
        model = Question
        fields = ("id", "image", "round")


class FailureDecisionSerializer(Serializer):
    decision = serializers.ChoiceField(list(failures.DECISIONS))


@extend_schema(tags=["Queue"])
class Sizes(LeadView):
    @extend_schema(
        summary="Count what waits for a lead, up to 1,000 of each kind",
        responses=counts("QueueSizes", "contests", "flags", "gold", "failed", "scenes"),
    )
    def get(self, request: Request) -> Response:
        return Response(queue.sizes(self.project))


@extend_schema(tags=["Queue"])
class FailedObjects(PagedView):
    @extend_schema(summary="List the objects that failed", responses=FailedObjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(queue.failed_objects(self.project), FailedObjectSerializer)


@extend_schema(tags=["Queue"])
class FailedObject(LeadView):
    @extend_schema(
        summary="Decide on a failed object", request=FailureDecisionSerializer, responses={204: None}
    )
    def post(self, request: Request, object_id: int) -> Response:
        """Accept its last outline, have it drawn again, or leave it without a mask."""
        instance = get_object_or_404(queue.failed_objects(self.project), pk=object_id)
        decide = failures.DECISIONS[valid(FailureDecisionSerializer, request)["decision"]]
        decide(self.project, user_of(request), instance)
        return Response(status=204)


@extend_schema(tags=["Queue"])
class FailedScenes(PagedView):
    @extend_schema(summary="List the scenes that failed", responses=FailedSceneSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(failed_scenes.failed_scenes(self.project), FailedSceneSerializer)


@extend_schema(tags=["Queue"])
class FailedScene(LeadView):
    @extend_schema(
        summary="Decide on a failed scene", request=FailureDecisionSerializer, responses={204: None}
    )
    def post(self, request: Request, scene_id: int) -> Response:
        """Accept its last try, have it mended once more, or leave the image without a scene."""
        drawing = get_object_or_404(failed_scenes.failed_scenes(self.project), pk=scene_id)
        decision = valid(FailureDecisionSerializer, request)["decision"]
        failed_scenes.decide(self.project, user_of(request), drawing, decision)
        return Response(status=204)

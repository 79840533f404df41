from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct, to_builtins
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from annotation.images import rendition
from frontend import exploring
from frontend.access import user_of
from frontend.api.base import FileView, LeadView, PagedView, Serializer, counts, valid
from frontend.api.images import PICTURE, picture
from frontend.api.photos import DetailSerializer, photo_response
from frontend.api.schema import struct_schema
from frontend.pages.paging import BEYOND
from pipeline.models.oversight import Act
from pipeline.oversight import acts
from pipeline.oversight.story import Event, story_of

PAGE = 200


class ListedMask(Struct):
    id: int
    object: int
    image: int
    category: int
    kind: str
    status: str
    round: int
    depth: int | None
    crowd: bool
    bbox: list[float]
    segmentation: Any


class ListedImage(Struct):
    id: int
    name: str
    status: str


class Explored(Struct):
    masks: list[ListedMask]
    images: list[ListedImage]
    after: int | None


class ExploredImage(Struct):
    image: ListedImage
    masks: list[ListedMask]
    negatives: list[int]


class MaskHistory(Struct):
    mask: ListedMask
    history: list[Event]


def _ids(about: str) -> serializers.ListField:
    id = serializers.IntegerField(min_value=1, max_value=BEYOND)
    return serializers.ListField(child=id, max_length=acts.MOST, default=list, help_text=about)


class ReasonSerializer(Serializer):
    why = serializers.CharField(max_length=500, allow_blank=True, default="")


class NewActSerializer(ReasonSerializer):
    act = serializers.ChoiceField(list(exploring.ACTS))
    masks = _ids("For any act. A mask also stands for its object and its image.")
    objects = _ids("For `reject` and `requeue`.")
    images = _ids("For `make_gold`.")


class CorrectionSerializer(ReasonSerializer):
    parts = serializers.ListField(
        child=serializers.ListField(child=serializers.ListField(child=serializers.FloatField())),
        help_text="Each part is a list of flat x, y rings: its outer ring, then its holes.",
    )
    crowd = serializers.BooleanField(default=False)


class ActSerializer(serializers.ModelSerializer[Act]):
    lead = serializers.CharField(source="lead.username", allow_null=True)
    object = serializers.IntegerField(source="instance_id", allow_null=True)

    class Meta:
        model = Act
        fields = ("id", "at", "lead", "act", "what", "why", "image", "object", "mask")


def _mask(mask: Any) -> ListedMask:
    instance, pair = mask.instance, mask.instance.pair
    own = {name: getattr(mask, name) for name in ("kind", "status", "round", "crowd", "bbox", "segmentation")}
    return ListedMask(
        mask.id, instance.id, pair.sheet.image_id, pair.category_id, depth=instance.depth, **own
    )


def _image(sheet: Any) -> ListedImage:
    return ListedImage(sheet.image_id, sheet.image.name, sheet.status)


@extend_schema(tags=["Explorer"])
class Search(LeadView):
    @extend_schema(
        summary="Find masks or images",
        parameters=[exploring.QuerySerializer],
        responses=struct_schema(Explored),
    )
    def get(self, request: Request) -> Response:
        """Send `after` back until it is null. A page can be empty before then."""
        filters, page = exploring.explore(self.project, request.query_params, PAGE)
        masks, images = ([], page.rows) if filters.images else (page.rows, [])
        return Response(to_builtins(Explored([*map(_mask, masks)], [*map(_image, images)], page.after)))


@extend_schema(tags=["Explorer"])
class OneImage(LeadView):
    @extend_schema(summary="See an image's masks and negatives", responses=struct_schema(ExploredImage))
    def get(self, request: Request, image_id: int) -> Response:
        sheet = get_object_or_404(self.project.sheets, image=image_id)
        masks = exploring.masks_in(self.project).filter(instance__pair__sheet=sheet).order_by("id")
        negatives = list(sheet.negatives.values_list("category", flat=True))
        return Response(to_builtins(ExploredImage(_image(sheet), [*map(_mask, masks)], negatives)))


@extend_schema(tags=["Explorer"])
class Detail(FileView):
    @extend_schema(
        summary="Get a smaller copy or a piece of a photo", parameters=[DetailSerializer], responses=PICTURE
    )
    def get(self, request: Request, image_id: int) -> FileResponse:
        image = get_object_or_404(self.project.images, pk=image_id)
        return picture(image, rendition) if image.awaits else photo_response(request, image)


@extend_schema(tags=["Explorer"])
class OneMask(LeadView):
    @extend_schema(summary="See a mask and its object's history", responses=struct_schema(MaskHistory))
    def get(self, request: Request, mask_id: int) -> Response:
        mask = get_object_or_404(exploring.masks_in(self.project), id=mask_id)
        return Response(to_builtins(MaskHistory(_mask(mask), story_of(mask.instance))))


@extend_schema(tags=["Explorer"])
class Acts(PagedView):
    ordering = "-id"

    @extend_schema(summary="Read the log of leads' acts", responses=ActSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(self.project.acts.select_related("lead"), ActSerializer)

    @extend_schema(
        summary="Accept, reject, requeue or make gold",
        request=NewActSerializer,
        responses=counts("Acted", "changed"),
    )
    def post(self, request: Request) -> Response:
        body = valid(NewActSerializer, request)
        act, subjects, from_mask = exploring.ACTS[body["act"]]
        if stray := [name for name in ("objects", "images") if body[name] and name != subjects]:
            raise InputError(f"To {body['act'].replace('_', ' ')}, name {subjects} and not {stray[0]}.")
        masks = exploring.masks_in(self.project).filter(id__in=body["masks"])
        found = dict(masks.values_list("id", from_mask))
        acts.check_found("mask", body["masks"], found)
        if subjects == "objects":
            acts.check_not_replaced(masks)
        ids = {*body[subjects], *found.values()}
        return Response({"changed": act(self.project, user_of(request), ids, body["why"])})


@extend_schema(tags=["Explorer"])
class Outline(LeadView):
    @extend_schema(
        summary="Correct an object's outline",
        request=CorrectionSerializer,
        responses=counts("Corrected", "mask"),
    )
    def put(self, request: Request, instance_id: int) -> Response:
        get_object_or_404(exploring.objects_in(self.project), id=instance_id)
        body = valid(CorrectionSerializer, request)
        return Response({"mask": acts.correct(self.project, user_of(request), instance_id, **body).id})

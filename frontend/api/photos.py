"""The photos in a worker's tasks."""

from uuid import UUID

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.views import APIView

from annotation.images import SIZES, Crop, detail, rendition
from annotation.images.details import TILE
from annotation.models import Image
from frontend.access import own_assignments
from frontend.api.allowances import CROPPED_PIXELS
from frontend.api.base import Serializer, valid_query

CACHED = {"Cache-Control": "private, max-age=3600"}


class DetailSerializer(Serializer):
    size = serializers.ChoiceField(SIZES, required=False, help_text="The longest side. Nothing is enlarged.")
    crop = serializers.RegexField(
        r"^\d{1,5}(,\d{1,5}){3}$",
        required=False,
        help_text="`x,y,width,height`, in pixels of the upright photo.",
        error_messages={"invalid": "Give four whole numbers: x,y,width,height."},
    )


def photo_response(request: Request, image: Image) -> FileResponse:
    """The whole photo, or what the query's `size` and `crop` ask for."""
    if asked := valid_query(DetailSerializer, request):
        crop = Crop(*map(int, asked["crop"].split(","))) if "crop" in asked else None
        size = asked.get("size", max(SIZES))
        if crop:
            # Only crops are drawn anew each time, and the smallest still decodes a tile.
            CROPPED_PIXELS.spend(request, max(TILE**2, min(crop.width * crop.height, size**2)))
        file, content_type = detail(image, size=size, crop=crop)
    else:
        file, content_type = rendition(image)
    # The stored name would tell one image from another across tasks.
    return FileResponse(file, content_type=content_type, filename="photo", headers=CACHED)


class TaskImageView(APIView):
    @extend_schema(
        operation_id="task_image",
        summary="The photo of one of my tasks, upright and without metadata",
        tags=["work"],
        parameters=[DetailSerializer],
        responses={(200, "image/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, assignment_id: UUID) -> FileResponse:
        mine = own_assignments(request)
        assignment = get_object_or_404(mine.select_related("question__sheet__image"), id=assignment_id)
        return photo_response(request, assignment.question.sheet.image)

"""Example masks beside a category's definition. A worker sees only a crop of each photo."""

import msgspec
from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation import geometry
from annotation.images import detail
from annotation.models import Image, Mask
from frontend.access import membership
from frontend.api.schema import struct_schema
from pipeline.vocabulary.examples import box_around, examples_of

CROP_SIZE = 400
BRIEFLY = {"Cache-Control": "private, max-age=120"}


class Example(msgspec.Struct):
    """`url` is a picture of `box`, which is x, y, width and height in the same pixels as `rings`."""

    url: str
    box: list[int]
    rings: list[list[float]]


def _examples(request: Request, project_id: int, category_id: int) -> dict[int, tuple[Mask, Image]]:
    project = membership(request, project_id).project
    masks = examples_of(project, get_object_or_404(project.categories, pk=category_id))
    return {mask.id: (mask, mask.instance.pair.sheet.image) for mask in masks}


@extend_schema(tags=["work"])
class Examples(APIView):
    @extend_schema(
        summary="A few accepted masks of a category", responses=struct_schema(list[Example], "Examples")
    )
    def get(self, request: Request, project_id: int, category_id: int) -> Response:
        examples = [
            Example(
                reverse("api-example", args=[project_id, category_id, mask_id]),
                list(box_around(mask, image.width, image.height)),
                geometry.rings_of(mask.segmentation),
            )
            for mask_id, (mask, image) in _examples(request, project_id, category_id).items()
        ]
        return Response(msgspec.to_builtins(examples), headers=BRIEFLY)


@extend_schema(tags=["work"])
class ExampleCrop(APIView):
    @extend_schema(
        operation_id="example_crop",
        summary="The picture of one example",
        responses={(200, "image/*"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, project_id: int, category_id: int, mask_id: int) -> FileResponse:
        if not (found := _examples(request, project_id, category_id).get(mask_id)):
            raise Http404
        mask, image = found
        file, content_type = detail(image, size=CROP_SIZE, crop=box_around(mask, image.width, image.height))
        return FileResponse(file, content_type=content_type, filename="example", headers=BRIEFLY)

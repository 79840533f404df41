from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.duplicates import groups
from annotation.models import Image
from frontend.api.base import LeadView, PagedView, Serializer
from frontend.api.images import ImageSerializer
from frontend.api.jobs import JobSerializer, started
from pipeline import screening


class CopySerializer(serializers.ModelSerializer[Image]):
    masks = serializers.IntegerField(help_text="How many accepted masks it has.")
    kept = serializers.BooleanField(help_text="False once it is left out.")
    suggested = serializers.BooleanField(help_text="It is kept, and so is a better copy.")

    class Meta:
        model = Image
        fields = ("id", "name", "width", "height", "masks", "kept", "suggested")


class DuplicateGroupSerializer(Serializer):
    id = serializers.IntegerField()
    images = CopySerializer(many=True, help_text="The best copy is first.")


@extend_schema(tags=["Duplicates"])
class Groups(PagedView):
    ordering = "group"

    @extend_schema(
        summary="List the groups of near-duplicates", responses=DuplicateGroupSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        return self.page_as(groups.group_ids(self.project), self._with_copies)

    def _with_copies(self, rows: list[dict[str, int]]) -> Any:
        copies = groups.copies_in(self.project, [row["group"] for row in rows])
        found = [{"id": id, "images": images} for id, images in copies.items()]
        return DuplicateGroupSerializer(found, many=True).data

    @extend_schema(
        summary="Screen the images for near-duplicates", request=None, responses={202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        """The job's result counts `images`, those that were `new` or `unreadable`, and `groups`."""
        return started(screening.start(self.project, screening.SCREEN))


@extend_schema(tags=["Duplicates"])
class LeftOut(PagedView):
    @extend_schema(summary="List the images that are left out", responses=ImageSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(screening.left_out(self.project), ImageSerializer)

    @extend_schema(summary="Leave out every suggested copy", request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Each group keeps its best copy. The job's result counts the images `left_out`."""
        return started(screening.start(self.project, screening.THIN_OUT))


@extend_schema(tags=["Duplicates"])
class OneLeftOut(LeadView):
    @extend_schema(summary="Leave an image out", request=None, responses={204: None})
    def put(self, request: Request, image_id: int) -> Response:
        """It is neither annotated nor exported. Its answers and masks are kept."""
        screening.leave_out(self.project, [get_object_or_404(self.project.images, pk=image_id).pk])
        return Response(status=204)

    @extend_schema(summary="Put an image back", responses={204: None})
    def delete(self, request: Request, image_id: int) -> Response:
        screening.put_back(self.project, get_object_or_404(self.project.images, pk=image_id).pk)
        return Response(status=204)

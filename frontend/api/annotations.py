from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, Serializer, valid
from frontend.api.jobs import JobSerializer
from pipeline import transfers
from pipeline.uses import Use


class AnnotationsSerializer(Serializer):
    file = serializers.FileField(
        help_text="COCO, LVIS or COCOA JSON, or a zip of it. COCO panoptic is a zip of its JSON and PNGs."
    )
    photos = serializers.FileField(required=False, help_text="A zip of the photos that the project lacks.")

    def get_fields(self) -> dict[str, Any]:
        # A Python keyword cannot be declared above.
        uses = [use.value for use in Use]
        field = serializers.ChoiceField(uses, default=Use.ACCEPTED.value, help_text="What they become.")
        return super().get_fields() | {"as": field}


@extend_schema(tags=["Gold"])
class Annotations(LeadView):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Upload annotations", request=AnnotationsSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        """The job's result has `images`, `already_there`, and `refused` with each cause.

        For accepted work it also has `format` and `masks`, and for gold `questions`.
        """
        body = valid(AnnotationsSerializer, request)
        job = transfers.start_import(self.project, body["file"], Use(body["as"]), body.get("photos"))
        return Response(JobSerializer(job).data, status=202)

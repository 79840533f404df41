from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, Serializer, valid
from frontend.api.jobs import JobSerializer
from pipeline import transfers


class AnnotationsSerializer(Serializer):
    file = serializers.FileField(help_text="COCO or LVIS JSON.")
    photos = serializers.FileField(required=False, help_text="A zip of the photos that the project lacks.")

    def get_fields(self) -> dict[str, Any]:
        # A Python keyword cannot be declared above.
        return super().get_fields() | {"as": serializers.ChoiceField(["gold"], help_text="What they become.")}


@extend_schema(tags=["Gold"])
class Annotations(LeadView):
    parser_classes = (MultiPartParser,)

    @extend_schema(
        summary="Upload annotations", request=AnnotationsSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        """The job's result has `images`, `questions`, `already_there`, and `refused` with each cause."""
        body = valid(AnnotationsSerializer, request)
        job = transfers.start_gold_upload(self.project, body["file"], body.get("photos"))
        return Response(JobSerializer(job).data, status=202)

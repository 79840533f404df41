from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from frontend.api.base import LARGEST_UPLOAD, LeadView, Serializer, valid
from frontend.api.jobs import JobSerializer, started
from pipeline.files import transfers
from pipeline.importing.uses import Use


class AnnotationsSerializer(Serializer):
    file = serializers.FileField(
        required=False,
        help_text="COCO, LVIS, COCOA, labelme, CVAT XML or Label Studio, or a zip of it. "
        "COCO panoptic is a zip of its JSON and PNGs.",
    )
    photos = serializers.FileField(required=False, help_text="A zip of the photos that the project lacks.")
    dry_run = serializers.BooleanField(default=False, help_text="Say what would happen, and change nothing.")
    checked = serializers.UUIDField(
        required=False, help_text="In place of the other fields: the job of a finished dry run, to import it."
    )

    def get_fields(self) -> dict[str, Any]:
        # A Python keyword cannot be declared above.
        uses = [use.value for use in Use]
        field = serializers.ChoiceField(uses, default=Use.ACCEPTED.value, help_text="What they become.")
        return super().get_fields() | {"as": field}


@extend_schema(tags=["Imports"])
class Annotations(LeadView):
    parser_classes = (MultiPartParser,)
    largest_body = LARGEST_UPLOAD

    @extend_schema(
        summary="Upload annotations", request=AnnotationsSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request) -> Response:
        """The job's result counts `images`, `masks`, gold `questions` and what was `already_there`.

        `refused` has the first 200 causes, and `refused_count` counts them all.
        """
        body = valid(AnnotationsSerializer, request)
        if ("file" in body) == ("checked" in body) or ("checked" in body and body["dry_run"]):
            raise InputError("Send either a `file`, or the id of a finished dry run as `checked`.")
        if file := body.get("file"):
            use, photos = Use(body["as"]), body.get("photos")
            job = transfers.start_import(self.project, file.name, file, use, photos, dry_run=body["dry_run"])
        else:
            job = transfers.import_checked(self.project, body["checked"])
        return started(job)

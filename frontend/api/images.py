from collections.abc import Callable
from typing import IO

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.errors import InputError
from annotation.images import rendition
from annotation.models import Image
from frontend.api.base import LARGEST_UPLOAD, FileView, LeadView, PagedView, Serializer, valid
from frontend.api.jobs import JobSerializer, started
from frontend.api.photos import CACHED
from frontend.thumbnails import placeholder, thumbnail
from pipeline.files import transfers

PICTURE = {(200, "image/*"): bytes}


class ImageSerializer(serializers.ModelSerializer[Image]):
    class Meta:
        model = Image
        fields = ("id", "name", "width", "height", "sha256", "licence", "credit")


class UploadSerializer(Serializer):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), allow_empty=False, help_text="Photos and zips."
    )
    names = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="A name for each file, such as `a/1.jpg`."
    )


@extend_schema(tags=["Images"])
class Images(PagedView):
    parser_classes = (MultiPartParser,)
    largest_body = LARGEST_UPLOAD

    @extend_schema(summary="List the dataset's images", responses=ImageSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(
            self.project.images.filter(id__in=self.project.sheets.values("image")), ImageSerializer
        )

    @extend_schema(summary="Upload photos and zips", request=UploadSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """The job's result has `added`, `already_there`, and `refused` with each file's name and reason."""
        body = valid(UploadSerializer, request)
        files = body["files"]
        names = body.get("names") or [file.name for file in files]
        if len(names) != len(files):
            raise InputError(f"There are {len(files)} files but {len(names)} names.")
        job = transfers.start_upload(self.project, zip(names, files, strict=True))
        return started(job)


def picture(image: Image, make: Callable[[Image], tuple[IO[bytes], str]]) -> FileResponse:
    # A placeholder is not cached, since the photo may come at any time.
    file, content_type = placeholder() if image.awaits else make(image)
    return FileResponse(file, content_type=content_type, headers={} if image.awaits else CACHED)


@extend_schema(tags=["Images"])
class Photo(FileView):
    @extend_schema(summary="Get a photo as workers see it", responses=PICTURE)
    def get(self, request: Request, image_id: int) -> FileResponse:
        return picture(get_object_or_404(self.project.images, pk=image_id), rendition)


@extend_schema(tags=["Images"])
class Thumbnail(FileView):
    @extend_schema(summary="Get a photo's thumbnail", responses=PICTURE)
    def get(self, request: Request, image_id: int) -> FileResponse:
        return picture(get_object_or_404(self.project.images, pk=image_id), thumbnail)


class HashesSerializer(Serializer):
    hashes = serializers.ListField(
        child=serializers.RegexField(r"^[0-9a-f]{64}$"),
        max_length=500,
        help_text="Each file's SHA-256, in lower-case hexadecimal.",
    )


@extend_schema(tags=["Images"])
class Received(LeadView):
    @extend_schema(
        summary="Ask which files need not be uploaded",
        request=HashesSerializer,
        responses=inline_serializer("Received", {"received": serializers.DictField()}),
    )
    def post(self, request: Request) -> Response:
        """`received` maps each hash that the server has to null, or to the job that has yet to read it."""
        found = transfers.received(self.project, valid(HashesSerializer, request)["hashes"])
        urls = {
            sha256: job and reverse("api-job", args=[job.project_id, job.pk]) for sha256, job in found.items()
        }
        return Response({"received": urls})

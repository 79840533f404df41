import re
from typing import Any

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.export import formats_for
from annotation.export.writing import format_named
from frontend.api.base import FileView, LeadView, PagedView, Serializer, saved_as, valid
from frontend.api.jobs import JobSerializer, started
from pipeline import releases
from pipeline.models import Release
from pipeline.releases import archives

MARKDOWN, ZIP = "text/markdown; charset=utf-8", "application/zip"


class ArchiveSerializer(Serializer):
    name = serializers.CharField()
    format = serializers.CharField()
    photos = serializers.BooleanField(help_text="Whether it holds the photos.")
    size = serializers.IntegerField(help_text="In bytes.")
    sha256 = serializers.CharField()
    download = serializers.CharField()


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    formats = serializers.ListField(child=serializers.CharField())
    shares = serializers.DictField(child=serializers.IntegerField(), help_text="Percentages of new images.")
    splits = serializers.DictField(child=serializers.IntegerField(), help_text="Images in each split.")
    changes = serializers.DictField(help_text="Since the release before.")
    archives = serializers.SerializerMethodField()

    class Meta:
        model = Release
        fields: tuple[str, ...] = (*releases.SUMMARY, "archives")

    @extend_schema_field(ArchiveSerializer(many=True))
    def get_archives(self, release: Release) -> Any:
        return ArchiveSerializer(downloads(release), many=True).data


class WholeReleaseSerializer(ReleaseSerializer):
    manifests = serializers.DictField(help_text="By format: what it holds, and what it could not.")

    class Meta:
        model = Release
        fields = (*ReleaseSerializer.Meta.fields, "manifests")


class NewReleaseSerializer(Serializer):
    formats = serializers.DictField(
        child=serializers.BooleanField(),
        default=dict,
        help_text='Formats to add or leave out, as in `{"yolo": false}`. Those that suit the project are on.',
    )
    shares = serializers.DictField(
        child=serializers.IntegerField(),
        required=False,
        help_text="Percentages of new images for train, val and test. The last release's, or 80, 10 and 10.",
    )
    screen = serializers.BooleanField(default=True, help_text="Screen for near-duplicates first.")


def downloads(release: Release) -> list[dict[str, Any]]:
    return [each | {"download": _download_url(release, each)} for each in release.archives]


def _download_url(release: Release, archive: dict[str, Any]) -> str:
    url = reverse("api-release-archive", args=[release.project_id, release.number, archive["format"]])
    return url if archive["photos"] else f"{url}?photos=false"


@extend_schema(tags=["Releases"])
class Releases(PagedView):
    parser_classes = (JSONParser,)
    ordering = "-number"

    @extend_schema(summary="List the releases, newest first", responses=ReleaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(releases.summaries(self.project), ReleaseSerializer)

    @extend_schema(summary="Make a release", request=NewReleaseSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """The job's result has the release's `number`."""
        options = valid(NewReleaseSerializer, request)
        chosen = dict.fromkeys(formats_for(self.project), True) | options.pop("formats")
        for name in chosen:
            format_named(name)
        job = releases.start(self.project, formats=[name for name, on in chosen.items() if on], **options)
        return started(job)


@extend_schema(tags=["Releases"])
class OneRelease(LeadView):
    @extend_schema(summary="Describe a release", responses=WholeReleaseSerializer)
    def get(self, request: Request, number: int) -> Response:
        return Response(WholeReleaseSerializer(get_object_or_404(self.project.releases, number=number)).data)


@extend_schema(tags=["Releases"])
class Datasheet(FileView):
    @extend_schema(summary="Download a release's datasheet", responses={(200, "text/markdown"): str})
    def get(self, request: Request, number: int) -> HttpResponse:
        release = get_object_or_404(self.project.releases, number=number)
        return HttpResponse(release.datasheet, MARKDOWN, headers=saved_as(f"DATASHEET-v{number}.md"))


@extend_schema(tags=["Releases"])
class Download(FileView):
    @extend_schema(
        summary="Download a release in one format",
        parameters=[OpenApiParameter("photos", bool, default=True, description="Include the photos.")],
        responses={(200, ZIP): bytes, (206, ZIP): bytes},
    )
    def get(self, request: Request, number: int, name: str) -> HttpResponseBase:
        """To resume, send `Range: bytes=N-`. Any other form of range gets the whole file."""
        release = get_object_or_404(self.project.releases, number=number)
        if name not in release.formats:
            raise NotFound(f"Release {number} has only these formats: {', '.join(release.formats)}.")
        photos = serializers.BooleanField().run_validation(request.query_params.get("photos", True))
        archive = releases.archive_of(release, name, photos=photos)
        size, etag = archive["size"], f'"{archive["sha256"]}"'
        headers, start = saved_as(archive["name"]) | {"ETag": etag}, None
        if archives.resumable(archive):
            headers["Accept-Ranges"], start = "bytes", _resumed_from(request, etag)
        if start is not None:
            if start >= size:
                return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        headers["Content-Length"] = str(size - (start or 0))
        status = 200 if start is None else 206
        return StreamingHttpResponse(archives.read(archive, start or 0), ZIP, status, headers=headers)


def _resumed_from(request: Request, etag: str) -> int | None:
    asked = re.fullmatch(r"bytes=([0-9]{1,18})-", request.headers.get("Range", ""))
    return int(asked[1]) if asked and request.headers.get("If-Range", etag) == etag else None

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import Struct, to_builtins
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, PagedView, Serializer, valid
from frontend.api.jobs import JobSerializer, started
from frontend.api.schema import struct_schema
from pipeline.models.appeals import AuditedMask
from pipeline.oversight import precision


class Audit(Struct):
    latest: precision.Precision | None


class AuditSizeSerializer(Serializer):
    size = serializers.IntegerField(min_value=1, max_value=precision.LARGEST, default=precision.USUAL_SIZE)


class AuditVerdictSerializer(Serializer):
    good = serializers.BooleanField()


class AuditedMaskSerializer(serializers.ModelSerializer[AuditedMask]):
    class Meta:
        model = AuditedMask
        fields = ("id", "place", "mask", "image", "category", "segmentation", "good")


@extend_schema(tags=["Audit sample"])
class Sample(LeadView):
    @extend_schema(summary="See the dataset's precision", responses=struct_schema(Audit))
    def get(self, request: Request) -> Response:
        return Response(to_builtins(Audit(precision.latest(self.project))))

    @extend_schema(summary="Draw a new sample", request=AuditSizeSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        job = precision.begin(self.project, **valid(AuditSizeSerializer, request))
        return started(job)


@extend_schema(tags=["Audit sample"])
class SampledMasks(PagedView):
    ordering = "place"

    @extend_schema(summary="List the newest sample's masks", responses=AuditedMaskSerializer(many=True))
    def get(self, request: Request) -> Response:
        sample = precision.current(self.project)
        return self.page(sample.masks.all() if sample else AuditedMask.objects.none(), AuditedMaskSerializer)


@extend_schema(tags=["Audit sample"], responses={204: None})
class Verdict(LeadView):
    @extend_schema(summary="Judge a sampled mask", request=AuditVerdictSerializer)
    def put(self, request: Request, audited_id: int) -> Response:
        precision.judge(self._audited(audited_id), **valid(AuditVerdictSerializer, request))
        return Response(status=204)

    @extend_schema(summary="Take back the last verdict")
    def delete(self, request: Request, audited_id: int) -> Response:
        precision.judge(self._audited(audited_id), None)
        return Response(status=204)

    def _audited(self, id: int) -> AuditedMask:
        return get_object_or_404(AuditedMask, sample__project=self.project, pk=id)

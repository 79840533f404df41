from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, Serializer, counts, valid
from frontend.api.jobs import JobSerializer
from pipeline import amodal

MOST_SENT = 10_000


class SendOnSerializer(Serializer):
    count = serializers.IntegerField(
        min_value=1, max_value=MOST_SENT, help_text="At most this many images, chosen at random."
    )


class RepeatSerializer(Serializer):
    images = serializers.IntegerField(
        min_value=1, max_value=amodal.MOST_REPEATED_IMAGES, help_text="The size of the sample."
    )
    times = serializers.IntegerField(
        min_value=1,
        max_value=amodal.MOST_REPEATS,
        default=1,
        help_text="Scenes per image, besides the first.",
    )


@extend_schema(tags=["Amodal"], responses=counts("Completion", "images"))
class Completion(LeadView):
    @extend_schema(summary="Count the images whose masks can be sent on")
    def get(self, request: Request) -> Response:
        return Response({"images": amodal.completable(self.project).count()})

    @extend_schema(summary="Send masks on for amodal completion", request=SendOnSerializer)
    def post(self, request: Request) -> Response:
        """For an `lvis` project. Its visible masks stay as they are."""
        return Response({"images": amodal.send_on(self.project, **valid(SendOnSerializer, request))})


@extend_schema(tags=["Amodal"])
class Repeats(LeadView):
    @extend_schema(
        summary="Have a sample drawn again", request=RepeatSerializer, responses=counts("Repeats", "scenes")
    )
    def post(self, request: Request) -> Response:
        """For an `amodal` project. Asking again adds only what the sample lacks."""
        return Response({"scenes": amodal.repeat(self.project, **valid(RepeatSerializer, request))})


@extend_schema(tags=["Amodal"])
class Agreement(LeadView):
    @extend_schema(summary="Read the latest measurement of agreement", responses=JobSerializer)
    def get(self, request: Request) -> Response:
        if not (job := amodal.measurements(self.project).first()):
            raise Http404("Agreement has not been measured.")
        return Response(JobSerializer(job).data)

    @extend_schema(summary="Measure agreement", request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """The job's result has the median `region_f` and `edge_f` over `comparisons` of scenes."""
        return Response(JobSerializer(amodal.measure_agreement(self.project)).data, status=202)

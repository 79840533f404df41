from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, Serializer, counts, still_counting, valid
from pipeline import amodal
from pipeline.background import figures

MOST_SENT = 10_000


class SendOnSerializer(Serializer):
    count = serializers.IntegerField(
        min_value=1, max_value=MOST_SENT, help_text="At most this many images, chosen at random."
    )


@extend_schema(tags=["Amodal"], responses=counts("Completion", "images"))
class Completion(LeadView):
    @extend_schema(summary="Count the images whose masks can be sent on")
    def get(self, request: Request) -> Response:
        """A large project gives its last count, or a 202 while the first is made."""
        if ready := figures.latest(self.project, amodal.count_completable):
            return Response({"images": ready.value})
        return still_counting()

    @extend_schema(summary="Send masks on for amodal completion", request=SendOnSerializer)
    def post(self, request: Request) -> Response:
        """For an `lvis` project. Its visible masks stay as they are."""
        return Response({"images": amodal.send_on(self.project, **valid(SendOnSerializer, request))})

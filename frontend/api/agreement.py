from django.http import Http404
from drf_spectacular.utils import extend_schema
from msgspec import structs
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, Serializer, counts, valid, valid_query
from frontend.api.jobs import JobSerializer, started
from pipeline import agreement
from pipeline.agreement.ordering import MOST_IMAGES, MOST_REPEATS
from pipeline.pay.money import plain
from pipeline.pay.rates import terms_of


class RepeatSerializer(Serializer):
    images = serializers.IntegerField(min_value=1, max_value=MOST_IMAGES, help_text="The size of the sample.")
    times = serializers.IntegerField(
        min_value=1, max_value=MOST_REPEATS, default=1, help_text="Runs per image, besides the first."
    )


class RepeatCostSerializer(Serializer):
    runs = serializers.IntegerField()
    answers = serializers.IntegerField()
    hours = serializers.FloatField()
    price = serializers.CharField(help_text="In decimal currency, fees included.")
    currency = serializers.CharField()


@extend_schema(tags=["Agreement"])
class Repeats(LeadView):
    @extend_schema(
        summary="Estimate the cost of repeats", parameters=[RepeatSerializer], responses=RepeatCostSerializer
    )
    def get(self, request: Request) -> Response:
        order = valid_query(RepeatSerializer, request)
        cost, currency = agreement.estimate(self.project, **order), terms_of(self.project).currency
        return Response(structs.asdict(cost) | {"price": plain(cost.price, currency), "currency": currency})

    @extend_schema(
        summary="Have a sample annotated again",
        request=RepeatSerializer,
        responses=counts("Repeats", "scenes"),
    )
    def post(self, request: Request) -> Response:
        """Asking again adds only what the sample lacks. `scenes` counts the runs added, in any workflow."""
        return Response({"scenes": agreement.repeat(self.project, **valid(RepeatSerializer, request))})


@extend_schema(tags=["Agreement"])
class Agreement(LeadView):
    @extend_schema(summary="Read the latest measurement of agreement", responses=JobSerializer)
    def get(self, request: Request) -> Response:
        if not (job := agreement.measurements(self.project).first()):
            raise Http404("Agreement has not been measured.")
        return Response(JobSerializer(job).data)

    @extend_schema(summary="Measure agreement", request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """The job's result has `mask_iou`, `boundary_f`, `f1` and `panoptic`, and for scenes `region_f` and
        `edge_f`.
        """
        return started(agreement.measure(self.project))

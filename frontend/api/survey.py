from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, Serializer, counts, valid
from pipeline.vocabulary import survey


class CostSerializer(Serializer):
    images = serializers.IntegerField()
    answers = serializers.IntegerField()
    hours = serializers.FloatField(help_text="Of people's time, at an assumed pace.")
    money = serializers.IntegerField(help_text="In millionths, at the rate in force and with fees.")
    currency = serializers.CharField()


class SurveySizeSerializer(Serializer):
    images = serializers.IntegerField()


class SurveySerializer(Serializer):
    running = serializers.BooleanField()
    images = serializers.IntegerField()
    searched = serializers.IntegerField()
    found = serializers.DictField(child=serializers.IntegerField(), help_text="Images, by category name.")


class KeepSerializer(Serializer):
    at_least = serializers.IntegerField(default=1, min_value=1, max_value=10**6, help_text="Images.")


@extend_schema(tags=["Vocabulary"])
class Survey(LeadView):
    @extend_schema(summary="See what the survey has found", responses=SurveySerializer)
    def get(self, request: Request) -> Response:
        return Response(asdict(survey.results(self.project)))

    @extend_schema(
        summary="Spot only, on a random sample", request=SurveySizeSerializer, responses=CostSerializer
    )
    def post(self, request: Request) -> Response:
        return Response(asdict(survey.begin(self.project, valid(SurveySizeSerializer, request)["images"])))

    @extend_schema(summary="End the survey, and go on to full annotation", responses={204: None})
    def delete(self, request: Request) -> Response:
        survey.finish(self.project)
        return Response(status=204)


@extend_schema(tags=["Vocabulary"])
class Keep(LeadView):
    @extend_schema(
        summary="Keep what the survey found, and retire the rest",
        request=KeepSerializer,
        responses=counts("KeptFound", "retired"),
    )
    def post(self, request: Request) -> Response:
        return Response({"retired": survey.keep_found(self.project, **valid(KeepSerializer, request))})

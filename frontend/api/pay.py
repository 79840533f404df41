"""Requests give amounts in whole currency units, such as "12.50". Replies give millionths."""

from dataclasses import asdict

import msgspec
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frontend.access import membership, user_of
from frontend.api.base import FileView, LeadView, PagedView, Serializer, saved_as, valid
from frontend.api.schema import struct_schema
from pipeline.models import Rate
from pipeline.models.pay import Payout
from pipeline.pay.changes import change_terms, set_rate
from pipeline.pay.earnings import Tally, tally_of
from pipeline.pay.ledger import post_answers
from pipeline.pay.payouts import pay_out, payout_files
from pipeline.pay.summary import Summary, WorkerPay, pay_of, summary
from pipeline.pay.wages import accounts_of


def _amount(help_text: str) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=30, help_text=help_text)


class TermsSerializer(Serializer):
    currency = serializers.CharField(required=False, max_length=30, help_text="An ISO code, such as USD.")
    budget = serializers.CharField(
        required=False, max_length=30, allow_blank=True, allow_null=True, help_text="Empty for no limit."
    )
    wage_floor = _amount("Per active hour, such as 12.50.")
    fee_percent = _amount("What a marketplace adds to pay from now on.")


class NewRateSerializer(Serializer):
    per_hour = _amount("Per active hour, such as 12.50.")
    per_answer = serializers.DictField(
        child=serializers.CharField(max_length=30), required=False, help_text="By stage."
    )


class RateSerializer(serializers.ModelSerializer[Rate]):
    class Meta:
        model = Rate
        fields = ("since", "per_hour", "per_answer")


class NewPayoutSerializer(Serializer):
    key = serializers.CharField(
        required=False, max_length=100, help_text="Sending the same key again gives the same payout."
    )


class PayoutSerializer(serializers.ModelSerializer[Payout]):
    files = serializers.SerializerMethodField()

    class Meta:
        model = Payout
        fields = ("number", "created_at", "total", "files")

    def get_files(self, payout: Payout) -> list[str]:
        return list(payout_files(payout))


@extend_schema(tags=["Pay"])
class Pay(LeadView):
    @extend_schema(summary="Terms, spending and wages", responses=struct_schema(Summary, "PaySummary"))
    def get(self, request: Request) -> Response:
        return Response(asdict(summary(self.project)))

    @extend_schema(
        summary="Change the currency, budget, wage floor or fee",
        request=TermsSerializer,
        responses=struct_schema(Summary, "PaySummary"),
    )
    def patch(self, request: Request) -> Response:
        change_terms(self.project, **valid(TermsSerializer, request))
        return self.get(request)


@extend_schema(tags=["Pay"])
class Rates(PagedView):
    ordering = "-id"

    @extend_schema(summary="List the rates, newest first", responses=RateSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(self.project.rates.all(), RateSerializer)

    @extend_schema(
        summary="Set the rate from now on", request=NewRateSerializer, responses={201: RateSerializer}
    )
    def post(self, request: Request) -> Response:
        rate = set_rate(self.project, **valid(NewRateSerializer, request))
        return Response(RateSerializer(rate).data, status=201)


@extend_schema(tags=["Pay"])
class Wages(LeadView):
    @extend_schema(
        summary="Each worker's earnings and wage", responses=struct_schema(list[WorkerPay], "Wages")
    )
    def get(self, request: Request) -> Response:
        post_answers(self.project)
        return Response(msgspec.to_builtins(pay_of(self.project, accounts_of(self.project).order_by("pk"))))


@extend_schema(tags=["Pay"])
class Payouts(PagedView):
    ordering = "-number"

    @extend_schema(summary="List the payouts, newest first", responses=PayoutSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(self.project.payouts.all(), PayoutSerializer)

    @extend_schema(
        summary="Record all that is owed as paid",
        request=NewPayoutSerializer,
        responses={201: PayoutSerializer},
    )
    def post(self, request: Request) -> Response:
        payout = pay_out(self.project, user_of(request), **valid(NewPayoutSerializer, request))
        return Response(PayoutSerializer(payout).data, status=201)


@extend_schema(tags=["Pay"])
class PayoutFile(FileView):
    @extend_schema(summary="Download a file of a payout", responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, number: int, name: str) -> HttpResponse:
        files = payout_files(get_object_or_404(self.project.payouts, number=number))
        if name not in files:
            raise Http404
        return HttpResponse(files[name], content_type="text/csv; charset=utf-8", headers=saved_as(name))


@extend_schema(tags=["work"])
class Earnings(APIView):
    @extend_schema(summary="What I have earned", responses=struct_schema(Tally, "Earnings"))
    def get(self, request: Request, project_id: int) -> Response:
        return Response(asdict(tally_of(membership(request, project_id))))

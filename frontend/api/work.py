"""A worker's side of the API: tasks, and the photos in them."""

import gzip
from functools import partial
from typing import TypeVar

import msgspec
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import APIException, NotFound, ParseError
from rest_framework.request import Request
from rest_framework.views import APIView

from frontend.api.allowances import EARNED_BY_ANSWERING, WORK_REQUESTS
from frontend.api.schema import struct_schema
from pipeline.engine.desk import UnknownAssignmentError
from pipeline.engine.exchange import exchange
from pipeline.engine.idle import offers
from pipeline.engine.messages import StageOffer, WorkReply, WorkRequest
from pipeline.engine.submitting import AnswerConflictError
from pipeline.models import Member

WORTH_COMPRESSING = 8000
Body = TypeVar("Body")


class Conflict(APIException):
    status_code = 409


class WorkView(APIView):
    def check_throttles(self, request: Request) -> None:
        WORK_REQUESTS.spend(request)

    @extend_schema(
        operation_id="work_offers",
        summary="What waits for me at each stage",
        tags=["work"],
        responses=struct_schema(list[StageOffer], "StageOffers"),
    )
    def get(self, request: Request, project_id: int) -> HttpResponse:
        member = get_object_or_404(Member, project=project_id, user=request.user.pk, active=True)
        return _json(offers(member), request)

    @extend_schema(
        operation_id="work",
        summary="Hand in answers, skips and flags, and get the next tasks",
        tags=["work"],
        request=struct_schema(WorkRequest),
        responses={
            200: struct_schema(WorkReply),
            409: OpenApiResponse(description="An assignment already has a different answer."),
        },
    )
    def post(self, request: Request, project_id: int) -> HttpResponse:
        work = decoded(request, WorkRequest)
        refund = partial(WORK_REQUESTS.refund, request, EARNED_BY_ANSWERING)
        try:
            return _json(exchange(project_id, request.user.pk or 0, work, refund), request)
        except Member.DoesNotExist as error:
            raise Http404 from error
        except UnknownAssignmentError as error:
            raise NotFound(str(error)) from error
        except AnswerConflictError as error:
            raise Conflict(str(error)) from error


def decoded(request: Request, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.body or b"{}", type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise ParseError(str(error)) from error


def _json(content: object, request: Request) -> HttpResponse:
    body, headers = msgspec.json.encode(content), {}
    if len(body) > WORTH_COMPRESSING and "gzip" in request.headers.get("Accept-Encoding", ""):
        body, headers = gzip.compress(body, compresslevel=1), {"Content-Encoding": "gzip"}
    return HttpResponse(body, content_type="application/json", headers=headers)

"""Click-to-mask, for a task that a worker holds."""

from uuid import UUID

import msgspec
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frontend.access import own_assignments
from frontend.api.allowances import MODEL_CLICKS
from frontend.api.schema import struct_schema
from frontend.api.work import decoded
from pipeline.assist.asking import candidates_for
from pipeline.assist.messages import AssistReply, AssistRequest, ModelDownError, NotYetError

NOT_YET = "The photo is being prepared. Ask again shortly."
DOWN = "The model is not available. Draw by hand."


class AssistView(APIView):
    @extend_schema(
        operation_id="assist",
        summary="Candidate masks from clicks or a box, in one of my tasks",
        tags=["work"],
        request=struct_schema(AssistRequest),
        responses={
            200: struct_schema(AssistReply),
            202: OpenApiResponse(description=NOT_YET),
            503: OpenApiResponse(description=DOWN),
        },
    )
    def post(self, request: Request, assignment_id: UUID) -> HttpResponse:
        mine = own_assignments(request).select_related(
            "question__sheet__image", "question__project", "question__instance", "question__gold"
        )
        assignment = get_object_or_404(mine, id=assignment_id)
        MODEL_CLICKS.spend(request)
        try:
            reply = candidates_for(assignment, decoded(request, AssistRequest))
        except NotYetError:
            return Response({"detail": NOT_YET}, status=202)
        except ModelDownError:
            return Response({"detail": DOWN}, status=503)
        return HttpResponse(msgspec.json.encode(reply), content_type="application/json")

import msgspec
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.api.base import LeadView, still_counting
from frontend.api.schema import struct_schema
from pipeline.dashboard.board import Dashboard, dashboard


@extend_schema(tags=["Projects"])
class ProjectDashboard(LeadView):
    @extend_schema(
        summary="Read the dashboard’s numbers, forecast and bottleneck",
        responses={200: struct_schema(Dashboard), 202: OpenApiResponse(description="Still counting.")},
    )
    def get(self, request: Request) -> Response:
        if board := dashboard(self.project, with_reasons=True, with_assistance=True):
            return Response(msgspec.to_builtins(board, str_keys=True))
        return still_counting()

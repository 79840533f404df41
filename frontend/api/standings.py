from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from msgspec import to_builtins
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.access import user_of
from frontend.api.base import LeadView, Serializer, still_counting, valid
from frontend.api.jobs import JobSerializer, started
from frontend.api.schema import struct_schema
from pipeline.oversight import revoking
from pipeline.oversight.log import log
from pipeline.quality import revocation, standings
from pipeline.stages import STAGES


class PauseSerializer(Serializer):
    reason = serializers.CharField(max_length=400, help_text="The worker is told this.")


@extend_schema(tags=["People"])
class Standings(LeadView):
    @extend_schema(
        summary="See a member's standing at each stage",
        responses=struct_schema(list[standings.StandingReport], "Standings"),
    )
    def get(self, request: Request, member_id: int) -> Response:
        member = get_object_or_404(self.project.members, pk=member_id)
        return Response(to_builtins(standings.standings_of(member)))


@extend_schema(tags=["People"], responses={204: None})
class Pause(LeadView):
    @extend_schema(summary="Pause a worker at a stage", request=PauseSerializer)
    def put(self, request: Request, member_id: int, stage: str) -> Response:
        member = get_object_or_404(self.project.members, pk=member_id)
        reason = valid(PauseSerializer, request)["reason"]
        standings.pause(member, stage, reason)
        what = f"{member.user.username}: {STAGES[stage].title}"
        log(self.project, user_of(request), "paused", what=what, why=reason)
        return Response(status=204)

    @extend_schema(summary="Lift a pause")
    def delete(self, request: Request, member_id: int, stage: str) -> Response:
        member = get_object_or_404(self.project.members, pk=member_id)
        standings.lift(member, stage)
        what = f"{member.user.username}: {STAGES[stage].title}"
        log(self.project, user_of(request), "lifted_pause", what=what)
        return Response(status=204)


@extend_schema(tags=["People"])
class Revocation(LeadView):
    @extend_schema(summary="See what revoking a worker would do", responses=struct_schema(revocation.Effect))
    def get(self, request: Request, member_id: int) -> Response:
        """For a worker with many answers it is worked out in the background, with a 202 until then."""
        effect = revoking.effect_of(get_object_or_404(self.project.members, pk=member_id))
        return Response(to_builtins(effect)) if effect else still_counting()

    @extend_schema(summary="Revoke a worker", request=None, responses={202: JobSerializer})
    def post(self, request: Request, member_id: int) -> Response:
        """They are removed and their answers withdrawn, for good. The job's result is like the preview."""
        member = get_object_or_404(self.project.members, pk=member_id)
        job = revocation.revoke(member)
        log(self.project, user_of(request), "revoked", what=member.user.username)
        return started(job)

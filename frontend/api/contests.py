from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frontend.access import membership, user_of
from frontend.api.base import LeadView, PagedView, Serializer, valid
from pipeline.models.appeals import Contest
from pipeline.oversight import appeals, queue


class NewContestSerializer(Serializer):
    words = serializers.CharField(max_length=500, help_text="Why it is wrong.")
    assignment = serializers.UUIDField(required=False, help_text="The task in which they drew. Or else:")
    stage = serializers.CharField(required=False, max_length=20, help_text="Where they are paused.")


class ContestSerializer(serializers.ModelSerializer[Contest]):
    class Meta:
        model = Contest
        fields = ("id", "member", "stage", "assignment", "words", "created_at")


class DeclineSerializer(Serializer):
    reply = serializers.CharField(max_length=500, help_text="The worker is told this.")


@extend_schema(tags=["work"])
class NewContest(APIView):
    @extend_schema(
        summary="Contest my pause, or the rejection of my mask or scene",
        request=NewContestSerializer,
        responses={204: None},
    )
    def post(self, request: Request, project_id: int) -> Response:
        appeals.contest(membership(request, project_id), **valid(NewContestSerializer, request))
        return Response(status=204)


@extend_schema(tags=["Queue"])
class OpenContests(PagedView):
    @extend_schema(summary="List the open contests", responses=ContestSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(queue.open_contests(self.project), ContestSerializer)


@extend_schema(tags=["Queue"])
class Uphold(LeadView):
    @extend_schema(summary="Uphold a contest", request=None, responses={204: None})
    def post(self, request: Request, contest_id: int) -> Response:
        """The pause is lifted, or the drawing is accepted and no longer counts against the worker."""
        appeals.uphold(user_of(request), get_object_or_404(self.project.contests, pk=contest_id))
        return Response(status=204)


@extend_schema(tags=["Queue"])
class Decline(LeadView):
    @extend_schema(summary="Decline a contest", request=DeclineSerializer, responses={204: None})
    def post(self, request: Request, contest_id: int) -> Response:
        contest = get_object_or_404(self.project.contests, pk=contest_id)
        appeals.decline(user_of(request), contest, **valid(DeclineSerializer, request))
        return Response(status=204)

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.access import user_of
from frontend.api.base import LeadView, PagedView
from pipeline.models import Assignment, Question
from pipeline.oversight import flags
from pipeline.oversight.log import log
from pipeline.oversight.queue import subject_of


class ReasonSerializer(serializers.ModelSerializer[Assignment]):
    worker = serializers.CharField(source="member.user.username")
    reason = serializers.CharField(source="note")

    class Meta:
        model = Assignment
        fields = ("worker", "reason")


class FlaggedQuestionSerializer(serializers.ModelSerializer[Question]):
    image = serializers.IntegerField(source="sheet.image_id")
    flags = ReasonSerializer(many=True)

    class Meta:
        model = Question
        fields = ("id", "stage", "image", "category", "flags")


@extend_schema(tags=["Flags"])
class Flags(PagedView):
    @extend_schema(summary="List the flagged questions", responses=FlaggedQuestionSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(flags.flagged(self.project), FlaggedQuestionSerializer)


@extend_schema(tags=["Flags"])
class SendBack(LeadView):
    @extend_schema(summary="Return a flagged question to the queue", request=None, responses={204: None})
    @transaction.atomic
    def post(self, request: Request, question_id: int) -> Response:
        question = get_object_or_404(flags.flagged(self.project), pk=question_id)
        flags.send_back(question)
        log(self.project, user_of(request), "sent_back", **subject_of(question))
        return Response(status=204)


@extend_schema(tags=["Flags"])
class GiveUp(LeadView):
    @extend_schema(summary="Give up on a flagged question", request=None, responses={204: None})
    @transaction.atomic
    def post(self, request: Request, question_id: int) -> Response:
        """It is settled on the votes it has, or else with its stage's cautious outcome."""
        question = get_object_or_404(flags.flagged(self.project), pk=question_id)
        flags.give_up(question)
        log(self.project, user_of(request), "gave_up", **subject_of(question))
        return Response(status=204)

from dataclasses import asdict

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.access import user_of
from frontend.api.base import LeadView, Serializer, valid
from frontend.people import privacy


class AnonymiseSerializer(Serializer):
    even_if_owed = serializers.BooleanField(default=False, help_text="Go ahead although pay is still owed.")


class AnonymisedSerializer(Serializer):
    name = serializers.CharField(help_text="What the member is now called.")
    owed = serializers.CharField(help_text="What is still owed, in words. Empty if nothing is.")
    account_deleted = serializers.BooleanField(help_text="False if the account has another use.")


class DeletionSerializer(AnonymiseSerializer):
    name = serializers.CharField(help_text="The project's name, to confirm.")


@extend_schema(tags=["People"])
class Anonymise(LeadView):
    @extend_schema(summary="Anonymise a worker", request=AnonymiseSerializer, responses=AnonymisedSerializer)
    def post(self, request: Request, member_id: int) -> Response:
        """They lose access, and their name leaves this project. Answers and totals stay. There is no undo."""
        member = get_object_or_404(self.project.members, pk=member_id)
        body = valid(AnonymiseSerializer, request)
        return Response(asdict(privacy.anonymise(member, user_of(request), **body)))


@extend_schema(tags=["Projects"])
class Deletion(LeadView):
    @extend_schema(
        summary="Delete a project and its files", request=DeletionSerializer, responses={204: None}
    )
    def post(self, request: Request) -> Response:
        """It disappears at once, and its rows and files are removed in the background. There is no undo."""
        body = valid(DeletionSerializer, request)
        privacy.delete_project(self.project, body["name"], even_if_owed=body["even_if_owed"])
        return Response(status=204)

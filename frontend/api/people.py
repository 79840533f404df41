from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import URLPattern
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend import accounts
from frontend.api.base import LeadView, PagedView, valid
from frontend.models import Invitation
from pipeline import projects
from pipeline.models import Member, Project


def members_of(project: Project) -> QuerySet[Member]:
    return project.members.select_related("user")


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Invitation
        fields = ("id", "label", "url", "created_at")

    def get_url(self, invitation: Invitation) -> str:
        return accounts.invite_url(self.context["request"], invitation)


class MemberSerializer(serializers.ModelSerializer[Member]):
    name = serializers.CharField(source="user.username")

    class Meta:
        model = Member
        fields = ("id", "name", "role", "active", "revoked", "joined_at")


@extend_schema(tags=["People"])
class Invitations(LeadView):
    @extend_schema(summary="List the invite links", responses=InvitationSerializer(many=True))
    def get(self, request: Request) -> Response:
        invitations = self.project.invitations.order_by("id")
        return Response(InvitationSerializer(invitations, many=True, context={"request": request}).data)

    @extend_schema(
        summary="Create an invite link", request=InvitationSerializer, responses={201: InvitationSerializer}
    )
    def post(self, request: Request) -> Response:
        invitation = self.project.invitations.create(**valid(InvitationSerializer, request))
        return Response(InvitationSerializer(invitation, context={"request": request}).data, status=201)


@extend_schema(tags=["People"])
class OneInvitation(LeadView):
    @extend_schema(summary="Withdraw an invite link", responses={204: None})
    def delete(self, request: Request, invitation_id: int) -> Response:
        """Those who have joined with it stay."""
        get_object_or_404(self.project.invitations, pk=invitation_id).delete()
        return Response(status=204)


@extend_schema(tags=["People"])
class Members(PagedView):
    @extend_schema(summary="List the members", responses=MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(members_of(self.project), MemberSerializer)


@extend_schema(tags=["People"])
class OneMember(LeadView):
    @extend_schema(summary="Remove a member", responses={204: None})
    def delete(self, request: Request, member_id: int) -> Response:
        """They lose all access. Their answers are kept."""
        projects.remove(get_object_or_404(self.project.members, pk=member_id))
        return Response(status=204)


urlpatterns: list[URLPattern] = []

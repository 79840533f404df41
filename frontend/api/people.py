from datetime import timedelta
from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.access import membership, user_of
from frontend.api.base import LeadView, PagedView, valid
from frontend.models import Invitation
from frontend.people import accounts, invitations, passwords
from pipeline import projects
from pipeline.models import Member


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    url = serializers.SerializerMethodField()
    most_uses = serializers.IntegerField(
        min_value=1,
        max_value=1_000_000,
        required=False,
        allow_null=True,
        help_text="If left out, 1 for a lead's link and no limit for a worker's.",
    )
    days = serializers.IntegerField(
        min_value=1, max_value=3650, required=False, write_only=True, help_text="Until it expires."
    )

    class Meta:
        model = Invitation
        fields = ("id", "label", "url", "role", "uses", "most_uses", "days", "expires_at", "created_at")
        read_only_fields = ("uses", "expires_at")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("role") == Member.Role.LEAD:
            attrs.setdefault("most_uses", 1)
        if days := attrs.pop("days", None):
            attrs["expires_at"] = timezone.now() + timedelta(days=days)
        return attrs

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
        links = self.project.invitations.order_by("id")
        return Response(InvitationSerializer(links, many=True, context={"request": request}).data)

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
        return self.page(self.project.members.select_related("user"), MemberSerializer)


@extend_schema(tags=["People"])
class OneMember(LeadView):
    @extend_schema(summary="Remove a member", responses={204: None})
    def delete(self, request: Request, member_id: int) -> Response:
        """They lose all access. Their answers are kept."""
        member = get_object_or_404(self.project.members, pk=member_id)
        with transaction.atomic():
            if member.active and member.role == Member.Role.LEAD:
                invitations.withdraw_lead_links(member)
            projects.remove(member)
        return Response(status=204)


@extend_schema(tags=["People"])
class Restore(LeadView):
    @extend_schema(summary="Let a removed worker back in", request=None, responses=MemberSerializer)
    def post(self, request: Request, member_id: int) -> Response:
        member = get_object_or_404(self.project.members, pk=member_id)
        projects.restore(member)
        return Response(MemberSerializer(member).data)


@extend_schema(tags=["People"])
class Promote(LeadView):
    @extend_schema(summary="Make a worker a lead", request=None, responses=MemberSerializer)
    def post(self, request: Request, member_id: int) -> Response:
        member = get_object_or_404(self.project.members, pk=member_id)
        projects.promote(member)
        return Response(MemberSerializer(member).data)


@extend_schema(tags=["People"])
class StepDown(LeadView):
    @extend_schema(
        summary="Stop being a lead, and stay as a worker", request=None, responses=MemberSerializer
    )
    def post(self, request: Request) -> Response:
        member = membership(request, self.project.pk)
        with transaction.atomic():
            invitations.withdraw_lead_links(member)
            projects.step_down(member)
        return Response(MemberSerializer(member).data)


@extend_schema(tags=["People"])
class ResetLink(LeadView):
    @extend_schema(
        summary="Make a link with which a worker chooses a new password",
        request=None,
        responses={201: inline_serializer("ResetLink", {"reset_url": serializers.CharField()})},
    )
    def post(self, request: Request, member_id: int) -> Response:
        """The link is in this reply and nowhere else. It works once, within a day."""
        member = get_object_or_404(self.project.members, pk=member_id)
        link = passwords.reset_path(user_of(request), member.user)
        return Response({"reset_url": accounts.full_url(request, link)}, status=201)

from typing import Any

import msgspec
from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.errors import InputError
from frontend.access import lead_of, memberships
from frontend.api.base import LeadView, Serializer, valid
from frontend.api.schema import struct_schema
from pipeline import projects
from pipeline.dashboard.progress import Progress, latest_progress
from pipeline.models import Member, Project
from pipeline.rules import DEFAULT_RULES, RULE_SETS, Rules, rules_for_crew
from pipeline.workflows import WORKFLOWS


class ProjectSerializer(serializers.ModelSerializer[Project]):
    rules = serializers.CharField(source="rules_name")
    thresholds = serializers.DictField(help_text="The thresholds that differ from the named rules.")
    in_force = serializers.SerializerMethodField(help_text="Every threshold, with those changes made.")

    class Meta:
        model = Project
        fields = (
            *("id", "name", "workflow", "rules", "thresholds", "in_force"),
            *("smallest_object", "paused", "simulated", "created_at"),
        )

    @extend_schema_field(struct_schema(Rules))
    def get_in_force(self, project: Project) -> dict[str, Any]:
        return msgspec.structs.asdict(project.rules)


class NewProjectSerializer(Serializer):
    name = serializers.CharField(max_length=100)
    workflow = serializers.ChoiceField(
        list(WORKFLOWS), default="lvis", help_text="It cannot be changed later."
    )
    people = serializers.IntegerField(
        min_value=1,
        required=False,
        help_text="How many will work. Picks the most careful rules they can finish.",
    )
    rules = serializers.ChoiceField(list(RULE_SETS), required=False, help_text="Instead of `people`.")


class SettingsSerializer(Serializer):
    rules = serializers.ChoiceField(list(RULE_SETS), required=False)
    thresholds = serializers.DictField(required=False, help_text="Replaces all earlier changes to the rules.")
    paused = serializers.BooleanField(required=False)
    smallest_object = serializers.IntegerField(
        min_value=0, max_value=32_000, required=False, help_text="In pixels, along the longer side."
    )


@extend_schema(tags=["Projects"])
class Projects(APIView):
    @extend_schema(summary="List the projects that you lead", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        lead_of(request)
        led = memberships(request).filter(role=Member.Role.LEAD).order_by("project")
        return Response([ProjectSerializer(member.project).data for member in led])

    @extend_schema(
        summary="Create a project", request=NewProjectSerializer, responses={201: ProjectSerializer}
    )
    def post(self, request: Request) -> Response:
        user = lead_of(request)
        body = valid(NewProjectSerializer, request)
        if "people" in body and "rules" in body:
            raise InputError("Give either people or rules, not both.")
        rules = rules_for_crew(body["people"]) if "people" in body else body.get("rules", DEFAULT_RULES)
        with transaction.atomic():
            project = projects.create_project(body["name"], workflow=body["workflow"], rules=rules)
            projects.join(project, user, Member.Role.LEAD)
        return Response(ProjectSerializer(project).data, status=201)


@extend_schema(tags=["Projects"], responses=ProjectSerializer)
class OneProject(LeadView):
    # In a form, a missing field would read as false or empty.
    parser_classes = (JSONParser,)

    @extend_schema(summary="Read a project's settings")
    def get(self, request: Request) -> Response:
        return Response(ProjectSerializer(self.project).data)

    @extend_schema(summary="Change settings, pause or resume", request=SettingsSerializer)
    def patch(self, request: Request) -> Response:
        projects.configure(self.project, **valid(SettingsSerializer, request))
        return Response(ProjectSerializer(self.project).data)


@extend_schema(tags=["Projects"])
class ProjectProgress(LeadView):
    @extend_schema(summary="See how far each stage has come", responses=struct_schema(Progress))
    def get(self, request: Request) -> Response:
        return Response(msgspec.to_builtins(latest_progress(self.project)))

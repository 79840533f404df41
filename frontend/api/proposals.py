from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.errors import InputError
from annotation.vocabulary import category_named
from annotation.wordnet import wordnet
from frontend.access import membership
from frontend.api.base import LeadView, Serializer, valid
from pipeline.stages.messages import Point
from pipeline.vocabulary import proposals


class NewProposalSerializer(Serializer):
    assignment = serializers.UUIDField(help_text="The spotting task.")
    name = serializers.CharField()
    x = serializers.FloatField()
    y = serializers.FloatField()


class ProposalSerializer(Serializer):
    id = serializers.IntegerField(source="first.id")
    name = serializers.CharField(source="first.name")
    image = serializers.IntegerField(source="first.image_id")
    x = serializers.FloatField(source="first.x")
    y = serializers.FloatField(source="first.y")
    times = serializers.IntegerField()
    workers = serializers.IntegerField()


class TakingSerializer(Serializer):
    synset = serializers.CharField(required=False, allow_blank=True, help_text="Add it as this synset.")
    synonym_of = serializers.CharField(
        required=False, help_text="Or: the name of the category that it means."
    )


@extend_schema(tags=["Vocabulary"])
class Propose(APIView):
    @extend_schema(
        summary="Propose a missing category",
        request=NewProposalSerializer,
        responses=inline_serializer("Proposed", {"name": serializers.CharField()}),
    )
    def post(self, request: Request, project_id: int) -> Response:
        """Open to workers."""
        mine = membership(request, project_id).assignments.select_related("question__sheet__image")
        body = valid(NewProposalSerializer, request)
        assignment = get_object_or_404(mine, id=body["assignment"])
        return Response({"name": proposals.propose(assignment, body["name"], Point(body["x"], body["y"]))})


@extend_schema(tags=["Vocabulary"])
class Proposals(LeadView):
    @extend_schema(summary="List the most proposed names", responses=ProposalSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(ProposalSerializer(proposals.grouped(self.project), many=True).data)


@extend_schema(tags=["Vocabulary"], responses={204: None})
class OneProposal(LeadView):
    @extend_schema(summary="Add a proposed name, as a category or a synonym", request=TakingSerializer)
    def post(self, request: Request, proposal_id: int) -> Response:
        proposal = get_object_or_404(self.project.proposals, pk=proposal_id)
        body = valid(TakingSerializer, request)
        synset, name = body.get("synset"), body.get("synonym_of")
        if synset and name:
            raise InputError("Give either a synset or a category, not both.")
        if name:
            proposals.file_under(proposal, category_named(self.project.vocabulary, name))
        else:
            proposals.add(proposal, wordnet().named(synset).term() if synset else None)
        return Response(status=204)

    @extend_schema(summary="Dismiss a proposed name")
    def delete(self, request: Request, proposal_id: int) -> Response:
        proposals.dismiss(get_object_or_404(self.project.proposals, pk=proposal_id))
        return Response(status=204)

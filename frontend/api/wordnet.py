from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.wordnet import wordnet
from frontend.api.base import LeadView, Serializer, counts, valid, valid_query
from pipeline.vocabulary.categories import add_terms


class WordSerializer(Serializer):
    q = serializers.CharField(max_length=200, help_text="A noun, or a synset's name such as dog.n.01.")


class SynsetSerializer(Serializer):
    synset = serializers.CharField()
    name = serializers.CharField()
    synonyms = serializers.ListField(child=serializers.CharField())
    definition = serializers.CharField()
    kind_of = serializers.ListField(child=serializers.CharField())
    branch = serializers.IntegerField(help_text="Itself and all its kinds. Counting stops at 20,001.")


class NewSynsetsSerializer(Serializer):
    synsets = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=20_000)
    branch = serializers.BooleanField(default=False, help_text="Add all their kinds too.")


@extend_schema(tags=["Vocabulary"])
class Synsets(LeadView):
    @extend_schema(
        summary="Search the nouns of WordNet 3.0",
        parameters=[WordSerializer],
        responses=SynsetSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        return Response(wordnet().look_up(valid_query(WordSerializer, request)["q"]))

    @extend_schema(
        summary="Add synsets, or whole branches",
        request=NewSynsetsSerializer,
        responses=counts("AddedSynsets", "added", "already_there"),
    )
    def post(self, request: Request) -> Response:
        body = valid(NewSynsetsSerializer, request)
        terms = wordnet().terms(body["synsets"], branches=body["branch"])
        return Response(asdict(add_terms(self.project, terms)))

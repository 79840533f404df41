from dataclasses import asdict

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.http import conditional_page
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.errors import InputError
from annotation.models import Category
from annotation.vocabulary import edit_category, read_vocabulary
from frontend.access import membership
from frontend.api import survey
from frontend.api.base import LeadView, Serializer, counts, valid
from pipeline.models import Project
from pipeline.vocabulary import categories, retiring
from pipeline.vocabulary.costs import spotting_cost


def vocabulary_of(project: Project) -> QuerySet[Category]:
    """As the lead sees it, with the retired categories."""
    return project.categories.filter(merged_into=None).order_by("number")


class CategorySerializer(serializers.ModelSerializer[Category]):
    synonyms = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Category
        fields = ("id", "name", "synset", "synonyms", "definition", "stuff")
        read_only_fields = fields


class NewTermsSerializer(Serializer):
    file = serializers.FileField(required=False, help_text="LVIS or COCO JSON, CSV, or one name a line.")
    text = serializers.CharField(required=False, help_text="Instead of a file: one name a line.")


class EditSerializer(Serializer):
    name = serializers.CharField(required=False)
    synset = serializers.CharField(required=False, allow_blank=True)
    synonyms = serializers.ListField(child=serializers.CharField(), required=False)
    definition = serializers.CharField(required=False, allow_blank=True)
    notes = serializers.CharField(
        required=False, allow_blank=True, max_length=2000, help_text="Advice for workers."
    )
    supercategory = serializers.CharField(required=False, allow_blank=True)
    stuff = serializers.BooleanField(required=False, help_text="It has no separate objects, like sky.")


class MergeSerializer(Serializer):
    into = serializers.IntegerField(help_text="The id of the category that stays.")


@extend_schema(tags=["Vocabulary"])
class Categories(APIView):
    @extend_schema(summary="List the categories", responses=CategorySerializer(many=True))
    @method_decorator(conditional_page)
    def get(self, request: Request, project_id: int) -> Response:
        """Open to workers too. Send the ETag back in `If-None-Match` to learn whether anything changed."""
        vocabulary = membership(request, project_id).project.vocabulary
        rows = vocabulary.order_by("number").values(*CategorySerializer.Meta.fields)
        return Response(list(rows), headers={"Cache-Control": "private, no-cache"})


@extend_schema(tags=["Vocabulary"])
class Vocabulary(LeadView):
    largest_body = 500 * 2**20

    @extend_schema(
        summary="Add categories",
        request=NewTermsSerializer,
        responses=counts("AddedTerms", "added", "already_there"),
    )
    def post(self, request: Request) -> Response:
        body = valid(NewTermsSerializer, request)
        if len(body) != 1:
            raise InputError("Give either a file or some text.")
        if "text" in body:
            terms = read_vocabulary(body["text"].encode(), "The list")
        else:
            terms = read_vocabulary(body["file"].read(), body["file"].name)
        return Response(asdict(categories.add_terms(self.project, terms)))


@extend_schema(tags=["Vocabulary"])
class OneCategory(LeadView):
    # In a form, a missing `stuff` would read as false.
    parser_classes = (JSONParser,)

    @extend_schema(summary="Edit a category", request=EditSerializer, responses=CategorySerializer)
    def patch(self, request: Request, category_id: int) -> Response:
        category = get_object_or_404(vocabulary_of(self.project), pk=category_id)
        return Response(CategorySerializer(edit_category(category, **valid(EditSerializer, request))).data)


@extend_schema(tags=["Vocabulary"])
class Merge(LeadView):
    @extend_schema(summary="Merge a category into another", request=MergeSerializer, responses={204: None})
    def post(self, request: Request, category_id: int) -> Response:
        source = get_object_or_404(vocabulary_of(self.project), pk=category_id)
        target = vocabulary_of(self.project).filter(pk=valid(MergeSerializer, request)["into"]).first()
        if target is None:
            raise InputError("The category to merge into is not in this project's vocabulary.")
        categories.merge(self.project, source, target)
        return Response(status=204)


@extend_schema(tags=["Vocabulary"], request=None, responses={204: None})
class Retire(LeadView):
    @extend_schema(summary="Retire a category, keeping its work")
    def post(self, request: Request, category_id: int) -> Response:
        category = get_object_or_404(vocabulary_of(self.project), pk=category_id)
        retiring.retire(self.project, self.project.categories.filter(pk=category.pk))
        return Response(status=204)

    @extend_schema(summary="Bring a retired category back")
    def delete(self, request: Request, category_id: int) -> Response:
        retiring.restore(self.project, get_object_or_404(vocabulary_of(self.project), pk=category_id))
        return Response(status=204)


@extend_schema(tags=["Vocabulary"])
class Retired(LeadView):
    @extend_schema(summary="List the retired categories", responses=CategorySerializer(many=True))
    def get(self, request: Request) -> Response:
        retired = vocabulary_of(self.project).filter(retired=True)
        return Response(list(retired.values(*CategorySerializer.Meta.fields)))


@extend_schema(tags=["Vocabulary"], request=None, responses=survey.CostSerializer)
class Pass(LeadView):
    @extend_schema(summary="Cost a pass over the images not searched for every category")
    def get(self, request: Request) -> Response:
        return Response(asdict(categories.pass_cost(self.project)))

    @extend_schema(summary="Order a pass over those images")
    def post(self, request: Request) -> Response:
        return Response(asdict(spotting_cost(self.project, categories.order_pass(self.project))))

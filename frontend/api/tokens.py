from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from frontend.access import lead_of
from frontend.api.base import valid
from frontend.models import Token
from frontend.people import accounts


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ("id", "name", "created_at")


@extend_schema(tags=["Tokens"])
class Tokens(APIView):
    @extend_schema(summary="List your tokens", responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return Response(TokenSerializer(lead_of(request).tokens.order_by("id"), many=True).data)

    @extend_schema(
        summary="Create a token",
        request=TokenSerializer,
        responses={201: inline_serializer("NewToken", {"token": serializers.CharField()})},
    )
    def post(self, request: Request) -> Response:
        """The token is in this reply and nowhere else."""
        token = accounts.create_token(lead_of(request), valid(TokenSerializer, request)["name"])
        return Response({"token": token}, status=201)


@extend_schema(tags=["Tokens"])
class OneToken(APIView):
    @extend_schema(summary="Revoke a token", responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        get_object_or_404(lead_of(request).tokens, pk=token_id).delete()
        return Response(status=204)

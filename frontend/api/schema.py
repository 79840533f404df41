"""Teaches the OpenAPI generator about msgspec types and our tokens."""

from functools import cache
from typing import Any

import msgspec
from drf_spectacular.authentication import SessionScheme
from drf_spectacular.drainage import warn
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import Direction
from rest_framework.serializers import Serializer


class StructSerializer(Serializer[Any]):
    """Stands for a msgspec type in the schema. It serializes nothing."""

    struct: Any


@cache
def struct_schema(struct: Any, name: str = "") -> type[StructSerializer]:
    """What to give `extend_schema` for a Struct. Any other type, such as a tagged union, needs a name."""
    return type(name or struct.__name__, (StructSerializer,), {"struct": struct})


class StructExtension(OpenApiSerializerExtension):
    target_class = StructSerializer
    match_subclasses = True

    def get_name(self, auto_schema: AutoSchema, direction: Direction) -> str:
        return type(self.target).__name__

    def get_identity(self, auto_schema: AutoSchema, direction: Direction) -> Any:
        return StructSerializer

    def map_serializer(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, Any]:
        (whole,), nested = msgspec.json.schema_components(
            [self.target.struct], ref_template="#/components/schemas/{name}"
        )
        for schema in nested.values():
            _keep_choices_inline(schema)
        top: dict[str, Any] = nested.pop(self.get_name(auto_schema, direction), whole)
        for name, schema in nested.items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, StructSerializer)
            auto_schema.registry.register_on_missing(component)
            if auto_schema.registry[component].schema != schema:
                warn(f"Two different types are named {name}.")
        return top


def _keep_choices_inline(schema: dict[str, Any]) -> None:
    """Hide enums from the generator, which would name each after its field, and so all tags alike."""
    fields = schema.get("properties", {})
    for name, field in fields.items():
        if "enum" in field or "enum" in field.get("items", ()):
            fields[name] = {"allOf": [field]}


class TokenExtension(OpenApiAuthenticationExtension):
    target_class = "frontend.api.auth.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class BrowserExtension(SessionScheme):
    target_class = "frontend.api.auth.BrowserAuthentication"

"""Pages for those who script: tokens, and the API's reference, drawn from its OpenAPI schema."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

from frontend.access import lead_of

Schema = dict[str, Any]


@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    return render(request, "lead/tokens.html", {"tokens": lead_of(request).tokens.order_by("-id")})


@login_required
def reference(request: HttpRequest) -> HttpResponse:
    lead_of(request)
    return render(request, "lead/reference.html", _reference())


@cache
def _reference() -> dict[str, Any]:
    document = SchemaGenerator().get_schema(public=True)
    types = document["components"]["schemas"]
    groups = defaultdict(list)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            bodies = {"Send": operation.get("requestBody", {})}
            bodies |= {f"Reply {status}": reply for status, reply in operation["responses"].items()}
            described = [{"title": title, **_body(body, types)} for title, body in bodies.items() if body]
            query = _fields(_query_of(operation), types)
            groups[operation["tags"][0].capitalize()].append(
                {"method": method.upper(), "path": path, "query": query, "bodies": described, **operation}
            )
    return {
        "groups": sorted(groups.items()),
        "types": {name: _fields(schema, types) for name, schema in types.items() if "properties" in schema},
    }


def _query_of(operation: Schema) -> Schema:
    """The query's parameters, as if they were an object's properties."""
    query = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
    return {
        "properties": {each["name"]: each | each["schema"] for each in query},
        "required": [each["name"] for each in query if each.get("required")],
    }


def _body(body: Schema, types: dict[str, Schema]) -> dict[str, Any]:
    if "content" not in body:
        return {"description": body["description"]}
    media_type, content = next(iter(body["content"].items()))
    name = _type_of(content["schema"], types)
    return {"description": f"{name}, as {media_type}", "fields": _fields(types.get(name, {}), types)}


def _fields(schema: Schema, types: dict[str, Schema]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "type": _type_of(field, types),
            "optional": name not in schema.get("required", ()),
            # The generator lists a choice's values after its description.
            "description": field.get("description", "").partition("* `")[0],
        }
        for name, field in schema.get("properties", {}).items()
    ]


def _type_of(schema: Schema, types: dict[str, Schema]) -> str:
    if "$ref" in schema:
        name = str(schema["$ref"]).rpartition("/")[2]
        return name if "properties" in types[name] else _type_of(types[name], types)
    if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return " | ".join(_type_of(option, types) for option in options)
    if "enum" in schema:
        return " | ".join(f'"{value}"' for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type_of(schema['items'] or {}, types)}"
    kind = schema.get("type", "any")
    return " | ".join(kind) if isinstance(kind, list) else str(schema.get("format", kind))

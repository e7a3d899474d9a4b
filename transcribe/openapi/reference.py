"""Converts the OpenAPI schema into the rows of the API reference page.

The page is rendered on the server because Swagger UI fails the site's WCAG checks.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from transcribe.openapi.schema import get_schema

type SchemaNode = dict[str, Any]

METHOD_ORDER = ("get", "post", "put", "patch", "delete")
CONSTRAINT_TEMPLATES = {
    "maximum": "at most {:,}",
    "maxLength": "up to {:,} characters",
    "maxItems": "up to {:,} items",
    "default": "default {}",
}


class FieldRow(NamedTuple):
    name: str
    type_name: str
    constraints: list[str]
    is_required: bool
    description: str
    nested_fields: list[FieldRow]


class OperationRow(NamedTuple):
    operation_id: str
    method: str
    path: str
    summary: str
    description: str
    required_access: str
    query_fields: list[FieldRow]
    request_content_type: str
    request_fields: list[FieldRow]
    success_statuses: list[str]
    returns_file: bool
    response_fields: list[FieldRow]


def build_sections() -> list[tuple[str, list[OperationRow]]]:
    """Return each tag's name with its operations, in the schema's order."""
    schema = get_schema()
    rows_by_tag: dict[str, list[OperationRow]] = {tag["name"]: [] for tag in schema["tags"]}
    for path, operations in schema["paths"].items():
        for method in sorted(operations, key=METHOD_ORDER.index):
            operation = operations[method]
            rows_by_tag[operation["tags"][0]].append(_build_operation_row(path, method, operation))
    return list(rows_by_tag.items())


def _build_operation_row(path: str, method: str, operation: SchemaNode) -> OperationRow:
    parameters = [item for item in operation.get("parameters", ()) if item["in"] == "query"]
    query_schema = {
        "properties": {
            item["name"]: {**item["schema"], "description": item.get("description", "")}
            for item in parameters
        },
        "required": [item["name"] for item in parameters if item.get("required")],
    }
    request_content = operation.get("requestBody", {}).get("content", {})
    success_statuses = [status for status in operation["responses"] if status.startswith("2")]
    response_content = operation["responses"][success_statuses[0]].get("content", {})
    return OperationRow(
        operation_id=operation["operationId"],
        method=method.upper(),
        path=path,
        summary=operation["summary"],
        description=operation.get("description", ""),
        required_access=operation["x-needs"],
        query_fields=list(_iter_fields(query_schema)),
        request_content_type=next(iter(request_content), ""),
        request_fields=_list_content_fields(request_content),
        success_statuses=success_statuses,
        returns_file="*/*" in response_content,
        response_fields=_list_content_fields(response_content),
    )


def _list_content_fields(content: SchemaNode) -> list[FieldRow]:
    return [field for media in content.values() for field in _iter_fields(media["schema"])]


def _resolve_node(node: SchemaNode) -> SchemaNode:
    """Follow `$ref`, and move nullability from the type into an `is_nullable` key."""
    if "$ref" in node:
        return _resolve_node(get_schema()["components"]["schemas"][node["$ref"].rpartition("/")[2]])
    if alternatives := node.get("allOf") or node.get("oneOf"):
        siblings = {key: node[key] for key in node if key not in ("allOf", "oneOf")}
        is_nullable = {"type": "null"} in alternatives
        return _resolve_node(alternatives[0]) | siblings | {"is_nullable": is_nullable}
    if isinstance(types := node.get("type"), list):
        return node | {"type": types[0], "is_nullable": "null" in types}
    return node


def _format_type(node: SchemaNode) -> str:
    if "enum" in node:
        name = " | ".join(f'"{value}"' for value in node["enum"] if value is not None)
    elif "prefixItems" in node:
        name = f"[{', '.join(item['title'] for item in node['prefixItems'])}]"
    elif "items" in node:
        name = f"list of {_format_type(_resolve_node(node['items']))}"
    elif node.get("type") == "string":
        name = node.get("format", "string").replace("binary", "file")
    else:
        name = node.get("type", "any")
    return f"{name} or null" if node.get("is_nullable") else name


def _format_constraints(node: SchemaNode) -> list[str]:
    return [
        template.format(str(node[key]).lower() if key == "default" else node[key])
        for key, template in CONSTRAINT_TEMPLATES.items()
        if node.get(key) not in (None, "")
    ]


def _iter_fields(node: SchemaNode) -> Iterator[FieldRow]:
    node = _resolve_node(node)
    if "items" in node:
        yield from _iter_fields(node["items"])
    for name, property_node in node.get("properties", {}).items():
        field = _resolve_node(property_node)
        yield FieldRow(
            name=name,
            type_name=_format_type(field),
            constraints=[] if field.get("readOnly") else _format_constraints(field),
            is_required=name in node.get("required", ()),
            description=field.get("description", ""),
            nested_fields=list(_iter_fields(field)),
        )

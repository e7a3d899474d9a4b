"""The OpenAPI schema."""

from functools import cache
from typing import Any

from django.conf import settings
from django.utils import translation
from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator

from transcribe.core.api.tags import ORDERED_TAGS

COMMON_ERRORS = {
    "400": "The request is malformed, or a rule refuses it.",
    "401": "It needs a token, or the token is not valid.",
    "403": "Your role does not allow it.",
    "404": "There is no such thing, or it is private.",
}
WRITE_ERRORS = {
    "411": "The request does not state its Content-Length.",
    "413": "The request is too large.",
    "415": "The body has the wrong Content-Type.",
    "429": "Too many changes in a minute. Retry-After gives the seconds to wait.",
}
SEARCH_ERRORS = {"503": "The search server does not answer."}


class AutoSchema(openapi.AutoSchema):
    """Uses the first paragraph of an action's docstring as its summary."""

    def get_extensions(self) -> dict[str, Any]:
        """Publish the access level that the view's permission class requires."""
        levels = (getattr(item, "required_access", "") for item in self.view.get_permissions())
        return {"x-needs": next(filter(None, levels), "nothing")}

    def get_paginated_name(self, serializer_name: str) -> str:
        return f"{serializer_name}Page"

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation and getattr(self.view, "pagination_class", None):
            # List the filters before the pagination parameters.
            operation.get("parameters", []).sort(key=lambda p: p["name"] in ("page", "page_size"))
        return operation

    def get_summary(self) -> str:
        return " ".join(super().get_description().partition("\n\n")[0].split())

    def get_description(self) -> str:  # type: ignore[override]
        return " ".join(super().get_description().partition("\n\n")[2].split())

    def get_auth(self) -> list[Any]:
        """List anonymous access where a public collection allows it."""
        requires_account = self.get_extensions().get("x-needs") not in ("nothing", "listener")
        return [*super().get_auth()[:2], *([] if requires_account else [{}])]


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = "transcribe.accounts.authentication.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Made at /accounts/tokens/."}


class BrowserScheme(OpenApiAuthenticationExtension):
    target_class = "transcribe.accounts.authentication.BrowserAuthentication"
    name = "browser"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        description = "For Doslova's own pages. A change also needs the X-CSRFToken header."
        cookie = settings.SESSION_COOKIE_NAME
        return {"type": "apiKey", "in": "cookie", "name": cookie, "description": description}


def add_error_responses(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    result["tags"] = [{"name": title} for title in ORDERED_TAGS]
    result["components"]["schemas"]["Error"] = {
        "type": "object",
        "properties": {"detail": {"type": "string", "description": "The cause, in one line."}},
        "required": ["detail"],
    }
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    result["components"]["responses"] = {
        status: {"description": text, "content": content}
        for status, text in (COMMON_ERRORS | WRITE_ERRORS | SEARCH_ERRORS).items()
    }
    for path, operations in result["paths"].items():
        for method, operation in operations.items():
            statuses = COMMON_ERRORS if method == "get" else COMMON_ERRORS | WRITE_ERRORS
            for status in statuses | (SEARCH_ERRORS if "/search/" in path else {}):
                operation["responses"][status] = {"$ref": f"#/components/responses/{status}"}
    return result


@cache
def get_schema() -> dict[str, Any]:
    with translation.override("en"):
        schema: dict[str, Any] = SchemaGenerator().get_schema(public=True)
    return schema

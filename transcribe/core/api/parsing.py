"""Request parsing and content negotiation.

DRF imports these classes while it loads its views, so this module must not import those views.
"""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import negotiation, parsers
from rest_framework.exceptions import ParseError


class DepthCheckedJSONParser(parsers.JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().parse(*args, **kwargs)
        except RecursionError as error:
            raise ParseError(_("The JSON is nested too deeply.")) from error


class IgnoreAcceptNegotiation(negotiation.DefaultContentNegotiation):
    """Ignore `Accept`: each URL has one content type, and an audio player must not get a 406."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type

"""Template filters that are registered as builtins."""

from django import template
from django.utils.translation import gettext as _

from timedtext.clock import format_clock

register = template.Library()


@register.filter
def format_timestamp(seconds: float | None) -> str:
    return format_clock(seconds or 0)


@register.filter
def format_seconds(value: float) -> str:
    """Format for a URL or an HTML attribute: with a decimal point in every locale."""
    return f"{value:.3f}"


@register.filter
def format_percent(fraction: float) -> str:
    # `%d` truncates, and 0.29 * 100 is slightly below 29.
    return _("%(percent)d%%") % {"percent": fraction * 100 + 1e-6}

"""Template tags for the account menu."""

from django import template

register = template.Library()


@register.simple_tag(takes_context=True)
def get_login_next_url(context: template.RequestContext) -> str:
    """Return the URL to open after login: this page's, or its `next` on an account page."""
    request = context.request
    if request.path.startswith(("/accounts/", "/setup/")):
        return str(request.GET.get("next", "/"))
    return request.get_full_path()

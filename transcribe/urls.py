from django.urls import include, path
from django.views.i18n import JavaScriptCatalog, set_language

from transcribe.operations.monitoring.metrics import export_metrics

APPS = (
    "accounts",
    "books",
    "catalog",
    "chapters",
    "comments",
    "corpus",
    "dictionary",
    "evaluation",
    "exchange",
    "imports",
    "jobs",
    "library",
    "members",
    "moderation",
    "publishing",
    "reader",
    "restrictions",
    "search",
    "speakers",
    "team",
    "training",
    "video",
)

urlpatterns = [
    *(path("", include(f"transcribe.{app}.urls")) for app in APPS),
    path("api/", include("transcribe.api_urls")),
    path("metrics", export_metrics),
    path("language/", set_language, name="set_language"),
    path("jsi18n/", JavaScriptCatalog.as_view()),
]

handler400 = "transcribe.core.error_views.handle_bad_request"
handler404 = "transcribe.core.error_views.handle_not_found"
handler500 = "transcribe.operations.outages.handle_server_error"

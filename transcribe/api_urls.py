"""The root of the API's URLs."""

from django.urls import include, path

from transcribe.openapi import views

urlpatterns = [
    path("docs/", views.show_reference, name="api_docs"),
    path("schema/", views.serve_schema, name="api_schema"),
    path("", include("transcribe.corpus.api_urls")),
    path("", include("transcribe.library.api_urls")),
    path("", include("transcribe.publishing.api_urls")),
    path("", include("transcribe.catalog.api_urls")),
    path("", include("transcribe.chapters.api_urls")),
    path("", include("transcribe.comments.api_urls")),
    path("", include("transcribe.books.api_urls")),
    path("", include("transcribe.reader.api_urls")),
    path("", include("transcribe.team.api_urls")),
    path("", include("transcribe.restrictions.api_urls")),
    path("", include("transcribe.jobs.api_urls")),
    path("", include("transcribe.corrections.api_urls")),
    path("", include("transcribe.drafts.api_urls")),
    path("", include("transcribe.speakers.api_urls")),
    path("", include("transcribe.suggestions.api_urls")),
    path("", include("transcribe.tiers.api_urls")),
    path("", include("transcribe.search.api_urls")),
    path("", include("transcribe.exchange.api_urls")),
    path("", include("transcribe.imports.api_urls")),
    path("", include("transcribe.dictionary.api_urls")),
    path("", include("transcribe.moderation.api_urls")),
    path("", include("transcribe.training.api_urls")),
    path("", include("transcribe.evaluation.api_urls")),
    path("", include("transcribe.members.api_urls")),
    path("", include("transcribe.accounts.api_urls")),
]

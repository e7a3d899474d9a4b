from django.urls import URLPattern, URLResolver, include, path
from rest_framework.parsers import MultiPartParser

from transcribe.evaluation.api.leaderboard import LeaderboardViewSet, SubmissionViewSet
from transcribe.evaluation.api.profiles import ProfileViewSet, RuleViewSet
from transcribe.evaluation.api.test_sets import SpeakerReservationViewSet, TestSetViewSet

test_set_patterns = [
    path("", TestSetViewSet.as_view({"delete": "destroy"})),
    path("export/", TestSetViewSet.as_view({"get": "export_version"})),
    path("clips/<int:clip>/fix/", TestSetViewSet.as_view({"post": "fix_reference"})),
    path("leaderboard/", LeaderboardViewSet.as_view({"get": "retrieve"})),
    path(
        "systems/", SubmissionViewSet.as_view({"post": "create"}, parser_classes=[MultiPartParser])
    ),
    path("draft/", SubmissionViewSet.as_view({"post": "submit_draft"})),
    path(
        "systems/<int:system>/",
        SubmissionViewSet.as_view({"get": "list_errors", "delete": "destroy"}),
    ),
    path("systems/<int:system>/breakdown/", SubmissionViewSet.as_view({"get": "get_breakdown"})),
    path("rules/", RuleViewSet.as_view({"get": "list"})),
    path("rules/approve/", RuleViewSet.as_view({"post": "approve_rule"})),
    path("rules/decline/", RuleViewSet.as_view({"post": "decline_rule"})),
]
collection_patterns: list[URLPattern | URLResolver] = [
    path("", TestSetViewSet.as_view({"get": "list", "post": "create"})),
    path(
        "import/", TestSetViewSet.as_view({"post": "import_file"}, parser_classes=[MultiPartParser])
    ),
    path("speakers/", SpeakerReservationViewSet.as_view({"get": "list"})),
    path(
        "speakers/<int:pk>/reserve/", SpeakerReservationViewSet.as_view({"post": "reserve_speaker"})
    ),
    path(
        "speakers/<int:pk>/release/", SpeakerReservationViewSet.as_view({"post": "release_speaker"})
    ),
    path("profiles/", ProfileViewSet.as_view({"get": "list", "post": "create"})),
    path("<int:pk>/", include(test_set_patterns)),
]

urlpatterns = [path("collections/<str:slug>/tests/", include(collection_patterns))]

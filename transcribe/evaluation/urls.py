from django.urls import URLPattern, URLResolver, include, path

from transcribe.evaluation.views import leaderboard, profiles, test_sets

test_set_patterns = [
    path("", leaderboard.show_leaderboard, name="test_set"),
    path("delete/", test_sets.confirm_deletion, name="delete_test_set"),
    path("references/", test_sets.export_version, {"include_audio": False}, "test_references"),
    path("audiofolder/", test_sets.export_version, {"include_audio": True}, "test_audiofolder"),
    path("draft/", leaderboard.submit_draft, name="add_own_draft"),
    path("rules/", profiles.review_proposals, name="test_rules"),
    path("clips/<int:clip>/audio", leaderboard.serve_clip_audio, name="clip_audio"),
    path("systems/<int:system>/", leaderboard.show_errors, name="test_errors"),
    path("systems/<int:system>/withdraw/", leaderboard.delete_submission, name="withdraw_system"),
    path(
        "systems/<int:system>/clips/<int:clip>/", leaderboard.edit_reference, name="fix_reference"
    ),
]
collection_patterns: list[URLPattern | URLResolver] = [
    path("", test_sets.list_test_sets, name="test_sets"),
    path("freeze/", test_sets.create_frozen_set, name="freeze_test_set"),
    path("import/", test_sets.create_imported_set, name="import_test_set"),
    path("speakers/", test_sets.list_speakers, name="test_speakers"),
    path(
        "speakers/<int:pk>/reserve/",
        test_sets.set_reservation,
        {"is_reserved": True},
        "reserve_speaker",
    ),
    path(
        "speakers/<int:pk>/release/",
        test_sets.set_reservation,
        {"is_reserved": False},
        "release_speaker",
    ),
    path("profiles/new/", profiles.edit_profile, name="new_profile"),
    path("profiles/<int:pk>/", profiles.edit_profile, name="edit_profile"),
    path("profiles/<int:pk>/export/", profiles.export_profile, name="export_profile"),
    path("<int:pk>/", include(test_set_patterns)),
]

urlpatterns = [path("c/<str:slug>/tests/", include(collection_patterns))]

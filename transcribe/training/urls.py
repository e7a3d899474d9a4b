from django.urls import include, path

from transcribe.training.views import actions, pages

ALIGNER_KWARGS = {"relation": "aligners"}
RECOGNIZER_KWARGS = {"relation": "recognizers"}

collection_patterns = [
    path("", pages.show_retraining, name="training"),
    path("models/", pages.show_models, name="models"),
    path("verdicts/", pages.show_verdicts, name="verdicts"),
    path("retrain/", actions.start_retraining, name="retrain"),
    path("cancel/", actions.cancel_retraining, name="cancel_training"),
    path("settings/", actions.save_settings, name="training_settings"),
    path("redraft/", actions.start_redraft, name="redraft"),
    path("redraft/undo/", actions.undo_redraft, name="undo_redraft"),
    path("aligners/<int:number>/use/", actions.activate_version, ALIGNER_KWARGS, "use_aligner"),
    path("aligners/<int:number>/export/", actions.export_version, ALIGNER_KWARGS, "export_aligner"),
    path(
        "recognizers/<int:number>/use/",
        actions.activate_version,
        RECOGNIZER_KWARGS,
        "use_recognizer",
    ),
    path(
        "recognizers/<int:number>/export/",
        actions.export_version,
        RECOGNIZER_KWARGS,
        "export_recognizer",
    ),
    path("models/import/", actions.import_model, name="import_model"),
    path("books/", actions.upload_book, name="add_book"),
    path("books/<int:pk>/remove/", actions.delete_book, name="remove_book"),
    path("mfa/", actions.train_mfa, name="train_mfa"),
    path("times/", actions.set_timing_engine, name="choose_times"),
]

urlpatterns = [path("c/<str:slug>/training/", include(collection_patterns))]

from django.urls import include, path

from transcribe.training.api import (
    AlignerViewSet,
    BookViewSet,
    ModelImportViewSet,
    RecognizerViewSet,
    RedraftViewSet,
    RunViewSet,
    TrainingViewSet,
)

collection_patterns = [
    path("training/", TrainingViewSet.as_view({"get": "retrieve", "patch": "partial_update"})),
    path("training/retrain/", TrainingViewSet.as_view({"post": "start_retraining"})),
    path("training/cancel/", TrainingViewSet.as_view({"post": "cancel_retraining"})),
    path("training/runs/", RunViewSet.as_view({"get": "list"})),
    path("training/mfa/", TrainingViewSet.as_view({"post": "train_mfa"})),
    path("training/times/", TrainingViewSet.as_view({"post": "set_timing_engine"})),
    path("aligners/", AlignerViewSet.as_view({"get": "list"})),
    path("aligners/<int:number>/use/", AlignerViewSet.as_view({"post": "activate_version"})),
    path("aligners/<int:number>/export/", AlignerViewSet.as_view({"get": "export_version"})),
    path("recognizers/", RecognizerViewSet.as_view({"get": "list"})),
    path("recognizers/<int:number>/use/", RecognizerViewSet.as_view({"post": "activate_version"})),
    path("recognizers/<int:number>/export/", RecognizerViewSet.as_view({"get": "export_version"})),
    path("models/", ModelImportViewSet.as_view({"post": "create"})),
    path("books/", BookViewSet.as_view({"get": "list", "post": "create"})),
    path("books/<int:pk>/", BookViewSet.as_view({"delete": "destroy"})),
    path("redraft/", RedraftViewSet.as_view({"post": "create"})),
    path("redraft/undo/", RedraftViewSet.as_view({"post": "undo_redraft"})),
]

urlpatterns = [path("collections/<str:slug>/", include(collection_patterns))]

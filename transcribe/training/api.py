"""Endpoints for retraining, model versions, books and redrafting."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.mixins import DestroyModelMixin, ListModelMixin
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from transcribe.accounts.current_user import get_current_user
from transcribe.core.api.tags import TRAINING_TAG
from transcribe.core.api.validation import validate_data, validate_form
from transcribe.core.api.viewsets import BaseViewSet
from transcribe.core.pages import get_upload_path_and_name
from transcribe.corpus.api_mixins import CollectionMixin
from transcribe.corpus.api_permissions import IsCollectionAdmin
from transcribe.jobs.models import Job
from transcribe.jobs.serializers import JobSerializer
from transcribe.model_registry.models import AlignerVersion, Book, RecognizerVersion, Run
from transcribe.training.downloads import build_archive_response
from transcribe.training.forms import TrainingSettingsForm
from transcribe.training.selectors.overview import (
    count_verdicts,
    estimate_retraining_minutes,
    get_manual_seconds,
    get_new_manual_seconds,
    get_runs,
    get_strictness_trade_off,
)
from transcribe.training.selectors.versions import get_version_or_404
from transcribe.training.serializers import (
    BookSerializer,
    FileUploadSerializer,
    ModelVersionSerializer,
    QueuedRecordingsSerializer,
    RedraftRequestSerializer,
    TimingEngineSerializer,
    TimingEngineUpdateSerializer,
    TrainingRunSerializer,
    TrainingSettingsSerializer,
    TrainingStateSerializer,
)
from transcribe.training.services.activation import activate_version_number, select_timing_engine
from transcribe.training.services.archives import enqueue_model_import
from transcribe.training.services.books import add_book
from transcribe.training.services.redrafting import enqueue_redraft_undo, enqueue_redrafting
from transcribe.training.services.scheduling import (
    cancel_training,
    enqueue_mfa_training,
    enqueue_retraining,
)


@extend_schema(tags=[TRAINING_TAG])
class BaseTrainingViewSet(CollectionMixin, BaseViewSet):
    permission_classes = [IsCollectionAdmin]


class TrainingViewSet(BaseTrainingViewSet):
    @extend_schema(operation_id="get_training", responses=TrainingStateSerializer)
    def retrieve(self, request: Request, **kwargs: Any) -> Response:
        """The manual speech, the settings, and how the edits were judged."""
        collection = self.collection
        manual_seconds = get_manual_seconds(collection)
        verdict_counts, rejections = count_verdicts(collection)
        state = {
            "strictness": collection.strictness,
            "retrain_minutes": collection.retrain_minutes,
            "manual_seconds": manual_seconds,
            "new_seconds": get_new_manual_seconds(collection, manual_seconds),
            "estimate_minutes": estimate_retraining_minutes(collection, manual_seconds),
            "trade_off": get_strictness_trade_off(collection),
            "accepted": verdict_counts["accepted"],
            "flagged": verdict_counts["flagged"],
            "rejected": verdict_counts["rejected"],
            "rejections": rejections,
        }
        return Response(TrainingStateSerializer(state).data)

    @extend_schema(
        operation_id="change_training", request=TrainingSettingsSerializer, responses={204: None}
    )
    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """Set the strictness, or when retraining starts by itself."""
        data = validate_data(TrainingSettingsSerializer, request.data, partial=True)
        validate_form(TrainingSettingsForm.bind_partial(self.collection, data)).save()
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="retrain", request=None, responses={202: JobSerializer})
    def start_retraining(self, request: Request, **kwargs: Any) -> Response:
        """Retrain every model. Each becomes active only if it beats the active one."""
        return _build_job_response(enqueue_retraining(self.collection, get_current_user(request)))

    @extend_schema(operation_id="cancel_training", request=None, responses={204: None})
    def cancel_retraining(self, request: Request, **kwargs: Any) -> Response:
        """Stop the retraining that runs or waits."""
        cancel_training(self.collection)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="train_mfa", request=None, responses={202: JobSerializer})
    def train_mfa(self, request: Request, **kwargs: Any) -> Response:
        """Train an MFA model on the manual speech."""
        return _build_job_response(enqueue_mfa_training(self.collection, get_current_user(request)))

    @extend_schema(
        operation_id="choose_times",
        request=TimingEngineUpdateSerializer,
        responses=TimingEngineSerializer,
    )
    def set_timing_engine(self, request: Request, **kwargs: Any) -> Response:
        """Choose what gives the word and phone times. Without an MFA model, that is Doslova."""
        data = validate_data(TimingEngineUpdateSerializer, request.data)
        is_mfa_active = select_timing_engine(
            self.collection, use_mfa=data["engine"] == "mfa", retime=data["retime"]
        )
        return Response({"engine": "mfa" if is_mfa_active else "doslova"})


@extend_schema_view(
    list=extend_schema(
        operation_id="list_runs", summary="Retrainings with their logs and losses, newest first."
    )
)
class RunViewSet(ListModelMixin, BaseTrainingViewSet):
    serializer_class = TrainingRunSerializer

    def get_queryset(self) -> QuerySet[Run]:
        return get_runs(self.collection)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_aligners",
        summary="The aligner's versions, newest first. Number 0 is the starter.",
    )
)
class AlignerViewSet(ListModelMixin, BaseTrainingViewSet):
    serializer_class = ModelVersionSerializer

    def get_queryset(self) -> QuerySet[AlignerVersion]:
        return self.collection.aligners.defer("seen")

    @extend_schema(operation_id="use_aligner", request=None, responses={204: None})
    def activate_version(self, request: Request, number: int, **kwargs: Any) -> Response:
        """Make this aligner the active one."""
        activate_version_number(self.collection, "aligners", number)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="export_aligner", responses={(200, "*/*"): OpenApiTypes.BINARY})
    def export_version(self, request: Request, number: int, **kwargs: Any) -> HttpResponseBase:
        """An aligner as a ZIP file of safetensors and JSON."""
        version = get_version_or_404(self.collection, "aligners", number)
        return build_archive_response(request, version)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_recognizers",
        summary="The trained recognisers, newest first. "
        "While none is active, the stock model drafts.",
    )
)
class RecognizerViewSet(ListModelMixin, BaseTrainingViewSet):
    serializer_class = ModelVersionSerializer

    def get_queryset(self) -> QuerySet[RecognizerVersion]:
        return self.collection.recognizers.defer("seen")

    @extend_schema(operation_id="use_recognizer", request=None, responses={204: None})
    def activate_version(self, request: Request, number: int, **kwargs: Any) -> Response:
        """Make this recogniser the active one. Number 0 is the stock model."""
        activate_version_number(self.collection, "recognizers", number)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(operation_id="export_recognizer", responses={(200, "*/*"): OpenApiTypes.BINARY})
    def export_version(self, request: Request, number: int, **kwargs: Any) -> HttpResponseBase:
        """A recogniser as a ZIP file of safetensors and JSON."""
        version = get_version_or_404(self.collection, "recognizers", number)
        return build_archive_response(request, version)


class ModelImportViewSet(BaseTrainingViewSet):
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="import_model",
        request=FileUploadSerializer,
        responses={202: JobSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Import a model that Doslova exported. It is not active until you choose it."""
        upload = validate_data(FileUploadSerializer, request.data)["file"]
        path, filename = get_upload_path_and_name(upload)
        job = enqueue_model_import(self.collection, path, filename, get_current_user(request))
        return _build_job_response(job)


@extend_schema_view(
    list=extend_schema(
        operation_id="list_books",
        summary="The books that the dictionary recogniser learns words from.",
    ),
    destroy=extend_schema(
        operation_id="remove_book", summary="Leave a book out of later retrainings."
    ),
)
class BookViewSet(ListModelMixin, DestroyModelMixin, BaseTrainingViewSet):
    parser_classes = [MultiPartParser]
    serializer_class = BookSerializer

    def get_queryset(self) -> QuerySet[Book]:
        return self.collection.books.defer("text")

    @extend_schema(
        operation_id="add_book", request=FileUploadSerializer, responses={201: BookSerializer}
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Add a book, as plain text or DOCX."""
        upload = validate_data(FileUploadSerializer, request.data)["file"]
        book = add_book(self.collection, *get_upload_path_and_name(upload))
        return Response(BookSerializer(book).data, status.HTTP_201_CREATED)


class RedraftViewSet(BaseTrainingViewSet):
    @extend_schema(
        operation_id="redraft",
        request=RedraftRequestSerializer,
        responses={202: QueuedRecordingsSerializer},
    )
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Recognise recordings again with the active model. Manual words stay as they are."""
        data = validate_data(RedraftRequestSerializer, request.data)
        recordings = self.collection.recordings.all()
        if "recordings" in data:
            recordings = recordings.filter(pk__in=data["recordings"])
        job_count = enqueue_redrafting(self.collection, get_current_user(request), recordings)
        return Response({"queued": job_count}, status.HTTP_202_ACCEPTED)

    @extend_schema(
        operation_id="undo_redraft", request=None, responses={202: QueuedRecordingsSerializer}
    )
    def undo_redraft(self, request: Request, **kwargs: Any) -> Response:
        """Stop the latest redrafting, and bring the earlier automatic words back."""
        job_count = enqueue_redraft_undo(self.collection, get_current_user(request))
        return Response({"queued": job_count}, status.HTTP_202_ACCEPTED)


def _build_job_response(job: Job) -> Response:
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

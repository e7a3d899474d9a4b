"""The retraining stages that train recognizers and compare each with the active one."""

import math
import shutil
import zlib
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Any

import safetensors.numpy
from django.conf import settings

from aligner.pretrained import PARAKEET_MODEL, is_parakeet_model
from lexicon.dictionary import Lexicon
from recognizer.checkpoints import fetch_checkpoint
from recognizer.exceptions import RecognizerError
from recognizer.lm.model import LanguageModel, train_language_model
from recognizer.pretrained import VOTING_MODEL, get_component_models, require_language_support
from recognizer.whisper.languages import require_whisper_code
from timedtext.spans import sum_durations
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.core.template_filters import format_timestamp
from transcribe.jobs.models import JobStep
from transcribe.model_registry.inference.recognition import (
    ADAPTER_FILENAME,
    TRANSDUCER_FILENAME,
    delete_inactive_conversions,
)
from transcribe.model_registry.models import RecognizerVersion, Stage
from transcribe.model_registry.selectors import (
    get_active_recognizer,
    get_pretrained_model_name,
    get_prompt_names,
    get_recognizer_name,
)
from transcribe.model_registry.services.versions import ModelWriter, store_new_model
from transcribe.training.pipeline.context import RunContext
from transcribe.training.pipeline.recognizer_validation import RecognizerValidator, build_utterances
from transcribe.training.pipeline.snapshot import TrainingSnapshot
from transcribe.training.selectors.books import iter_book_sentences
from transcribe.training.selectors.manual_spans import ManualSpan

MIN_SPEECH_SECONDS = 60
MIN_VALIDATION_SECONDS = 30
# If the held-out split is too short, one training span in this many is used for validation.
FALLBACK_VALIDATION_STRIDE = 5


class RecognizerTrainer:
    """Runs the recognizer stages, which share a language model and a validation set."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._job = context.run.job
        self._collection = self._job.collection
        self._train_spans, self._validation_spans = _split_spans(context.snapshot)

    def run_dictionary_stage(self) -> None:
        self._require_enough_speech()
        self._context.append_log("Training the dictionary recogniser.")
        version = self._store_model(Stage.DICTIONARY, self._language_model.save, {})
        self._compare_and_save(version)

    def run_rescoring_stage(self) -> None:
        self._require_enough_speech()
        base_model = self._list_base_models()[0]
        self._context.append_log(f"Rescoring {base_model}.")
        model_settings = {"base": base_model, "rescored": True}
        version = self._store_model(Stage.RESCORED, self._language_model.save, model_settings)
        self._compare_and_save(version)

    def run_finetuning_stage(self) -> None:
        self._require_enough_speech()
        base_models = self._list_base_models()
        if (base_model := next(filterfalse(is_parakeet_model, base_models), None)) is None:
            raise ServiceError("“%(name)s” is not a Whisper model.", name=base_models[0])
        version = self._finetune_whisper(base_model)
        self._select_rescoring(version)
        self._compare_and_save(version)

    def run_adaptation_stage(self) -> None:
        self._require_enough_speech()
        base_models = self._list_base_models()
        if (base_model := next(filter(is_parakeet_model, base_models), None)) is None:
            raise ServiceError("“%(name)s” is not a Parakeet model.", name=base_models[0])
        weights_path = self._adapt_parakeet(base_model)
        version = self._store_transducer(Stage.PARAKEET, base_model, weights_path.read_bytes())
        self._select_rescoring(version)
        self._compare_and_save(version)

    def run_voting_stage(self) -> None:
        """Vote between stock Whisper and Parakeet, which is adapted if that lowers the WER."""
        self._require_enough_speech()
        self._require_language_support(VOTING_MODEL)
        self._context.append_log("Voting between Whisper and Parakeet.")
        adapted_weights = self._adapt_parakeet(PARAKEET_MODEL).read_bytes()
        # Without any tensors, the transducer keeps its pretrained weights.
        versions = [
            self._store_transducer(Stage.VOTE, VOTING_MODEL, weights)
            for weights in (safetensors.numpy.save({}), adapted_weights)
        ]
        for version in versions:
            self._select_rescoring(version)
        best_version, other_version = sorted(
            versions, key=lambda version: self._validator.evaluate_version(version)["wer"]
        )
        file_storage.remove_entry(other_version.folder)
        self._compare_and_save(best_version)

    def _select_rescoring(self, version: RecognizerVersion) -> None:
        """Enable rescoring for `version` if that lowers its validation WER."""
        metrics = {}
        for use_rescoring in (False, True):
            version.settings["rescored"] = use_rescoring
            metrics[use_rescoring] = self._validator.compute_metrics(version)
        plain_wer, rescored_wer = metrics[False]["wer"], metrics[True]["wer"]
        self._context.append_log(f"WER is {plain_wer:.1%}, and {rescored_wer:.1%} once rescored.")
        version.settings["rescored"] = use_rescoring = rescored_wer < plain_wer
        self._validator.set_metrics(version, metrics[use_rescoring])

    def _adapt_parakeet(self, base_model: str) -> Path:
        """Return the path of the adapted weights, which a run trains only once."""
        context = self._context
        weights_path = context.work_directory / TRANSDUCER_FILENAME
        if not weights_path.exists():
            from recognizer.parakeet.adaptation import adapt_transducer  # Imports torch.

            context.append_log(f"Adapting the decoder of {base_model}.")
            context.reporter.start_step(JobStep.DOWNLOAD)
            fetch_checkpoint(base_model)
            context.run.losses.pop(Stage.PARAKEET, None)
            adapt_transducer(
                base_model,
                build_utterances(self._train_spans),
                weights_path,
                context.reporter.start_step(JobStep.TRAIN_LANGUAGE_MODEL),
                context.create_loss_callback(Stage.PARAKEET),
            )
        return weights_path

    def _store_transducer(self, kind: Stage, base_model: str, weights: bytes) -> RecognizerVersion:
        def write_model(directory: Path) -> None:
            (directory / TRANSDUCER_FILENAME).write_bytes(weights)
            self._language_model.save(directory)

        return self._store_model(kind, write_model, {"base": base_model})

    def _finetune_whisper(self, base_model: str) -> RecognizerVersion:
        # This imports torch.
        from recognizer.whisper.finetuning import FinetuningConfig, finetune_whisper

        context = self._context
        config = FinetuningConfig(
            require_whisper_code(self._collection.language),
            max_minutes=settings.TUNING_MINUTES,
            hotwords=get_prompt_names(self._collection, set(self._lexicon.wordforms)),
        )
        context.append_log(f"Fine-tuning {base_model}, for {config.max_minutes:g} minutes at most.")
        context.reporter.start_step(JobStep.DOWNLOAD)
        checkpoint_directory = fetch_checkpoint(base_model)
        adapter_path = context.work_directory / ADAPTER_FILENAME
        progress = context.reporter.start_step(JobStep.FINETUNE)
        step_count = finetune_whisper(
            checkpoint_directory,
            build_utterances(self._train_spans),
            config,
            adapter_path,
            progress,
            context.create_loss_callback(Stage.WHISPER),
        )

        def write_model(directory: Path) -> None:
            shutil.copy(adapter_path, directory)
            self._language_model.save(directory)

        model_settings = {
            "base": base_model,
            "steps": step_count,
            "passes": config.max_epochs,
            "minutes": config.max_minutes,
        }
        return self._store_model(Stage.WHISPER, write_model, model_settings)

    def _list_base_models(self) -> list[str]:
        """Return the checkpoints to build on, the more accurate first."""
        name: str = self._job.options["base"] or get_pretrained_model_name(self._collection)
        self._require_language_support(name)
        return get_component_models(name, self._collection.language)

    def _require_language_support(self, model_name: str) -> None:
        try:
            require_language_support(model_name, self._collection.language)
        except RecognizerError as error:
            raise ServiceError(error) from error

    def _require_enough_speech(self) -> None:
        total_seconds = sum_durations([*self._train_spans, *self._validation_spans])
        if total_seconds < MIN_SPEECH_SECONDS or not (self._train_spans and self._validation_spans):
            raise ServiceError(
                "A recogniser needs %(required)s of checked manual speech outside the test set, "
                "in a dozen sentences or more. There is %(available)s.",
                required=format_timestamp(MIN_SPEECH_SECONDS),
                available=format_timestamp(total_seconds),
            )

    def _store_model(
        self, kind: Stage, write_model: ModelWriter, model_settings: dict[str, Any]
    ) -> RecognizerVersion:
        """Store the model's files, and return an unsaved version that refers to them."""
        book_names = list(self._collection.books.values_list("name", flat=True))
        vocabulary_size = len(self._language_model.vocabulary)
        return RecognizerVersion(
            collection=self._collection,
            kind=kind,
            folder=store_new_model(self._collection, "recognizers", write_model),
            seen=self._context.snapshot.build_provenance(self._train_spans, self._validation_spans),
            manual_seconds=sum_durations(self._train_spans),
            settings=model_settings | {"books": book_names, "words": vocabulary_size},
        )

    def _compare_and_save(self, version: RecognizerVersion) -> None:
        """Save `version`, and activate it if its validation WER is below the baseline's."""
        metrics = version.scores = self._validator.evaluate_version(version)
        summary = f"Its WER is {metrics['wer']:.1%} on {metrics['words']} held-out words"
        if baseline := self._select_baseline():
            baseline_name = get_recognizer_name(baseline)
            baseline_wer = self._validator.evaluate_version(baseline)["wer"]
            version.scores = metrics | {
                "rival": baseline_name,
                "rival_wer": baseline_wer,
                "stock": not baseline.folder,
            }
            summary += f", and that of {baseline_name} is {baseline_wer:.1%}"
        else:
            # An empty transcript has a WER of 1.
            baseline_name = "typing from nothing"
            baseline_wer = math.inf if self._job.options["activate"] else 1.0
        version.summary = f"{summary}."
        self._context.save_version(
            version,
            Stage(version.kind),
            baseline_name=baseline_name,
            activate=metrics["wer"] < baseline_wer,
        )
        delete_inactive_conversions(self._collection)

    def _select_baseline(self) -> RecognizerVersion | None:
        """Return the active recognizer. With --activate, only one that this run trained counts."""
        baseline = get_active_recognizer(self._collection)
        if baseline and self._job.options["activate"] and not self._validator.has_metrics(baseline):
            return None
        return baseline

    @cached_property
    def _language_model(self) -> LanguageModel:
        self._context.reporter.start_step(JobStep.TRAIN_LANGUAGE_MODEL)
        excluded_spans = set(self._context.snapshot.spans).difference(self._train_spans)
        book_sentences = iter_book_sentences(
            self._collection, excluded_texts=[span.words for span in excluded_spans]
        )
        manual_sentences = [span.words for span in self._train_spans]
        return train_language_model(
            manual_sentences, book_sentences, self._lexicon, settings.TRAINING_EFFORT
        )

    @cached_property
    def _validator(self) -> RecognizerValidator:
        start_step = self._context.reporter.start_step
        return RecognizerValidator(self._validation_spans, self._lexicon, start_step)

    @cached_property
    def _lexicon(self) -> Lexicon:
        return self._context.snapshot.build_lexicon(self._train_spans)


def _split_spans(snapshot: TrainingSnapshot) -> tuple[list[ManualSpan], list[ManualSpan]]:
    """Return the training spans and the validation spans."""
    train_spans = snapshot.train_spans
    validation_spans = [span for span in snapshot.held_out_spans if span.is_trusted]
    if sum_durations(validation_spans) < MIN_VALIDATION_SECONDS:
        validation_spans += filter(_is_fallback_validation_span, train_spans)
        train_spans = [span for span in train_spans if not _is_fallback_validation_span(span)]
    return train_spans, validation_spans


def _is_fallback_validation_span(span: ManualSpan) -> bool:
    """Select by a hash of the start time, so that every run selects the same spans."""
    return zlib.crc32(str(round(span.start)).encode()) % FALLBACK_VALIDATION_STRIDE == 0

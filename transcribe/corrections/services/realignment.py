"""The emissions worker's task for an operation that moves a segment in time."""

import logging
from collections.abc import Sequence

from django.db import OperationalError
from django.db.models import F

from aligner.acoustic.cache import CachedEmissions
from aligner.fillers import build_fillers
from aligner.tokenization import build_tokens
from aligner.types import Passage, Token
from aligner.verification.verifier import verify_passage
from timedtext.records import Check, Word
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.collections import get_guide_fillers
from transcribe.corpus.selectors.overlaps import get_overlaps
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.time_spans import TimeSpan
from transcribe.corrections.limits import MAX_ATTEMPT_COUNT, MAX_EDIT_DURATION_SECONDS
from transcribe.corrections.models import Operation
from transcribe.corrections.selectors.operations import anchor_operation
from transcribe.corrections.services.operations import complete_operation, fail_operation
from transcribe.corrections.services.retiming import (
    is_verified,
    list_sequential_segments,
    merge_alignment,
    move_segment,
)
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.model_registry.inference.emissions import build_recording_emissions
from transcribe.model_registry.inference.encoders import (
    EncoderUnavailableError,
    require_model_files,
)
from transcribe.model_registry.selectors import get_active_aligner
from transcribe.model_registry.services.scheduling import enqueue_bootstrap_training

logger = logging.getLogger(__name__)

# How far on each side of its span a segment is searched for.
SEARCH_RANGE_SECONDS = 15.0
# The search fails if the verifier flags more than this fraction of the words at the best match.
MAX_UNMATCHED_FRACTION = 0.5


def apply_timing_operation(operation_id: int) -> None:
    """Apply or fail a pending operation. Calling this repeatedly or concurrently is safe."""
    pending = Operation.objects.filter(pk=operation_id, state=Operation.State.PENDING)
    while operation := pending.select_related("recording__collection", "author").first():
        if operation.attempts >= MAX_ATTEMPT_COUNT:
            fail_operation(operation, ServiceError("The sentence could not be aligned."))
            return
        # Counted in advance, in case the attempt crashes the worker.
        pending.update(attempts=F("attempts") + 1)
        try:
            is_finished = _attempt_operation(operation)
        except ServiceError as error:
            fail_operation(operation, error)
            return
        except (EncoderUnavailableError, OperationalError, OSError) as error:
            logger.warning("%s stays pending: %s", operation, error)
            is_finished = True
        except Exception:
            logger.exception("%s could not be applied", operation)
            continue
        pending.update(attempts=operation.attempts)
        if is_finished:
            return


def _attempt_operation(operation: Operation) -> bool:
    """Return False if the segment changed during its alignment, which must then be repeated."""
    recording = operation.recording
    segment, *other_segments = (part.segment for part in anchor_operation(operation))
    if other_segments:
        raise ServiceError("That sentence has been split meanwhile.")
    words: Sequence[Word] = segment.words
    span = operation.start, operation.end
    if words:
        if (aligner_version := get_active_aligner(recording.collection)) is None:
            enqueue_bootstrap_training(recording.collection)
            return True
        emissions = build_recording_emissions(recording, aligner_version)
        require_model_files(emissions.model)
        words, span = _align_segment(operation, segment, emissions)
    elif operation.kind == Operation.Kind.REALIGN:
        raise ServiceError("This sentence has no text to look for.")
    with open_change_writer(recording.pk) as writer:
        if not Operation.objects.filter(pk=operation.pk, state=Operation.State.PENDING).exists():
            return True
        if not recording.segments.filter(pk=segment.pk, revision=segment.revision).exists():
            return False
        move_segment(writer, segment, words, span)
        complete_operation(writer, operation, Change.Kind.RETIMING)
    return True


def _align_segment(
    operation: Operation, segment: Segment, emissions: CachedEmissions
) -> tuple[list[Word], TimeSpan]:
    collection = operation.recording.collection
    lexicon = get_shared_lexicon(collection)
    tokens = build_tokens(segment.words, lexicon)
    is_search = operation.kind == Operation.Kind.REALIGN
    start, end = (
        _search_for_tokens(segment, tokens, emissions)
        if is_search
        else (operation.start, operation.end)
    )
    passage = Passage(
        start,
        end,
        tokens,
        overlaps=get_overlaps(segment.recording_id, start, end),
        fillers=build_fillers(lexicon, get_guide_fillers(collection)),
    )
    result = verify_passage(emissions, passage, exact=not is_search)
    flagged_count = sum(word.check is not Check.ACCEPTED for word in result.words)
    if is_search and flagged_count > MAX_UNMATCHED_FRACTION * len(tokens):
        raise _build_not_found_error()
    words = merge_alignment(segment.words, result)
    return words, (words[0].start, words[-1].end) if is_search else (start, end)


def _search_for_tokens(
    segment: Segment, tokens: Sequence[Token], emissions: CachedEmissions
) -> TimeSpan:
    """Return the span of `tokens` near `segment`, between the verified words around it."""
    from aligner.alignment.anchors import find_best_match  # Imports Numba.

    start = max(segment.start - SEARCH_RANGE_SECONDS, 0)
    end = min(segment.end + SEARCH_RANGE_SECONDS, emissions.audio.duration)
    preceding, following = list_sequential_segments(segment)
    for other in preceding:
        if other.end > start:
            start = max([start, *(word.end for word in other.words if is_verified(word))])
    for other in following:
        if other.start < end:
            end = min([end, *(word.start for word in other.words if is_verified(word))])
    span = find_best_match(emissions, tokens, start, end)
    if span is None or span[1] - span[0] > MAX_EDIT_DURATION_SECONDS:
        raise _build_not_found_error()
    return span


def _build_not_found_error() -> ServiceError:
    return ServiceError(
        "We did not find this sentence nearby. Correct its text, or drag its edges."
    )

"""A collection's manual speech as contiguous spans, each in one data split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from aligner.types import Token
from lexicon.dictionary import Lexicon, Pronunciation
from timedtext.records import Check, Word
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording, Split, Stretch
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.splits import get_word_split
from transcribe.corpus.storage import is_silenced
from transcribe.corpus.trust import compute_trust_mask
from transcribe.evaluation.selectors.leakage import get_test_intervals


@dataclass(frozen=True)
class ManualSpan:
    recording: Recording
    start: float
    end: float
    words: tuple[Word, ...]
    split: Split
    # False for imported text that failed verification.
    is_trusted: bool
    speaker_id: int | None = None


def is_failed_import(segment: Segment) -> bool:
    """Return whether the segment is unedited imported text with a word that is not accepted."""
    words = segment.words
    return _is_unedited_import(words) and any(word.check is not Check.ACCEPTED for word in words)


def iter_manual_spans(collection: Collection) -> Iterator[ManualSpan]:
    """Yield every span. Reserved speakers and test-set clips are always in the test split."""
    recordings = collection.recordings.filter(manual_seconds__gt=0).order_by("pk")
    for recording in recordings.prefetch_related("stretches"):
        stretches = list(recording.stretches.all())
        test_intervals = get_test_intervals(recording)
        for segment in recording.segments.filter(removed=False).order_by("start"):
            spans = list(_iter_segment_spans(recording, segment, stretches, is_trusted=True))
            if is_failed_import(segment):
                # Validation uses the whole text, and must not also use its accepted parts.
                spans = [span for span in spans if span.split == Split.TRAIN]
                spans += _iter_segment_spans(recording, segment, stretches, is_trusted=False)
            for span in spans:
                is_test_speech = test_intervals.overlaps(span.start, span.end)
                yield replace(span, split=Split.TEST) if is_test_speech else span


def build_span_tokens(span: ManualSpan, lexicon: Lexicon) -> Sequence[Token]:
    """Return the span's words with all their pronunciation variants.

    Training can then correct the variant that an earlier model selected.
    """
    tokens = []
    variants_by_word = lexicon.pronounce([word.occurrence for word in span.words])
    for word, variants in zip(span.words, variants_by_word, strict=True):
        if span.is_trusted and all(variant.phones != word.symbols for variant in variants):
            variants = [Pronunciation(word.symbols, word.spoken), *variants]
        tokens.append(Token(word, variants, is_new=False))
    return tokens


def _is_unedited_import(words: Sequence[Word]) -> bool:
    return bool(words) and all(word.manual and not word.edit for word in words)


def _iter_segment_spans(
    recording: Recording, segment: Segment, stretches: Sequence[Stretch], is_trusted: bool
) -> Iterator[ManualSpan]:
    """Yield the runs of trusted words or, without `is_trusted`, the whole segment if possible."""
    words = segment.words

    def get_group_key(item: tuple[Word, bool]) -> tuple[Split | None, int]:
        """Return the word's split, or None if it is unusable, and the restrictions before it.

        The count ends a span at each restriction, so that a model's `seen` field shows whether
        it was trained on restricted speech.
        """
        word, is_included = item
        is_usable = is_included and not is_silenced(recording, word.start, word.end)
        restriction_count = sum(start < word.end for start, _end in recording.restricted)
        return get_word_split(word, stretches) if is_usable else None, restriction_count

    mask = compute_trust_mask(words) if is_trusted else [True] * len(words)
    items = zip(words, mask, strict=True)
    for (split, _restriction_count), group in groupby(items, get_group_key):
        span_words = tuple(word for word, _is_included in group)
        # Only an imported segment was verified up to its boundaries. Any other group of words may
        # be adjacent to untranscribed speech.
        is_whole_segment = (
            len(span_words) == len(words)
            and _is_unedited_import(words)
            and not is_silenced(recording, segment.start, segment.end)
        )
        if split and (is_whole_segment or is_trusted):
            start = segment.start if is_whole_segment else span_words[0].start
            end = segment.end if is_whole_segment else span_words[-1].end
            yield ManualSpan(
                recording, start, end, span_words, split, is_trusted, segment.speaker_id
            )

"""A sample of a collection's automatic text, on which the aligner trains itself."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.frames import BLOCK_SECONDS
from aligner.training.drafts import build_draft_spans, transcribe_draft_spans
from aligner.training.packing import TrainingSpan
from lexicon.dictionary import Lexicon
from timedtext.records import Word
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording, Split
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.splits import get_word_split
from transcribe.corpus.storage import is_silenced, open_recording_audio
from transcribe.evaluation.intervals import IntervalSet
from transcribe.evaluation.selectors.leakage import get_test_intervals
from transcribe.model_registry.inference.emissions import build_emissions

# For variety of speakers, the sample comes from this many recordings if there are that many.
SAMPLED_RECORDING_COUNT = 20


def iter_draft_spans(
    collection: Collection, model: AlignerModel, lexicon: Lexicon, max_seconds: float
) -> Iterator[TrainingSpan]:
    """Yield about `max_seconds` at most of drafts in the training split.

    Speech that has no text is drafted by the transducer of `model`, if it has one.
    """
    recordings = list(collection.recordings.filter(revision__gt=0).exclude(playback=""))
    Random(0).shuffle(recordings)
    recording_seconds = max_seconds / min(len(recordings) or 1, SAMPLED_RECORDING_COUNT)
    remaining_seconds = max_seconds
    for index, recording in enumerate(recordings, 1):
        emissions = build_emissions(model, open_recording_audio(recording), recording.playback)
        # What a short recording lacks is taken from the next one.
        reserved_seconds = max(max_seconds - index * recording_seconds, 0)
        for span in _iter_recording_spans(recording, emissions, lexicon):
            yield span
            remaining_seconds -= span.end - span.start
            if remaining_seconds <= reserved_seconds:
                break
        if remaining_seconds <= 0:
            return


def _iter_recording_spans(
    recording: Recording, emissions: CachedEmissions, lexicon: Lexicon
) -> Iterator[TrainingSpan]:
    stretches, test_intervals = list(recording.stretches.all()), get_test_intervals(recording)

    def is_training_draft(word: Word) -> bool:
        return (
            not word.manual
            and get_word_split(word, stretches) == Split.TRAIN
            and not test_intervals.overlaps(word.start, word.end)
            and not is_silenced(recording, word.start, word.end)
        )

    segments = list(recording.segments.filter(removed=False).order_by("start"))
    for words in _iter_word_sequences(segments, emissions, lexicon):
        for is_usable, group in groupby(words, is_training_draft):
            if is_usable:
                yield from build_draft_spans(emissions.audio, list(group), lexicon)


def _iter_word_sequences(
    segments: Sequence[Segment], emissions: CachedEmissions, lexicon: Lexicon
) -> Iterator[Sequence[Word]]:
    """Yield each segment's words, then the transducer's words for the segments that have none."""
    yield from (segment.words for segment in segments)
    transcribed = IntervalSet([(item.start, item.end) for item in segments if item.words])
    empty_starts = (segment.start for segment in segments if not segment.words)
    for block_index in sorted({int(start // BLOCK_SECONDS) for start in empty_starts}):
        for span in transcribe_draft_spans(emissions, block_index, lexicon):
            if not transcribed.overlaps(span.start, span.end):
                yield [token.word for token in span.tokens]

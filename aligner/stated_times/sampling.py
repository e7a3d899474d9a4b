"""Measures when a sample of a transcript's segments really start and end.

Each sampled block of audio is searched for in the whole text, so the stated times may be wrong by
any amount.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np

from aligner.acoustic.emissions import EmissionSource, PrecomputedEmissions
from aligner.alignment.anchors import decode_phones, encode_tokens, find_anchors, match_ngrams
from aligner.array_types import Int64Array
from aligner.frames import BLOCK_FRAMES, BLOCK_SECONDS, get_block_indices
from aligner.tokenization import build_tokens
from aligner.types import MAX_PASSAGE_TOKEN_COUNT, Passage
from aligner.verification.verifier import verify_passage
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from timedtext.records import Check, Segment

# Sampling stops after MIN_BLOCK_COUNT blocks, or as soon after that as it has enough measurements.
MIN_BLOCK_COUNT, MAX_BLOCK_COUNT = 10, 40
TARGET_MEASUREMENT_COUNT = 30
NGRAM_LENGTH = 4
# Within a block, the decoded phones stay within about this many of one diagonal of the text.
DIAGONAL_BAND_PHONES = 48
# If the text repeats itself, its stated position wins unless another has this many times the votes.
STATED_POSITION_WEIGHT = 1.5
# Anchors stop short of the ends of speech, so this many more tokens are tried on each side.
MAX_EXTENSION_TOKEN_COUNT = 4
EXTENSION_SECONDS_PER_PHONE = 0.08
# A boundary is measured only if this many of the words next to it are accepted.
BOUNDARY_WORD_COUNT = 2
MIN_CONFIDENCE = 0.3

# Maps a stated time to the measured times, in seconds. Text that is repeated can have several.
type Measurements = dict[float, list[float]]


@dataclass(frozen=True, slots=True)
class BoundaryMeasurements:
    # Segments' starts with their first words' starts, and their ends with their last words' ends.
    starts: Measurements = field(default_factory=dict)
    ends: Measurements = field(default_factory=dict)

    @property
    def count(self) -> int:
        return len(self.starts) + len(self.ends)


def measure_boundaries(
    source: EmissionSource,
    segments: Sequence[Segment],
    lexicon: Lexicon,
    progress: ProgressCallback,
) -> BoundaryMeasurements:
    """Measure the boundaries of those `segments` that occur in a sample of the audio's blocks."""
    measurements = BoundaryMeasurements()
    text = _IndexedText(source.model.inventory, segments, lexicon)
    block_count = len(get_block_indices(0, source.frame_count))
    for rank, block_index in enumerate(_order_blocks(block_count, segments)[:MAX_BLOCK_COUNT]):
        if rank >= MIN_BLOCK_COUNT and measurements.count >= TARGET_MEASUREMENT_COUNT:
            break
        progress(min(rank / min(block_count, MIN_BLOCK_COUNT), 1.0))
        _measure_block(source, block_index, text, measurements)
    return measurements


class _IndexedText:
    def __init__(
        self, inventory: tuple[str, ...], segments: Sequence[Segment], lexicon: Lexicon
    ) -> None:
        segments = [segment for segment in segments if segment.words]
        self.tokens = [
            token for segment in segments for token in build_tokens(segment.words, lexicon)
        ]
        self.phones, self.phone_offsets = encode_tokens(inventory, self.tokens)
        self._stated_starts = np.maximum.accumulate([token.word.start for token in self.tokens])
        # By the index of their first token. A segment that lies inside an earlier one is left out,
        # because its position in the text is not its position in time.
        self.segments: dict[int, Segment] = {}
        latest_end = -np.inf
        token_offsets = accumulate((len(segment.words) for segment in segments), initial=0)
        for token_index, segment in zip(token_offsets, segments, strict=False):
            if segment.end > latest_end:
                self.segments[token_index], latest_end = segment, segment.end

    def find_phone_range(self, decoded_phones: Int64Array, block_start: float) -> slice:
        """Return the range of `phones` that shares the most n-grams with `decoded_phones`."""
        text_indices, audio_indices = match_ngrams(self.phones, decoded_phones, NGRAM_LENGTH)
        diagonals = np.sort(text_indices - audio_indices)
        if not len(diagonals):
            return slice(0, 0)
        band_ends = np.searchsorted(diagonals, diagonals + DIAGONAL_BAND_PHONES)
        stated_diagonal = self.phone_offsets[np.searchsorted(self._stated_starts, block_start)]
        is_stated = np.abs(diagonals - stated_diagonal) < 2 * DIAGONAL_BAND_PHONES
        votes = (band_ends - np.arange(len(diagonals))) * np.where(
            is_stated, STATED_POSITION_WEIGHT, 1
        )
        diagonal = int(diagonals[votes.argmax()])
        end = diagonal + len(decoded_phones) + 2 * DIAGONAL_BAND_PHONES
        return slice(max(diagonal - DIAGONAL_BAND_PHONES, 0), end)

    def get_token_index(self, phone_index: int) -> int:
        return int(np.searchsorted(self.phone_offsets, phone_index, "right")) - 1

    def iter_segments(self, token_range: range) -> Iterator[tuple[int, Segment]]:
        """Yield each segment that has tokens in `token_range`, after its first token's index."""
        for token_index, segment in self.segments.items():
            if token_range.start - len(segment.words) < token_index < token_range.stop:
                yield token_index, segment


def _order_blocks(block_count: int, segments: Sequence[Segment]) -> list[int]:
    """Return the block indices, starting with those in which a segment is said to start.

    Sorting by the reversed bits spreads every prefix of the result over the recording.
    """
    stated_indices = {segment.start // BLOCK_SECONDS for segment in segments if segment.words}
    return sorted(
        range(block_count), key=lambda index: (index not in stated_indices, f"{index:020b}"[::-1])
    )


def _measure_block(
    source: EmissionSource, block_index: int, text: _IndexedText, measurements: BoundaryMeasurements
) -> None:
    """Add the boundaries that the block contains to `measurements`."""
    start_frame, block_start = block_index * BLOCK_FRAMES, block_index * BLOCK_SECONDS
    # The block alone and without the transducer, so that nothing else has to be computed.
    emissions = source.get_emissions(start_frame, start_frame + BLOCK_FRAMES)
    block = PrecomputedEmissions(replace(source.model, transducer=""), emissions)
    if not (location := _locate_block(block, block_start, text)):
        return
    token_range, passage = location
    accepted_words = {
        index: word
        for index, word in zip(
            token_range, verify_passage(block, passage, exact=False).words, strict=True
        )
        # Of a run of wrong words only the worst are flagged, but all have a low confidence.
        if word.check is Check.ACCEPTED and word.phones and (word.confidence or 0) > MIN_CONFIDENCE
    }
    for first_index, segment in text.iter_segments(token_range):
        indices = range(first_index, first_index + len(segment.words))
        if accepted_words.keys() >= set(indices[:BOUNDARY_WORD_COUNT]):
            start = block_start + accepted_words[indices[0]].start
            measurements.starts.setdefault(segment.start, []).append(start)
        if accepted_words.keys() >= set(indices[-BOUNDARY_WORD_COUNT:]):
            end = block_start + accepted_words[indices[-1]].end
            measurements.ends.setdefault(segment.end, []).append(end)


def _locate_block(
    block: EmissionSource, block_start: float, text: _IndexedText
) -> tuple[range, Passage] | None:
    """Return the indices of the tokens that are spoken in `block`, and a passage of them."""
    decoded_times, decoded_phones = decode_phones(block, 0, block.duration)
    if min(len(decoded_phones), len(text.phones)) < NGRAM_LENGTH:
        return None
    phone_range = text.find_phone_range(decoded_phones, block_start)
    if not (anchors := find_anchors(text.phones[phone_range], decoded_phones)):
        return None
    first_phone, last_phone = (phone_range.start + anchors[index][0] for index in (0, -1))
    token_range = range(
        max(text.get_token_index(first_phone) - MAX_EXTENSION_TOKEN_COUNT, 0),
        min(text.get_token_index(last_phone) + 1 + MAX_EXTENSION_TOKEN_COUNT, len(text.tokens)),
    )[:MAX_PASSAGE_TOKEN_COUNT]
    lead_seconds = (
        first_phone - text.phone_offsets[token_range.start]
    ) * EXTENSION_SECONDS_PER_PHONE
    tail_seconds = (text.phone_offsets[token_range.stop] - last_phone) * EXTENSION_SECONDS_PER_PHONE
    return token_range, Passage(
        start=max(float(decoded_times[anchors[0][1]] - lead_seconds), 0),
        end=min(float(decoded_times[anchors[-1][1]] + tail_seconds), block.duration),
        tokens=text.tokens[token_range.start : token_range.stop],
        is_partial=True,
    )

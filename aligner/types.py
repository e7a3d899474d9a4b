"""The aligner's input and result types. Importing this module loads neither torch nor Numba.

All times are in seconds from the start of the recording.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from lexicon.dictionary import Pronunciation
from lexicon.ipa import Phones
from timedtext.records import Word

MAX_EXTENSION_SECONDS = 3.0
# The Viterbi search takes time and memory proportional to the product of these two.
MAX_PASSAGE_SECONDS = 300
MAX_PASSAGE_TOKEN_COUNT = 1000


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    FLAGGED = "flagged"
    REJECTED = "rejected"


class ProblemKind(StrEnum):
    """Why a passage was not accepted. The values are stored with edits."""

    # Substitution, deletion and insertion errors in the text.
    MISMATCH = "mismatch"
    MISSING = "missing"
    EXTRA = "extra"
    # The span has fewer frames than the text needs.
    NO_ROOM = "no_room"
    # The emissions' entropy is too high to name the type of error.
    UNCLEAR = "unclear"
    MOSTLY_WILDCARD = "mostly_wildcard"


@dataclass(frozen=True, slots=True)
class Token:
    word: Word
    # Most probable first. A token without pronunciations is aligned as a wildcard.
    pronunciations: Sequence[Pronunciation]
    # False if the edit left the word unchanged, so that `word` has its current times.
    is_new: bool = True


@dataclass(frozen=True, slots=True)
class Passage:
    """The text claimed for a span of audio. Without neighbors, the span's bounds are exact."""

    start: float
    end: float
    # An empty sequence claims that the span contains no speech.
    tokens: Sequence[Token]
    # Up to three neighboring tokens on each side, in time order. Their text and times may be wrong.
    before: Sequence[Token] = ()
    after: Sequence[Token] = ()
    # The (start, end) spans in which another speaker talks.
    overlaps: Sequence[tuple[float, float]] = ()
    # Hesitation sounds that the text may include or omit, from `build_fillers`.
    fillers: Sequence[Pronunciation] = ()
    # The tokens are inserted into a gap, and need not cover all the speech in it.
    is_partial: bool = False
    # The span comes from a draft, which may have omitted adjacent speech. See `extended_span`.
    allow_extension: bool = False

    @property
    def extended_span(self) -> tuple[float, float]:
        """The span plus the parts of the gaps to its neighbors that its tokens may occupy."""
        start, end = self.start, self.end
        if self.allow_extension and self.tokens and self.before:
            start = min(max(self.before[-1].word.end, start - MAX_EXTENSION_SECONDS), start)
        if self.allow_extension and self.tokens and self.after:
            end = max(min(self.after[0].word.start, end + MAX_EXTENSION_SECONDS), end)
        return start, end

    def is_filler(self, word: Word) -> bool:
        return any(filler.spoken == word.wordform for filler in self.fillers)

    @property
    def is_too_long(self) -> bool:
        return (
            self.end - self.start > MAX_PASSAGE_SECONDS
            or len(self.tokens) > MAX_PASSAGE_TOKEN_COUNT
        )


@dataclass(frozen=True, slots=True)
class Problem:
    """The most probable error in a passage."""

    kind: ProblemKind
    # A token index. For MISSING: the token after the gap, or len(tokens) for the final gap.
    index: int
    start: float
    end: float
    # The greedy CTC decoding of the audio from `start` to `end`.
    decoded_phones: Phones = ()


@dataclass(frozen=True, slots=True)
class VerificationResult:
    verdict: Verdict
    # Higher is worse. For Doslova's aligner, the highest error logit of any word or gap.
    score: float
    problem: Problem | None
    # For each token: its aligned word, and its best pronunciation (None for a wildcard).
    words: tuple[Word, ...] = ()
    pronunciations: tuple[Pronunciation | None, ...] = ()
    # The neighbors, with their times adjusted so that they never overlap `words`.
    before: tuple[Word, ...] = ()
    after: tuple[Word, ...] = ()

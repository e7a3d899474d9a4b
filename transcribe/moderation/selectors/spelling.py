"""Plan the change of one word's spelling, or of a letter, across a collection.

The audio is not verified again, so a word changes only if its aligned phones are a pronunciation of
the new spelling. Its times and its review status then remain valid.
"""

import hashlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice

from django.db.models import Count, Q, QuerySet

from lexicon.alphabet import add_mark_carrier
from lexicon.dictionary import Lexicon, Pronunciation
from lexicon.exceptions import LexiconError
from lexicon.ipa import Phones
from lexicon.letter_replacement import LetterReplacer
from timedtext.tokenizer import WORDFORM, is_wildcard, to_wordform, tokenize
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.word_rows import WordRow, get_phone_symbols
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.moderation.excerpts import Excerpt, build_excerpt
from transcribe.moderation.models import SpellingChange
from transcribe.search.services.wordforms import find_segments_with_wordform

MAX_SEGMENT_COUNT = 10_000
MAX_LETTER_SEGMENT_COUNT = 50_000
SEGMENT_BATCH_SIZE = 2000


@dataclass(frozen=True)
class SpellingMatch:
    """One occurrence of the old spelling: the word at `index` in `segment`."""

    segment: Segment
    index: int
    new_occurrence: str
    # The pronunciation of the new spelling that has the word's phones, if there is one.
    pronunciation: Pronunciation | None

    @property
    def row(self) -> WordRow:
        row: WordRow = self.segment.rows[self.index]
        return row

    @property
    def is_changeable(self) -> bool:
        return self.pronunciation is not None

    @property
    def excerpt(self) -> Excerpt:
        segment, new_rows = self.segment, list(self.segment.rows)
        new_rows[self.index] = new_rows[self.index]._replace(occurrence=self.new_occurrence)
        return build_excerpt(segment.rows, new_rows, segment.start, segment.end)


@dataclass(frozen=True)
class SpellingPlan:
    collection: Collection
    old_spelling: str
    new_spelling: str
    # Ordered by recording, then by position.
    matches: Sequence[SpellingMatch]
    is_letter_change: bool = False

    @property
    def changeable_matches(self) -> list[SpellingMatch]:
        return [match for match in self.matches if match.is_changeable]

    @property
    def preview_matches(self) -> list[SpellingMatch]:
        """All matches, with the changeable ones first."""
        return sorted(self.matches, key=lambda match: not match.is_changeable)

    @property
    def digest(self) -> str:
        """A hash of the planned replacements, which detects a change since the preview."""
        replacements = [
            (match.segment.pk, match.row.id, match.new_occurrence)
            for match in self.changeable_matches
        ]
        return hashlib.sha256(repr(replacements).encode()).hexdigest()

    def check_digest(self, preview_digest: str) -> None:
        if preview_digest != self.digest:
            raise ServiceError("The text has changed since your preview. Look again.")


def get_spelling_changes(collection: Collection) -> QuerySet[SpellingChange]:
    """Return them newest first, with `active_change_count`: their changes that are not undone."""
    active_change_count = Count("changes", filter=Q(changes__reverted_by=None))
    spelling_changes = collection.spelling_changes.annotate(active_change_count=active_change_count)
    return spelling_changes.select_related("author").order_by("-pk")


def plan_spelling_change(
    collection: Collection, old: str, new: str, letters: bool = False
) -> SpellingPlan:
    """Find every occurrence of the spelling `old`, and whether it can change to `new`.

    Both are whole words or, with `letters`, parts of any word.
    """
    lexicon = get_shared_lexicon(collection)
    if letters:
        return _plan_letter_change(collection, lexicon, old, new)
    old_spelling, new_spelling = _parse_single_word(old), _parse_single_word(new)
    old_wordform = to_wordform(old_spelling)

    def respell_word(occurrence: str) -> str:
        if to_wordform(occurrence) != old_wordform:
            return occurrence
        return respell_occurrence(occurrence, old_spelling, new_spelling)

    segments = _load_segments_with_word(collection, old_spelling)
    matches = list(_iter_matches(lexicon, segments, respell_word))
    return SpellingPlan(collection, old_spelling, new_spelling, matches)


def _plan_letter_change(
    collection: Collection, lexicon: Lexicon, old: str, new: str
) -> SpellingPlan:
    try:
        replacer = LetterReplacer(lexicon.language, old, new)
    except LexiconError as error:
        raise ServiceError(error) from error
    respell_word = cache(partial(_replace_letters, replacer))
    segments = Segment.objects.filter(recording__collection=collection, removed=False)
    segments = segments.order_by("recording_id", "place").prefetch_related("recording")
    matching_segments = (
        segment
        for segment in segments.iterator(SEGMENT_BATCH_SIZE)
        if any(respell_word(row.occurrence) != row.occurrence for row in segment.rows)
    )
    selected_segments = list(islice(matching_segments, MAX_LETTER_SEGMENT_COUNT + 1))
    if len(selected_segments) > MAX_LETTER_SEGMENT_COUNT:
        raise ServiceError(
            "That letter stands in more than %(limit)d segments, too many for one change.",
            limit=MAX_LETTER_SEGMENT_COUNT,
        )
    matches = list(_iter_matches(lexicon, selected_segments, respell_word, is_letter_change=True))
    old_letters, new_letters = (
        add_mark_carrier(unicodedata.normalize("NFC", text))
        for text in (replacer.old, replacer.new)
    )
    return SpellingPlan(collection, old_letters, new_letters, matches, is_letter_change=True)


def _replace_letters(replacer: LetterReplacer, occurrence: str) -> str:
    """Replace them in a word, also a truncated one, but not in a bracketed note."""
    start, end = _find_word_offsets(occurrence)
    word = occurrence[start:end]
    if is_wildcard(occurrence) and not word.endswith("-"):
        return occurrence
    return occurrence[:start] + replacer.replace_letters(word) + occurrence[end:]


def _iter_matches(
    lexicon: Lexicon,
    segments: Iterable[Segment],
    respell_word: Callable[[str], str],
    is_letter_change: bool = False,
) -> Iterator[SpellingMatch]:
    pronounce_isolated = cache(lambda occurrence: lexicon.pronounce([occurrence])[0])
    for segment in segments:
        occurrences = [row.occurrence for row in segment.rows]
        for index, row in enumerate(segment.rows):
            new_occurrence = respell_word(row.occurrence)
            if new_occurrence == row.occurrence:
                continue
            possible_phones = _get_possible_phones(row, pronounce_isolated(row.occurrence))
            # Variants that depend on the neighbors are computed only if no isolated one matches.
            variants = chain(
                pronounce_isolated(new_occurrence),
                _iter_context_variants(lexicon, occurrences, index, new_occurrence),
            )
            pronunciation = next(
                (variant for variant in variants if variant.stored_phones in possible_phones), None
            )
            if is_letter_change and not possible_phones:
                # The word was aligned as a wildcard, so the audio contradicts no spelling.
                pronunciation = Pronunciation((), row.spoken)
            yield SpellingMatch(segment, index, new_occurrence, pronunciation)


def _get_possible_phones(row: WordRow, old_variants: Sequence[Pronunciation]) -> set[Phones]:
    """An unaligned word may have any pronunciation of its spelling.

    Release 0.1.0 stored a letter table's substitutes, which represent their original phones.
    """
    phones = get_phone_symbols(row)
    variants = (variant for variant in old_variants if variant.phones == phones or not phones)
    return {variant.stored_phones for variant in variants} or ({phones} if phones else set())


def respell_occurrence(occurrence: str, old_spelling: str, new_spelling: str) -> str:
    """Return `new_spelling` with the punctuation and capitalization of `occurrence`."""
    start, end = _find_word_offsets(occurrence)
    word = occurrence[start:end]
    if word.isupper() and len(word) > 1 and not old_spelling.isupper():
        new_spelling = new_spelling.upper()
    elif word[:1].isupper():
        new_spelling = new_spelling[:1].title() + new_spelling[1:]
    elif old_spelling[:1].isupper() and word[:1].islower():
        new_spelling = new_spelling.lower()
    return occurrence[:start] + new_spelling + occurrence[end:]


def _find_word_offsets(occurrence: str) -> tuple[int, int]:
    """Return the start and end of the word in `occurrence`, excluding its punctuation."""
    match = WORDFORM.search(occurrence)
    return match.span() if match else (0, 0)


def _parse_single_word(text: str) -> str:
    occurrences = tokenize(text)
    if len(occurrences) != 1 or is_wildcard(occurrences[0]):
        raise ServiceError("Type one whole word in each box.")
    start, end = _find_word_offsets(occurrences[0])
    return occurrences[0][start:end]


def _iter_context_variants(
    lexicon: Lexicon, occurrences: list[str], index: int, new_occurrence: str
) -> Iterator[Pronunciation]:
    """Yield the pronunciations of `new_occurrence` between the neighbors of `index`."""
    left, right = occurrences[max(index - 1, 0) : index], occurrences[index + 1 : index + 2]
    yield from lexicon.pronounce([*left, new_occurrence, *right])[len(left)]


def _load_segments_with_word(collection: Collection, word: str) -> list[Segment]:
    segment_ids = find_segments_with_wordform(collection, word, MAX_SEGMENT_COUNT + 1)
    if len(segment_ids) > MAX_SEGMENT_COUNT:
        raise ServiceError(
            "That word stands in more than %(limit)d segments, too many for one change.",
            limit=MAX_SEGMENT_COUNT,
        )
    segments = Segment.objects.filter(pk__in=segment_ids).select_related("recording")
    return list(segments.order_by("recording_id", "place"))

"""Build the aligner's input for an edit: its words, and the pronunciations of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db.models import Q

from aligner.fillers import build_fillers
from aligner.types import Passage, Token
from lexicon import dictionary
from lexicon.dictionary import Lexicon, Pronunciation
from lexicon.vocabulary import is_known
from scoring.diff import Hunk, compute_hunks, find_matches
from timedtext.records import Origin, Word
from timedtext.tokenizer import is_wildcard, to_wordform, tokenize
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import get_guide_fillers
from transcribe.corrections.models import Edit
from transcribe.corrections.selectors.edit_context import EditContext
from transcribe.dictionary.models import Entry
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon

# One name can be respelled as several words ("mikel andželo").
MAX_RESPELLING_WORD_COUNT = 3


@dataclass(frozen=True)
class VerificationInput:
    passage: Passage
    context: EditContext
    # For each token: the old word that has the same wordform, or None if the token is new.
    previous_words: Sequence[Word | None]
    # The differences between the old and new wordforms.
    hunks: Sequence[Hunk]
    # For each token: its pronunciations in the shared lexicon, without private entries.
    shared_pronunciations: Sequence[Sequence[Pronunciation]]
    # By token index: the old words that may be a phonetic respelling of that token.
    respelled_words: dict[int, Sequence[Word]]


def build_verification_input(edit: Edit, context: EditContext) -> VerificationInput:
    collection = edit.recording.collection
    left_words, old_words, right_words = context.left_words, context.old_words, context.right_words
    occurrences = tokenize(edit.text)
    wordforms = [to_wordform(occurrence) for occurrence in occurrences]
    old_wordforms = [word.wordform for word in old_words]
    hunks = compute_hunks(old_wordforms, wordforms)
    previous_words: list[Word | None] = [None] * len(wordforms)
    for old_index, new_index in find_matches(old_wordforms, wordforms):
        previous_words[new_index] = old_words[old_index]
    words = [
        _build_word(occurrence, previous, context)
        for occurrence, previous in zip(occurrences, previous_words, strict=True)
    ]

    # Pronunciations depend on adjacent words, so the edit is pronounced with its neighbors.
    full_text = [word.occurrence for word in (*left_words, *words, *right_words)]
    edit_slice = slice(len(left_words), len(left_words) + len(words))
    lexicon = get_shared_lexicon(collection)
    shared_variants = edit_variants = neighbor_variants = lexicon.pronounce(full_text)
    if private_entries := _list_private_entries(edit, (*left_words, *old_words, *right_words)):
        neighbor_variants = lexicon.with_entries(private_entries).pronounce(full_text)
        # A private entry that only a neighbor uses is not available to the edit's own words.
        edit_entries = _list_private_entries(edit, old_words)
        edit_variants = lexicon.with_entries(edit_entries).pronounce(full_text)

    respelled_words = _find_respelled_words(collection, lexicon, old_words, wordforms, hunks)
    tokens = []
    for index, (word, variants) in enumerate(zip(words, edit_variants[edit_slice], strict=True)):
        if respelling := edit.sounds_like.get(wordforms[index]):
            variants = lexicon.pronounce_respelling(word.occurrence, respelling)
        elif index in respelled_words:
            phones = tuple(symbol for old in respelled_words[index] for symbol in old.symbols)
            variants = [*variants, Pronunciation(phones, is_irregular=True)]
        tokens.append(Token(word, variants, is_new=previous_words[index] is None))
    passage = Passage(
        context.start,
        context.end,
        tokens,
        before=_build_neighbor_tokens(left_words, neighbor_variants[: edit_slice.start]),
        after=_build_neighbor_tokens(right_words, neighbor_variants[edit_slice.stop :]),
        overlaps=context.overlaps,
        fillers=build_fillers(lexicon, get_guide_fillers(collection)),
        is_partial=context.is_insertion,
        allow_extension=True,
    )
    return VerificationInput(
        passage, context, previous_words, hunks, shared_variants[edit_slice], respelled_words
    )


def _build_word(occurrence: str, previous: Word | None, context: EditContext) -> Word:
    """Return a word that keeps the id of `previous` only if its occurrence is unchanged."""
    if previous is None:
        return Word(occurrence, context.start, context.end, origin=Origin.TYPED, timed=False)
    if previous.occurrence != occurrence:
        return replace(previous, occurrence=occurrence, id=0, origin=Origin.TYPED)
    return previous if previous.manual else replace(previous, origin=Origin.CONFIRMED)


def _build_neighbor_tokens(
    words: Sequence[Word], pronunciations: Sequence[Sequence[Pronunciation]]
) -> list[Token]:
    return [
        Token(word, variants, is_new=False)
        for word, variants in zip(words, pronunciations, strict=True)
    ]


def _list_private_entries(edit: Edit, words: Sequence[Word]) -> list[dictionary.Entry]:
    """Return the private entries of the edit's author, and those that the edits of `words` used."""
    entries = edit.recording.collection.entries.filter(state=Entry.State.PRIVATE)
    # Most collections have none, and this query is cheaper than the join below.
    if not entries.exists():
        return []
    edit_ids = {word.edit for word in words if word.edit}
    entries = entries.filter(Q(taught_by=edit.author_id) | Q(choices__edit__in=edit_ids))
    return [entry.to_lexicon_entry() for entry in entries.distinct()]


def _find_respelled_words(
    collection: Collection,
    lexicon: Lexicon,
    old_words: Sequence[Word],
    wordforms: Sequence[str],
    hunks: Sequence[Hunk],
) -> dict[int, Sequence[Word]]:
    """Return, by index in `wordforms`, the typed non-words that an unknown word replaces.

    For example, "alakok" was accepted earlier, and the edit changes it to "Alacoque".
    """
    candidates: dict[int, list[Word]] = {}
    for hunk in hunks:
        if len(hunk.old) == len(hunk.new):
            for old_index, new_index in zip(hunk.old, hunk.new, strict=True):
                candidates[new_index] = [old_words[old_index]]
        elif len(hunk.new) == 1 and 0 < len(hunk.old) <= MAX_RESPELLING_WORD_COUNT:
            candidates[hunk.new.start] = [old_words[old_index] for old_index in hunk.old]
    return {
        index: words
        for index, words in candidates.items()
        if _is_respelling(collection, lexicon, words, wordforms[index])
    }


def _is_respelling(
    collection: Collection, lexicon: Lexicon, old_words: Sequence[Word], wordform: str
) -> bool:
    return (
        all(word.origin is Origin.TYPED and word.phones for word in old_words)
        and not is_wildcard(wordform)
        and not all(is_known(word.wordform, lexicon.language) for word in old_words)
        and not is_known(wordform, lexicon.language)
        and not collection.entries.filter(wordform=wordform, state=Entry.State.SHARED).exists()
    )

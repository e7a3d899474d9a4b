"""Record the pronunciations of applied edits in the dictionary, and delete them on undo."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import QuerySet

from timedtext.records import Word
from transcribe.corpus.services.collections import increment_dictionary_version
from transcribe.corrections.models import Edit
from transcribe.corrections.policy import PolicyInput, should_share_entry
from transcribe.dictionary.models import (
    MAX_PHONES_LENGTH,
    MAX_SPOKEN_LENGTH,
    MAX_WORDFORM_LENGTH,
    Choice,
    Entry,
)
from transcribe.dictionary.services import share_entry


@dataclass(frozen=True)
class EntrySelections:
    """Indexes into the words of an edit."""

    # The pronunciation has a dictionary entry, and a `Choice` was recorded.
    recorded_indexes: set[int] = field(default_factory=set)
    # That entry is not shared.
    unconfirmed_indexes: set[int] = field(default_factory=set)


def record_selected_entries(policy_input: PolicyInput) -> EntrySelections:
    """Record each selected pronunciation that does not come from the language's rules."""
    selections = EntrySelections()
    for index, word in enumerate(policy_input.result.words):
        selected = policy_input.result.pronunciations[index]
        if selected is None or not word.phones:
            continue
        variants = policy_input.verification_input.shared_pronunciations[index]
        shared = next(
            (variant for variant in variants if variant.stored_phones == selected.stored_phones),
            None,
        )
        if shared is None:
            entry = _record_unshared_entry(policy_input, index, selected.entry_id)
            selections.recorded_indexes.add(index)
            if entry.state != Entry.State.SHARED:
                selections.unconfirmed_indexes.add(index)
        # The entry may have been deleted since the lexicon was loaded.
        elif shared.entry_id and Entry.objects.filter(pk=shared.entry_id).exists():
            _record_choice(policy_input.edit, word, shared.entry_id)
            selections.recorded_indexes.add(index)
    return selections


def record_heard_words(edit: Edit, words: Iterable[Word]) -> None:
    """Record the pronunciations of `words`, which the language's rules generated."""
    for word in words:
        if word.phones:
            _record_choice(edit, word, _get_or_create_entry(edit, word, Entry.Source.HEARD).pk)


def delete_choices(choices: QuerySet[Choice]) -> None:
    """Delete `choices`, and each of their entries that an edit created and that has no others."""
    entry_ids = list(choices.values_list("entry", flat=True))
    choices.delete()
    unused_entries = Entry.objects.filter(pk__in=entry_ids, edit__isnull=False, choices=None)
    unused_entries = unused_entries.exclude(state=Entry.State.RETIRED)
    # HEARD entries are not part of the lexicon.
    lexicon_entries = unused_entries.exclude(source=Entry.Source.HEARD)
    for collection_id in set(lexicon_entries.values_list("collection", flat=True)):
        increment_dictionary_version(collection_id)
    unused_entries.delete()


def _record_unshared_entry(policy_input: PolicyInput, index: int, entry_id: int | None) -> Entry:
    """Record a pronunciation from the private entry `entry_id`, or one that the author supplied."""
    edit, word = policy_input.edit, policy_input.result.words[index]
    private_entry = Entry.objects.filter(pk=entry_id).first() if entry_id else None
    entry = private_entry or _get_or_create_entry(edit, word, Entry.Source.TAUGHT)
    _record_choice(edit, word, entry.pk)
    # The phonetic respelling was not a real word, so it leaves the dictionary.
    for respelling in policy_input.verification_input.respelled_words.get(index, ()):
        delete_choices(
            Choice.objects.filter(edit=respelling.edit, entry__wordform=respelling.wordform)
        )
    if should_share_entry(policy_input, index, entry, is_supplied=private_entry is None):
        share_entry(entry, edit.reviewer or edit.author)
    return entry


def _get_or_create_entry(edit: Edit, word: Word, source: Entry.Source) -> Entry:
    """Return the entry for the phones of `word`. A new TAUGHT entry is private to the author."""
    entry, _created = Entry.objects.get_or_create(
        collection_id=edit.recording.collection_id,
        wordform=word.wordform[:MAX_WORDFORM_LENGTH],
        phones=" ".join(word.symbols)[:MAX_PHONES_LENGTH],
        defaults={
            "spoken": word.spoken[:MAX_SPOKEN_LENGTH],
            "source": source,
            "state": Entry.State.PRIVATE if source == Entry.Source.TAUGHT else Entry.State.SHARED,
            "taught_by": edit.author,
            "edit": edit,
        },
    )
    return entry


def _record_choice(edit: Edit, word: Word, entry_id: int) -> None:
    start, end = round(float(word.start), 3), round(float(word.end), 3)
    Choice.objects.create(entry_id=entry_id, edit=edit, start=start, end=end)

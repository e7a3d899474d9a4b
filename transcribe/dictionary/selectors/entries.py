"""Queries for the dictionary's list of entries."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, Min, Q, QuerySet

from timedtext.tokenizer import to_wordform
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.dictionary.models import Choice, Entry

# The keys are the values of the `show` query parameter.
ENTRY_FILTERS = {
    "waiting": Q(state=Entry.State.PRIVATE),
    "taught": Q(source=Entry.Source.TAUGHT) & ~Q(state=Entry.State.RETIRED),
    "retired": Q(state=Entry.State.RETIRED),
}


@dataclass(frozen=True)
class EntrySummary:
    entry: Entry
    respelling: str
    choice_count: int
    # The entry's first choice, which serves as its audio example.
    example: Choice | None


def filter_entries(collection: Collection, search_text: str, filter_name: str) -> QuerySet[Entry]:
    """Return the entries whose wordform contains `search_text`. An unknown filter is ignored."""
    entries = collection.entries.filter(ENTRY_FILTERS.get(filter_name, Q()))
    if substring := to_wordform(search_text):
        entries = entries.filter(wordform__contains=substring)
    entries = entries.select_related("taught_by", "confirmed_by", "edit__recording")
    return entries.order_by("wordform", "phones")


def build_entry_summaries(collection: Collection, entries: Sequence[Entry]) -> list[EntrySummary]:
    """Summarize `entries` in two queries."""
    choices = Choice.objects.filter(entry__in=[entry.pk for entry in entries])
    totals = choices.values("entry").annotate(count=Count("pk"), first_id=Min("pk"))
    choice_counts = {total["entry"]: total["count"] for total in totals}
    first_choices = choices.select_related("edit").in_bulk([total["first_id"] for total in totals])
    examples = {choice.entry_id: choice for choice in first_choices.values()}
    language = load_collection_language(collection)
    return [
        EntrySummary(
            entry=entry,
            respelling=language.format_respelling(entry.to_lexicon_entry().phones),
            choice_count=choice_counts.get(entry.pk, 0),
            example=examples.get(entry.pk),
        )
        for entry in entries
    ]

"""Apply a planned spelling change."""

from dataclasses import replace
from itertools import groupby

from timedtext.records import Word
from transcribe.accounts.models import User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.word_rows import get_phone_symbols
from transcribe.moderation.models import SpellingChange
from transcribe.moderation.selectors.spelling import SpellingMatch, SpellingPlan
from transcribe.search.services.indexing import index_recording


def apply_spelling_change(plan: SpellingPlan, reviewer: User) -> SpellingChange:
    """Use one transaction per recording, so that edits are not blocked.

    A word that has changed since `plan` was made is skipped.
    """
    spelling_change = SpellingChange.objects.create(
        collection=plan.collection, author=reviewer, old=plan.old_spelling, new=plan.new_spelling
    )
    matches_by_recording = groupby(
        plan.changeable_matches, lambda match: match.segment.recording_id
    )
    for recording_id, matches in matches_by_recording:
        match_by_word_id = {match.row.id: match for match in matches}
        segment_ids = {match.segment.pk for match in match_by_word_id.values()}
        with open_change_writer(recording_id) as writer:
            word_count = 0
            for segment in Segment.objects.filter(pk__in=segment_ids):
                words = [
                    _respell_word(word, match_by_word_id.get(word.id)) for word in segment.words
                ]
                if respelled_count := sum(not word.id for word in words):
                    writer.update_segment(segment, words)
                    word_count += respelled_count
            if word_count:
                spelling_change.changes.add(writer.commit(Change.Kind.SPELLING, reviewer))
                spelling_change.words += word_count
                spelling_change.save(update_fields=["words"])
        index_recording(recording_id)
    return spelling_change


def _respell_word(word: Word, match: SpellingMatch | None) -> Word:
    """Return `word` unchanged, or respelled with id 0 so that the change log assigns a new id."""
    if match is None or match.pronunciation is None or word.symbols != get_phone_symbols(match.row):
        return word
    return replace(word, id=0, occurrence=match.new_occurrence, spoken=match.pronunciation.spoken)

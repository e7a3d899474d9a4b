"""Match the words before a logged change with the words after it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scoring.diff import compute_hunks, find_matches
from timedtext.tokenizer import to_wordform
from transcribe.corpus.models.change import Change
from transcribe.corpus.word_rows import WordRow, compute_row_overlap
from transcribe.corrections.replay.steps import LogStep

# The changes that write a whole transcript, instead of correcting single words.
DRAFT_KINDS = (Change.Kind.IMPORT, Change.Kind.DRAFT, Change.Kind.REDRAFT)


@dataclass(frozen=True)
class WordPair:
    old: WordRow
    new: WordRow
    # Both rows are the same word: the same id, or a change of spelling, case or punctuation.
    is_same_word: bool


def is_covered(row: WordRow, other_rows: Sequence[WordRow]) -> bool:
    """Return whether `other_rows` cover most of the row's duration, or overlap and repeat it."""
    overlapping = [other for other in other_rows if compute_row_overlap(row, other) > 0]
    covered_seconds = sum(compute_row_overlap(row, other) for other in overlapping)
    return bool(covered_seconds > (row.end - row.start) / 2) or any(
        to_wordform(other.occurrence) == to_wordform(row.occurrence) for other in overlapping
    )


def pair_words(step: LogStep) -> Iterator[WordPair]:
    """Yield each word of `step.before` with the word of `step.after` that succeeds it, if any."""
    after_by_id = {row.id: row for row in step.after}
    for row in step.before:
        if row.id in after_by_id:
            yield WordPair(row, after_by_id[row.id], is_same_word=True)
    for hunk in step.hunks:
        old_rows = [step.before[index] for index in hunk.old]
        new_rows = [step.after[index] for index in hunk.new]
        if step.change.kind == Change.Kind.SPELLING:
            for old, new in zip(old_rows, new_rows, strict=True):
                yield WordPair(old, new, is_same_word=True)
        else:
            yield from _pair_replaced_words(old_rows, new_rows, step.change.kind in DRAFT_KINDS)


def _pair_replaced_words(
    old_rows: Sequence[WordRow], new_rows: Sequence[WordRow], is_draft: bool
) -> Iterator[WordPair]:
    """Pair by wordform, then by index where the counts are equal, and otherwise by time."""
    old_wordforms = [to_wordform(row.occurrence) for row in old_rows]
    new_wordforms = [to_wordform(row.occurrence) for row in new_rows]
    for old_index, new_index in find_matches(old_wordforms, new_wordforms):
        yield WordPair(old_rows[old_index], new_rows[new_index], is_same_word=not is_draft)
    for hunk in compute_hunks(old_wordforms, new_wordforms):
        candidates = [new_rows[index] for index in hunk.new]
        for offset, old_index in enumerate(hunk.old):
            old = old_rows[old_index]
            if len(hunk.old) == len(hunk.new):
                yield WordPair(old, candidates[offset], is_same_word=False)
            else:
                covering = (new for new in candidates if is_covered(old, [new]))
                yield from (WordPair(old, new, is_same_word=False) for new in covering)

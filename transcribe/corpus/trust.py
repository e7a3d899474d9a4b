"""The rules that decide which words may be used as training data, and as test references."""

from collections import Counter
from collections.abc import Container, Sequence

from timedtext.records import Check, Word
from timedtext.tokenizer import is_wildcard

# The check results that put a word in the review queue.
FLAGGED_CHECKS = (Check.FLAGGED, Check.FAILED)
# An edit's other words stay trusted if either limit holds. A missing word flags both its neighbors.
MAX_FLAGGED_WORD_COUNT, MAX_FLAGGED_FRACTION = 2, 0.25


def compute_trust_mask(words: Sequence[Word]) -> list[bool]:
    """Return, for each of one segment's `words`, whether it may be used for training.

    A trusted word is manual, and was accepted by verification or by a second user. If much of an
    edit is flagged, none of its words is trusted. A segment's imported words count as one edit.
    """
    word_counts = Counter(word.edit for word in words if word.manual)
    return _compute_mask(
        words,
        {
            edit_id
            for edit_id, count in _count_flagged_words(words).items()
            if count > max(MAX_FLAGGED_WORD_COUNT, MAX_FLAGGED_FRACTION * word_counts[edit_id])
        },
    )


def compute_reference_mask(words: Sequence[Word]) -> list[bool]:
    """As `compute_trust_mask`, for test sets: one flagged word excludes its whole edit."""
    return _compute_mask(words, _count_flagged_words(words))


def _count_flagged_words(words: Sequence[Word]) -> Counter[int]:
    return Counter(word.edit for word in words if word.check in FLAGGED_CHECKS)


def _compute_mask(words: Sequence[Word], excluded_edit_ids: Container[int]) -> list[bool]:
    return [
        word.manual
        and word.check is Check.ACCEPTED
        and word.edit not in excluded_edit_ids
        and bool(word.phones)
        and not is_wildcard(word.occurrence)
        for word in words
    ]

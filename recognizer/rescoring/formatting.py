"""The case and punctuation of words that replace draft words."""

from collections.abc import Sequence

from timedtext.records import Word
from timedtext.tokenizer import split_punctuation


def format_replacement(
    draft_words: Sequence[Word], forms: Sequence[str], inherits_capital: bool = True
) -> list[str]:
    """Return `forms` with the outer punctuation and, optionally, the capital of `draft_words`."""
    prefix, first_letters, _ = split_punctuation(draft_words[0].occurrence)
    occurrences = list(forms)
    if inherits_capital and first_letters[:1].isupper():
        occurrences[0] = occurrences[0][0].title() + occurrences[0][1:]
    occurrences[0] = prefix + occurrences[0]
    occurrences[-1] += split_punctuation(draft_words[-1].occurrence)[2]
    return occurrences

"""Segments the phone sequence of an MFA alignment into words."""

from collections.abc import Sequence

from aligner.exceptions import MfaError
from aligner.mfa.model import MfaVariant
from timedtext.records import Phone


def segment_into_words(
    path: Sequence[Phone], word_variants: Sequence[Sequence[MfaVariant]], silence_phone: str
) -> list[tuple[MfaVariant, Sequence[Phone]]]:
    """Return, for each word, the variant that `path` took and its phones on the path."""
    symbols = tuple(phone.symbol for phone in path)

    def skip_silence(index: int) -> int:
        return index + (symbols[index : index + 1] == (silence_phone,))

    # For each word: maps each reachable index after it to the word's start index and variant.
    backpointers: list[dict[int, tuple[int, MfaVariant]]] = []
    reachable_indices = [skip_silence(0)]
    for variants in word_variants:
        backpointers.append({})
        for start in reachable_indices:
            for variant in variants:
                end = start + len(variant.phones)
                if symbols[start:end] == variant.phones:
                    backpointers[-1].setdefault(skip_silence(end), (start, variant))
        reachable_indices = list(backpointers[-1])
    index = len(path)
    if index not in reachable_indices:
        raise MfaError("MFA's path does not spell the text.")
    words: list[tuple[MfaVariant, Sequence[Phone]]] = []
    for word_backpointers in reversed(backpointers):
        index, variant = word_backpointers[index]
        words.append((variant, path[index : index + len(variant.phones)]))
    return words[::-1]

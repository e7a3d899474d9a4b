"""Generates typical transcription errors in correct text, to fit and measure verification."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from aligner.types import Token
from lexicon.ipa import Phones

# Speakers insert and drop shorter words without listeners noticing.
MIN_PHONE_COUNT = 2
# Levenshtein distances between pronunciations: normalized, and in phones.
MIN_DISSIMILAR_DISTANCE = 0.6
MAX_SIMILAR_DISTANCE_PHONES = 2
MAX_ATTEMPT_COUNT = 20


@dataclass(frozen=True, slots=True)
class TextError:
    # The text with the error.
    tokens: list[Token]
    # "drop" deletes a word, "add" inserts one, "swap" substitutes a dissimilar word, "near"
    # substitutes a similar word, and "other" substitutes every word.
    kind: str
    # The index of the wrong word, or of the gap for "drop". None for "other".
    index: int | None


class TextErrorGenerator:
    def __init__(self, tokens: Iterable[Token], seed: int = 0) -> None:
        """Draw wrong words from `tokens`."""
        self.rng = Random(seed)
        self._pool = [token for token in tokens if len(_get_phones(token)) >= MIN_PHONE_COUNT]
        self._tokens_by_phones = {_get_phones(token): token for token in self._pool}
        self._phone_sequences = list(self._tokens_by_phones)

    def generate_errors(self, tokens: Sequence[Token]) -> Iterator[TextError]:
        """Yield at most one error of each kind, all at one randomly chosen token."""
        eligible_indices = [
            index
            for index, token in enumerate(tokens)
            if len(_get_phones(token)) >= MIN_PHONE_COUNT
        ]
        if not eligible_indices:
            return
        index = self.rng.choice(eligible_indices)
        before, target, after = tokens[:index], tokens[index], tokens[index + 1 :]
        yield TextError([*before, *after], "drop", index)
        if dissimilar := self.sample_dissimilar_token(target):
            yield TextError([*before, dissimilar, *after], "swap", index)
            gap_index = index + self.rng.randrange(2)
            yield TextError(
                [*tokens[:gap_index], dissimilar, *tokens[gap_index:]], "add", gap_index
            )
            unrelated = [self.sample_dissimilar_token(token) or dissimilar for token in tokens]
            yield TextError(unrelated, "other", None)
        if similar := self.sample_similar_token(target):
            yield TextError([*before, similar, *after], "near", index)

    def sample_dissimilar_token(self, token: Token) -> Token | None:
        if not self._pool:
            return None
        for candidate in self.rng.choices(self._pool, k=MAX_ATTEMPT_COUNT):
            distance = Levenshtein.normalized_distance(_get_phones(candidate), _get_phones(token))
            if distance > MIN_DISSIMILAR_DISTANCE:
                return candidate
        return None

    def sample_similar_token(self, token: Token) -> Token | None:
        """Return a token that differs by one or two phones and shares no pronunciation."""
        matches = process.extract(
            _get_phones(token),
            self._phone_sequences,
            scorer=Levenshtein.distance,
            score_cutoff=MAX_SIMILAR_DISTANCE_PHONES,
        )
        variants = {pronunciation.phones for pronunciation in token.pronunciations}
        similar = (self._tokens_by_phones[self._phone_sequences[index]] for _, _, index in matches)
        candidates = [
            candidate
            for candidate in similar
            if variants.isdisjoint(variant.phones for variant in candidate.pronunciations)
        ]
        return self.rng.choice(candidates) if candidates else None


def _get_phones(token: Token) -> Phones:
    return token.pronunciations[0].phones if token.pronunciations else ()

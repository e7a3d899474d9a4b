"""Builds the plan of a parsed query, and derives from it the plans that a backend executes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import regex

from lexicon import languages
from lexicon.base import Language
from lexicon.ipa import Phones
from timedtext.tokenizer import to_wordform, tokenize
from transcribe.core.exceptions import ServiceError
from transcribe.corpus.models import Collection
from transcribe.corpus.selectors.collections import load_collection_language
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon
from transcribe.search.analysis.keys import WINDOW_SIZES
from transcribe.search.analysis.lemmas import has_lemma
from transcribe.search.analysis.long_segments import SUMMARY_DISTANCE_OFFSET, SUMMARY_MARKER
from transcribe.search.query.parser import MatchMode, Phrase
from transcribe.search.query.phone_targets import build_phone_target
from transcribe.search.query.plans import (
    And,
    Expression,
    Leaf,
    Or,
    Pattern,
    QueryPlan,
    Target,
    TermConstraint,
    is_disjunction,
    iter_leaves,
)
from transcribe.search.query.targets import (
    build_phonetic_target,
    build_regex_target,
    build_word_target,
)

# A search server rejects a query with more than 1,024 clauses.
MAX_CLAUSE_COUNT = 1000
MAX_PRONUNCIATION_COUNT = 4
MAX_PHONETIC_WORD_COUNT = 6
# A word without a lemma may be a foreign name, so it is also pronounced in these languages.
FOREIGN_NAME_LANGUAGE_CODES = ("fr", "en", "de")
FOREIGN_NAME_PATTERN = regex.compile(r"\p{Latin}{4,}")


@dataclass(frozen=True)
class QueryPlanner:
    # These must all have the same language.
    collections: Sequence[Collection]
    # Returns the phones that the aligner has stored for a word in the transcripts.
    find_aligned_phones: Callable[[str], list[Phones]]

    @property
    def language(self) -> Language:
        return load_collection_language(self.collections[0])

    def build_plan(
        self, query: Expression[Phrase], recording_ids: Sequence[int], filters: Pattern
    ) -> QueryPlan:
        expression = self._resolve_phrases(query)
        patterns = (pattern for target in iter_leaves(expression) for pattern in target)
        condition = None if is_disjunction(expression) else expression
        plan = QueryPlan(recording_ids, tuple(dict.fromkeys(patterns)), filters, condition)
        if _count_clauses(plan) > MAX_CLAUSE_COUNT:
            raise ServiceError("This search asks for too much at once. Split it into several.")
        return plan

    def _resolve_phrases(self, expression: Expression[Phrase]) -> Expression[Target]:
        if isinstance(expression, Leaf):
            return Leaf(self._build_target(expression.value))
        operands = tuple(map(self._resolve_phrases, expression.operands))
        if isinstance(expression, And):
            return And(operands, tuple(map(self._resolve_phrases, expression.negated_operands)))
        return Or(operands)

    def _build_target(self, phrase: Phrase) -> Target:
        text, match_mode = phrase.text, phrase.match_mode
        if match_mode is MatchMode.PHONES:
            return build_phone_target(text, self.language)
        if match_mode is MatchMode.REGEX:
            return build_regex_target(text)
        word_target = build_word_target(text, self.language, exact=match_mode is MatchMode.EXACT)
        if match_mode is not MatchMode.SOUND or "*" in text:
            return word_target
        words = tokenize(text)
        if len(words) > MAX_PHONETIC_WORD_COUNT:
            raise ServiceError(
                "A search by sound may have %(limit)d words at most.", limit=MAX_PHONETIC_WORD_COUNT
            )
        return word_target + build_phonetic_target(list(map(self._get_pronunciations, words)))

    def _get_pronunciations(self, word: str) -> list[Phones]:
        pronunciations = [
            variant.phones
            for lexicon in map(get_shared_lexicon, self.collections)
            for variant in lexicon.pronounce([word])[0][:1]
        ]
        pronunciations += self.find_aligned_phones(word)
        wordform, language = to_wordform(word), self.language
        if FOREIGN_NAME_PATTERN.fullmatch(wordform) and not has_lemma(wordform, language.code):
            pronunciations += (
                language.map_to_inventory(phones)
                for language_code in FOREIGN_NAME_LANGUAGE_CODES
                for phones in languages.load(language_code).pronounce_word(wordform)[:1]
            )
        return list(dict.fromkeys(pronunciations))[:MAX_PRONUNCIATION_COUNT]


def build_index_plan(plan: QueryPlan) -> QueryPlan:
    """Return `plan` with its phrases truncated to the indexed windows, so it may match more."""
    condition = plan.condition and _truncate_condition(plan.condition)
    return replace(plan, target=_truncate_target(plan.target), condition=condition)


def build_marker_plan(recording_ids: Sequence[int]) -> QueryPlan:
    """Return a plan that matches every long segment of these recordings."""
    marker_pattern = (TermConstraint(0, frozenset([SUMMARY_MARKER])),)
    return QueryPlan(recording_ids, (marker_pattern,))


def build_summary_plan(plan: QueryPlan) -> QueryPlan:
    """Return a plan that matches every long segment in which `plan` may have a hit."""
    target = tuple(
        tuple(
            constraint._replace(distance=constraint.distance + SUMMARY_DISTANCE_OFFSET)
            for constraint in pattern
        )
        for pattern in plan.target
    )
    return QueryPlan(plan.recording_ids, target)


def _count_clauses(plan: QueryPlan) -> int:
    """Return the number of term, prefix and regexp clauses in the server query for `plan`."""
    condition_targets = iter_leaves(plan.condition, include_negated=True) if plan.condition else ()
    return sum(
        bool(constraint.keys) + len(constraint.prefixes) + len(constraint.key_patterns)
        for target in (plan.target, *condition_targets)
        for pattern in _truncate_target(target)
        for constraint in pattern
    )


def _truncate_target(target: Target) -> Target:
    return tuple(
        tuple(
            constraint
            for constraint in pattern
            if constraint.distance < WINDOW_SIZES[constraint.key_kind]
        )
        for pattern in target
    )


def _truncate_condition(condition: Expression[Target]) -> Expression[Target]:
    if isinstance(condition, Leaf):
        return Leaf(_truncate_target(condition.value))
    operands = tuple(map(_truncate_condition, condition.operands))
    if isinstance(condition, Or):
        return Or(operands)
    # A truncated negated operand would exclude too many segments, so it is dropped.
    negated_operands = tuple(
        operand for operand in condition.negated_operands if _truncate_condition(operand) == operand
    )
    return And(operands, negated_operands)

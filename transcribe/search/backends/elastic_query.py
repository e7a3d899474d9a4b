"""Translates a plan to the query DSL of Elasticsearch and OpenSearch."""

from typing import Any

from transcribe.search.backends.lucene_regex import translate_key_pattern
from transcribe.search.query.plans import (
    And,
    Expression,
    Leaf,
    Pattern,
    QueryPlan,
    Target,
    TermConstraint,
)

JsonObject = dict[str, Any]

# Lucene's automaton reads code points and both parts of a form key, so it exceeds `Automaton`.
MAX_DETERMINIZED_STATES = 100_000


def build_query(plan: QueryPlan) -> JsonObject:
    """Return a query in which a segment's score is its number of hits."""
    entry_filters = [_translate_target(plan.target), *map(_translate_constraint, plan.filters)]
    entry_query = {"constant_score": {"filter": {"bool": {"filter": entry_filters}}}}
    segment_filters = [{"terms": {"recording": list(plan.recording_ids)}}]
    if plan.condition:
        segment_filters.append(_translate_condition(plan.condition))
    return {"bool": {"must": _build_nested_query(entry_query), "filter": segment_filters}}


def _translate_condition(condition: Expression[Target]) -> JsonObject:
    if isinstance(condition, Leaf):
        return _build_nested_query(_translate_target(condition.value))
    queries = list(map(_translate_condition, condition.operands))
    if isinstance(condition, And):
        negated_queries = list(map(_translate_condition, condition.negated_operands))
        return {"bool": {"filter": queries, "must_not": negated_queries}}
    return _join_with_or(queries)


def _translate_target(target: Target) -> JsonObject:
    return _join_with_or(list(map(_translate_pattern, target)))


def _translate_pattern(pattern: Pattern) -> JsonObject:
    return {"bool": {"filter": list(map(_translate_constraint, pattern))}}


def _translate_constraint(constraint: TermConstraint) -> JsonObject:
    distance = constraint.distance
    queries: list[JsonObject] = [
        {"prefix": {"entries.keys": f"{distance}{prefix}"}} for prefix in constraint.prefixes
    ]
    queries += (
        {
            "regexp": {
                "entries.keys": {
                    "value": f"{distance}{translate_key_pattern(pattern)}",
                    "max_determinized_states": MAX_DETERMINIZED_STATES,
                }
            }
        }
        for pattern in constraint.key_patterns
    )
    if keys := sorted(f"{distance}{key}" for key in constraint.keys):
        queries.insert(0, {"terms": {"entries.keys": keys}})
    return _join_with_or(queries)


def _build_nested_query(entry_query: JsonObject) -> JsonObject:
    return {"nested": {"path": "entries", "query": entry_query, "score_mode": "sum"}}


def _join_with_or(queries: list[JsonObject]) -> JsonObject:
    return queries[0] if len(queries) == 1 else {"bool": {"should": queries}}

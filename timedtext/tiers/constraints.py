"""Adjustment of annotations to ELAN's constraints, after the speech has been edited.

The speech keeps its times. Its ancestors adapt to it, and every other tier adapts to its parent.
No text is dropped: an annotation without a parent gets an empty one.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from timedtext.records import Annotation, Tier
from timedtext.tiers.hierarchy import ASSOCIATION, SUBDIVISION, TIME_SUBDIVISION, find_roots
from timedtext.tiers.layout import remove_overlaps
from timedtext.tiers.span_index import SpanIndex

# In a time subdivision, a longer gap becomes an empty annotation, and a shorter one is closed.
MAX_CLOSED_GAP_SECONDS = 0.02
MIN_DURATION_SECONDS = 0.001


def apply_constraints(
    tiers: Mapping[str, Tier], speech_names: Iterable[str]
) -> Iterator[tuple[Tier, list[int]]]:
    """Yield each tier, parents first, with each annotation's index in the parent tier.

    The parent links of `tiers` must form a forest.
    """
    names = list(find_roots({name: tier.parent for name, tier in tiers.items()}))
    annotations = {name: _normalize(tiers[name].annotations) for name in names}
    children_by_parent = defaultdict(list)
    for tier in tiers.values():
        children_by_parent[tier.parent].append(tier)
    fixed_names = set(speech_names)
    for name in reversed(names):
        children = children_by_parent[name]
        fixed_children = [child for child in children if child.name in fixed_names]
        if fixed_children and name not in fixed_names:
            fixed_names.add(name)
            spans = [span for child in fixed_children for span in annotations[child.name]]
            is_association = any(child.constraint == ASSOCIATION for child in fixed_children)
            annotations[name] = _cover_spans(annotations[name], spans, is_association)
        for child in children:
            annotations[name] = _add_parents(annotations[name], annotations[child.name], child)
    for name in names:
        tier, parent_indexes = tiers[name], []
        if tier.parent:
            pairs = list(_fit_to_parents(annotations[name], annotations[tier.parent], tier))
            annotations[name] = [annotation for annotation, _ in pairs]
            parent_indexes = [index for _, index in pairs]
        yield replace(tier, annotations=tuple(annotations[name])), parent_indexes


def _normalize(annotations: Iterable[Annotation]) -> list[Annotation]:
    return list(remove_overlaps(sorted(annotations, key=lambda annotation: annotation.start)))


def _join_texts(annotations: Iterable[Annotation]) -> str:
    return " ".join(annotation.text for annotation in annotations if annotation.text)


def _merge_spans(spans: Iterable[Annotation], merge_adjacent: bool) -> list[Annotation]:
    """Return the union of `spans` as disjoint annotations without text."""
    merged: list[Annotation] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and (
            span.start < merged[-1].end or (merge_adjacent and span.start == merged[-1].end)
        ):
            merged[-1] = replace(merged[-1], end=max(merged[-1].end, span.end))
        else:
            merged.append(Annotation(span.start, span.end, ""))
    return merged


def _cover_spans(
    parents: Sequence[Annotation], child_spans: Sequence[Annotation], is_association: bool
) -> list[Annotation]:
    """Return `parents`, moved, merged and completed so that they cover `child_spans`."""
    spans = _merge_spans(child_spans, merge_adjacent=False)
    if not is_association:
        groups = groupby(spans, SpanIndex(parents).find_best_index)
        runs = [list(run) for _, run in groups]
        spans = [Annotation(run[0].start, run[-1].end, "") for run in runs]
    span_index = SpanIndex(spans)
    parents_by_span: defaultdict[int | None, list[Annotation]] = defaultdict(list)
    for parent in parents:
        parents_by_span[span_index.find_best_index(parent)].append(parent)
    pairs = [(span, parents_by_span[index]) for index, span in enumerate(spans)]
    pairs += ((parent, [parent]) for parent in parents_by_span[None])
    pairs.sort(key=lambda pair: pair[0].start)
    covering: list[Annotation] = []
    for index, (span, sources) in enumerate(pairs):
        start, end = span.start, span.end
        if sources and not is_association:
            start = max(min(start, sources[0].start), covering[-1].end if covering else 0)
            end = max(end, sources[-1].end)
            end = min(end, pairs[index + 1][0].start) if index + 1 < len(pairs) else end
        covering.append(Annotation(start, end, _join_texts(sources)))
    return covering


def _add_parents(
    parents: list[Annotation], children: Sequence[Annotation], child_tier: Tier
) -> list[Annotation]:
    """Return `parents` with an empty annotation for the `children` that overlap none of them."""
    index = SpanIndex(parents)
    orphans = [child for child in children if index.find_best_index(child) is None]
    added = _merge_spans(orphans, merge_adjacent=child_tier.constraint != ASSOCIATION)
    return _normalize([*parents, *added]) if added else parents


def _fit_to_parents(
    children: Sequence[Annotation], parents: Sequence[Annotation], tier: Tier
) -> Iterator[tuple[Annotation, int]]:
    for index, group in groupby(children, SpanIndex(parents).find_nearest_index):
        parent, siblings = parents[index], list(group)
        if tier.constraint == ASSOCIATION:
            siblings = [replace(parent, text=_join_texts(siblings))]
        elif tier.constraint != SUBDIVISION:
            siblings = [_clip(sibling, parent) for sibling in siblings]
        if tier.constraint == TIME_SUBDIVISION:
            siblings = _fill_gaps(siblings, parent)
        yield from ((sibling, index) for sibling in siblings)


def _clip(child: Annotation, parent: Annotation) -> Annotation:
    start = min(max(child.start, parent.start), parent.end - MIN_DURATION_SECONDS)
    end = max(min(child.end, parent.end), start + MIN_DURATION_SECONDS)
    return Annotation(start, end, child.text)


def _fill_gaps(siblings: Sequence[Annotation], parent: Annotation) -> list[Annotation]:
    """Return contiguous annotations that cover `parent`."""
    filled: list[Annotation] = []
    end = parent.start
    for sibling in siblings:
        if sibling.start - end > MAX_CLOSED_GAP_SECONDS:
            filled += (Annotation(end, sibling.start, ""), sibling)
        else:
            filled.append(replace(sibling, start=end))
        end = sibling.end
    if parent.end - end > MAX_CLOSED_GAP_SECONDS:
        return [*filled, Annotation(end, parent.end, "")]
    return [*filled[:-1], replace(filled[-1], end=parent.end)]

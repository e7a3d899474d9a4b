"""Carries reviewers' reference fixes over to a newly frozen version of a test set."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scoring.diff import find_matches
from timedtext.tokenizer import join_occurrences, tokenize
from transcribe.evaluation.models import Clip, TestSet


class ReferenceFix(NamedTuple):
    old_text: str
    new_text: str


def load_reference_fixes(test_set: TestSet) -> dict[str, list[ReferenceFix]]:
    """Return the fixes of each clip key, oldest first."""
    fix_versions = test_set.versions.exclude(fixed="")
    fixed_key_by_version = dict(fix_versions.values_list("number", "fixed"))
    clips = test_set.clips.filter(key__in=fix_versions.values("fixed"), restricted=False)
    fixes = defaultdict(list)
    for previous, clip in pairwise(clips.order_by("key", "since")):
        if previous.key == clip.key == fixed_key_by_version.get(clip.since):
            fixes[clip.key].append(ReferenceFix(previous.text, clip.text))
    return dict(fixes)


def apply_reference_fixes(clip: Clip, fixes: Sequence[ReferenceFix]) -> None:
    """Merge `fixes` into the text of the unsaved `clip`."""
    words = original_words = tokenize(clip.text)
    for fix in fixes:
        words = merge_words(tokenize(fix.old_text), tokenize(fix.new_text), words)
    if words != original_words:
        clip.set_fixed_text(join_occurrences(words))


def merge_words(base: Sequence[str], fixed: Sequence[str], current: Sequence[str]) -> list[str]:
    """Three-way merge of two revisions of `base`. Where both changed a word, `fixed` wins."""
    fixed_indexes, current_indexes = (
        dict(find_matches(base, fixed)),
        dict(find_matches(base, current)),
    )
    anchors = [
        (index, fixed_indexes[index], current_indexes[index])
        for index in sorted(fixed_indexes.keys() & current_indexes.keys())
    ]
    boundaries = [(-1, -1, -1), *anchors, (len(base), len(fixed), len(current))]
    merged: list[str] = []
    for left, right in pairwise(boundaries):
        chunks = (
            list(words[start + 1 : end])
            for words, start, end in zip((base, fixed, current), left, right, strict=True)
        )
        merged += _merge_chunk(*chunks)
        merged += base[right[0] : right[0] + 1]
    return merged


def _merge_chunk(base: list[str], fixed: list[str], current: list[str]) -> list[str]:
    if fixed == base:
        return current
    if len(base) == len(fixed) == len(current):
        return [
            current_word if fixed_word == base_word else fixed_word
            for base_word, fixed_word, current_word in zip(base, fixed, current, strict=True)
        ]
    return fixed

"""Scoring of alignment units under each profile, with errors attributed to reference lines."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from scoring.alignment.align import (
    DEFAULT_CONVENTIONS,
    Conventions,
    align_lattices,
    unwrap_optional,
)
from scoring.alignment.lattice import (
    Lattice,
    build_lattice,
    compute_interleaved_size,
    interleave_lattices,
)
from scoring.counts import (
    CORRECT,
    DELETED,
    OPTIONAL_DELETION,
    OPTIONAL_INSERTION,
    Alignment,
    AlignmentColumn,
    Counts,
    count_edits,
)
from scoring.edit_operations import compute_edit_operations
from scoring.exceptions import ScoringError
from scoring.garbage_collection import disable_garbage_collection
from scoring.normalization.normalizer import Normalizer
from scoring.pairing import AlignmentUnit, group_overlapping
from scoring.profiles import Profile
from scoring.types import SourceLine
from timedtext.tokenizer import FIRST_UNSPACED, UNSPACED

BATCH_UNIT_COUNT = 5_000
ZERO_COUNTS = Counts()
# Above these sizes, overlapping speakers are concatenated instead of interleaved.
MAX_OVERLAP_NODES = 50_000
MAX_OVERLAP_CELLS = 2 * 10**7
SPACE_IN_UNSPACED_SCRIPT = regex.compile(rf" (?={UNSPACED})|(?<={UNSPACED}\p{{M}}*) ", regex.V1)
UNSPACED_CODE_POINT_RANGE = regex.compile(f"[{FIRST_UNSPACED}-\U0010ffff]")

Rewrite = Callable[[str], str] | None


class LineResult(NamedTuple):
    line: SourceLine
    alignment: Alignment
    words: Counts
    characters: Counts


class _NormalizedUnit(NamedTuple):
    reference: Lattice
    hypothesis: Lattice
    # The line index of each reference token. None if the unit has one reference line.
    line_indexes: list[int] | None


@disable_garbage_collection()
def score_units(
    units: Sequence[AlignmentUnit],
    profiles: Sequence[Profile],
    conventions: Conventions = DEFAULT_CONVENTIONS,
    rewrites: tuple[Rewrite, Rewrite] = (None, None),
    characters: bool = True,
) -> dict[Profile, list[LineResult]]:
    """Return one result per reference line, by profile.

    `rewrites` are the GLM rewrites of the reference and the hypothesis. If `characters` is false,
    character counts may be skipped.
    """
    normalizers = {profile: Normalizer(profile, conventions) for profile in profiles}
    results: dict[Profile, list[LineResult]] = {profile: [] for profile in profiles}
    for offset in range(0, len(units), BATCH_UNIT_COUNT):
        batch = units[offset : offset + BATCH_UNIT_COUNT]
        # Most units normalize identically under the next profile, so their results are reused.
        previous: Sequence[_NormalizedUnit | None] = [None] * len(batch)
        unit_results: list[Sequence[LineResult]] = [()] * len(batch)
        for profile, normalize in normalizers.items():
            current = [_normalize_unit(unit, normalize, rewrites) for unit in batch]
            changed_indexes = [
                index for index, unit in enumerate(current) if unit != previous[index]
            ]
            alignments = align_lattices(
                [current[index][:2] for index in changed_indexes], conventions
            )
            for index, alignment in zip(changed_indexes, alignments, strict=True):
                lines, line_indexes = batch[index].reference, current[index].line_indexes
                if line_indexes is None:
                    word_counts, character_counts = Counts.from_steps(alignment.steps), ZERO_COUNTS
                    if characters:
                        character_counts = count_edits(*_build_cer_texts(alignment, conventions))
                    result = LineResult(lines[0], alignment, word_counts, character_counts)
                    unit_results[index] = (result,)
                else:
                    word_lines = [line_indexes[token] for token in alignment.reference_indexes]
                    unit_results[index] = list(
                        _split_by_line(lines, alignment, word_lines, conventions)
                    )
            results[profile] += chain.from_iterable(unit_results)
            previous = current
    return results


def _normalize_unit(
    unit: AlignmentUnit, normalize: Normalizer, rewrites: tuple[Rewrite, Rewrite]
) -> _NormalizedUnit:
    lines, hypothesis_lines = unit
    if len(hypothesis_lines) == 1:
        hypothesis_line = hypothesis_lines[0]
    else:
        text = " ".join(line.text for line in hypothesis_lines)
        spoken_forms = [form for line in hypothesis_lines for form in line.spoken]
        hypothesis_line = SourceLine(lines[0].id, text, spoken=spoken_forms)
    hypothesis = _normalize_line(hypothesis_line, "Hypothesis", normalize, rewrites[1])
    if len(lines) == 1:
        reference = _normalize_line(lines[0], "Reference", normalize, rewrites[0])
        return _NormalizedUnit(reference, hypothesis, None)
    lattices = [_normalize_line(line, "Reference", normalize, rewrites[0]) for line in lines]
    reference, line_indexes = _merge_lattices(lines, lattices, len(hypothesis.tokens))
    return _NormalizedUnit(reference, hypothesis, line_indexes)


def _normalize_line(
    line: SourceLine, side: str, normalize: Normalizer, rewrite: Rewrite
) -> Lattice:
    try:
        return build_lattice(normalize(rewrite(line.text) if rewrite else line.text, line.spoken))
    except ScoringError as error:
        raise ScoringError(
            "%(side)s “%(id)s”: %(cause)s", side=side, id=line.id or line.recording, cause=error
        ) from error


def _merge_lattices(
    lines: Sequence[SourceLine], lattices: list[Lattice], hypothesis_length: int
) -> tuple[Lattice, list[int]]:
    """Return one lattice that interleaves overlapping speakers, and each token's line index."""
    merged = Lattice([], {})
    line_indexes: list[int] = []
    max_nodes = min(MAX_OVERLAP_NODES, MAX_OVERLAP_CELLS / (hypothesis_length + 1))
    for group in group_overlapping(lines):
        # Both by speaker.
        streams: defaultdict[str, Lattice] = defaultdict(lambda: Lattice([], {}))
        stream_line_indexes: defaultdict[str, list[int]] = defaultdict(list)
        for index in group if len(group) > 1 else ():
            streams[lines[index].speaker].extend(lattices[index])
            stream_line_indexes[lines[index].speaker] += [index] * len(lattices[index].tokens)
        if len(streams) > 1 and compute_interleaved_size(list(streams.values())) <= max_nodes:
            interleaved, origins = interleave_lattices(list(streams.values()))
            indexes_by_stream = list(stream_line_indexes.values())
            merged.extend(interleaved)
            line_indexes += [indexes_by_stream[stream][token] for stream, token in origins]
        else:
            for index in group:
                merged.extend(lattices[index])
                line_indexes += [index] * len(lattices[index].tokens)
    return merged, line_indexes


def _build_cer_texts(alignment: Alignment, conventions: Conventions) -> tuple[str, str]:
    """Return the reference and hypothesis texts whose characters are compared.

    An optional word or a fragment that is correct as a word has no character errors either.
    """
    reference, hypothesis = alignment.reference, alignment.hypothesis
    # `align_plain` returns a range, and is used only if there are no such words.
    is_plain = isinstance(alignment.reference_indexes, range)
    if not is_plain and (conventions.optional or conventions.fragments):
        reference = list(map(unwrap_optional, reference))
        hypothesis = [
            unwrap_optional(expected if step in (CORRECT, OPTIONAL_DELETION) else actual)
            for step, expected, actual in alignment.iter_columns()
            if step not in (DELETED, OPTIONAL_INSERTION)
        ]
    return _join_words(reference), _join_words(hypothesis)


def _join_words(words: Sequence[str]) -> str:
    text = " ".join(words)
    if text.isascii() or not UNSPACED_CODE_POINT_RANGE.search(text):
        return text
    return SPACE_IN_UNSPACED_SCRIPT.sub("", text)


def _split_by_line(
    lines: Sequence[SourceLine],
    alignment: Alignment,
    word_lines: list[int],
    conventions: Conventions,
) -> Iterator[LineResult]:
    """Split a unit's alignment by `word_lines`, the line index of each reference word.

    An insertion belongs to the line of the preceding word.
    """
    columns_by_line: list[list[AlignmentColumn]] = [[] for _ in lines]
    remaining_indexes = iter(word_lines)
    line_index = word_lines[0] if word_lines else 0
    for column in alignment.iter_columns():
        line_index = next(remaining_indexes) if column.reference else line_index
        columns_by_line[line_index].append(column)
    character_counts = _count_characters_by_line(len(lines), alignment, word_lines, conventions)
    for line, columns, characters in zip(lines, columns_by_line, character_counts, strict=True):
        steps = "".join(column.step for column in columns)
        reference = [column.reference for column in columns if column.reference]
        hypothesis = [column.hypothesis for column in columns if column.hypothesis]
        line_alignment = Alignment(reference, hypothesis, steps)
        yield LineResult(line, line_alignment, Counts.from_steps(steps), characters)


def _count_characters_by_line(
    line_count: int, alignment: Alignment, word_lines: list[int], conventions: Conventions
) -> list[Counts]:
    reference, hypothesis = _build_cer_texts(alignment, conventions)
    words = (
        map(unwrap_optional, alignment.reference) if conventions.optional else alignment.reference
    )
    lengths = [0] * line_count
    # The offset in `reference` after each word and its trailing space.
    word_ends = []
    start = 0
    for word, line_index in zip(words, word_lines, strict=True):
        end = start + len(word)
        end += reference[end : end + 1] == " "
        word_ends.append(end)
        lengths[line_index] += end - start
        start = end
    errors: Counter[tuple[int, str]] = Counter()
    for operation, offset, _ in compute_edit_operations(reference, hypothesis):
        word_index = min(bisect_right(word_ends, offset), len(word_lines) - 1)
        errors[word_lines[word_index] if word_lines else 0, operation] += 1
    return [
        Counts(length, errors[index, "replace"], errors[index, "delete"], errors[index, "insert"])
        for index, length in enumerate(lengths)
    ]

"""Pairing of reference lines with hypothesis lines, and a record of the unpaired ones."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from scoring.exceptions import ScoringError
from scoring.garbage_collection import disable_garbage_collection
from scoring.id_columns import infer_shared_ids, normalize_id
from scoring.types import PairingKind, Source, SourceLine


class AlignmentUnit(NamedTuple):
    """Reference and hypothesis lines that are aligned as one text each."""

    reference: Sequence[SourceLine]
    hypothesis: Sequence[SourceLine]


@dataclass
class Pairing:
    units: list[AlignmentUnit] = field(default_factory=list)
    # Ids of references without a hypothesis, which count as deleted.
    missing: list[str] = field(default_factory=list)
    # Ids of references without a hypothesis, which sclite's convention excludes.
    unscored: list[str] = field(default_factory=list)
    # Ids of hypotheses without a reference.
    extra: list[str] = field(default_factory=list)
    # Ids of segments that are excluded together with their hypothesis words.
    ignored: list[str] = field(default_factory=list)
    # Lines were paired by position, because the two sides share no ids.
    is_by_order: bool = False


def group_overlapping(lines: Sequence[SourceLine]) -> list[list[int]]:
    """Group line indexes. A line joins the last group if another speaker has not finished."""
    groups: list[list[int]] = []
    end_by_speaker: dict[str, float] = {}
    for index, line in enumerate(lines):
        start = float("inf") if line.start is None or line.ignored else line.start
        end_by_speaker = {speaker: end for speaker, end in end_by_speaker.items() if end > start}
        if all(speaker == line.speaker for speaker in end_by_speaker):
            groups.append([])
        groups[-1].append(index)
        if line.end is not None and not line.ignored:
            end_by_speaker[line.speaker] = max(line.end, end_by_speaker.get(line.speaker, 0.0))
    return groups


@disable_garbage_collection()
def pair(
    reference: Source,
    hypothesis: Source,
    sclite: bool = False,
    whole: bool = False,
    skip_overlap: bool = False,
) -> Pairing:
    """Pair the lines by id, order, time or recording, whichever the two sources support.

    `whole` makes each recording one unit. `skip_overlap` excludes overlapping segments.
    """
    if not reference.lines:
        raise ScoringError("%(name)s holds no reference text.", name=reference.name)
    reference, hypothesis = infer_shared_ids(reference, hypothesis)
    kinds = {reference.kind, hypothesis.kind}
    if skip_overlap and not (_is_timed(reference.lines) and hypothesis.words):
        raise ScoringError("To skip overlaps, the reference's segments and all words need times.")
    if whole:
        return _pair_by_recording(reference, hypothesis, is_whole=True)
    if hypothesis.words and (reference.kind is PairingKind.REGIONS or skip_overlap):
        return _pair_by_time(reference, hypothesis, sclite, skip_overlap)
    if kinds == {PairingKind.IDS} or (reference.kind is PairingKind.IDS and not hypothesis.lines):
        return _pair_by_id(reference, hypothesis, sclite)
    if kinds <= {PairingKind.IDS, PairingKind.ORDER}:
        return _pair_by_order(reference, hypothesis)
    if hypothesis.words and _is_timed(reference.lines) and _has_recording_clips(reference):
        return _pair_by_time(reference, hypothesis, sclite, skip_overlap)
    return _pair_by_recording(reference, hypothesis)


def _is_timed(lines: Sequence[SourceLine]) -> bool:
    return all(line.duration is not None for line in lines)


def _has_recording_clips(source: Source) -> bool:
    return source.kind is PairingKind.IDS and all(line.recording for line in source.lines)


def _pair_by_id(reference: Source, hypothesis: Source, sclite: bool) -> Pairing:
    for source in reference, hypothesis:
        for line_id, count in Counter(line.id for line in source.lines).most_common(1):
            if count > 1:
                raise ScoringError(
                    "%(name)s has the id “%(id)s” %(count)s times.",
                    name=source.name,
                    id=line_id,
                    count=count,
                )
    to_key: Callable[[str], str] = str
    if {line.id for line in hypothesis.lines} - {line.id for line in reference.lines} and all(
        len({normalize_id(line.id) for line in source.lines}) == len(source.lines)
        for source in (reference, hypothesis)
    ):
        to_key = normalize_id
    unpaired = {to_key(line.id): line for line in hypothesis.lines}
    pairing = Pairing()
    for line in reference.lines:
        if hypothesis_line := unpaired.pop(to_key(line.id), None):
            pairing.units.append(AlignmentUnit((line,), (hypothesis_line,)))
        elif sclite and hypothesis.lines:
            pairing.unscored.append(line.id)
        else:
            pairing.missing.append(line.id)
            pairing.units.append(AlignmentUnit((line,), ()))
    pairing.extra = [line.id for line in unpaired.values()]
    if hypothesis.lines and len(unpaired) == len(hypothesis.lines):
        raise ScoringError(
            "%(name)s (read as %(format)s) has no id of the reference: it has "
            "“%(hypothesis_id)s”, and the reference has “%(reference_id)s”.",
            name=hypothesis.name,
            format=hypothesis.format,
            hypothesis_id=pairing.extra[0],
            reference_id=reference.lines[0].id,
        )
    return pairing


def _reinterpret_as_kaldi(plain: Source, other: Source) -> Source | None:
    """Return `plain` with the first field as the id, if most lines start with an id of `other`."""
    ids = {line.id for line in other.lines}
    rows = [[*line.text.split(None, 1), ""] for line in plain.lines if line.text.strip()]
    if 2 * sum(row[0] in ids for row in rows) <= len(rows):
        return None
    return replace(plain, format="kaldi", lines=[SourceLine(row[0], row[1]) for row in rows])


def _pair_by_order(reference: Source, hypothesis: Source) -> Pairing:
    if reference.kind is not hypothesis.kind and hypothesis.lines:
        if reference.kind is PairingKind.IDS:
            if kaldi_source := _reinterpret_as_kaldi(hypothesis, reference):
                return _pair_by_id(reference, kaldi_source, sclite=False)
        elif kaldi_source := _reinterpret_as_kaldi(reference, hypothesis):
            return _pair_by_id(kaldi_source, hypothesis, sclite=False)
    references, hypotheses = list(reference.lines), list(hypothesis.lines)
    for longer, shorter in (references, hypotheses), (hypotheses, references):
        while len(longer) > max(len(shorter), 1) and not longer[-1].text.strip():
            longer.pop()
    if len(references) == len(hypotheses):
        line_pairs = zip(references, hypotheses, strict=True)
        units = [AlignmentUnit((left,), (right,)) for left, right in line_pairs]
        return Pairing(units, is_by_order=True)
    if not any(line.text.strip() for line in hypotheses):
        units = [AlignmentUnit((line,), ()) for line in references]
        return Pairing(units, missing=[line.id for line in references])
    raise ScoringError(
        "%(reference)s has %(reference_count)s lines but %(hypothesis)s has %(hypothesis_count)s. "
        "Give an empty line for each missing one, give the lines ids, or score the texts whole.",
        reference=reference.name,
        reference_count=len(references),
        hypothesis=hypothesis.name,
        hypothesis_count=len(hypotheses),
    )


def _group_by_recording(
    lines: Sequence[SourceLine], use_channels: bool
) -> dict[str, list[SourceLine]]:
    groups = defaultdict(list)
    for line in lines:
        channel = f" {line.channel.lower()}" if use_channels else ""
        groups["_".join(normalize_id(line.recording or line.id).split()) + channel].append(line)
    return groups


def _match_recordings(
    reference_lines: Sequence[SourceLine],
    hypothesis_lines: Sequence[SourceLine],
    hypothesis_name: str,
    pairing: Pairing,
) -> list[AlignmentUnit]:
    """Return one unit per reference recording, and add the unmatched names to `pairing`.

    Channels are compared if both sides have them, and names if either side has several.
    """
    use_channels = all(line.channel for line in (*reference_lines, *hypothesis_lines))
    references = _group_by_recording(reference_lines, use_channels)
    hypotheses = _group_by_recording(hypothesis_lines, use_channels)
    if len(references) == len(hypotheses) == 1:
        return [AlignmentUnit(reference_lines, hypothesis_lines)]
    if hypotheses and not references.keys() & hypotheses.keys():
        raise ScoringError(
            "%(name)s has no recording of the reference: it has “%(hypothesis_recording)s”, and "
            "the reference has “%(reference_recording)s”.",
            name=hypothesis_name,
            hypothesis_recording=next(iter(hypotheses)),
            reference_recording=next(iter(references)),
        )
    pairing.missing += [key for key in references if key not in hypotheses]
    pairing.extra += [key for key in hypotheses if key not in references]
    return [AlignmentUnit(lines, hypotheses.get(key, [])) for key, lines in references.items()]


def _pair_by_recording(reference: Source, hypothesis: Source, is_whole: bool = False) -> Pairing:
    pairing = Pairing(ignored=[line.id for line in reference.lines if line.ignored])
    has_unnamed_source = any(
        not any(line.recording for line in source.lines)
        and (is_whole or source.kind is not PairingKind.IDS)
        for source in (reference, hypothesis)
    )
    if has_unnamed_source and hypothesis.lines:
        units = [AlignmentUnit(reference.lines, hypothesis.lines)]
    else:
        units = _match_recordings(reference.lines, hypothesis.lines, hypothesis.name, pairing)
    for unit in units:
        if references := [line for line in unit.reference if not line.ignored]:
            hypotheses = [line for line in unit.hypothesis if not line.ignored]
            pairing.units.append(AlignmentUnit(references, hypotheses))
    return pairing


def _pair_by_time(
    reference: Source, hypothesis: Source, sclite: bool, skip_overlap: bool
) -> Pairing:
    pairing = Pairing()
    recordings = _match_recordings(reference.lines, hypothesis.words, hypothesis.name, pairing)
    if sclite and pairing.extra:
        raise ScoringError(
            "%(name)s has “%(recording)s”, which the reference lacks.",
            name=hypothesis.name,
            recording=pairing.extra[0],
        )
    for lines, words in recordings:
        if not sclite:
            lines = sorted(lines, key=lambda line: line.start or 0)
            words = sorted(words, key=lambda word: word.start or 0)
        if sclite and not skip_overlap:
            groups = [[line] for line in lines]
        else:
            groups = [[lines[index] for index in indexes] for indexes in group_overlapping(lines)]
        for group, group_words in zip(groups, _assign_words(groups, words, sclite), strict=True):
            if group[0].ignored or (skip_overlap and len(group) > 1):
                pairing.ignored += [line.id for line in group]
            else:
                pairing.units.append(AlignmentUnit(group, group_words))
    return pairing


def _assign_words(
    groups: list[list[SourceLine]], words: Sequence[SourceLine], sclite: bool
) -> list[list[SourceLine]]:
    """Assign each word to the first group that ends after its midpoint, or else to the last."""
    # sclite stores segment times in single precision, which affects a word on a boundary.
    round_time = (lambda time: float(np.float32(time))) if sclite else float
    group_ends = (round_time(max(line.end or 0 for line in group)) for group in groups)
    ends = list(accumulate(group_ends, max))
    words_by_group: list[list[SourceLine]] = [[] for _ in groups]
    index = 0
    for word in words:
        midpoint = ((word.start or 0) + (word.end or 0)) / 2
        index = min(bisect_right(ends, midpoint, index if sclite else 0), len(groups) - 1)
        words_by_group[index].append(word)
    return words_by_group

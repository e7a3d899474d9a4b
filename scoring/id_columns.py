"""Inference of the columns that pair two tables whose id columns are absent or differ."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from scoring.types import PairingKind, Source

AUDIO_EXTENSIONS = (".wav", ".flac", ".mp3", ".ogg", ".opus", ".m4a", ".sph")


def normalize_id(line_id: str) -> str:
    """Fold case, as sclite does, and reduce `clips/a.wav` to `a`, as most recognizers do."""
    line_id = unicodedata.normalize("NFC", line_id).lower()
    if line_id.endswith(AUDIO_EXTENSIONS):
        return line_id.rpartition(".")[0].rpartition("/")[2]
    return line_id


def infer_shared_ids(reference: Source, hypothesis: Source) -> tuple[Source, Source]:
    """Return both sources with common ids, taken from the pair of columns that agrees most.

    They are returned unchanged if their ids already intersect, or if no columns agree.
    """
    if reference.kind not in (PairingKind.IDS, PairingKind.ORDER) or _have_common_id(
        reference, hypothesis
    ):
        return reference, hypothesis
    column_pairs = product(_iter_unique_columns(reference), _iter_unique_columns(hypothesis))
    best_pair = max(column_pairs, key=lambda columns: _count_matches(*columns), default=None)
    if not best_pair or not _count_matches(*best_pair):
        return reference, hypothesis
    reference_values, hypothesis_values = best_pair
    if reference.kind is PairingKind.ORDER:
        reference = _replace_ids(reference, reference_values)
    id_by_value = dict(zip(reference_values, (line.id for line in reference.lines), strict=True))
    hypothesis_ids = [id_by_value.get(value, value) for value in hypothesis_values]
    return reference, _replace_ids(hypothesis, hypothesis_ids)


def _have_common_id(reference: Source, hypothesis: Source) -> bool:
    if not reference.kind is hypothesis.kind is PairingKind.IDS:
        return False
    reference_ids = {normalize_id(line.id) for line in reference.lines}
    return any(normalize_id(line.id) in reference_ids for line in hypothesis.lines)


def _iter_unique_columns(source: Source) -> Iterator[list[str]]:
    """Yield the values of each column that identifies a line, verbatim and then normalized."""
    lines = source.lines
    columns = [[line.id for line in lines]] if source.kind is PairingKind.IDS else []
    if source.format == "table" and lines:
        columns += [
            [line.attributes.get(name, "") for line in lines] for name in lines[0].attributes
        ]
        if source.kind is not PairingKind.RECORDINGS:
            columns.append([line.recording for line in lines])
    for values in filter(_is_unique, columns):
        yield values
        normalized_values = list(map(normalize_id, values))
        if normalized_values != values and _is_unique(normalized_values):
            yield normalized_values


def _is_unique(values: Sequence[str]) -> bool:
    return all(values) and len(set(values)) == len(values)


def _count_matches(reference_values: Sequence[str], hypothesis_values: Sequence[str]) -> int:
    """Return the number of common values, or 0 if the overlap may be a coincidence."""
    common_values = set(reference_values) & set(hypothesis_values)
    if all(value.replace(".", "").isdecimal() for value in common_values):
        # Row numbers that count from 0 overlap ids that count from 1.
        return len(common_values) if len(common_values) == len(hypothesis_values) else 0
    return len(common_values) if 2 * len(common_values) > len(hypothesis_values) else 0


def _replace_ids(source: Source, line_ids: Sequence[str]) -> Source:
    lines = [
        line._replace(id=line_id) for line, line_id in zip(source.lines, line_ids, strict=True)
    ]
    return replace(source, kind=PairingKind.IDS, lines=lines)

"""Voting on lists of utterances: trn, Kaldi text, tables and plain lines."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recognizer.exceptions import VotingError
from recognizer.voting.combination import combine_transcripts
from scoring.id_columns import normalize_id
from scoring.reading import TEXT_EXTENSIONS
from scoring.types import PairingKind, Source
from timedtext.records import Transcript
from timedtext.segmentation.fragments import build_segments
from timedtext.tokenizer import join_occurrences

DELIMITER_BY_EXTENSION = {".tsv": "\t", ".csv": ","}
OUTPUT_EXTENSIONS = (".trn", ".jsonl", *DELIMITER_BY_EXTENSION, *TEXT_EXTENSIONS)


class Utterance(NamedTuple):
    id: str
    text: str


def combine_utterances(sources: Sequence[Source], language: str = "") -> Iterator[Utterance]:
    """Vote on each utterance that any source has. A source that lacks the id abstains."""
    for source in sources[1:]:
        _validate_pairing(sources[0], source)
    utterances_by_key: dict[str, list[Utterance]] = {}
    for utterances in _index_utterances(sources):
        for key, utterance in utterances.items():
            utterances_by_key.setdefault(key, []).append(utterance)
    for first, *others in utterances_by_key.values():
        if not others:
            yield first
            continue
        transcripts = [
            Transcript(tuple(build_segments(utterance.text, 0, 0)), timed=False)
            for utterance in (first, *others)
        ]
        words = combine_transcripts(transcripts, language).iter_words()
        yield Utterance(first.id, join_occurrences(word.occurrence for word in words))


def _validate_pairing(first: Source, other: Source) -> None:
    if first.kind is not other.kind:
        raise VotingError(
            "%(name)s was read as %(format)s, but %(other_name)s as %(other_format)s. "
            "Either all files or none must have utterance ids.",
            name=first.name,
            format=first.format,
            other_name=other.name,
            other_format=other.format,
        )
    if first.kind is not PairingKind.IDS and len(first.lines) != len(other.lines):
        raise VotingError(
            "%(name)s has %(count)s lines but %(other_name)s has %(other_count)s.",
            name=first.name,
            count=len(first.lines),
            other_name=other.name,
            other_count=len(other.lines),
        )
    first_ids = {normalize_id(line.id) for line in first.lines}
    if first_ids.isdisjoint(normalize_id(line.id) for line in other.lines):
        raise VotingError(
            "%(name)s and %(other_name)s have no id in common.",
            name=first.name,
            other_name=other.name,
        )


def _index_utterances(sources: Sequence[Source]) -> Iterator[dict[str, Utterance]]:
    """Yield each source's utterances by id. Ids are normalized unless that would merge two."""
    can_normalize = all(
        len({normalize_id(line.id) for line in source.lines}) == len(source.lines)
        for source in sources
    )
    for source in sources:
        utterances: dict[str, Utterance] = {}
        for line in source.lines:
            key = normalize_id(line.id) if can_normalize else line.id
            if key in utterances:
                raise VotingError(
                    "%(name)s has the id “%(id)s” more than once.", name=source.name, id=line.id
                )
            utterances[key] = Utterance(line.id, line.text)
        yield utterances


def render_utterances(utterances: Sequence[Utterance], extension: str, has_ids: bool) -> str:
    """`extension` is one of OUTPUT_EXTENSIONS. A text file is Kaldi text if it `has_ids`."""
    if extension == ".trn":
        return "".join(f"{text} ({line_id})\n" for line_id, text in utterances)
    if extension == ".jsonl":
        return "".join(json.dumps(row._asdict(), ensure_ascii=False) + "\n" for row in utterances)
    if delimiter := DELIMITER_BY_EXTENSION.get(extension):
        buffer = io.StringIO()
        writer = csv.writer(buffer, delimiter=delimiter, lineterminator="\n")
        writer.writerows([Utterance._fields, *utterances])
        return buffer.getvalue()
    return "".join(
        f"{line_id} {text}\n" if has_ids else f"{text}\n" for line_id, text in utterances
    )

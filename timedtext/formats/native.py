"""Doslova's lossless JSON format. It extends Whisper's schema, so tools for Whisper read it."""

import json
from dataclasses import asdict, replace

from timedtext.exceptions import FormatError
from timedtext.formats.whisper import parse_whisper_document, parse_whisper_segment
from timedtext.io.json import (
    JsonObject,
    get_number,
    get_objects,
    get_text,
    get_time_range,
    parse_json,
)
from timedtext.records import Annotation, Check, Origin, Phone, Segment, Tier, Transcript, Word
from timedtext.segmentation.words import sort_segments
from timedtext.tiers.template import parse_template
from timedtext.tokenizer import join_occurrences

FORMAT_VERSION = 1


def parse_native_json(text: str) -> Transcript:
    """Parse Doslova's JSON, or Whisper's if the key "doslova" is absent."""
    document = parse_json(text)
    if not isinstance(document, dict) or "doslova" not in document:
        return parse_whisper_document(document)
    if get_number(document, "doslova") != FORMAT_VERSION:
        raise FormatError("A newer Doslova wrote this file. Upgrade to read it.")
    segments = []
    for number, row in enumerate(get_objects(document, "segments"), 1):
        try:
            segments += _deserialize_segment(row)
        except FormatError as error:
            raise FormatError(
                "Segment %(number)s: %(cause)s", number=number, cause=error
            ) from error
    metadata = document.get("facts") or {}
    if not isinstance(metadata, dict):
        raise FormatError("“facts” must be an object.")
    elan_template = get_text(document, "elan_template")
    # A damaged template must fail now, and not in a later export.
    parse_template(elan_template)
    return Transcript(
        tuple(sort_segments(segments)),
        get_text(document, "language"),
        timed=document.get("timed") is not False,
        tiers=tuple(map(deserialize_tier, get_objects(document, "tiers"))),
        media=get_text(document, "media"),
        duration=get_number(document, "duration") or 0.0,
        metadata={key: get_text(metadata, key) for key in metadata if key.isidentifier()},
        elan_template=elan_template,
    )


def _deserialize_segment(row: JsonObject) -> list[Segment]:
    all_words = map(_deserialize_word, get_objects(row, "words"))
    words = tuple(word for word in all_words if word.occurrence.strip())
    joined_text = join_occurrences(word.occurrence for word in words)
    if "text" in row and get_text(row, "text").split() != joined_text.split():
        # "text" was edited by hand, so the ids, phones and checks in "words" are stale.
        first, *others = parse_whisper_segment(row, [])
    else:
        first, others = Segment(*get_time_range(row), words, get_text(row, "speaker")), []
    return [replace(first, starts_paragraph=row.get("starts_paragraph") is True), *others]


def _deserialize_word(row: JsonObject) -> Word:
    origin, check = get_text(row, "origin") or "machine", get_text(row, "check") or "unchecked"
    if origin not in list(Origin) or check not in list(Check):
        raise FormatError(
            "“%(origin)s” is no origin, or “%(check)s” is no check.",
            origin=origin[:30],
            check=check[:30],
        )
    text = get_text(row, "word")
    return Word(
        " ".join(text.split()) + (" " if text.endswith(" ") else ""),
        *get_time_range(row),
        id=int(get_number(row, "id") or 0),
        spoken=get_text(row, "spoken"),
        phones=tuple(
            Phone(get_text(phone, "phone"), *get_time_range(phone))
            for phone in get_objects(row, "phones")
        ),
        confidence=get_number(row, "probability"),
        origin=Origin(origin),
        check=Check(check),
        edit=int(get_number(row, "edit") or 0),
        timed=row.get("timed") is not False,
        fonet=get_text(row, "fonet"),
    )


def deserialize_tier(row: JsonObject) -> Tier:
    """Invert `dataclasses.asdict(tier)`."""
    annotations = (
        Annotation(
            *get_time_range(annotation),
            get_text(annotation, "text"),
            None if annotation.get("speaker") is None else get_text(annotation, "speaker"),
        )
        for annotation in get_objects(row, "annotations")
    )
    return Tier(
        name=get_text(row, "name"),
        annotations=tuple(sorted(annotations, key=lambda annotation: annotation.start)),
        speaker=get_text(row, "speaker"),
        constraint=get_text(row, "constraint"),
        parent=get_text(row, "parent"),
        kind=get_text(row, "kind"),
        language=get_text(row, "language"),
        points=bool(row.get("points")),
    )


def render_native_json(transcript: Transcript) -> str:
    """Return JSON with one line for each segment and tier."""
    header = {
        "doslova": FORMAT_VERSION,
        "language": transcript.language,
        "timed": transcript.timed,
        "media": transcript.media,
        "duration": transcript.duration,
        "facts": dict(transcript.metadata),
    }
    if transcript.elan_template:
        header["elan_template"] = transcript.elan_template
    arrays = {
        "segments": map(_serialize_segment, transcript.segments),
        "tiers": map(asdict, transcript.tiers),
    }
    members = [f'"{key}": {_dump_json(value)}' for key, value in header.items()]
    members += (
        f'"{key}": [\n' + ",\n".join(map(_dump_json, rows)) + "\n]" for key, rows in arrays.items()
    )
    return "{\n" + ",\n".join(members) + "\n}\n"


def _dump_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=float)


def _serialize_segment(segment: Segment) -> JsonObject:
    row = {"start": segment.start, "end": segment.end, "text": segment.text}
    speaker = {"speaker": segment.speaker} if segment.speaker else {}
    paragraph = {"starts_paragraph": True} if segment.starts_paragraph else {}
    return row | speaker | paragraph | {"words": list(map(_serialize_word, segment.words))}


def _serialize_word(word: Word) -> JsonObject:
    phones = [
        {"phone": phone.symbol, "start": phone.start, "end": phone.end} for phone in word.phones
    ]
    row = {
        "word": word.occurrence,
        "start": word.start,
        "end": word.end,
        "probability": word.confidence,
        "origin": word.origin,
        "check": word.check,
        "id": word.id or None,
        "edit": word.edit or None,
        "timed": None if word.timed else False,
        "spoken": word.spoken or None,
        "fonet": word.fonet or None,
        "phones": phones or None,
    }
    return {key: value for key, value in row.items() if value is not None}

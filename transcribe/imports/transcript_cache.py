"""Passes a parsed transcript from the upload to the import job, so that it is parsed only once.

The cache entry is stored next to the source file in the file storage. It is optional: without a
usable entry, as for a job that an earlier release queued, the job parses the source file.
"""

import json
from dataclasses import fields, replace
from typing import Any

from timedtext.records import Annotation, Check, Origin, Phone, Segment, Tier, Transcript, Word
from transcribe.core.storage import file_storage

CACHE_SUFFIX = ".parsed"


def save_cached_transcript(source_name: str, transcript: Transcript) -> None:
    """Store `transcript` without its notes and omissions, which only the upload reports.

    The native JSON format is not used, because its reader normalizes what it loads.
    """
    content = json.dumps(
        replace(transcript, notes=(), omissions=()), default=_serialize_record
    ).encode()
    file_storage.write_entry(source_name + CACHE_SUFFIX, lambda path: path.write_bytes(content))


def load_cached_transcript(source_name: str) -> Transcript | None:
    if not file_storage.has_entry(source_name + CACHE_SUFFIX):
        return None
    content = b"".join(file_storage.iter_chunks(source_name + CACHE_SUFFIX))
    try:
        return _deserialize_transcript(json.loads(content))
    # The entry is from a release whose records have different fields.
    except KeyError, TypeError, ValueError:
        return None


def remove_cached_transcript(source_name: str) -> None:
    file_storage.remove_entry(source_name + CACHE_SUFFIX)


def _serialize_record(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _deserialize_transcript(data: dict[str, Any]) -> Transcript:
    data["segments"] = tuple(map(_deserialize_segment, data["segments"]))
    data["tiers"] = tuple(map(_deserialize_tier, data["tiers"]))
    data["notes"] = data["omissions"] = ()
    return Transcript(**data)


def _deserialize_segment(data: dict[str, Any]) -> Segment:
    data["words"] = tuple(map(_deserialize_word, data["words"]))
    return Segment(**data)


def _deserialize_word(data: dict[str, Any]) -> Word:
    data["phones"] = tuple(Phone(**phone) for phone in data["phones"])
    data["origin"], data["check"] = Origin(data["origin"]), Check(data["check"])
    return Word(**data)


def _deserialize_tier(data: dict[str, Any]) -> Tier:
    data["annotations"] = tuple(Annotation(**annotation) for annotation in data["annotations"])
    return Tier(**data)

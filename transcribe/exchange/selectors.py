"""Reading a stored recording as a complete transcript or as a row of metadata."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import batched
from pathlib import Path

from django.db.models import QuerySet

from timedtext import records
from transcribe.catalog.dates import format_iso_date
from transcribe.catalog.models import Value
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.selectors.transcripts import get_segment_records
from transcribe.exchange.metadata import FIELD_VALUES_KEY, METADATA_FIELDS
from transcribe.tiers.selectors.export import build_tier_records, get_elan_template

ROW_BATCH_SIZE = 500


def get_current_segments(recording: Recording) -> list[Segment]:
    """Return the segments that are not removed, in time order, with their speakers loaded."""
    segments = recording.segments.filter(removed=False).select_related("speaker")
    return list(segments.order_by("start", "pk"))


def build_named_record(segment: Segment) -> records.Segment:
    """Return a record whose speaker is the speaker's name instead of the id."""
    return replace(segment.to_record(), speaker=str(segment.speaker or ""))


def build_transcript(recording: Recording, include_phones: bool = True) -> records.Transcript:
    """Return the current transcript, with its extra tiers and metadata."""
    segments = get_segment_records(recording, include_phones)
    return records.Transcript(
        tuple(segments.values()),
        recording.collection.language,
        tiers=build_tier_records(recording, segments),
        elan_template=get_elan_template(recording),
        media=recording.filename,
        duration=recording.duration,
        metadata=_build_transcript_metadata(recording),
    )


def _build_transcript_metadata(recording: Recording) -> dict[str, str]:
    metadata = get_recording_metadata(recording) | {"revision": str(recording.revision)}
    values = recording.catalog_values.filter(field__is_public=True).select_related("field")
    if texts := {value.field.heading: value.text for value in values.order_by("field__position")}:
        metadata[FIELD_VALUES_KEY] = json.dumps(texts, ensure_ascii=False)
    return metadata


def get_recording_metadata(recording: Recording) -> dict[str, str]:
    """Return METADATA_FIELDS as the text of sheet cells."""
    metadata = {name: str(getattr(recording, name) or "") for name in METADATA_FIELDS}
    return metadata | {"date": format_iso_date(recording), "tags": ", ".join(recording.tags)}


def filter_unset_metadata(recording: Recording, metadata: Mapping[str, str]) -> dict[str, str]:
    """Return the items of `metadata` whose field in `recording` still has its default value.

    FIELD_VALUES_KEY is always kept, because saving it replaces nothing.
    """
    defaults = {"title": Path(recording.filename).stem, "rights": recording.collection.rights}
    return {FIELD_VALUES_KEY: metadata.get(FIELD_VALUES_KEY, "")} | {
        name: metadata.get(name, "")
        for name, value in get_recording_metadata(recording).items()
        if value == defaults.get(name, "")
    }


def iter_metadata_rows(
    collection: Collection,
    recordings: QuerySet[Recording] | None = None,
    include_private: bool = False,
) -> Iterator[list[object]]:
    """Yield the header of a metadata sheet, then a row for each of `recordings`, or for all.

    Pass `include_private` only for an admin of the collection.
    """
    if recordings is None:
        recordings = collection.recordings.filter(withdrawn=False)
    fields = [
        field for field in collection.catalog_fields.all() if field.is_public or include_private
    ]
    yield ["file", *METADATA_FIELDS, "checksum", *(field.heading for field in fields)]
    for batch in batched(recordings.order_by("pk"), ROW_BATCH_SIZE, strict=False):
        rows = Value.objects.filter(recording__in=batch).values_list("recording", "field", "text")
        texts = {(recording_id, field_id): text for recording_id, field_id, text in rows}
        for recording in batch:
            yield [
                recording.filename,
                *get_recording_metadata(recording).values(),
                recording.checksum,
                *(texts.get((recording.pk, field.pk), "") for field in fields),
            ]

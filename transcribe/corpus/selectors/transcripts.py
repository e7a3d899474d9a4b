"""Reading a recording's current segments as records."""

from timedtext import records
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.word_rows import unpack_words


def get_segment_records(
    recording: Recording, include_phones: bool = True
) -> dict[int, records.Segment]:
    """Return the segments that are not removed, by id and in time order, with speakers' names."""
    segments = recording.segments.filter(removed=False).order_by("start", "pk")
    # Model instances would take as long to build as the words.
    columns = "pk", "start", "end", "rows", "speaker__name", "starts_paragraph"
    return {
        pk: records.Segment(start, end, unpack_words(rows, include_phones), name or "", is_first)
        for pk, start, end, rows, name, is_first in segments.values_list(*columns)
    }

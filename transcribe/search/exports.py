"""Streams the hits of a search as a CSV file, or as a ZIP file of audio clips."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from django.utils.text import slugify

from audio.clips import encode_wav_clip
from timedtext.formats.textgrid import render_textgrid
from timedtext.records import Annotation, Phone, Segment, Tier, Transcript, Word
from transcribe.catalog.dates import format_iso_date
from transcribe.core.downloads import iter_csv_chunks, iter_zip_chunks
from transcribe.corpus.storage import open_recording_audio
from transcribe.corpus.word_rows import unpack_words
from transcribe.search.selectors.hits import Hit

CSV_COLUMNS = (
    *("collection", "recording", "title", "date", "speaker", "start", "end"),
    *("left", "match", "right", "phones", "manual", "word_id", "url"),
)
CLIP_PADDING_SECONDS = 0.1
MAX_FILENAME_TITLE_LENGTH = 40


def export_hits_csv(hits: Iterable[Hit], base_url: str) -> Iterator[bytes]:
    """Stream one row per hit. `base_url` is the prefix of the `url` column."""
    return iter_csv_chunks(chain([CSV_COLUMNS], (_build_csv_row(hit, base_url) for hit in hits)))


def export_hit_clips(hits: Iterable[Hit], base_url: str) -> Iterator[bytes]:
    """Stream a ZIP file with a WAV file and a TextGrid per hit, and `hits.csv` that lists them."""
    return iter_zip_chunks(_iter_clip_files(hits, base_url))


def _build_csv_row(hit: Hit, base_url: str) -> list[object]:
    fields = hit.to_dict() | {"url": base_url + hit.url, "manual": "yes" if hit.is_manual else "no"}
    fields["date"] = format_iso_date(hit.recording)
    return [fields[column] for column in CSV_COLUMNS]


def _iter_clip_files(hits: Iterable[Hit], base_url: str) -> Iterator[tuple[str, bytes]]:
    csv_rows: list[Iterable[object]] = [("clip", "clip_start", *CSV_COLUMNS)]
    for hit_number, hit in enumerate(hits, 1):
        recording = hit.recording
        title_slug = slugify(recording.title[:MAX_FILENAME_TITLE_LENGTH], allow_unicode=True)
        clip_name = f"{hit_number:06}-{title_slug}"
        excerpt_start, excerpt_end = hit.excerpt_span
        start = round(max(excerpt_start - CLIP_PADDING_SECONDS, 0), 3)
        end = max(min(excerpt_end + CLIP_PADDING_SECONDS, recording.duration), start)
        if recording.playback:
            yield f"{clip_name}.wav", encode_wav_clip(open_recording_audio(recording), start, end)
        transcript = _build_clip_transcript(hit, start, end)
        yield f"{clip_name}.TextGrid", render_textgrid(transcript).encode()
        csv_rows.append((clip_name, start, *_build_csv_row(hit, base_url)))
    yield "hits.csv", b"".join(iter_csv_chunks(csv_rows))


def _build_clip_transcript(hit: Hit, clip_start: float, clip_end: float) -> Transcript:
    """Return the excerpt of `hit`, with times relative to `clip_start`."""
    words = tuple(_shift_word(word, -clip_start) for word in unpack_words(hit.excerpt_rows))
    segment = Segment(words[0].start, words[-1].end, words, hit.speaker_name)
    label = Annotation(hit.start - clip_start, hit.end - clip_start, hit.concordance_line.match)
    return Transcript((segment,), tiers=(Tier("hit", (label,)),), duration=clip_end - clip_start)


def _shift_word(word: Word, offset_seconds: float) -> Word:
    phones = tuple(
        Phone(phone.symbol, phone.start + offset_seconds, phone.end + offset_seconds)
        for phone in word.phones
    )
    return replace(
        word, start=word.start + offset_seconds, end=word.end + offset_seconds, phones=phones
    )

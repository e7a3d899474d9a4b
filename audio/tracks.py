"""Selects the audio tracks of a file that together make up the recording, and mixes them.

A recorder may write one track per microphone, and all of those are needed. A film has alternative
tracks, such as dubs and commentaries, which must not be mixed in.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from av.audio.stream import AudioStream
from av.stream import Disposition
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from audio.container import open_container
from audio.exceptions import AudioError
from audio.gap_filling import decode_positioned_frames
from audio.resampling import concatenate_frames
from audio.types import Waveform
from timedtext.exceptions import Message

MAX_TRACK_COUNT = 32
ALTERNATIVE_DISPOSITIONS = (
    Disposition.dub
    | Disposition.comment
    | Disposition.karaoke
    | Disposition.hearing_impaired
    | Disposition.visual_impaired
    | Disposition.clean_effects
    | Disposition.descriptions
)
ALTERNATIVE_TITLE_PATTERN = re.compile(r"commentary|audio description|dubbed|dubbing", re.I)
UNDEFINED_LANGUAGES = {"", "und", "unk", "mis", "mul", "zxx"}

ENVELOPE_FRAMES_PER_SECOND = 5
# An RMS amplitude of -80 dB relative to full scale.
MAX_SILENT_AMPLITUDE = 1e-4
MIN_DUPLICATE_CORRELATION = 0.9
# A duplicate is nowhere louder than this multiple of the original, after matching their gains,
# except where it is below a fraction of its own peak.
MAX_DUPLICATE_AMPLITUDE_RATIO = 2.0
NEGLIGIBLE_PEAK_FRACTION = 0.03

# The RMS amplitude of each envelope frame.
type Envelope = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class TrackSelection:
    """Indices count a file's audio tracks from 0. Messages count them from 1."""

    # The tracks to mix. There is at least one.
    indices: tuple[int, ...]
    # The index of each other track, and the reason for its exclusion.
    exclusions: tuple[tuple[int, Message], ...] = ()


def select_tracks(path: Path) -> TrackSelection:
    """Select the tracks of `path`. Several candidates are each decoded once, for comparison."""
    with open_container(path) as container:
        tracks = container.streams.audio
        if len(tracks) == 1:
            return TrackSelection((0,))
        best_track = container.streams.best("audio")
        reasons = _exclude_by_metadata(sorted(enumerate(tracks), key=lambda x: x[1] != best_track))
    status = path.stat()
    return _exclude_by_content(path, tuple(reasons.items()), (status.st_size, status.st_mtime_ns))


def describe_track_selection(selection: TrackSelection) -> list[Message]:
    """Return sentences for the user, or none for a file with one track."""
    messages = [
        Message("Audio track %(number)s was not used. %(reason)s", number=index + 1, reason=reason)
        for index, reason in selection.exclusions
    ]
    if len(selection.indices) > 1:
        numbers = ", ".join(str(index + 1) for index in selection.indices)
        messages.insert(0, Message("Audio tracks %(numbers)s were mixed.", numbers=numbers))
    return messages


def mix_tracks(tracks: Sequence[Iterator[Waveform]]) -> Iterator[Waveform]:
    """Average streams of mono blocks of any sizes. A shorter stream is padded with zeros."""
    if len(tracks) == 1:
        yield from tracks[0]
        return
    buffers = {index: np.empty(0, np.float32) for index in range(len(tracks))}
    while True:
        for index in [index for index, buffer in buffers.items() if not len(buffer)]:
            buffers[index] = next(filter(len, tracks[index]), buffers[index])
        if not (buffers := {index: buffer for index, buffer in buffers.items() if len(buffer)}):
            return
        sample_count = min(map(len, buffers.values()))
        blocks = [buffer[:sample_count] for buffer in buffers.values()]
        yield np.sum(blocks, axis=0) / np.float32(len(tracks))
        buffers = {index: buffer[sample_count:] for index, buffer in buffers.items()}


def _exclude_by_metadata(tracks: list[tuple[int, AudioStream]]) -> dict[int, Message | None]:
    """Map the index of each of `tracks`, in order of preference, to a reason or to None."""
    reasons: dict[int, Message | None] = {}
    main_language = ""
    has_main_track = not all(_is_marked_alternative(track) for _, track in tracks)
    for rank, (index, track) in enumerate(tracks):
        language = "" if (track.language or "") in UNDEFINED_LANGUAGES else track.language or ""
        if rank >= MAX_TRACK_COUNT:
            reasons[index] = Message("At most %(count)s tracks are read.", count=MAX_TRACK_COUNT)
        elif _is_marked_alternative(track) and (has_main_track or rank):
            reasons[index] = Message("It is marked as a commentary, dub or other alternative.")
        elif language and main_language and language != main_language:
            reasons[index] = Message(
                "It is in another language (%(language)s, not %(main_language)s).",
                language=language,
                main_language=main_language,
            )
        else:
            reasons[index], main_language = None, main_language or language
    return reasons


def _is_marked_alternative(track: AudioStream) -> bool:
    title = " ".join(track.metadata.get(key, "") for key in ("title", "name", "handler_name"))
    return bool(
        track.disposition & ALTERNATIVE_DISPOSITIONS or ALTERNATIVE_TITLE_PATTERN.search(title)
    )


# `version` is part of the cache key, so that a replaced file is read again.
@lru_cache(8)
def _exclude_by_content(
    path: Path, metadata_reasons: tuple[tuple[int, Message | None], ...], version: tuple[int, int]
) -> TrackSelection:
    """Exclude the remaining tracks that are damaged, silent or duplicates, but never all."""
    reasons = {index: reason for index, reason in metadata_reasons if reason}
    candidates = [index for index, reason in metadata_reasons if not reason]
    envelopes: dict[int, Envelope] = {}
    for index in candidates if len(candidates) > 1 else ():
        try:
            envelope = _compute_envelope(path, index)
        except AudioError as error:
            reasons[index] = error.message
            continue
        originals = (other for other in envelopes if _is_duplicate(envelope, envelopes[other]))
        if envelope.max() < MAX_SILENT_AMPLITUDE:
            reasons[index] = Message("It is silent.")
        elif (original := next(originals, None)) is not None:
            reasons[index] = Message("It repeats track %(number)s.", number=original + 1)
        else:
            envelopes[index] = envelope
    indices = tuple(sorted(envelopes)) or (candidates[0],)
    reasons.pop(indices[0], None)
    return TrackSelection(indices, tuple(sorted(reasons.items())))


def _compute_envelope(path: Path, track_index: int) -> Envelope:
    energies, end_times = array("d", [0]), array("d", [0])
    for gap_seconds, frame in decode_positioned_frames(path, lambda _: None, track_index):
        frame_seconds = frame.samples / frame.sample_rate
        start_time, energy = end_times[-1] + gap_seconds, energies[-1]
        power = float(np.square(concatenate_frames([frame])).mean())
        end_times.extend((start_time, start_time + frame_seconds))
        energies.extend((energy, energy + power * frame_seconds))
    times = np.arange(end_times[-1] * ENVELOPE_FRAMES_PER_SECOND + 1) / ENVELOPE_FRAMES_PER_SECOND
    powers = np.diff(np.interp(times, end_times, energies)) * ENVELOPE_FRAMES_PER_SECOND
    return np.asarray(np.sqrt(powers.clip(min=0)))


def _is_duplicate(envelope: Envelope, original: Envelope) -> bool:
    """Return whether `envelope` follows `original` and has no sound that `original` lacks."""
    frame_count = max(len(envelope), len(original))
    envelope, original = (np.pad(x, (0, frame_count - len(x))) for x in (envelope, original))
    centered, centered_original = envelope - envelope.mean(), original - original.mean()
    norm = np.linalg.norm(centered) * np.linalg.norm(centered_original)
    if centered @ centered_original <= MIN_DUPLICATE_CORRELATION * norm:
        return False
    gain = envelope @ original / (original @ original)
    # Codecs differ in their delay, so a frame is compared with its neighbors too.
    local_peaks = sliding_window_view(np.pad(original, 1), 3).max(axis=1)
    limits = MAX_DUPLICATE_AMPLITUDE_RATIO * gain * local_peaks
    return bool((envelope <= limits + NEGLIGIBLE_PEAK_FRACTION * envelope.max()).all())

"""pyannote's segmentation model, which separates up to three speakers within 10 s of audio.

Its speaker indices are local to a window. It gives the speech, the overlaps and the speaker
changes, and it compares two voices when their speech is spliced into one window.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import onnxruntime

from aligner.array_types import BoolArray, Float32Array, Int64Array
from aligner.frames import FRAMES_PER_SECOND, count_frames
from aligner.pretrained import fetch_model_file
from audio.source import AudioSource
from audio.types import ProgressCallback, Waveform
from recognizer.diarization.frames import FRAME_SAMPLES, FrameRanges
from recognizer.diarization.pretrained import SEGMENTATION_FILENAME, SEGMENTATION_MODEL

WINDOW_FRAMES = 10 * FRAMES_PER_SECOND
HOP_FRAMES = WINDOW_FRAMES // 2
# The model's own frames: their stride, and the center of the first one.
MODEL_STRIDE_SAMPLES, MODEL_OFFSET_SAMPLES = 270, 495
# The model's classes are the subsets of three speakers: none, each alone, and each pair.
CLASS_SPEAKER_COUNTS = np.array([0, 1, 1, 1, 2, 2, 2])
COMPARISON_WINDOW_COUNT = 3
# A comparison window alternates between the two voices, with this many excerpts of each.
EXCERPTS_PER_VOICE = 2


class Activity(NamedTuple):
    """Both arrays have shape (frame_count,)."""

    # 0, 1 or 2.
    speaker_counts: Int64Array
    # One speaker follows another at this frame, with no pause.
    is_change: BoolArray


def detect_activity(audio: AudioSource, progress: ProgressCallback) -> Activity:
    frame_count = count_frames(audio.duration)
    count_scores = np.zeros((frame_count + WINDOW_FRAMES, 3), np.float32)
    is_change = np.zeros(len(count_scores), bool)
    # The model has the most context at the center of a window.
    frame_weights = np.hamming(WINDOW_FRAMES)[:, None]
    for start in range(0, max(frame_count - HOP_FRAMES, 1), HOP_FRAMES):
        progress(start / max(frame_count, 1))
        end = start + WINDOW_FRAMES
        samples = audio.read(start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND)
        if not samples.any():
            continue
        probabilities = _compute_class_probabilities(samples)
        count_scores[start:end] += frame_weights * (probabilities @ np.eye(3)[CLASS_SPEAKER_COUNTS])
        classes = probabilities.argmax(axis=1)
        is_solo = CLASS_SPEAKER_COUNTS[classes] == 1
        is_change[start + 1 : end] |= is_solo[1:] & is_solo[:-1] & (classes[1:] != classes[:-1])
    return Activity(count_scores[:frame_count].argmax(axis=1), is_change[:frame_count])


def compare_voices(audio: AudioSource, first: FrameRanges, second: FrameRanges) -> float:
    """Return how different the model finds the speakers of two sets of chunks, from 0 to 1."""
    rng = np.random.default_rng(0)
    excerpt_frames = WINDOW_FRAMES // (2 * EXCERPTS_PER_VOICE)
    is_first = np.arange(WINDOW_FRAMES) // excerpt_frames % 2 == 0
    distances = []
    for _ in range(COMPARISON_WINDOW_COUNT):
        excerpts = [
            _sample_speech(audio, chunks, rng).reshape(EXCERPTS_PER_VOICE, -1)
            for chunks in (first, second)
        ]
        probabilities = _compute_class_probabilities(np.hstack(excerpts).ravel())
        solo_probabilities = probabilities[:, CLASS_SPEAKER_COUNTS == 1]
        totals = np.stack([solo_probabilities[mask].sum(axis=0) for mask in (is_first, ~is_first)])
        distributions = totals / totals.sum(axis=1, keepdims=True)
        distances.append(np.abs(distributions[0] - distributions[1]).sum() / 2)
        first, second = second, first
    return float(np.mean(distances))


def _sample_speech(audio: AudioSource, chunks: FrameRanges, rng: np.random.Generator) -> Waveform:
    """Return half a window of randomly ordered `chunks`, repeated if they are too short."""
    frame_count = WINDOW_FRAMES // 2
    chunks = rng.permutation(chunks)
    chunk_count = np.searchsorted((chunks[:, 1] - chunks[:, 0]).cumsum(), frame_count) + 1
    excerpts = [audio.read(*chunk / FRAMES_PER_SECOND) for chunk in chunks[:chunk_count]]
    return np.resize(np.concatenate(excerpts), frame_count * FRAME_SAMPLES)


def _compute_class_probabilities(samples: Waveform) -> Float32Array:
    """Return shape (WINDOW_FRAMES, class_count) for one window of `samples`."""
    [[log_probs]] = _load_session().run(None, {"input_values": samples[None, None]})
    centers = (np.arange(WINDOW_FRAMES) + 0.5) * FRAME_SAMPLES
    indices = np.round((centers - MODEL_OFFSET_SAMPLES) / MODEL_STRIDE_SAMPLES).astype(int)
    probabilities: Float32Array = np.exp(log_probs.take(indices, axis=0, mode="clip"))
    return probabilities


@cache
def _load_session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The recurrent layers do not parallelize, and idle threads spin.
    options.intra_op_num_threads = 1
    path = fetch_model_file(SEGMENTATION_MODEL, SEGMENTATION_FILENAME)
    return onnxruntime.InferenceSession(path, options)

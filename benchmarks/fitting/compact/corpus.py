"""The compact model's data: speech that the full model aligns, and eSpeak's with its own times."""

from collections.abc import Iterator, Sequence
from uuid import uuid4

import numpy as np

from aligner.acoustic.cache import CachedEmissions
from aligner.progress import ignore_progress
from aligner.training.examples import Supervision
from aligner.training.synthesis import SentenceSynthesizer
from aligner.transcript import align_transcript, find_overlaps
from audio.decode import SAMPLE_RATE
from audio.source import AudioSource
from benchmarks.fitting.compact.clips import MAX_CLIP_SECONDS, Clip, ClipSet
from benchmarks.fitting.compact.neural_speech import VOICE_MINUTES, synthesize_recording
from benchmarks.harness.corpora import CALLS, CZECH, KICHWA, Corpus
from benchmarks.harness.models import (
    EMISSION_CACHE,
    load_alignment_model,
    load_audio,
    load_lexicon,
    read_manual_transcript,
)
from timedtext.records import Check, Transcript, Word

CORPUS_WEIGHTS = {CZECH: 30, CALLS: 14, KICHWA: 14}
NEURAL_SPEECH_WEIGHT = 30
# Chosen for the variety of their phones.
SYNTHETIC_LANGUAGES = (
    *("ar", "cs", "de", "es", "fi", "fr", "hi", "hu", "id", "it"),
    *("ko", "nl", "pl", "pt", "ru", "sv", "sw", "tr", "uk", "vi"),
)
SYNTHETIC_WEIGHTS = {"en": 14.0} | dict.fromkeys(SYNTHETIC_LANGUAGES, 1.4)
SYNTHETIC_MINUTES_PER_WEIGHT = 2
MAX_SENTENCE_WORD_COUNT = 9
MAX_MARGIN_SECONDS = 0.3


def build_clip_sets() -> Iterator[ClipSet]:
    for corpus, corpus_weight in CORPUS_WEIGHTS.items():
        yield _build_clip_set(corpus.language_code, _align_corpus(corpus), corpus_weight)
    yield _build_clip_set("en", _align_neural_speech(), NEURAL_SPEECH_WEIGHT)
    for code, weight in SYNTHETIC_WEIGHTS.items():
        clips = _synthesize_clips(code, 60 * SYNTHETIC_MINUTES_PER_WEIGHT * weight)
        yield _build_clip_set(code, clips, weight)


def _build_clip_set(code: str, clips: Iterator[Clip], weight: float) -> ClipSet:
    return ClipSet(load_lexicon(code).language.inventory, list(clips), weight)


def _align_corpus(corpus: Corpus) -> Iterator[Clip]:
    for path in corpus.list_recordings("train"):
        transcript = read_manual_transcript(path.with_suffix(".vtt"))
        yield from _align_recording(corpus.language_code, load_audio(path), str(path), transcript)


def _align_neural_speech() -> Iterator[Clip]:
    for voice_path, minutes in VOICE_MINUTES.items():
        audio, transcript = synthesize_recording(voice_path, minutes)
        yield from _align_recording("en", audio, uuid4().hex, transcript)


def _align_recording(
    code: str, audio: AudioSource, cache_key: str, transcript: Transcript
) -> Iterator[Clip]:
    """Yield clips of the segments that overlap no other and that the teacher does not reject."""
    teacher = load_alignment_model(code)
    emissions = CachedEmissions(teacher, audio, cache_key, EMISSION_CACHE)
    aligned = align_transcript(emissions, transcript, load_lexicon(code), ignore_progress)
    for segment, overlaps in zip(aligned.segments, find_overlaps(transcript), strict=True):
        is_usable = all(
            word.phones
            and word.check is not Check.FAILED
            and set(word.symbols) <= set(teacher.inventory)
            for word in segment.words
        )
        if segment.words and is_usable and not overlaps:
            yield from _cut_clips(audio, segment.words, segment.start - 0.1, segment.end + 0.1)


def _cut_clips(
    audio: AudioSource, words: Sequence[Word], start: float, end: float
) -> Iterator[Clip]:
    """Split `words`, which lie between `start` and `end`, at their longest pauses."""
    start = max(start, words[0].start - MAX_MARGIN_SECONDS)
    end = min(end, words[-1].end + MAX_MARGIN_SECONDS)
    if end - start <= MAX_CLIP_SECONDS:
        supervision = Supervision(start, end, [phone for word in words for phone in word.phones])
        yield Clip(audio.read(start, end), supervision.transform_times(offset=-start).phones)
    elif len(words) > 1:
        index = max(
            range(1, len(words)),
            key=lambda i: (words[i].start - words[i - 1].end, min(i, len(words) - i)),
        )
        middle = (words[index - 1].end + words[index].start) / 2
        yield from _cut_clips(audio, words[:index], start, middle)
        yield from _cut_clips(audio, words[index:], middle, end)


def _synthesize_clips(code: str, seconds: float) -> Iterator[Clip]:
    synthesizer, rng = SentenceSynthesizer(load_lexicon(code).language, 0), np.random.default_rng(0)
    while seconds > 0:
        samples, supervision = synthesizer.synthesize_sentence(MAX_SENTENCE_WORD_COUNT, rng)
        if supervision.phones and len(samples) <= MAX_CLIP_SECONDS * SAMPLE_RATE:
            seconds -= len(samples) / SAMPLE_RATE
            yield Clip(samples, supervision.phones)

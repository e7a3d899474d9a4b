"""Corrects the times of eSpeak's phoneme events to conventional phone boundaries."""

import numpy as np

from lexicon.base import Language
from lexicon.espeak.library import SynthesizedSpeech
from lexicon.ipa import get_manner, is_vowel, normalize_ipa
from timedtext.records import Phone

ENERGY_FRAME_SECONDS = 0.005
MAX_CLOSURE_SECONDS = 0.09
# A closure's RMS is below this fraction of the preceding phone's peak. Some voices echo into it.
CLOSURE_RMS_RATIO = 0.22
# After these consonants, a vowel's event comes only at the end of the formant transition.
TRANSITION_SECONDS = {"nasal": 0.015, "lateral": 0.015, "rhotic": 0.02, "glide": 0.025}
# eSpeak renders a coda liquid or glide inside its vowel, and gives it almost no duration. One that
# is shorter than this takes a fraction of the vowel.
MIN_CODA_SECONDS = 0.03
CODA_FRACTION = 0.35


def estimate_phone_boundaries(speech: SynthesizedSpeech, language: Language) -> list[Phone]:
    """Return the timed phones of `speech`, mapped to the language's inventory."""
    symbols = [symbol for symbol, _, _ in speech.phones]
    duration = len(speech.samples) / speech.sample_rate
    boundaries = [*(start for _, start, _ in speech.phones), duration]
    for index in range(1, len(symbols)):
        previous_symbol, symbol = symbols[index - 1 : index + 1]
        if not normalize_ipa(previous_symbol) or not normalize_ipa(symbol):
            continue
        previous_start, start, end = boundaries[index - 1 : index + 2]
        if is_vowel(symbol):
            transition_seconds = TRANSITION_SECONDS.get(get_manner(previous_symbol), 0)
            boundaries[index] -= min(transition_seconds, (start - previous_start) / 3)
        elif get_manner(symbol) in ("stop", "fricative"):
            boundaries[index] -= _measure_closure(speech, previous_start, start)
        elif is_vowel(previous_symbol) and end - start < MIN_CODA_SECONDS:
            boundaries[index] -= CODA_FRACTION * (start - previous_start)

    phones: list[Phone] = []
    for symbol, start, end in zip(symbols, boundaries, boundaries[1:], strict=False):
        mapped_symbols = language.map_to_inventory([symbol]) if symbol else ()
        times = np.linspace(start, end, len(mapped_symbols) + 1).tolist()
        phones += map(Phone, mapped_symbols, times[:-1], times[1:], strict=True)
    return phones


def _measure_closure(speech: SynthesizedSpeech, start: float, end: float) -> float:
    """Return the seconds of silence that end a span. eSpeak starts a stop at its burst."""
    rate = speech.sample_rate
    frame_samples = round(ENERGY_FRAME_SECONDS * rate)
    reversed_samples = speech.samples[round(start * rate) : round(end * rate)][::-1]
    frame_count = len(reversed_samples) // frame_samples
    if not frame_count:
        return 0.0
    rms = reversed_samples[: frame_count * frame_samples].reshape(-1, frame_samples).std(axis=1)
    silent_frame_count = int((rms > CLOSURE_RMS_RATIO * rms.max()).argmax())
    return min(silent_frame_count * ENERGY_FRAME_SECONDS, MAX_CLOSURE_SECONDS)

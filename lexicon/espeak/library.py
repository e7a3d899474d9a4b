"""eSpeak NG through its C library: phonemization, and speech synthesis with phone times."""

import ctypes
import re
import threading
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import espeakng_loader

from lexicon.exceptions import LexiconError
from lexicon.ipa import MODIFIERS, normalize_ipa

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# From speak_lib.h.
SYNCHRONOUS_OUTPUT = 2
IPA_EVENTS_WITHOUT_EXIT = 0x0001 | 0x0002 | 0x8000
UTF8 = 1
END_OF_EVENTS, PHONEME_EVENT = 0, 7
RATE_PARAMETER, PITCH_PARAMETER = 1, 3
IPA_WITH_BARS = 0x02 | ord("|") << 8

LANGUAGE_SWITCH = re.compile(r"\([^)]*\)?")
# In these voices the third tone is printed as the vowel ɜ.
TONAL_VOICES = ("chr", "cmn", "hak", "my", "shn", "th", "vi", "yue")
# If a voice defines no IPA for a phoneme, eSpeak prints its ASCII name.
ASCII_NAME_TO_IPA = {
    "s.": "ʂ", "z.": "ʐ", "r.": "ɽ", "t.": "ʈ", "d.": "ɖ", "n.": "ɳ", "i.": "ɨ", 'u"': "ʉ",
    "n^": "ɲ", "^": "ʲ", "`": "ʼ", "?": "ʔ", "nɡ": "ŋ", "A": "ɑ", "N": "ŋ", "S": "ʃ", "X": "χ",
    "Z": "ʒ",
}  # fmt: skip
# Some voices import a phoneme from another language's table, and print that language's symbol.
VOICES_WITH_AFFRICATES = "as bn bpy gu hi kn kok ml mr ne or pa sd te th ur"
SYMBOL_CORRECTIONS: dict[str, Any] = {
    **dict.fromkeys(VOICES_WITH_AFFRICATES.split(), str.maketrans({"c": "tʃ", "ɟ": "dʒ"})),
    "ru": str.maketrans("ɭyʑ", "lɨʒ"),
    "lt": str.maketrans("ɭʂ", "ls"),
}

# eSpeak stores its voice and buffers in globals.
_lock = threading.Lock()
_current_voice = ""


class _Event(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("unique_identifier", ctypes.c_uint),
        ("text_position", ctypes.c_int),
        ("length", ctypes.c_int),
        ("audio_position", ctypes.c_int),
        ("sample", ctypes.c_int),
        ("user_data", ctypes.c_void_p),
        ("string", ctypes.c_char * 8),
    )


class _Voice(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("languages", ctypes.c_char_p),
        ("identifier", ctypes.c_char_p),
    )


_Callback = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event)
)


class _Engine(NamedTuple):
    library: ctypes.CDLL
    sample_rate: int


@dataclass(frozen=True, slots=True)
class SynthesizedSpeech:
    # Shape (sample_count,), with full scale at 1.
    samples: NDArray[np.float32]
    sample_rate: int
    # IPA symbol ("" for a pause), start and end in seconds. They cover the samples with no gap.
    phones: list[tuple[str, float, float]]


@cache
def _load_engine() -> _Engine:
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    library.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_Voice))
    data_path = espeakng_loader.get_data_path()
    sample_rate = library.espeak_Initialize(
        SYNCHRONOUS_OUTPUT, 0, data_path.encode(), IPA_EVENTS_WITHOUT_EXIT
    )
    if sample_rate <= 0:
        raise LexiconError("eSpeak NG cannot read its data in %(path)s.", path=data_path)
    # By default it seeds its noise from the system time, which would make training irreproducible.
    library.espeak_ng_SetRandSeed(ctypes.c_long(0))
    return _Engine(library, sample_rate)


def _select_voice(voice: str) -> ctypes.CDLL:
    """Return the library with `voice` selected. The caller must hold `_lock`."""
    global _current_voice
    library = _load_engine().library
    if voice != _current_voice:
        _current_voice = ""
        if library.espeak_SetVoiceByName(voice.encode()):
            raise LexiconError("eSpeak NG has no voice “%(voice)s”.", voice=voice)
        _current_voice = voice
    return library


def list_voices() -> dict[str, str]:
    """Return the English name of each voice's language, by voice id."""
    language_names = {}
    with _lock:
        for voice in _load_engine().library.espeak_ListVoices(None):
            if not voice:
                break
            voice_id = voice.contents.identifier.decode().replace("\\", "/").rpartition("/")[2]
            language_names[voice_id] = voice.contents.name.decode().strip()
    return language_names


@lru_cache(maxsize=8192)
def _convert_to_ipa(phoneme: str, voice: str) -> str:
    if voice.startswith(TONAL_VOICES):
        phoneme = phoneme.replace("ɜ", "")
    for ascii_name, symbol in ASCII_NAME_TO_IPA.items():
        phoneme = phoneme.replace(ascii_name, symbol)
    with_aspiration = re.sub("(?<=[ptkcsʂɕʃ])h", "ʰ", normalize_ipa(phoneme))
    with_length = re.sub("ː+", "ː", re.sub(r"(.\u0303?)\1", r"\1ː", with_aspiration))
    return with_length.translate(SYMBOL_CORRECTIONS.get(voice.partition("-")[0], {}))


def phonemize_text(text: str, voice: str, allow_language_switch: bool = True) -> list[list[str]]:
    """Return the IPA symbols of each word of `text`, without stress or tone.

    Without `allow_language_switch`, return no words if eSpeak switches to another language.
    """
    with _lock:
        transcription = _transcribe_text(_select_voice(voice), text)
    if not allow_language_switch and LANGUAGE_SWITCH.search(transcription):
        return []
    return _parse_transcription(transcription, voice)


def _transcribe_text(library: ctypes.CDLL, text: str) -> str:
    buffer = ctypes.create_string_buffer(text.encode(errors="ignore"))
    position = ctypes.c_void_p(ctypes.addressof(buffer))
    clauses = []
    while position.value:
        clauses.append(library.espeak_TextToPhonemes(ctypes.byref(position), UTF8, IPA_WITH_BARS))
    return b" ".join(filter(None, clauses)).decode(errors="ignore")


def _parse_transcription(transcription: str, voice: str) -> list[list[str]]:
    words = (
        [symbol for phoneme in word.split("|") if (symbol := _convert_to_ipa(phoneme, voice))]
        for word in LANGUAGE_SWITCH.sub("|", transcription).split()
    )
    return [word for word in words if word]


def synthesize_speech(
    text: str, voice: str, speaker_variant: str = "", words_per_minute: int = 175, pitch: int = 50
) -> SynthesizedSpeech:
    """Synthesize `text`. `speaker_variant` is an eSpeak variant such as "f3"; `pitch` is 0-100."""
    # Imported lazily: phonemization must start faster than NumPy loads.
    import numpy as np

    pcm = bytearray()
    # The symbol and the first sample index of each phone.
    onsets = [("", 0)]

    def collect_output(samples: Any, sample_count: int, events: Any) -> int:
        pcm.extend(ctypes.string_at(samples, 2 * sample_count) if samples else b"")
        for event in events:
            if event.type == END_OF_EVENTS:
                break
            if event.type == PHONEME_EVENT:
                phoneme = LANGUAGE_SWITCH.sub("", event.string.decode(errors="ignore"))
                symbol = _convert_to_ipa(phoneme, voice)
                # A tone or a lone modifier belongs to the previous phone.
                if symbol.strip(MODIFIERS) or (not phoneme and onsets[-1][0]):
                    onsets.append((symbol, event.sample))
        return 0

    callback = _Callback(collect_output)
    data = text.encode(errors="ignore") + b"\0"
    with _lock:
        library = _select_voice(f"{voice}+{speaker_variant}" if speaker_variant else voice)
        transcription = _transcribe_text(library, text)
        library.espeak_SetSynthCallback(callback)
        library.espeak_SetParameter(RATE_PARAMETER, words_per_minute, 0)
        library.espeak_SetParameter(PITCH_PARAMETER, pitch, 0)
        library.espeak_Synth(data, ctypes.c_size_t(len(data)), 0, 0, 0, UTF8, None, None)
    samples = np.frombuffer(pcm, np.int16).astype(np.float32) / np.float32(32768)
    sample_rate = _load_engine().sample_rate
    symbols = _restore_modifiers(
        [symbol for symbol, _ in onsets], _parse_transcription(transcription, voice)
    )
    times = [index / sample_rate for _, index in onsets] + [len(samples) / sample_rate]
    phones = [
        (symbol, start, end)
        for symbol, (start, end) in zip(symbols, pairwise(times), strict=True)
        if symbol or end > start
    ]
    return SynthesizedSpeech(samples, sample_rate, phones)


def _restore_modifiers(event_symbols: list[str], transcribed_words: list[list[str]]) -> list[str]:
    """Copy length and palatalization, which phoneme events omit, from the transcription."""
    transcribed_symbols = [symbol for word in transcribed_words for symbol in word]
    phone_indexes = [index for index, symbol in enumerate(event_symbols) if symbol]
    matcher = SequenceMatcher(
        a=[event_symbols[index].rstrip("ːʲ") for index in phone_indexes],
        b=[symbol.rstrip("ːʲ") for symbol in transcribed_symbols],
        autojunk=False,
    )
    symbols = list(event_symbols)
    for block in matcher.get_matching_blocks():
        for offset in range(block.size):
            symbols[phone_indexes[block.a + offset]] = transcribed_symbols[block.b + offset]
    return symbols

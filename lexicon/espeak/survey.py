"""`python -m lexicon.espeak.survey` estimates the phone inventory of each eSpeak NG voice.

It prints the rows of lexicon/data/voices.txt. Trained models depend on the existing rows, so copy
only those of new voices.
"""

import unicodedata
from collections import Counter

from lexicon.espeak.library import list_voices, phonemize_text
from lexicon.ipa import is_vowel, split_ipa_segments
from lexicon.vocabulary import sample_voice_words

SAMPLE_WORD_COUNT = 1500
# Fractions of all phone occurrences. A rarer phone cannot be trained on minutes of speech.
MIN_PHONE_FRACTION = 0.0007
MIN_DIPHTHONG_FRACTION = 0.005
MAX_PHONE_COUNT = 58


def estimate_inventory(voice: str, words: list[str]) -> list[str]:
    """Return the frequent phones in the voice's pronunciations of `words`, vowels first."""
    symbol_counts: Counter[str] = Counter()
    for word in words:
        parts = phonemize_text(word, voice, allow_language_switch=False)
        symbols = [symbol for part in parts for symbol in part]
        # Skip a word that eSpeak spells out, since its phones are those of the letter names.
        if len(symbols) <= 2 * len(unicodedata.normalize("NFD", word)) + 2 * (word >= "\u4e00"):
            symbol_counts.update(symbols)
    total_count = symbol_counts.total()
    phone_counts: Counter[str] = Counter()
    for symbol, count in symbol_counts.items():
        segments = [
            segment if is_vowel(segment) else segment.replace("ː", "")
            for segment in split_ipa_segments(symbol)
        ]
        is_diphthong = len(segments) == 2 and all(map(is_vowel, segments))
        is_single_phone = is_diphthong and count > MIN_DIPHTHONG_FRACTION * total_count
        for phone in [symbol] if is_single_phone else segments:
            phone_counts[phone] += count
    frequent_phones = [
        phone
        for phone, count in phone_counts.most_common(MAX_PHONE_COUNT)
        if count > MIN_PHONE_FRACTION * total_count
    ]
    return sorted(frequent_phones, key=lambda phone: (not is_vowel(phone), phone))


def detect_script(words: list[str]) -> str:
    """Return the space-separated Unicode script names for the most frequent script of `words`."""
    script_counts = Counter(unicodedata.name(word[0]).split()[0] for word in words)
    script = script_counts.most_common(1)[0][0].title()
    return {"Cjk": "Han", "Hiragana": "Hiragana Katakana"}.get(script, script)


def main() -> None:
    for voice, language_name in list_voices().items():
        words = sample_voice_words(voice, SAMPLE_WORD_COUNT)
        if phones := estimate_inventory(voice, words):
            row = (voice, language_name, detect_script(words), " ".join(phones))
            print(*row, sep=" | ", flush=True)


if __name__ == "__main__":
    main()

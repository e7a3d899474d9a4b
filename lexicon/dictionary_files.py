"""Pronunciation dictionaries in the formats of the Montreal Forced Aligner (MFA) and CMUdict."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from lexicon.base import MAX_RESPELLING_LENGTH, MAX_WORD_LENGTH, Language
from lexicon.dictionary import Entry
from lexicon.exceptions import LexiconError
from lexicon.g2p.english import English, format_arpabet
from lexicon.ipa import Phones
from lexicon.text_files import read_lexicon_text
from timedtext.exceptions import Message
from timedtext.tokenizer import is_wildcard, to_wordform

COMMENT_START = re.compile(r"^;;;|\s#")
SPOKEN_FORM_COMMENT = re.compile(r"\s*spoken: (.+)")
VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
SEPARATORS = re.compile(r'[\s,;"]+')
# Between the word and its phones, MFA may write a probability and three silence statistics.
ROW = re.compile(
    r'[\s,;"]*+(?P<word>(?:[^\s,;"]|(?<=\d),(?=\d))++)'
    r'(?:[\s,;"]++\d+(?:[.,]\d+)?(?:[eE]-?\d+)?(?![^\s,;"])){0,4}(?P<phones>.*)'
)
NON_SPEECH_PHONES = ("sil", "sp", "spn", "nsn")


@dataclass(frozen=True, slots=True)
class LineError:
    line_number: int
    reason: Message

    @property
    def message(self) -> Message:
        return Message(
            "Line %(line_number)s: %(cause)s", line_number=self.line_number, cause=self.reason
        )

    def __str__(self) -> str:
        return str(self.message)


@dataclass(frozen=True, slots=True)
class ParsedDictionary:
    # The id of each entry is its line number.
    entries: list[Entry]
    errors: list[LineError]


class _Row(NamedTuple):
    line_number: int
    word: str
    transcription: str
    spoken: str


def read(path: Path, language: Language) -> ParsedDictionary:
    """Parse a dictionary into an entry per valid line and an error per invalid line."""
    rows = list(_split_rows(read_lexicon_text(path)))
    if not rows:
        raise LexiconError("The file has no words. Give a word and its phones on each line.")
    parse_phones = language.build_phone_parser(
        [row.transcription for row in rows if not row.word.startswith("#")]
        or [row.transcription for row in rows]
    )
    entries: dict[tuple[str, Phones], Entry] = {}
    errors = []
    for row in rows:
        try:
            wordform, phones = _parse_wordform(row), parse_phones(row.transcription)
        except LexiconError as error:
            # A line that starts with "#" is a comment, unless it is a valid entry for that symbol.
            if not row.word.startswith("#"):
                errors.append(LineError(row.line_number, error.message))
        else:
            entry = Entry(row.line_number, wordform, phones, row.spoken)
            entries.setdefault((wordform, phones), entry)
    return ParsedDictionary(list(entries.values()), errors)


def _split_rows(text: str) -> Iterator[_Row]:
    for line_number, line in enumerate(text.splitlines(), 1):
        body, *comment = COMMENT_START.split(line.strip(), maxsplit=1)
        if row_match := ROW.match(body):
            transcription = SEPARATORS.sub(" ", row_match["phones"]).strip()
            spoken_match = SPOKEN_FORM_COMMENT.match("".join(comment))
            if transcription.lower() not in NON_SPEECH_PHONES:
                spoken = spoken_match[1] if spoken_match else ""
                yield _Row(line_number, row_match["word"], transcription, spoken)


def _parse_wordform(row: _Row) -> str:
    if len(row.word) > MAX_WORD_LENGTH or len(row.transcription) > 4 * MAX_RESPELLING_LENGTH:
        raise LexiconError("The line is too long for a word and its phones.")
    word = VARIANT_NUMBER.sub("", row.word)
    if is_wildcard(word) or "\ufffd" in word:
        raise LexiconError("“%(word)s” is not a whole word.", word=word)
    return to_wordform(word)


def write(entries: Iterable[Entry], language: Language, style: Literal["mfa", "cmudict"]) -> str:
    """Return the text of a dictionary, sorted by wordform. The "mfa" style omits spoken forms."""
    lines = []
    variant_counts: Counter[str] = Counter()
    for entry in sorted(entries, key=lambda entry: entry.wordform):
        word, transcription = entry.wordform, language.notation(entry.phones)
        if style == "mfa":
            lines.append(f"{word}\t{transcription}\n")
            continue
        variant_counts[word] += 1
        variant_suffix = f"({variant_counts[word]})" if variant_counts[word] > 1 else ""
        if isinstance(language, English):
            transcription = format_arpabet(entry.phones)
        comment = f" # spoken: {' '.join(entry.spoken.split())}" if entry.spoken else ""
        lines.append(f"{word}{variant_suffix} {transcription}{comment}\n")
    return "".join(lines)

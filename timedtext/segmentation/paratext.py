"""Removal of the parts of a typed transcript that nobody said: its title block and its notes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

import regex

from timedtext.exceptions import Message
from timedtext.marks import is_mark
from timedtext.records import Omission
from timedtext.segmentation.headers import Header, LabelStyle, Line, parse_header
from timedtext.segmentation.labels import find_markers, is_name_like, is_sentence_end
from timedtext.vocabulary import load_word_list

TITLE_BLOCK_REASON = Message("Title block, not read as speech")
MAX_TITLE_BLOCK_LINES = 40
MAX_TITLE_WORDS = 25
MAX_VALUE_WORDS = 8
# The number of lines by which the body's layout is judged.
BODY_SAMPLE_LINES = 500
FIELD = regex.compile(r"\s*(?P<key>\p{L}[^:：\t]{0,40}?)\s*[:：\t]\s*(?P<value>.*)")
# OHMS, the Oral History Metadata Synchronizer.
OHMS_NOTES_START = regex.compile(r"(?i)\[\[footnotes\]\]")
OHMS_NOTES_END = regex.compile(r"(?i)\[\[/footnotes\]\]")
OHMS_REFERENCE = regex.compile(r"(?i)\[\[footnote\]\][^\[]{0,20}\[\[/footnote\]\]")
OHMS_TAG = regex.compile(r"(?i)\[\[/?(?:footnotes|note|link)\]\]")
NUMBERED_NOTE = regex.compile(r"\s*(?:\[\d{1,3}\]|\d{1,3}[.)]?\s|[¹²³⁴⁵⁶⁷⁸⁹])")
NOTE_REFERENCE = regex.compile(r"\[\d{1,3}\]|(?<=[\p{L}\p{P}]{3})[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
# Whole lines that a program or a typist adds.
BOILERPLATE = regex.compile(
    r"(?i:[\[(]?end of (?:the )?(?:interview|recording|transcript|tape|side)(?: \w{1,3})?[.\])]*"
    r"|page \d+(?: of \d+)?)"
    r"|Transcribed (?:by https?://\S+|with noScribe.*)"
    r"|.{1,80} (?:started|stopped) transcription"
    r"|[-_=*~#—– ]{3,}"
)
# A title may look like a label of these styles.
WEAK_LABEL_STYLES = (LabelStyle.STANDALONE, LabelStyle.DASH)
YEAR = regex.compile(r"\b(?:19|20)\d\d\b")


class _LineKind(Enum):
    # "Date: 3 March 1984"
    FIELD = auto()
    # A short value under an unknown key that labels no turn.
    POSSIBLE_FIELD = auto()
    # A short line that does not end like a sentence.
    TITLE = auto()
    PROSE = auto()
    # Its label is a role or occurs once. It is a field if it precedes one.
    POSSIBLE_TURN = auto()
    # It has a speaker label or a time stamp.
    TURN = auto()


def remove_paratext(lines: Sequence[Line]) -> tuple[list[Line], list[Omission]]:
    """Return the lines of speech, and what was removed. The lines must not be blank."""
    lines, notes = _remove_ohms_notes(lines)
    lines, endnotes = _remove_endnotes(lines)
    boilerplate = [line.text for line in lines if BOILERPLATE.fullmatch(line.text.strip())]
    lines = [line for line in lines if not BOILERPLATE.fullmatch(line.text.strip())]
    title_line_count = _count_title_block_lines(lines)
    title_block = [line.text for line in lines[:title_line_count]]
    return lines[title_line_count:], [
        *build_omissions(TITLE_BLOCK_REASON, title_block),
        *build_omissions(Message("Notes, not read as speech"), notes + endnotes + boilerplate),
    ]


def build_omissions(reason: Message, texts: Sequence[str]) -> list[Omission]:
    """Return one omission of the non-blank `texts`, or none if there is no such text."""
    excerpts = tuple(filter(None, (" ".join(text.split()) for text in texts)))
    return [Omission(reason, excerpts)] if excerpts else []


def _remove_ohms_notes(lines: Sequence[Line]) -> tuple[list[Line], list[str]]:
    speech_lines, notes = [], []
    is_in_notes = False
    for line in lines:
        speech, note = line.text, ""
        if is_in_notes:
            speech, note = "", line.text
        elif start := OHMS_NOTES_START.search(line.text):
            speech, note = line.text[: start.start()], line.text[start.start() :]
        is_in_notes = bool(note) and not OHMS_NOTES_END.search(note)
        notes += [OHMS_TAG.sub(" ", note)] if note else []
        if (speech := OHMS_REFERENCE.sub("", speech)).strip():
            speech_lines.append(line if speech == line.text else replace(line, text=speech))
    return speech_lines, notes


def _remove_endnotes(lines: list[Line]) -> tuple[list[Line], list[str]]:
    """Remove a heading such as "Notes", the numbered notes below it and their references."""
    headings = load_word_list("note_headings")
    for index in range(len(lines) - 2, 0, -1):
        is_heading = lines[index].text.strip(" \t:").casefold() in headings
        if is_heading and NUMBERED_NOTE.match(lines[index + 1].text):
            speech_lines = (
                replace(line, text=NOTE_REFERENCE.sub("", line.text)) for line in lines[:index]
            )
            notes = [line.text for line in lines[index:]]
            return [line for line in speech_lines if line.text.strip()], notes
    return lines, []


def _count_title_block_lines(lines: Sequence[Line]) -> int:
    sample = lines[:BODY_SAMPLE_LINES]
    headers = [parse_header(line) for line in sample]
    key_counts = Counter(filter(None, map(_get_label_key, headers)))
    kinds = _classify_leading_lines(sample, headers, key_counts)
    # The last title may be the name of the first speaker.
    if kinds[-1:] == [_LineKind.TITLE] and _starts_with_turn(sample[len(kinds) - 1 :]):
        kinds.pop()
    if not kinds:
        return 0
    if len(kinds) < min(len(sample), MAX_TITLE_BLOCK_LINES) and _starts_with_turn(
        sample[len(kinds) :]
    ):
        has_recurring_label = max(key_counts.values(), default=0) > 1
        has_fields = has_recurring_label and kinds.count(_LineKind.POSSIBLE_FIELD) > 1
        # Other lines may be speech before the first label.
        has_only_titles = set(kinds) == {_LineKind.TITLE} and (
            not sample[0].text.lstrip()[0].islower() or len(sample[0].text.split()) == 1
        )
        return len(kinds) if _LineKind.FIELD in kinds or has_fields or has_only_titles else 0
    # Without turns, the block ends at its last field before any sentence.
    kinds = kinds[: kinds.index(_LineKind.PROSE)] if _LineKind.PROSE in kinds else kinds
    line_count = _find_end_of_fields(kinds)
    return line_count if line_count < len(lines) else 0


def _get_label_key(header: Header) -> str:
    is_labeled = header.label and header.label.style not in WEAK_LABEL_STYLES
    return header.label.name.casefold() if header.label and is_labeled else ""


def _find_end_of_fields(kinds: Sequence[_LineKind]) -> int:
    return max((end for end, kind in enumerate(kinds, 1) if kind is _LineKind.FIELD), default=0)


def _starts_with_turn(lines: Sequence[Line]) -> bool:
    return any(marker.speaker is not None or marker.stamp for marker in find_markers(lines)[0])


def _classify_leading_lines(
    lines: Sequence[Line], headers: Sequence[Header], key_counts: Counter[str]
) -> list[_LineKind]:
    """Return the kinds of the lines before the first turn."""
    text_counts = Counter(line.text for line in lines)
    kinds: list[_LineKind] = []
    previous_keys: set[str] = set()
    for line, header in zip(lines[:MAX_TITLE_BLOCK_LINES], headers, strict=False):
        kind = _classify_line(line.text.strip(), header, key_counts)
        key = _get_label_key(header)
        is_recurring_name = kind is _LineKind.TITLE and text_counts[line.text] > 1
        is_second_turn = key in previous_keys and kind is not _LineKind.FIELD
        if kind is _LineKind.TURN or is_recurring_name or is_second_turn:
            break
        kinds.append(kind)
        previous_keys |= {key} - {""}
    fields_end = _find_end_of_fields(kinds)
    if _LineKind.POSSIBLE_TURN in kinds[fields_end:]:
        return kinds[: kinds.index(_LineKind.POSSIBLE_TURN, fields_end)]
    return kinds


def _classify_line(text: str, header: Header, key_counts: Counter[str]) -> _LineKind:
    label = header.label
    if header.stamp or header.has_chevrons or text.startswith("[") or is_mark(text):
        return _LineKind.TURN
    field = FIELD.fullmatch(text)
    key, value = (field["key"].casefold(), field["value"]) if field else ("", "")
    is_sentence = is_sentence_end(text.split()[-1])
    # The part before any affiliation: "Ann Example, retired teacher".
    name = regex.split("[,(]", value)[0].strip()
    is_name = not is_sentence and is_name_like(name) and name[0].isalpha() and not name[0].islower()
    is_role = key in load_word_list("role_keys")
    # "Time: that is what we lacked." is speech.
    is_clause = is_sentence and value[:1].islower()
    if key in load_word_list("field_keys") and key_counts[key] <= 1 and not is_clause:
        return _LineKind.FIELD
    if is_role and is_name:
        # One word may be an answer: "Narrator: Yes".
        return _LineKind.FIELD if " " in name else _LineKind.PROSE
    if label is None or label.style in WEAK_LABEL_STYLES:
        if label and key_counts[label.name.casefold()]:
            return _LineKind.TURN
        is_title = not is_sentence and len(text.split()) <= MAX_TITLE_WORDS
        return _LineKind.TITLE if is_title else _LineKind.PROSE
    if label.stamp:
        # "March 3, 2024, 2:00 PM" is not a name and a stamp.
        return _LineKind.TITLE if YEAR.search(label.name) else _LineKind.TURN
    is_short = not is_sentence and len(value.split()) <= MAX_VALUE_WORDS
    if key_counts[key] == 1 and is_short and (is_name or any(map(str.isdigit, value))):
        return _LineKind.POSSIBLE_FIELD
    return _LineKind.POSSIBLE_TURN if is_role or key_counts[key] == 1 else _LineKind.TURN

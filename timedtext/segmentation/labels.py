"""Selection of the speaker labels and time stamps among the lines of a file.

Plain text, word processor documents and subtitles all use `find_markers`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from timedtext.segmentation.headers import Header, Label, LabelStyle, Line, parse_header
from timedtext.segmentation.sentences import ABBREVIATION, SENTENCE_END
from timedtext.segmentation.stamps import AMBIGUOUS_STAMP, INLINE_STAMP, Stamp, parse_stamp
from timedtext.vocabulary import load_word_list

# The label of a turn without a speaker, which would otherwise inherit the previous speaker.
UNKNOWN_SPEAKER = "?"
MOSTLY_LABELED_FRACTION = 0.6
FULLY_LABELED_FRACTION = 0.8
MIN_LABELED_FRACTION = 0.05
MAX_IRREGULAR_NAME_WORDS = 4
MAX_INLINE_HEADER_CHARACTERS = 120
AFFILIATION = regex.compile(r" ?[(（].*")
NUMBERED_SPEAKER = regex.compile(r"(?i)(?:speaker|spk|s|mluvčí|sprecher|participant)[ _]?\d{1,3}")
# noScribe writes overlapping speech as "//S01: Really?//".
OVERLAP = regex.compile(r"//(?P<name>[^/:]{1,60}): (?P<speech>[^/]*+)//")
# Where a turn may start inside a line: at chevrons, or after a sentence.
INLINE_TURN_START = regex.compile(r"(?<=\s)(?=>>)|(?<=[.?!…][\"'”’)\]]? )(?=[^:]{1,60}:)")


class Marker(NamedTuple):
    """The characters `start:end` of a line, which are not speech."""

    start: int
    end: int
    # None if the speaker does not change, and empty if the new speaker is unknown.
    speaker: str | None = None
    stamp: Stamp | None = None


class _Candidate(NamedTuple):
    line_index: int
    label: Label
    # The rest of the line.
    speech: str

    @property
    def key(self) -> str:
        return self.label.name.casefold()


def find_markers(lines: Sequence[Line], has_times: bool = False) -> list[list[Marker]]:
    """Return the markers of each line, in order. The lines must not be blank.

    If the file `has_times` elsewhere, as subtitles do, only a time in brackets is a stamp.
    """
    headers = [parse_header(line, has_times) for line in lines]
    headers = headers if has_times else _add_ambiguous_stamps(lines, headers)
    labels = _select_labels(lines, headers, has_times)
    # Each speaker keeps the first spelling of the name.
    speakers = {label.name.casefold(): label.name for label in reversed(labels.values())}
    speakers[UNKNOWN_SPEAKER] = ""
    has_speakers = len(speakers) > 1
    markers_by_line = []
    speaker = ""
    for index, (line, header) in enumerate(zip(lines, headers, strict=True)):
        first = _build_marker(header, labels.get(index), speakers)
        markers = [first] if first.end else []
        speaker = speaker if first.speaker is None else first.speaker
        if overlaps := list(_iter_overlap_markers(line.text, first.end, speakers, speaker)):
            markers += overlaps
        elif has_speakers or ">>" in line.text:
            markers += _iter_inline_labels(line.text, first.end, speakers)
        markers_by_line.append(add_inline_stamps(line.text, markers))
    return markers_by_line


def split_at_markers(text: str, markers: Sequence[Marker]) -> Iterator[tuple[Marker | None, str]]:
    """Yield each run of speech with the marker before it. The first run has no marker."""
    starts = [0, *(marker.end for marker in markers)]
    ends = [*(marker.start for marker in markers), len(text)]
    for marker, start, end in zip([None, *markers], starts, ends, strict=True):
        yield marker, text[start:end]


def is_name_like(name: str) -> bool:
    """Return True for "Speaker 2" and "Ann de Vries", and False for "He said"."""
    *other_words, last_word = AFFILIATION.sub("", name).split() or [""]
    if not other_words:
        return bool(last_word) and not last_word[0].isdigit()
    if any(map(is_sentence_end, other_words)):
        return False
    lower_case_words = {word for word in other_words if word[0].islower()}
    return not last_word[0].islower() and lower_case_words <= load_word_list("name_particles")


def is_sentence_end(word: str) -> bool:
    """Return True for "No." and False for "Dr."."""
    is_title = word.removesuffix(".").casefold() in load_word_list("titles")
    return bool(SENTENCE_END.search(word)) and not (is_title or ABBREVIATION.fullmatch(word))


def _build_marker(header: Header, label: Label | None, speakers: dict[str, str]) -> Marker:
    if label is None:
        return Marker(0, header.end, "" if header.has_chevrons else None, header.stamp)
    stamp = header.stamp or label.stamp
    # Zoom's saved captions: "[Ann] 14:02:11".
    if label.style is LabelStyle.BRACKETS and label.stamp and label.stamp.start >= 3600:
        stamp = label.stamp._replace(is_time_of_day=True)
    return Marker(0, label.end, speakers.get(label.name.casefold(), label.name), stamp)


def _add_ambiguous_stamps(lines: Sequence[Line], headers: list[Header]) -> list[Header]:
    """Accept a leading "0:05" as a stamp if most lines start so, in increasing order."""
    matches = [AMBIGUOUS_STAMP.match(line.text) for line in lines]
    stamps = [parse_stamp(match) if match else None for match in matches]
    times = [stamp.start for stamp in stamps if stamp]
    if len(times) < max(FULLY_LABELED_FRACTION * len(lines), 3) or times != sorted(times):
        return headers
    return [
        replace(parse_header(Line(" " * match.end() + line.text[match.end() :])), stamp=stamp)
        if match and not header.stamp
        else header
        for line, header, match, stamp in zip(lines, headers, matches, stamps, strict=True)
    ]


def _iter_candidates(
    lines: Sequence[Line], headers: Sequence[Header], has_times: bool
) -> Iterator[_Candidate]:
    """Yield the labels that have speech after them and do not introduce prose."""
    # Whether each line has only a stamp. The last element stands for the file's start and end.
    stamp_flags = [
        header.stamp is not None and not line.text[header.end :].strip()
        for line, header in zip(lines, headers, strict=True)
    ] + [False]
    for index, header in enumerate(headers):
        if not (label := header.label):
            continue
        speech = lines[index].text[label.end :].strip()
        is_followed = index + 1 < len(lines) and not headers[index + 1].stamp
        is_continued = is_followed and not lines[index + 1].starts_block
        if label.style is LabelStyle.STANDALONE:
            # A name stands beside, below or above a stamp. Between two stamps is speech.
            is_at_stamp = stamp_flags[index + 1] and not (stamp_flags[index - 1] or header.stamp)
            is_marked = label.is_set_apart or stamp_flags[index - 1] or _is_numbered(label)
            is_first_line = is_continued and lines[index].starts_block and not has_times
            if not (is_at_stamp or (is_followed and is_marked) or is_first_line):
                continue
            if not is_name_like(label.name):
                continue
        # A mark in a cue of its own has no speech after it.
        has_speech = speech or label.stamp or (is_continued if has_times else is_followed)
        if label.style is LabelStyle.BRACKETS and not has_speech:
            continue
        # One word, such as "Said", may still be a name.
        is_clause = " " in label.name and _is_prose_introducer(label.name)
        if label.style is LabelStyle.EXPLICIT or not is_clause:
            yield _Candidate(index, label, speech)


def _is_numbered(label: Label) -> bool:
    return NUMBERED_SPEAKER.fullmatch(label.name) is not None


def _is_prose_introducer(name: str) -> bool:
    """Return True for "Note" and "She said", and False for "Ann Example"."""
    *other_words, last_word = name.split() or [""]
    is_surname = bool(other_words) and not last_word.islower()
    return not is_surname and last_word.casefold() in load_word_list("prose_introducers")


def _is_possible_name(name: str) -> bool:
    return is_name_like(name) and not _is_prose_introducer(name)


def _select_labels(
    lines: Sequence[Line], headers: Sequence[Header], has_times: bool
) -> dict[int, Label]:
    """Return the accepted labels by line index."""
    candidates = list(_iter_candidates(lines, headers, has_times))
    if not candidates:
        return {}
    labeled_fraction, is_first_labeled = _measure_coverage(lines, headers, candidates)
    has_stamps = any(header.stamp for header in headers)
    speaker_keys = _select_speaker_keys(candidates, labeled_fraction, is_first_labeled, has_stamps)
    # A known speaker's name alone on a line is a label too.
    return {
        index: header.label
        for index, header in enumerate(headers)
        if header.label
        and header.label.name.casefold() in speaker_keys
        and (
            header.label.style is not LabelStyle.STANDALONE
            or _is_standalone_label(lines, headers, index)
        )
    }


def _is_standalone_label(lines: Sequence[Line], headers: Sequence[Header], index: int) -> bool:
    """Return False if the name is the speech of the label above it, or is on the last line."""
    previous_label = headers[index - 1].label if index else None
    is_reply = (
        previous_label is not None
        and previous_label.style is not LabelStyle.STANDALONE
        and not lines[index - 1].text[previous_label.end :].strip()
    )
    return index + 1 < len(lines) and not is_reply


def _measure_coverage(
    lines: Sequence[Line], headers: Sequence[Header], candidates: Sequence[_Candidate]
) -> tuple[float, bool]:
    """Return the fraction of blocks of speech that have a candidate, and whether the first has."""
    candidate_by_index = {candidate.line_index: candidate for candidate in candidates}
    flags: list[bool] = []
    is_labeled = starts_block = False
    for index, (line, header) in enumerate(zip(lines, headers, strict=True)):
        candidate = candidate_by_index.get(index)
        is_labeled |= candidate is not None
        starts_block |= line.starts_block or header.stamp is not None
        if candidate.speech if candidate else line.text[header.end :].strip():
            flags += [is_labeled] if starts_block or is_labeled else []
            is_labeled = starts_block = False
    return (sum(flags) / len(flags), flags[0]) if flags else (0.0, False)


def _select_speaker_keys(
    candidates: Sequence[_Candidate],
    labeled_fraction: float,
    is_first_labeled: bool,
    has_stamps: bool,
) -> set[str]:
    """Return the case-folded names that are speakers."""
    counts = Counter(candidate.key for candidate in candidates)
    is_mostly_labeled = len(candidates) > 1 and labeled_fraction >= MOSTLY_LABELED_FRACTION
    is_fully_labeled = len(candidates) > 1 and labeled_fraction >= FULLY_LABELED_FRACTION
    lower_case_count = sum(candidate.speech[:1].islower() for candidate in candidates)
    is_lower_case = is_mostly_labeled and 2 * lower_case_count >= len(candidates)
    # In prose, the clause after a colon starts in lower case.
    plausible = [
        candidate
        for candidate in candidates
        if _is_possible_name(candidate.label.name)
        and (is_lower_case or not candidate.speech[:1].islower() or _is_distinctive(candidate))
    ]
    plausible_counts = Counter(candidate.key for candidate in plausible)
    is_dialogue = is_first_labeled and len(plausible_counts) > 1
    has_recurring_name = max(plausible_counts.values(), default=0) > 1
    distinctive_count = sum(map(_is_distinctive, plausible))
    keys = {candidate.key for candidate in candidates if _is_certain(candidate)}
    # "speaker one" and "ann's phone" are not like names, but recur in a file full of labels.
    keys |= {
        candidate.key
        for candidate in candidates
        if is_fully_labeled
        and counts[candidate.key] > 1
        and candidate.label.style in (LabelStyle.COLON, LabelStyle.COLUMN)
        and len(AFFILIATION.sub("", candidate.key).split()) <= MAX_IRREGULAR_NAME_WORDS
    }
    for candidate in plausible:
        label, is_recurring = candidate.label, plausible_counts[candidate.key] > 1
        if label.style is LabelStyle.BRACKETS:
            is_accepted = is_dialogue and not label.name.islower()
            is_accepted &= is_mostly_labeled or is_recurring
        elif label.style is LabelStyle.STANDALONE:
            is_accepted = is_fully_labeled and (has_recurring_name or has_stamps)
            is_accepted |= is_mostly_labeled and is_recurring
        elif label.style is LabelStyle.DASH:
            is_accepted = is_fully_labeled and is_dialogue and has_recurring_name
        else:
            is_accepted = (
                is_mostly_labeled
                or (is_recurring and (is_dialogue or labeled_fraction >= MIN_LABELED_FRACTION))
                or (is_dialogue and label.style is LabelStyle.COLON and label.name[0].isupper())
                or (_is_distinctive(candidate) and (is_first_labeled or distinctive_count > 1))
            )
        if is_accepted:
            keys.add(candidate.key)
    # A speaker with one turn is accepted if the label is written like those of the others.
    forms = {_get_form(candidate) for candidate in candidates if candidate.key in keys}
    return keys | {
        candidate.key
        for candidate in plausible
        if candidate.label.style is LabelStyle.COLON
        and candidate.label.name[0].isupper()
        and _get_form(candidate) in forms
    }


def _get_form(candidate: _Candidate) -> tuple[LabelStyle, bool]:
    return candidate.label.style, candidate.label.name.isupper()


def _is_distinctive(candidate: _Candidate) -> bool:
    """Return whether the name is in capitals, unlike the speech."""
    return (
        candidate.label.style is LabelStyle.COLON
        and candidate.label.name.isupper()
        and not candidate.speech.isupper()
    )


def _is_certain(candidate: _Candidate) -> bool:
    label = candidate.label
    if label.style is LabelStyle.EXPLICIT or _is_numbered(label):
        return True
    if label.style is LabelStyle.STANDALONE or not label.is_set_apart:
        return False
    # After a leading stamp, "[Music]" is still a mark.
    if label.style is LabelStyle.BRACKETS:
        return label.stamp is not None and not candidate.speech
    return _is_possible_name(label.name)


def _iter_inline_labels(text: str, offset: int, speakers: dict[str, str]) -> Iterator[Marker]:
    """Yield the chevrons, and the labels of known speakers, after the start of the speech."""
    for match in INLINE_TURN_START.finditer(text, offset):
        if (start := match.start()) < offset:
            continue
        header = parse_header(Line(text[start : start + MAX_INLINE_HEADER_CHARACTERS]))
        label = header.label if header.label and header.label.style is LabelStyle.COLON else None
        if label and label.name.casefold() not in speakers:
            label = label if header.has_chevrons and is_name_like(label.name) else None
        if label or header.has_chevrons:
            marker = _build_marker(header, label, speakers)
            offset = start + marker.end
            yield Marker(start, offset, marker.speaker)


def _iter_overlap_markers(
    text: str, offset: int, speakers: dict[str, str], main_speaker: str
) -> Iterator[Marker]:
    """Yield the start and the end of each interjection, after which `main_speaker` continues."""
    for match in OVERLAP.finditer(text, offset):
        name = match["name"]
        if name.casefold() in speakers or NUMBERED_SPEAKER.fullmatch(name):
            yield Marker(match.start(), match.start("speech"), speakers.get(name.casefold(), name))
            yield Marker(match.end("speech"), match.end(), main_speaker)


def add_inline_stamps(text: str, markers: list[Marker]) -> list[Marker]:
    """Add a marker for each stamp between `markers`. Its time is not used."""
    starts = [0, *(marker.end for marker in markers)]
    ends = [*(marker.start for marker in markers), len(text)]
    stamp_markers = [
        Marker(*match.span())
        for start, end in zip(starts, ends, strict=True)
        for match in INLINE_STAMP.finditer(text, start, end)
    ]
    return sorted([*markers, *stamp_markers], key=lambda marker: marker.start)


def format_speaker_label(speaker: str, is_explicit: bool = False) -> str:
    """Return `Name:`, or `[Name]:` if `is_explicit` or if the former would not be parsed back."""
    name = " ".join(speaker.replace("[", "(").replace("]", ")").split()) or UNKNOWN_SPEAKER
    label = None if is_explicit else parse_header(Line(f"{name}: a")).label
    is_parsed = label and label.name == name and _is_possible_name(name)
    is_field_key = name.casefold() in load_word_list("field_keys")
    return f"{name}:" if is_parsed and not is_field_key else f"[{name}]:"

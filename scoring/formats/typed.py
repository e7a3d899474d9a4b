"""Text files with speaker labels or time stamps, which are not scored."""

from pathlib import Path

from scoring.types import PairingKind, Source, SourceLine, convert_transcript_to_source

# Parsing is slow, so a file is parsed only if its start has a label or a stamp.
SAMPLE_CHARACTERS = 20_000


def may_be_typed_transcript(source: Source) -> bool:
    """Return False if the lines of `source` are of another format, or start with utterance ids."""
    if source.format == "kaldi":
        # "SPEAKER_01:", "00:00:05" and "1.250" also match the pattern of an id.
        return all(":" in line.id or line.id.replace(".", "", 1).isdigit() for line in source.lines)
    return source.format == "lines"


def parse_typed_transcript(text: str, path: Path) -> Source | None:
    """Return the speech in `text`, or None if it has neither speakers nor stamps."""
    from timedtext.formats.plain import build_lines, parse_plain_text
    from timedtext.segmentation.paratext import remove_paratext
    from timedtext.segmentation.turns import iter_turns

    if not any(
        turn.speaker or turn.stamp for turn in iter_turns(build_lines(text[:SAMPLE_CHARACTERS]))
    ):
        return None
    lines = build_lines(text)
    speech_lines, omissions = remove_paratext(lines)
    turns = list(iter_turns(speech_lines))
    if not any(turn.stamp for turn in turns):
        # A word before a tab that never recurs is an utterance id.
        has_unique_labels = len({turn.speaker for turn in turns}) == len(turns)
        if has_unique_labels and all("\t" in line.text for line in lines):
            return None
        if len(turns) == len(text.rstrip().splitlines()) and not omissions:
            source_lines = [
                SourceLine(str(number), turn.text, turn.speaker)
                for number, turn in enumerate(turns, 1)
            ]
            return Source(str(path), "lines", PairingKind.ORDER, source_lines)
    return convert_transcript_to_source(parse_plain_text(text), str(path), path.stem)

"""Verifies each row of a `doslova check` table independently."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from aligner.exceptions import MfaError
from aligner.types import Passage, Token, Verdict
from audio.exceptions import AudioError
from audio.types import ProgressCallback
from timedtext.exceptions import FormatError
from timedtext.records import Origin, Word
from timedtext.tokenizer import tokenize
from transcribe.cli.check_table import CheckTable, parse_time_cell, resolve_audio_path
from transcribe.cli.engines import AudioVerifier, CheckEngine
from transcribe.core.exceptions import ServiceError
from transcribe.corrections.limits import MAX_EDIT_CHARACTER_COUNT, MAX_EDIT_DURATION_SECONDS

ERROR_VERDICT = "error"


class CaseResult(NamedTuple):
    """The three cells that are appended to a row."""

    verdict: str
    score: str
    reason: str


def verify_cases(
    table: CheckTable, base_directory: Path, engine: CheckEngine, progress: ProgressCallback
) -> list[CaseResult]:
    """Return a result for each row, in order. Audio paths are relative to `base_directory`."""
    results_by_line: dict[int, CaseResult] = {}
    rows_by_audio_name = defaultdict(list)
    for line_number, cells in table.rows:
        try:
            fields = table.get_fields(cells)
            if not fields["audio"]:
                raise ServiceError("It names no audio file.")
            rows_by_audio_name[fields["audio"]].append((line_number, fields))
        except ServiceError as error:
            results_by_line[line_number] = _build_error_result(str(error))
    for audio_name, rows in rows_by_audio_name.items():
        try:
            with engine.open_verifier(resolve_audio_path(base_directory, audio_name)) as verifier:
                for line_number, fields in rows:
                    results_by_line[line_number] = _verify_row(fields, verifier, engine)
                    progress(len(results_by_line) / len(table.rows))
        except (AudioError, OSError) as error:
            detail = f"{error.strerror}." if isinstance(error, OSError) else error
            result = _build_error_result(f"Cannot read {audio_name}: {detail}")
            results_by_line |= {line_number: result for line_number, _fields in rows}
    return [results_by_line[line_number] for line_number, _cells in table.rows]


def _build_error_result(reason: str) -> CaseResult:
    return CaseResult(ERROR_VERDICT, score="", reason=reason)


def _verify_row(fields: dict[str, str], verifier: AudioVerifier, engine: CheckEngine) -> CaseResult:
    try:
        passage = _build_passage(fields, verifier.duration_seconds, engine)
        result = verifier.verify_passage(passage)
    except (ServiceError, FormatError, MfaError) as error:
        return _build_error_result(str(error))
    reason = "" if result.verdict is Verdict.ACCEPTED else engine.explain_verdict(result, passage)
    return CaseResult(result.verdict, f"{result.score:.3f}", reason)


def _build_passage(fields: dict[str, str], audio_seconds: float, engine: CheckEngine) -> Passage:
    start, end = parse_time_cell(fields["start"]), parse_time_cell(fields["end"])
    if start >= end:
        raise ServiceError(
            "It starts at %(start)g s, which is not before its end at %(end)g s.",
            start=start,
            end=end,
        )
    if start >= audio_seconds:
        raise ServiceError(
            "It starts at %(start)g s, but the audio ends at %(duration).2f s.",
            start=start,
            duration=audio_seconds,
        )
    end = min(end, audio_seconds)
    if end - start > MAX_EDIT_DURATION_SECONDS or len(fields["text"]) > MAX_EDIT_CHARACTER_COUNT:
        raise ServiceError(
            "A row may have %(seconds)s s and %(characters)s characters at most.",
            seconds=MAX_EDIT_DURATION_SECONDS,
            characters=MAX_EDIT_CHARACTER_COUNT,
        )
    occurrences = tokenize(fields["text"])
    variants_by_word = engine.lexicon.pronounce(occurrences)
    tokens = [
        Token(Word(occurrence, start, end, origin=Origin.TYPED, timed=False), variants)
        for occurrence, variants in zip(occurrences, variants_by_word, strict=True)
    ]
    return Passage(start, end, tokens, fillers=engine.fillers)

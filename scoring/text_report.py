"""The report as text, with one column per condition."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence

from scoring.analysis.breakdowns import VocabularyPredicate, compute_breakdown, count_confusions
from scoring.analysis.statistics import MIN_UNIT_COUNT, Comparison
from scoring.counts import CORRECT, Counts
from scoring.report import CONDITIONS, MAX_CONFUSION_COUNT, MIN_TEST_SET_SECONDS, Score
from timedtext.subtitles.widths import compute_display_width

# One system's scores, in the order of CONDITIONS.
Scores = Sequence[Score]


def format_percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.2%}"


def _format_table(rows: Sequence[Sequence[str]], gap: int = 3) -> str:
    rows = [[_replace_control_characters(cell) for cell in row] for row in rows]
    widths = [max(map(compute_display_width, column)) + gap for column in zip(*rows, strict=True)]
    return "\n".join("".join(map(_pad_cell, row, widths, strict=True)).rstrip() for row in rows)


def _pad_cell(cell: str, width: int) -> str:
    return cell + " " * (width - compute_display_width(cell))


def _replace_control_characters(text: str) -> str:
    return "".join("�" if unicodedata.category(char) == "Cc" else char for char in text)


def _format_rate(counts: Counts | None) -> str:
    return f"{format_percent(counts.rate)} of {counts.length}" if counts else "-"


def _format_interval(score: Score) -> str:
    if interval := score.interval:
        return f"{format_percent(interval.low)} to {format_percent(interval.high)}"
    return "-"


def _format_errors(counts: Counts) -> str:
    return f"{counts.substitutions} / {counts.deletions} / {counts.insertions}"


SUMMARY_ROWS: Mapping[str, Callable[[Score], object]] = {
    "Profile": lambda score: score.profile.label,
    "WER": lambda score: format_percent(score.words.rate),
    "  95% interval": _format_interval,
    "  Words": lambda score: score.words.length,
    "  Substitutions": lambda score: score.words.substitutions,
    "  Deletions": lambda score: score.words.deletions,
    "  Insertions": lambda score: score.words.insertions,
    "CER": lambda score: format_percent(score.characters.rate),
    "  Characters": lambda score: score.characters.length,
    "  Sub / del / ins": lambda score: _format_errors(score.characters),
    "Mean utterance WER": lambda score: format_percent(score.mean_utterance_wer),
}


def format_report(
    scores: Scores, by: Sequence[str], is_in_vocabulary: VocabularyPredicate | None
) -> Iterator[str]:
    """Yield the paragraphs of one system's report, with a breakdown for each column in `by`."""
    rows = [[scores[0].system, *CONDITIONS]]
    for title, get_value in SUMMARY_ROWS.items():
        rows.append([title, *(str(get_value(score)) for score in scores)])
    for name in dict.fromkeys(name for score in scores for name in score.by_digits):
        title = f"Utterances {name.replace('_', ' ')}"
        rows.append([title, *(_format_rate(score.by_digits.get(name)) for score in scores)])
    yield _format_table(rows)
    for column in by:
        breakdowns = [
            compute_breakdown(score.results, column, is_in_vocabulary) for score in scores
        ]
        rows = [
            [value or "(none)", *(_format_rate(groups.get(value)) for groups in breakdowns)]
            for value in dict.fromkeys(value for groups in breakdowns for value in groups)
        ]
        yield _format_table([[f"WER by {column}", *CONDITIONS], *rows])
    strict, aware = (count_confusions(score.results) for score in scores)
    if rows := [
        [f"{pair.reference or '∅'} → {pair.hypothesis or '∅'}", str(strict[pair]), str(aware[pair])]
        for pair, _ in (strict | aware).most_common(MAX_CONFUSION_COUNT)
    ]:
        yield _format_table([["Commonest confusions", *CONDITIONS], *rows])
    if notes := list(format_notes(scores[-1])):
        yield "\n".join(map(_replace_control_characters, notes))


def format_notes(score: Score) -> Iterator[str]:
    pairing = score.pairing
    for ids, text in (
        (pairing.missing, "With no hypothesis, so counted as deleted"),
        (pairing.unscored, "With no hypothesis, so left out as sclite leaves them"),
        (pairing.extra, "Hypotheses with no reference, not scored"),
        (pairing.ignored, "Ignored segments, not scored"),
    ):
        if ids:
            yield f"{text}: {len(ids)} ({', '.join(ids[:3])}{', …' * (len(ids) > 3)})."
    if score.empty_references:
        yield f"Empty references, whose hypotheses count as insertions: {score.empty_references}."
    if interval := score.interval:
        warning = ", too few to trust it" if interval.units < MIN_UNIT_COUNT else ""
        yield f"The interval resamples {interval.units} {interval.unit}s{warning}."
    if score.seconds is not None and score.seconds < MIN_TEST_SET_SECONDS:
        yield f"The set lasts {score.seconds / 60:.1f} min. Under 2 hours, small gaps mean little."
    if score.suggests_leakage:
        yield "A WER under 4% suggests leakage: the system may have trained on this speech."


def format_comparisons(systems: Sequence[Scores]) -> str:
    """Return a table that compares each system with the first."""
    baseline, *candidates = systems
    rows = [[f"WER against {baseline[0].system}", *CONDITIONS]]
    for scores in candidates:
        comparisons = map(Score.compare_with, scores, baseline, strict=True)
        rows.append([scores[0].system, *map(_format_comparison, comparisons)])
    return _format_table(rows)


def _format_comparison(comparison: Comparison | None) -> str:
    if comparison is None:
        return "too little to test"
    difference, interval, p_value = comparison
    return f"{difference:+.2%} ({interval.low:+.2%} to {interval.high:+.2%}), p = {p_value:.3f}"


def format_alignments(score: Score) -> Iterator[str]:
    """Yield the alignment of each line that has an error."""
    for line, alignment, word_counts, _ in score.results:
        if word_counts.errors:
            columns = [
                (reference or "*", hypothesis or "*", "" if step == CORRECT else step)
                for step, reference, hypothesis in alignment.iter_columns()
            ]
            rows = list(zip(("REF", "HYP", ""), *columns, strict=True))
            yield f"{_replace_control_characters(line.id)}\n{_format_table(rows, gap=1)}"

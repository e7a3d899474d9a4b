"""`python -m benchmarks aligner`. Trained models are cached in .cache/aligner."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.aligner.boundaries import measure_timit_boundaries
from benchmarks.aligner.confidence import measure_confidence
from benchmarks.aligner.edit_replay import (
    measure_boundary_drift,
    measure_edit_replay,
    measure_incorrect_edits,
)
from benchmarks.aligner.long_form import measure_four_hours, measure_imperfect_transcript
from benchmarks.aligner.mfa import measure_mfa
from benchmarks.aligner.speed import measure_emission_speed, measure_verdict_time
from benchmarks.aligner.verdicts import (
    load_cases,
    measure_error_localization,
    measure_meetings,
    measure_verdict_rates,
    simulate_old_tape,
    verify_cases,
    verify_corpus_cases,
)
from benchmarks.harness.corpora import CALLS, CZECH, KICHWA, Corpus
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    CZECH_DEV_DIRECTORY,
    CZECH_DEV_TRANSCRIPT,
    align_words,
    build_cached_emissions,
    load_alignment_model,
    load_self_trained_model,
    load_trained_model,
    read_manual_transcript,
)
from timedtext.formats.registry import read_transcript

# In percent: upper bounds for correct text, and lower bounds for each kind of error. The columns
# are those of TARGET_NAMES.
TARGET_NAMES = (
    "correct rejected",
    *(f"{kind} not accepted" for kind in ("correct", "swap", "drop", "near", "other", "add")),
)
SELF_TRAINED_TARGETS = {
    CALLS: (1, 4, 99, 90, 90, 99, 99),
    CZECH: (1, 4, 99.5, 95, 70, 99, 99),
    KICHWA: (1, 6, 96, 90, 50, 99, 99),
}
TRAINED_TARGETS = {CZECH: (0.5, 3.5, 99.5, 98, 80, 99, 99), KICHWA: (1, 4, 99, 95, 70, 99, 99)}
CALL_TARGETS = {"machine not accepted": 65, "corrected not accepted": 15, "swap rejected": 85}
OLD_TAPE_TARGETS = {"correct rejected": 3, "correct not accepted": 25, "swap not accepted": 85}
# Kinds of case whose reference text is known to differ from the speech.
IRREGULAR_KINDS = ("script", "irregular")


def measure_self_trained_verdicts(corpus: Corpus) -> Iterator[Measurement]:
    """As `doslova check --language` does, train on the audio of the cases, and on no text."""
    model = load_self_trained_model(corpus.language_code, corpus.list_recordings("dev"))
    targets: dict[str, float] = dict(zip(TARGET_NAMES, SELF_TRAINED_TARGETS[corpus], strict=True))
    if corpus is CALLS:
        targets |= CALL_TARGETS
    results = verify_corpus_cases(model, corpus)
    yield from measure_verdict_rates(f"{corpus.name}, no manual data", results, targets)


def measure_trained_verdicts(corpus: Corpus) -> Iterator[Measurement]:
    targets = dict(zip(TARGET_NAMES, TRAINED_TARGETS[corpus], strict=True))
    results = verify_corpus_cases(load_trained_model(corpus), corpus)
    yield from measure_verdict_rates(f"{corpus.name}, trained", results, targets)
    yield measure_error_localization(f"{corpus.name}, trained", results)


def measure_old_tape() -> Iterator[Measurement]:
    results = verify_cases(simulate_old_tape(load_trained_model()))
    yield from measure_verdict_rates("old tape", results, OLD_TAPE_TARGETS)


def measure_real_edits() -> Iterator[Measurement]:
    emissions = build_cached_emissions(load_trained_model(), CZECH_DEV_AUDIO)
    draft_transcript = read_transcript(CZECH_DEV_DIRECTORY / "dev.whisper-small.json")
    draft = align_words(emissions, draft_transcript, "cs")
    reference = align_words(emissions, read_manual_transcript(CZECH_DEV_TRANSCRIPT), "cs")
    irregular_spans = [
        (case.start, case.end) for case in load_cases() if case.kind in IRREGULAR_KINDS
    ]
    yield from measure_confidence(draft, reference)
    yield from measure_edit_replay(emissions, draft, reference, irregular_spans)
    yield measure_boundary_drift(emissions, reference)
    yield from measure_incorrect_edits(emissions, reference)


def measure_long_form() -> Iterator[Measurement]:
    yield from measure_imperfect_transcript(load_trained_model())
    yield from measure_four_hours(load_trained_model())


ACCURACY_ROWS: dict[str, Callable[[], Iterator[Measurement]]] = {
    "calls": partial(measure_self_trained_verdicts, CALLS),
    "czech": partial(measure_self_trained_verdicts, CZECH),
    "czech-trained": partial(measure_trained_verdicts, CZECH),
    "kichwa": partial(measure_self_trained_verdicts, KICHWA),
    "kichwa-trained": partial(measure_trained_verdicts, KICHWA),
    "meetings": measure_meetings,
    "tape": measure_old_tape,
    "edits": measure_real_edits,
    "timit": lambda: measure_timit_boundaries(load_alignment_model("en")),
}
ROWS = ACCURACY_ROWS | {
    "verdict-time": lambda: measure_verdict_time(
        build_cached_emissions(load_trained_model(), CZECH_DEV_AUDIO)
    ),
    "speed": lambda: measure_emission_speed(load_alignment_model("en")),
    "long-form": measure_long_form,
    "mfa": measure_mfa,
}


def run_benchmark() -> Iterator[Measurement]:
    for measure_row in ROWS.values():
        yield from measure_row()

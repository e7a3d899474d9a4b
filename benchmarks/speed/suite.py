"""`python -m benchmarks speed`: each job through its real interface, beside a peer or 0.1.0."""

from collections.abc import Callable, Iterator

from benchmarks.harness.measurement import Measurement
from benchmarks.speed.alignment import measure_alignment_accuracy, measure_alignment_speed
from benchmarks.speed.corpus import measure_corpus_commands
from benchmarks.speed.encoders import measure_encoders
from benchmarks.speed.first_minutes import measure_first_verdict, measure_retraining
from benchmarks.speed.scoring import measure_long_piece

ROWS: dict[str, Callable[[], Iterator[Measurement]]] = {
    "encoders": measure_encoders,
    "align": measure_alignment_speed,
    "align-accuracy": measure_alignment_accuracy,
    "first-verdict": measure_first_verdict,
    "retraining": measure_retraining,
    "corpus": measure_corpus_commands,
    "scoring": measure_long_piece,
}


def run_benchmark() -> Iterator[Measurement]:
    for measure_row in ROWS.values():
        yield from measure_row()

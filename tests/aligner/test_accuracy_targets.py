import pytest

from aligner.acoustic.cache import CachedEmissions
from aligner.types import Passage
from aligner.verification.verifier import verify_passage
from benchmarks.aligner.suite import ACCURACY_ROWS
from benchmarks.harness.models import EMISSION_CACHE, build_typed_tokens, load_alignment_model

pytestmark = [pytest.mark.verify, pytest.mark.usefixtures("shared_data_directory")]

# The targets that the benchmark reports as missed: see "Verdicts" in docs/figures.md. Each must
# stay within the 95% interval of the figure there, whose worse end is given here.
MISSED_TARGET_LIMITS = {
    "english/calls, no manual data: other not accepted (%)": 95.0,
    "english/calls, no manual data: add not accepted (%)": 94.0,
    "english/calls, no manual data: near not accepted (%)": 72.9,
    "english/calls, no manual data: machine not accepted (%)": 25.5,
    "kichwa, no manual data: correct rejected (%)": 4.4,
    "kichwa, no manual data: correct not accepted (%)": 11.6,
    "kichwa, no manual data: near not accepted (%)": 34.8,
    "kichwa, trained: correct not accepted (%)": 7.8,
    "kichwa, trained: near not accepted (%)": 55.1,
    "AMI: correct not accepted (%)": 25.6,
    "AMI, overlaps and fillers unknown: correct rejected (%)": 12.8,
    "czech, no manual data: correct not accepted (%)": 7.7,
    "czech, trained: correct rejected (%)": 1.9,
    "czech, trained: correct not accepted (%)": 6.7,
    "replayed edits: rejected (%)": 5.8,
    "replayed edits: not accepted (%)": 14.0,
    "replayed edits in regular lines: rejected (%)": 3.7,
}


def is_acceptable(measurement):
    if (limit := MISSED_TARGET_LIMITS.get(measurement.name)) is None:
        return measurement.meets_target is not False
    return measurement.value <= limit if measurement.lower_is_better else measurement.value >= limit


@pytest.mark.parametrize("row_name", ACCURACY_ROWS)
def test_aligner_meets_accuracy_targets(row_name):
    assert [item for item in ACCURACY_ROWS[row_name]() if not is_acceptable(item)] == []


def test_bootstrap_model_selects_the_spoken_reading_of_a_numeral(demo_audio):
    """The tests' small model scores "three twelve" within one nat of it."""
    emissions = CachedEmissions(load_alignment_model("en"), demo_audio, "demo", EMISSION_CACHE)
    tokens = build_typed_tokens(["There", "are", "312", "reels", "in", "all."], "en")
    result = verify_passage(emissions, Passage(17.1, 20.2, tokens))
    assert result.words[2].spoken.startswith("three hundred")

"""The real transducer on the first block of the demo recording."""

import subprocess
import sys
from dataclasses import replace

import pytest

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.fillers import build_fillers
from aligner.pretrained import PARAKEET_MODEL
from aligner.types import Passage, Verdict
from aligner.verification.transducer_features import TRANSDUCER_FEATURE_NAMES
from aligner.verification.verifier import analyze_passage, verify_passage
from audio.source import InMemoryAudio
from benchmarks.harness.models import build_typed_tokens
from tests.tiny_aligner import get_tiny_model_directory

EXCERPT_SECONDS = 28
VOICES_SPAN, REELS_SPAN = (13.5, 16.1), (17.2, 19.6)
VERIFY_FROM_CACHE_SCRIPT = f"""
import dataclasses, sys, types
from pathlib import Path
from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.types import Passage
from aligner.verification.verifier import analyze_passage
model = dataclasses.replace(AlignerModel.load(Path(sys.argv[1])), transducer="{PARAKEET_MODEL}")
audio = types.SimpleNamespace(duration={EXCERPT_SECONDS})
source = CachedEmissions(model, audio, "demo", BlockCache(Path(sys.argv[2]), 10**8))
analysis = analyze_passage(source, Passage(13.5, 14.0, []))
print(analysis.features.transducer.rows[0, 0], "torch" in sys.modules)
"""


@pytest.fixture(scope="module")
def emission_cache(tmp_path_factory):
    return BlockCache(tmp_path_factory.mktemp("emissions"), 10**8)


@pytest.fixture(scope="module")
def source(bootstrap_model, demo_audio, emission_cache):
    model = replace(bootstrap_model, transducer=PARAKEET_MODEL)
    audio = InMemoryAudio(demo_audio.read(0, EXCERPT_SECONDS))
    emissions = CachedEmissions(model, audio, "demo", emission_cache)
    emissions.prefetch_emissions(0, EXCERPT_SECONDS)
    return emissions


def build_passage(text, span=VOICES_SPAN, **fields):
    return Passage(*span, build_typed_tokens(text.split(), "en"), **fields)


def find_deficits(source, passage):
    """Return the nonzero deficits and the unavailable rows, both by interleaved index."""
    rows, is_available = analyze_passage(source, passage).features.transducer
    deficits = rows[:, TRANSDUCER_FEATURE_NAMES.index("deficit")].tolist()
    nonzero_deficits = {index: deficit for index, deficit in enumerate(deficits) if deficit}
    return nonzero_deficits, (~is_available).nonzero()[0].tolist()


def test_transducer_features(source, emission_cache, english_lexicon, subtests):
    """One test, so that only one process loads the encoder."""
    with subtests.test("case, punctuation and spacing are not differences"):
        assert find_deficits(source, build_passage("no-body KNEW, whose voices they held")) == (
            {},
            [],
        )

    with subtests.test("a similar word has a deficit, and is not accepted"):
        passage = build_passage("Nobody knew whose choices they held.")
        deficits, _ = find_deficits(source, passage)
        assert list(deficits) == [7]
        assert deficits[7] > 8
        result = verify_passage(source, passage)
        assert (result.verdict is Verdict.ACCEPTED, result.problem.index) == (False, 3)

    with subtests.test("a missing word gives its gap a deficit"):
        deficits, _ = find_deficits(source, build_passage("Nobody knew whose voices held."))
        assert list(deficits) == [8]
        assert deficits[8] > 4

    with subtests.test("a numeral in words is left to the heads"):
        passage = build_passage("There are three hundred and twelve reels in all.", REELS_SPAN)
        _, unavailable_indices = find_deficits(source, passage)
        assert {5, 7, 9, 11} <= set(unavailable_indices)

    with subtests.test("a respelled word is left to the heads, and accepted"):
        passage = build_passage("Nobody knew whose Vojsyz they held.")
        pronunciations = english_lexicon.pronounce_respelling("Vojsyz", "voices")
        passage.tokens[3] = replace(passage.tokens[3], pronunciations=pronunciations)
        assert find_deficits(source, passage) == ({}, [6, 7, 8])
        assert verify_passage(source, passage).verdict is Verdict.ACCEPTED

    with subtests.test("a filler that was not said is accepted"):
        fillers = build_fillers(english_lexicon)
        passage = build_passage("Um, nobody knew whose voices they held.", fillers=fillers)
        assert find_deficits(source, passage) == ({}, [])
        assert verify_passage(source, passage).verdict is Verdict.ACCEPTED

    with subtests.test("cached output is scored without torch"):
        arguments = [get_tiny_model_directory("en"), emission_cache.directory]
        command = [sys.executable, "-c", VERIFY_FROM_CACHE_SCRIPT, *arguments]
        assert subprocess.check_output(command, text=True).split() == ["1.0", "False"]

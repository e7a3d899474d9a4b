from dataclasses import replace

import numpy as np
import pytest

from aligner.acoustic.block_cache import BlockCache
from aligner.acoustic.cache import CachedEmissions
from aligner.fillers import build_fillers
from aligner.tokenization import build_tokens
from aligner.types import Passage, ProblemKind, Verdict
from aligner.verification.verifier import verify_passage
from audio.decode import SAMPLE_RATE
from audio.source import InMemoryAudio
from tests.aligner.synthetic_emissions import make_tokens, synthesize_emissions
from timedtext.records import Check, Origin, Word

SENTENCE = "Nobody knew whose voices they held."


@pytest.fixture(scope="module", params=[0, 0.002], ids=["digital silence", "hiss"])
def verify_text(request, bootstrap_model, demo_audio, english_lexicon, tmp_path_factory):
    """A function that verifies text against a sentence of 3 s, followed by 6 s without speech."""
    samples = np.pad(demo_audio.read(13.3, 16.3), (0, 6 * SAMPLE_RATE))
    noise = request.param * np.random.default_rng(0).standard_normal(len(samples))
    audio = InMemoryAudio((samples + noise).astype(np.float32))
    cache = BlockCache(tmp_path_factory.mktemp("emissions"), 10**8)
    source = CachedEmissions(bootstrap_model, audio, "sentence", cache)

    def verify_span(text, start, end):
        words = [Word(token, 0, 0, origin=Origin.TYPED, timed=False) for token in text.split()]
        tokens, fillers = build_tokens(words, english_lexicon), build_fillers(english_lexicon)
        return verify_passage(source, Passage(start, end, tokens, fillers=fillers))

    return verify_span


@pytest.mark.parametrize("text", ["a", "um", "the", "Thank you.", "so we went to the sea"])
def test_no_word_over_silence_is_accepted(verify_text, text):
    result = verify_text(text, 5, 7)
    assert result.verdict is not Verdict.ACCEPTED
    assert Check.ACCEPTED not in {word.check for word in result.words}


def test_speech_next_to_silence_is_accepted_with_a_mark_for_the_pause(verify_text):
    assert verify_text(f"{SENTENCE} [pause]", 0, 7).verdict is Verdict.ACCEPTED


def test_phones_that_the_model_emits_without_a_signal_do_not_count():
    source = synthesize_emissions("___ marta ___ vezla ___")
    passage = Passage(0.2, 1.4, make_tokens("marta vezla"))
    assert verify_passage(source, passage).verdict is Verdict.ACCEPTED
    levels = np.where(np.arange(source.frame_count) < 38, -20, -120).astype(np.float32)
    result = verify_passage(replace(source, levels=levels), passage)
    assert (result.verdict, result.problem.kind) == (Verdict.FLAGGED, ProblemKind.EXTRA)
    assert [word.check for word in result.words] == [Check.ACCEPTED, Check.FLAGGED]

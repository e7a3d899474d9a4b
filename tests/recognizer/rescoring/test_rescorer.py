import numpy as np

from aligner.acoustic.emissions import Emissions, PrecomputedEmissions
from aligner.checkpoint import AlignerModel
from aligner.frames import FRAMES_PER_SECOND
from aligner.training.calibration import BOOTSTRAP_THRESHOLDS
from recognizer.rescoring.rescorer import Rescorer
from tests.recognizer.synthetic_emissions import synthesize_log_probs
from timedtext.records import Segment, Transcript, Word


def test_spelling_is_corrected_only_toward_the_audio(czech_language_model, czech_lexicon):
    rescorer = Rescorer(czech_language_model, czech_lexicon)
    model = AlignerModel("none", czech_lexicon.language.inventory, {}, BOOTSTRAP_THRESHOLDS)

    def rescore_text(hypothesis, reference):
        log_probs = synthesize_log_probs(czech_lexicon, reference)
        emissions = Emissions(log_probs, np.zeros((2 * len(log_probs), 1), np.float32))
        words = tuple(
            Word(occurrence, index / 9, (index + 1) / 9, confidence=0.6)
            for index, occurrence in enumerate(hypothesis.split())
        )
        draft = Transcript((Segment(0, len(log_probs) / FRAMES_PER_SECOND, words),))
        source = PrecomputedEmissions(model, emissions)
        return rescorer.rescore_transcript(draft, source).segments[0].text

    hypothesis = "„Přyšel karl, tento krát jenáš 1945.“"
    reference = "přišel karel tentokrát je náš 1945"
    assert rescore_text(hypothesis, reference) == "„Přišel Karel, tentokrát je náš 1945.“"
    assert rescore_text("Ta vota teče", "ta voda teče") == "Ta voda teče"
    assert rescore_text("Ta vota teče", "ta bota teče") == "Ta bota teče"
    assert rescore_text("Pak přišel Zblebt", "pak přišel zblebt") == "Pak přišel Zblebt"

"""The entry point of voting."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from lexicon import languages
from lexicon.exceptions import LexiconError
from lexicon.verbalization import Verbalizer
from recognizer.exceptions import VotingError
from recognizer.lm.frequencies import load_general_vocabulary
from recognizer.voting.assembly import assemble_transcript
from recognizer.voting.decisions import decide_slots, load_weights
from recognizer.voting.features import Evidence
from recognizer.voting.slots import build_slots
from recognizer.voting.spoken_forms import align_spoken_forms
from recognizer.voting.systems import build_systems
from timedtext.records import Transcript

if TYPE_CHECKING:
    from aligner.acoustic.emissions import EmissionSource
    from lexicon.dictionary import Lexicon


class Acoustics(NamedTuple):
    """The aligner's emissions for the recording, and the lexicon of its model."""

    source: EmissionSource
    lexicon: Lexicon


def combine_transcripts(
    transcripts: Sequence[Transcript], language: str = "", acoustics: Acoustics | None = None
) -> Transcript:
    """Return the transcript that wins the vote in each slot, with a confidence for every word.

    `transcripts` are of one recording, the most accurate system first. `language` is a code, by
    default the first one that a transcript has. It selects numeral readings and word frequencies.
    """
    if len(transcripts) < 2:
        raise VotingError(
            "Voting needs at least two transcripts, not %(count)s.", count=len(transcripts)
        )
    language = language or next(filter(None, (item.language for item in transcripts)), "")
    nonempty = [item for item in transcripts if any(segment.words for segment in item.segments)]
    # A system without any words abstains, unless most systems have none.
    if 2 * len(nonempty) < len(transcripts):
        empty = next(item for item in transcripts if not any(item.iter_words()))
        return replace(empty, language=language)
    if len(nonempty) == 1:
        return replace(nonempty[0], language=language)
    evidence = collect_evidence(nonempty, language, acoustics)
    decisions = list(decide_slots(evidence, load_weights(evidence.label)))
    return assemble_transcript(evidence.systems, decisions, language)


def collect_evidence(
    transcripts: Sequence[Transcript], language: str, acoustics: Acoustics | None = None
) -> Evidence:
    """Align `transcripts`, and gather what the tie-breaker needs."""
    systems = build_systems(transcripts)
    verbalizer = acoustics.lexicon.language.verbalizer if acoustics else _load_verbalizer(language)
    slots = list(build_slots(align_spoken_forms([item.tokens for item in systems], verbalizer)))
    acoustic_costs = None
    if acoustics:
        if not any(system.time_resolution for system in systems):
            raise VotingError("The audio cannot be used, because no transcript has times.")
        from recognizer.voting.acoustics import compute_acoustic_costs  # Imports Numba.

        acoustic_costs = list(compute_acoustic_costs(slots, systems, *acoustics))
    use_confidences = all(system.has_confidences for system in systems)
    vocabulary = load_general_vocabulary(language)
    return Evidence(systems, slots, vocabulary, acoustic_costs, use_confidences)


def _load_verbalizer(language: str) -> Verbalizer:
    """Fall back to Unicode's number rules: a recognizer may know a language that eSpeak lacks."""
    try:
        return languages.load(language).verbalizer if language else Verbalizer("")
    except LexiconError:
        return Verbalizer(language)

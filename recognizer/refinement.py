"""Turns the drafts of one or more systems into one transcript, by rescoring and voting."""

from collections.abc import Sequence

from aligner.acoustic.cache import CachedEmissions
from aligner.progress import ignore_progress, scale_progress
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from recognizer.rescoring.rescorer import Rescorer
from recognizer.voting.combination import Acoustics, combine_transcripts
from timedtext.records import Transcript


def refine_drafts(
    drafts: Sequence[Transcript],
    emissions: CachedEmissions,
    lexicon: Lexicon,
    rescorer: Rescorer | None = None,
    progress: ProgressCallback = ignore_progress,
) -> Transcript:
    """Rescore each of `drafts`, then vote if there are several. The first is the most accurate."""
    if len(drafts) == 1:
        [draft] = drafts
        return rescorer.rescore_transcript(draft, emissions, progress) if rescorer else draft
    # Voting reports no progress, so the emissions that it reads are computed beforehand.
    emissions.prefetch_emissions(0, emissions.audio.duration, scale_progress(progress, 0, 0.5))
    if rescorer:
        share = 0.5 / len(drafts)
        drafts = [
            rescorer.rescore_transcript(
                draft, emissions, scale_progress(progress, 0.5 + n * share, 0.5 + (n + 1) * share)
            )
            for n, draft in enumerate(drafts)
        ]
    return combine_transcripts(drafts, acoustics=Acoustics(emissions, lexicon))

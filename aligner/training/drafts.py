"""Drafts as training data for the heads."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from aligner.acoustic.cache import CachedEmissions
from aligner.frames import BLOCK_FRAMES
from aligner.progress import ignore_progress
from aligner.tokenization import build_tokens
from aligner.training.packing import TrainingSpan
from aligner.transcript import align_transcript
from aligner.transducer.greedy import extract_words
from aligner.transducer.network import load_transducer
from audio.source import AudioSource
from lexicon.dictionary import Lexicon
from timedtext.records import Segment, Transcript, Word

# A word with a lower confidence is left out of training, and ends its span.
MIN_DRAFT_CONFIDENCE = 0.3
MIN_DRAFT_SPAN_SECONDS = 0.4
# A longer pause starts a new segment.
MAX_PAUSE_SECONDS = 0.4


def build_draft_spans(
    audio: AudioSource, words: Sequence[Word], lexicon: Lexicon
) -> Iterator[TrainingSpan]:
    """Yield the runs of probably correct words among consecutive, aligned `words`."""
    for is_usable, group in groupby(build_tokens(words, lexicon), lambda t: _is_usable(t.word)):
        tokens = list(group)
        start, end = tokens[0].word.start, tokens[-1].word.end
        if is_usable and end - start >= MIN_DRAFT_SPAN_SECONDS:
            yield TrainingSpan(audio, start, end, tokens, is_draft=True)


def transcribe_draft_spans(
    source: CachedEmissions, block_index: int, lexicon: Lexicon
) -> list[TrainingSpan]:
    """Return spans from the transducer's own hypothesis of a block."""
    start_frame = block_index * BLOCK_FRAMES
    output = source.get_transducer_output(start_frame, start_frame + BLOCK_FRAMES)
    if output is None:
        return []
    word_groups: list[list[Word]] = []
    for item in extract_words(load_transducer(source.model.transducer), output):
        word = Word(item.text, max(item.start, 0), item.end, confidence=item.probability)
        if not word_groups or word.start - word_groups[-1][-1].end > MAX_PAUSE_SECONDS:
            word_groups.append([])
        word_groups[-1].append(word)
    segments = (Segment(words[0].start, words[-1].end, tuple(words)) for words in word_groups)
    draft = align_transcript(source, Transcript(tuple(segments)), lexicon, ignore_progress)
    return [
        span
        for segment in draft.segments
        for span in build_draft_spans(source.audio, segment.words, lexicon)
    ]


def _is_usable(word: Word) -> bool:
    return bool(word.phones) and (word.confidence or 0) >= MIN_DRAFT_CONFIDENCE

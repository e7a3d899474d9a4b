"""Transcribes a recording by beam search over the aligner's CTC emissions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from aligner.acoustic.cache import CachedEmissions
from aligner.acoustic.emissions import BLANK
from aligner.array_types import Float32Array
from aligner.frames import FRAMES_PER_SECOND, round_to_frame
from aligner.progress import ignore_progress, scale_progress
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from recognizer.ctc.beam_search import find_best_path
from recognizer.ctc.lexicon_trie import NONE, build_trie
from recognizer.lm.model import (
    CONTINUATION_PREFIX,
    MAX_VARIANT_COUNT,
    WORD_START_PREFIX,
    LanguageModel,
)
from recognizer.lm.ngram import UNKNOWN_ID
from recognizer.vad import segment_at_pauses
from timedtext.records import Segment, Transcript, Word

# The least probable words beyond this many with one pronunciation are left out of the search.
MAX_HOMOPHONE_COUNT = 6
# Consecutive frames whose blank is more probable than this are searched as one frame.
BLANK_SKIP_LOG_PROB = np.log(0.999)
VAD_PROGRESS_FRACTION = 0.1


class CtcDecoder:
    def __init__(self, model: LanguageModel, lexicon: Lexicon, inventory: tuple[str, ...]) -> None:
        """Search the model's vocabulary, plus the words added to `lexicon` since its training."""
        self._capitalized_forms = model.capitalized_forms
        self._language_code = lexicon.language.code
        self._ngram_tables = tuple(model.ngram_tables)
        word_ids = {word: word_id for word_id, word in enumerate(model.vocabulary)}
        entries = list(_iter_entries(model, lexicon, inventory))
        self._entry_words = [word for word, _ in entries]
        self._trie = build_trie(
            [columns for _, columns in entries],
            [word_ids.get(word, UNKNOWN_ID) for word in self._entry_words],
            model.ngram_tables[0].log_probs,
        )

    def transcribe_audio(
        self, source: CachedEmissions, progress: ProgressCallback = ignore_progress
    ) -> Transcript:
        """Return one segment per speech region. Speech without text is an empty segment."""
        vad_progress = scale_progress(progress, 0, VAD_PROGRESS_FRACTION)
        decoding_progress = scale_progress(progress, VAD_PROGRESS_FRACTION, 1)
        segments = []
        for segment in segment_at_pauses(source.audio, vad_progress).segments:
            start_frame, end_frame = round_to_frame(segment.start), round_to_frame(segment.end)
            log_probs = source.get_emissions(start_frame, end_frame).ctc_log_probs
            words = self.decode_words(log_probs, start_frame)
            segments.append(Segment(words[0].start, words[-1].end, words) if words else segment)
            decoding_progress(segment.end / source.audio.duration)
        progress(1.0)
        return Transcript(tuple(segments), self._language_code)

    def decode_words(self, log_probs: Float32Array, frame_offset: int) -> tuple[Word, ...]:
        """Decode `log_probs` of shape (frame_count, class_count), starting at `frame_offset`."""
        words: list[Word] = []
        for entry, frames, probabilities in self._iter_best_entries(log_probs):
            letters = entry.lstrip(WORD_START_PREFIX + CONTINUATION_PREFIX)
            start = (frame_offset + frames[0]) / FRAMES_PER_SECOND
            end = (frame_offset + frames[-1] + 1) / FRAMES_PER_SECOND
            if entry.startswith(CONTINUATION_PREFIX) and words:
                words[-1] = replace(words[-1], occurrence=words[-1].occurrence + letters, end=end)
            else:
                words.append(Word(letters, start, end, confidence=float(probabilities.mean())))
        return tuple(
            replace(word, occurrence=self._capitalized_forms.get(word.occurrence, word.occurrence))
            for word in words
        )

    def _iter_best_entries(
        self, log_probs: Float32Array
    ) -> Iterator[tuple[str, list[int], Float32Array]]:
        """Yield each word or subword, with its non-blank frames and their phone probabilities."""
        is_blank = log_probs[:, BLANK] > BLANK_SKIP_LOG_PROB
        searched_frames = np.flatnonzero(~(is_blank & np.r_[False, is_blank[:-1]]))
        columns, entries = find_best_path(
            log_probs[searched_frames].astype(np.float32), self._trie, self._ngram_tables
        )
        start = 0
        for completion_index in np.flatnonzero(entries != NONE).tolist():
            # The last phone lasts until the column changes.
            end = completion_index + 1
            while end < len(columns) and columns[end] == columns[completion_index]:
                end += 1
            indices = start + np.flatnonzero(columns[start:end] != BLANK)
            frames = searched_frames[indices]
            probabilities = np.exp(log_probs[frames, columns[indices]])
            yield self._entry_words[entries[completion_index]], frames.tolist(), probabilities
            start = end


def _iter_entries(
    model: LanguageModel, lexicon: Lexicon, inventory: tuple[str, ...]
) -> Iterator[tuple[str, list[int]]]:
    """Yield a word and its emission columns for each pronunciation that is searched."""
    variants_by_word = dict(zip(model.vocabulary, model.pronunciations, strict=True))
    log_probs = dict(zip(model.vocabulary, model.ngram_tables[0].log_probs, strict=True))
    for word in lexicon.wordforms:
        if len(word.split()) == 1 and word[0].isalnum():
            phone_variants = lexicon.get_phone_variants(word)[:MAX_VARIANT_COUNT]
            variants_by_word[word] = [" ".join(phones) for phones in phone_variants]
    columns_by_phone = {phone: column for column, phone in enumerate(inventory, BLANK + 1)}
    homophones = defaultdict(list)
    for word, variants in variants_by_word.items():
        for variant in variants:
            homophones[variant].append(word)
    for variant, words in homophones.items():
        columns = [
            columns_by_phone[phone] for phone in variant.split() if phone in columns_by_phone
        ]
        if columns:
            words.sort(key=lambda word: -log_probs.get(word, 0))
            yield from ((word, columns) for word in words[:MAX_HOMOPHONE_COUNT])

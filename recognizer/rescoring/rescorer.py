"""Replaces doubtful words of a Whisper draft with better-scoring vocabulary words.

Whisper often transcribes phonetically, and produces a word that does not exist. Each such or
low-confidence word, alone and paired with a neighbor, is compared with similarly spelled candidates
by a linear model over acoustic, language model and spelling features.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.acoustic.emissions import EmissionSource
from aligner.alignment.costs import WILDCARD_COLUMN, compute_frame_costs
from aligner.alignment.viterbi import find_viterbi_path
from aligner.frames import round_to_frame
from aligner.progress import ignore_progress
from audio.types import ProgressCallback
from lexicon.dictionary import Lexicon
from lexicon.verbalization import is_written_out
from lexicon.vocabulary import load_lemma_dictionary
from recognizer.lm.model import LanguageModel
from recognizer.lm.ngram import UNKNOWN_ID, compute_ngram_log_prob
from recognizer.rescoring.acoustics import (
    MARGIN_SECONDS,
    build_word_slots,
    compute_alignment_cost,
    insert_pauses,
)
from recognizer.rescoring.candidates import Candidate, CandidateIndex
from recognizer.rescoring.formatting import format_replacement
from timedtext.records import Segment, Transcript, Word

# A vocabulary word with at least this confidence is not rescored.
MIN_TRUSTED_CONFIDENCE = 0.9
# Allows for a phone that Whisper missed at either end of a segment.
EDGE_MARGIN_FRAMES = 4
# The log10 probability of a word that the language model lacks.
OOV_LOG_PROB = -8.5


class CandidateFeatures(NamedTuple):
    """Compares a candidate with the draft words that it would replace."""

    # The candidate's gain in CTC log-likelihood (nats), and in language model log10 probability.
    acoustic_gain: float
    lm_gain: float
    # The draft words that are out of vocabulary, and their total length.
    oov_word_count: float
    oov_letter_count: float
    edit_distance: float
    added_word_count: float
    # log(1 - p) and log(p), where p is Whisper's lowest confidence in the draft words.
    log_error_probability: float
    log_confidence: float
    intercept: float = 1.0


# `python -m benchmarks.fitting.rescorer` fits these.
FEATURE_WEIGHTS = CandidateFeatures(0.32, 1.03, -0.18, 0.2, -0.71, 0.72, 0.39, 0.71, -0.44)


class Replacement(NamedTuple):
    # The segment's words that `words` would replace.
    word_indices: range
    words: Candidate
    features: CandidateFeatures

    @property
    def score(self) -> float:
        """The log-odds that the candidate is better than the draft words."""
        return float(np.dot(FEATURE_WEIGHTS, self.features))


class Rescorer:
    def __init__(self, model: LanguageModel, lexicon: Lexicon) -> None:
        self._model, self._lexicon = model, lexicon
        self._word_ids = {word: word_id for word_id, word in enumerate(model.vocabulary)}
        most_probable_first = np.argsort(-model.ngram_tables[0].log_probs)
        vocabulary = chain(
            lexicon.wordforms,
            (model.vocabulary[word_id] for word_id in most_probable_first),
            (word for word in load_lemma_dictionary(lexicon.language.code) if word == word.lower()),
        )
        self._candidate_index = CandidateIndex(filter(_is_alphabetic_word, vocabulary))

    def rescore_transcript(
        self,
        transcript: Transcript,
        source: EmissionSource,
        progress: ProgressCallback = ignore_progress,
    ) -> Transcript:
        segments: list[Segment] = []
        for segment in transcript.segments:
            progress(len(segments) / len(transcript.segments))
            replacements = list(self.propose_replacements(segment, source))
            segments.append(self.apply_replacements(segment, replacements))
        progress(1.0)
        return replace(transcript, segments=tuple(segments))

    def apply_replacements(self, segment: Segment, replacements: Sequence[Replacement]) -> Segment:
        """Greedily apply the non-overlapping replacements that have a positive score."""
        output_words: list[Sequence[Word]] = [(word,) for word in segment.words]
        replaced_indices: set[int] = set()
        for replacement in sorted(replacements, key=lambda replacement: -replacement.score):
            indices = replacement.word_indices
            if replacement.score > 0 and replaced_indices.isdisjoint(indices):
                replaced_indices.update(indices)
                draft_words = segment.words[indices.start : indices.stop]
                for index in indices:
                    output_words[index] = ()
                output_words[indices.start] = self._build_words(draft_words, replacement)
        return replace(segment, words=tuple(chain.from_iterable(output_words)))

    def propose_replacements(
        self, segment: Segment, source: EmissionSource
    ) -> Iterator[Replacement]:
        """Yield every candidate that can be aligned, grouped by the words that it replaces."""
        words = segment.words
        spans = self._select_spans(words)
        if not spans:
            return
        inventory = source.model.inventory
        start_frame = round_to_frame(segment.start - MARGIN_SECONDS)
        emissions = source.get_emissions(start_frame, round_to_frame(segment.end + MARGIN_SECONDS))
        costs = compute_frame_costs(emissions.ctc_log_probs).matrix
        slots = build_word_slots([word.occurrence for word in words], self._lexicon, inventory)
        path = find_viterbi_path(costs, insert_pauses(slots, WILDCARD_COLUMN))
        if path is None:
            return
        wordforms = [word.wordform for word in words]
        queries = ["".join(wordforms[span.start : span.stop]) for span in spans]
        candidate_lists = self._candidate_index.find_candidates(queries)
        for span, query, candidates in zip(spans, queries, candidate_lists, strict=True):
            start, stop = span.start, span.stop
            # The adjacent words are aligned too, so that the boundaries can move.
            context_start, context_stop = max(start - 1, 0), min(stop + 1, len(words))
            local_costs = costs[_get_context_frames(path.boundaries, span, len(words))]
            left_slots, right_slots = slots[context_start:start], slots[stop:context_stop]
            draft = tuple(wordforms[start:stop])
            history, continuation = wordforms[max(start - 2, 0) : start], wordforms[stop : stop + 2]
            draft_cost = compute_alignment_cost(local_costs, slots[context_start:context_stop])
            draft_log_prob = self._compute_log_prob(history, [*draft, *continuation])
            oov_words = [wordform for wordform in draft if wordform not in self._candidate_index]
            confidence = min(word.confidence or 0 for word in words[start:stop])
            confidence = min(max(confidence, 0.01), 0.999)
            for candidate in candidates:
                if candidate == draft:
                    continue
                candidate_slots = build_word_slots(candidate, self._lexicon, inventory)
                cost = compute_alignment_cost(
                    local_costs, [*left_slots, *candidate_slots, *right_slots]
                )
                if cost == math.inf:
                    continue
                log_prob = self._compute_log_prob(history, [*candidate, *continuation])
                features = CandidateFeatures(
                    acoustic_gain=draft_cost - cost,
                    lm_gain=log_prob - draft_log_prob,
                    oov_word_count=len(oov_words),
                    oov_letter_count=sum(map(len, oov_words)),
                    edit_distance=Levenshtein.distance(query, "".join(candidate)),
                    added_word_count=len(candidate) - len(draft),
                    log_error_probability=math.log(1 - confidence),
                    log_confidence=math.log(confidence),
                )
                yield Replacement(span, candidate, features)

    def _select_spans(self, words: Sequence[Word]) -> list[range]:
        """Return the single words and unpunctuated pairs that contain a doubtful word."""
        wordforms = [word.wordform for word in words]
        is_doubtful = [
            wordform not in self._candidate_index or (word.confidence or 0) < MIN_TRUSTED_CONFIDENCE
            for wordform, word in zip(wordforms, words, strict=True)
        ]
        return [
            range(start, start + length)
            for length in (1, 2)
            for start in range(len(words) - length + 1)
            if any(is_doubtful[start : start + length])
            and all(map(_is_alphabetic_word, wordforms[start : start + length]))
            and (length == 1 or words[start].occurrence[-1].isalpha())
        ]

    def _compute_log_prob(self, history: Sequence[str], wordforms: Sequence[str]) -> float:
        """Return the log10 probability of `wordforms` after `history`."""
        word_ids = [self._word_ids.get(word, UNKNOWN_ID) for word in (*history, *wordforms)]
        tables = self._model.ngram_tables
        return sum(
            OOV_LOG_PROB
            if word_ids[index] == UNKNOWN_ID
            else compute_ngram_log_prob(tables, word_ids[max(index - 2, 0) : index + 1])
            for index in range(len(history), len(word_ids))
        )

    def _build_words(self, draft_words: Sequence[Word], replacement: Replacement) -> list[Word]:
        """Return the new words, with the draft's time span, initial capital and punctuation."""
        first_word, last_word = draft_words[0], draft_words[-1]
        forms = [self._model.capitalized_forms.get(word, word) for word in replacement.words]
        occurrences = format_replacement(draft_words, forms)
        offsets = np.cumsum([0, *map(len, occurrences)])
        times = first_word.start + (last_word.end - first_word.start) * offsets / offsets[-1]
        confidence = 1 / (1 + math.exp(-replacement.score))
        return [
            Word(occurrence, start, end, confidence=confidence)
            for occurrence, (start, end) in zip(
                occurrences, pairwise(times.round(3).tolist()), strict=True
            )
        ]


def _is_alphabetic_word(wordform: str) -> bool:
    return is_written_out(wordform) and wordform[0].isalpha() and " " not in wordform


def _get_context_frames(slot_boundaries: Sequence[int], span: range, word_count: int) -> slice:
    """Return the frames of the words in `span` and of their adjacent words."""
    start_frame = slot_boundaries[2 * max(span.start - 1, 0) + 1]
    end_frame = slot_boundaries[2 * min(span.stop + 1, word_count)]
    if span.start == 0:
        start_frame -= EDGE_MARGIN_FRAMES
    if span.stop == word_count:
        end_frame += EDGE_MARGIN_FRAMES
    return slice(max(start_frame, 0), end_frame)

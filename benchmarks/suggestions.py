"""Alternatives of doubtful words and repetitions of names, on real drafts of czech/dev."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from aligner.acoustic.cache import CachedEmissions
from aligner.checkpoint import AlignerModel
from aligner.progress import ignore_progress
from aligner.transcript import align_transcript
from benchmarks.harness.drafts import PARAKEET, TURBO, load_draft
from benchmarks.harness.measurement import Measurement
from benchmarks.harness.models import (
    CZECH_DEV_AUDIO,
    build_cached_emissions,
    get_or_create_artifact,
    load_lexicon,
    load_self_trained_model,
    read_manual_transcript,
)
from benchmarks.harness.proportions import measure_proportion
from benchmarks.voting import DOUBTFUL_THRESHOLD
from recognizer.suggestions.alternatives import MAX_ALTERNATIVE_COUNT, find_alternatives
from recognizer.suggestions.repetitions import Name, extract_names, find_repetitions
from recognizer.suggestions.vocabulary import Vocabulary
from scoring.diff import compute_hunks
from timedtext.formats.registry import read_transcript, write_transcript
from timedtext.records import Origin, Word
from timedtext.tokenizer import join_occurrences, to_wordform, tokenize

LANGUAGE_CODE = "cs"
# A replacement is judged with this many words of context on each side of its hunk.
CONTEXT_WORD_COUNT = 2


class Correction(NamedTuple):
    """The first correction of a name, and the draft after it."""

    name: Name
    sentences: list[Sequence[Word]]
    # The reference's indices of the name's other occurrences that the draft has wrong.
    expected_indices: set[int]


class LabeledDraft:
    """A draft as an import stores it, aligned word by word with its reference."""

    def __init__(self, recognizer_name: str, audio_path: Path, model: AlignerModel) -> None:
        self.lexicon = load_lexicon(LANGUAGE_CODE)
        self.emissions = build_cached_emissions(model, audio_path)
        self.emissions_without_transducer = build_cached_emissions(
            replace(model, transducer=""), audio_path
        )

        def write_aligned_draft(path: Path) -> None:
            draft = load_draft(recognizer_name, audio_path)
            write_transcript(
                align_transcript(self.emissions, draft, self.lexicon, ignore_progress), path
            )

        name = f"{audio_path.stem}-{recognizer_name}-{model.version[:12]}.json"
        draft = read_transcript(get_or_create_artifact(name, write_aligned_draft))
        self.sentences: list[Sequence[Word]] = [segment.words for segment in draft.segments]
        self.vocabulary = Vocabulary(self.lexicon, self.sentences)
        self._offsets = [0, *accumulate(map(len, self.sentences))]
        self._positions = [
            (number, index)
            for number, words in enumerate(self.sentences)
            for index in range(len(words))
        ]
        self._words = list(draft.iter_words())
        reference = read_manual_transcript(audio_path.with_suffix(".vtt"))
        self._reference_words = list(reference.iter_words())
        self._hypothesis = [word.wordform for word in self._words]
        self._reference = [word.wordform for word in self._reference_words]
        self._hunks = compute_hunks(self._hypothesis, self._reference)
        self._hunk_by_index = {index: hunk for hunk in self._hunks for index in hunk.old}

    def list_doubtful_words(self) -> list[tuple[int, int]]:
        """Return the sentence index and the word index of each word that the editor shades."""
        return [
            position
            for position, word in zip(self._positions, self._words, strict=True)
            if word.confidence is not None and word.confidence < DOUBTFUL_THRESHOLD
        ]

    def is_wrong(self, sentence_index: int, index: int) -> bool:
        return self._offsets[sentence_index] + index in self._hunk_by_index

    def locate_in_reference(self, sentence_index: int, span: range, text: str) -> int | None:
        """Return the reference's index of `text`, if replacing `span` with it is a correction.

        It is one if the reference has exactly these words there, and the errors become fewer.
        """
        start, stop = (self._offsets[sentence_index] + index for index in (span.start, span.stop))
        hunks = [self._hunk_by_index[i] for i in range(start, stop) if i in self._hunk_by_index]
        if not hunks:
            return None
        draft_start, reference_start = (
            max(indices.start - CONTEXT_WORD_COUNT, 0) for indices in (hunks[0].old, hunks[0].new)
        )
        draft_stop, reference_stop = (
            indices.stop + CONTEXT_WORD_COUNT for indices in (hunks[-1].old, hunks[-1].new)
        )
        wordforms = list(map(to_wordform, tokenize(text)))
        draft, reference = self._hypothesis, self._reference[reference_start:reference_stop]
        corrected = [*draft[draft_start:start], *wordforms, *draft[stop:draft_stop]]
        error_count = Levenshtein.distance(reference, draft[draft_start:draft_stop])
        if Levenshtein.distance(reference, corrected) >= error_count:
            return None
        offsets = [
            offset
            for offset in range(len(reference))
            if reference[offset : offset + len(wordforms)] == wordforms
        ]
        nearest = min(offsets, key=lambda offset: abs(offset + draft_start - start), default=None)
        return None if nearest is None else reference_start + nearest

    def iter_corrections(self) -> Iterator[Correction]:
        """Yield the first correction of each one-word name, as a volunteer would make it."""
        error_indices = defaultdict(set)
        for hunk in self._hunks:
            for index in hunk.new:
                error_indices[self._reference[index]].add(index)
        corrected_wordforms = set()
        for hunk in self._hunks:
            old_text = join_occurrences(self._words[index].occurrence for index in hunk.old)
            sentences = list(self.sentences)
            for index in hunk.old:
                number, word_index = self._positions[index]
                words = sentences[number] = list(sentences[number])
                words[word_index] = replace(words[word_index], origin=Origin.TYPED)
            names = extract_names(old_text, self._reference_words, hunk.new, self.lexicon)
            for name in names:
                wordform = to_wordform(name.forms[0])
                if len(name.forms) == 1 and wordform not in corrected_wordforms:
                    corrected_wordforms.add(wordform)
                    yield Correction(name, sentences, error_indices[wordform] - {*hunk.new})


@cache
def load_dev_draft(recognizer_name: str) -> LabeledDraft:
    """Use the aligner that a collection has once it has trained itself, with no manual data."""
    model = load_self_trained_model(LANGUAGE_CODE, [CZECH_DEV_AUDIO])
    return LabeledDraft(recognizer_name, CZECH_DEV_AUDIO, model)


def measure_latency(name: str, durations: Sequence[float]) -> Measurement:
    median, high = 1000 * np.percentile(durations, [50, 95])
    return Measurement(f"{name}: median CPU time (ms)", round(median), note=f"p95 {high:.0f}")


def measure_alternatives(
    name: str, draft: LabeledDraft, source: CachedEmissions
) -> Iterator[Measurement]:
    ranks, durations = [], []
    for sentence_index, index in draft.list_doubtful_words():
        if not draft.is_wrong(sentence_index, index):
            continue
        start_time = time.process_time()
        alternatives = find_alternatives(
            draft.sentences[sentence_index], index, source, draft.lexicon, draft.vocabulary
        )
        durations.append(time.process_time() - start_time)
        correct_ranks = (
            rank
            for rank, (span, text, _) in enumerate(alternatives)
            if draft.locate_in_reference(sentence_index, span, text) is not None
        )
        ranks.append(next(correct_ranks, MAX_ALTERNATIVE_COUNT))
    for count in (1, MAX_ALTERNATIVE_COUNT):
        yield measure_proportion(
            f"{name}: correct in the first {count}", (n < count for n in ranks)
        )
    yield measure_latency(name, durations)


def measure_repetitions(
    name: str, draft: LabeledDraft, source: CachedEmissions | None
) -> Iterator[Measurement]:
    is_correct, is_offered, durations = [], [], []
    for correction in draft.iter_corrections():
        start_time = time.process_time()
        repetitions = find_repetitions(
            [correction.name], correction.sentences, source, draft.lexicon
        )
        durations.append(time.process_time() - start_time)
        indices = [
            draft.locate_in_reference(item.sentence_index, item.span, item.text)
            for item in repetitions
        ]
        is_correct += [index is not None for index in indices]
        is_offered += [index in indices for index in correction.expected_indices]
    yield measure_proportion(f"{name}: precision", is_correct)
    yield measure_proportion(f"{name}: recall", is_offered)
    yield measure_latency(f"{name}, {len(durations)} names", durations)


def run_alternatives() -> Iterator[Measurement]:
    for name in (PARAKEET, TURBO):
        draft = load_dev_draft(name)
        yield from measure_alternatives(f"alternatives, {name}", draft, draft.emissions)
    draft = load_dev_draft(TURBO)
    yield from measure_alternatives(
        f"alternatives, {TURBO}, no transducer", draft, draft.emissions_without_transducer
    )


def run_repetitions() -> Iterator[Measurement]:
    for name in (PARAKEET, TURBO):
        draft = load_dev_draft(name)
        yield from measure_repetitions(f"repetitions, {name}", draft, draft.emissions)
    draft = load_dev_draft(PARAKEET)
    yield from measure_repetitions(f"repetitions, {PARAKEET}, no emissions", draft, None)


ROWS: dict[str, Callable[[], Iterator[Measurement]]] = {
    "alternatives": run_alternatives,
    "repetitions": run_repetitions,
}


def run_benchmark() -> Iterator[Measurement]:
    for run_row in ROWS.values():
        yield from run_row()

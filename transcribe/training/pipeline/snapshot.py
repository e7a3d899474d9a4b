"""A collection's manual speech at the start of a run, so that a resumed run has the same data."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexicon.dictionary import Lexicon
from transcribe.corpus.models.collection import Collection
from transcribe.corpus.models.recording import Split
from transcribe.corpus.word_rows import load_word_rows, pack_words, unpack_words
from transcribe.dictionary.selectors.lexicons import build_lexicon_without
from transcribe.training.selectors.manual_spans import ManualSpan, iter_manual_spans


@dataclass(frozen=True)
class TrainingSnapshot:
    collection: Collection
    spans: Sequence[ManualSpan]
    # The revision of each recording, by id, when the snapshot was taken.
    revisions: dict[int, int]

    @property
    def train_spans(self) -> list[ManualSpan]:
        return [span for span in self.spans if span.split == Split.TRAIN and span.is_trusted]

    @property
    def held_out_spans(self) -> list[ManualSpan]:
        """The held-out split, including imported text that failed verification."""
        return [span for span in self.spans if span.split == Split.HELD_OUT]

    def build_provenance(
        self, train_spans: Sequence[ManualSpan], held_out_spans: Sequence[ManualSpan]
    ) -> dict[str, Any]:
        """Return the value of the `seen` field for a model that used these spans."""
        spans_by_split = {Split.TRAIN.value: train_spans, Split.HELD_OUT.value: held_out_spans}
        recording_ids = {span.recording.pk for span in (*train_spans, *held_out_spans)}
        return {
            **{
                split: [[span.recording.pk, span.start, span.end] for span in spans]
                for split, spans in spans_by_split.items()
            },
            "revisions": [[pk, self.revisions[pk]] for pk in sorted(recording_ids)],
        }

    def build_lexicon(self, train_spans: Sequence[ManualSpan]) -> Lexicon:
        """Return the lexicon without the edit-created wordforms that `train_spans` lack.

        Those would leak held-out and test vocabulary into the model.
        """
        edit_entries = self.collection.entries.filter(edit__isnull=False)
        edit_wordforms = set(edit_entries.values_list("wordform", flat=True))
        train_wordforms = {word.wordform for span in train_spans for word in span.words}
        return build_lexicon_without(self.collection, edit_wordforms - train_wordforms)


def create_snapshot(collection: Collection) -> TrainingSnapshot:
    spans = list(iter_manual_spans(collection))
    revisions = {span.recording.pk: span.recording.revision for span in spans}
    return TrainingSnapshot(collection, spans, revisions)


def load_or_create_snapshot(collection: Collection, path: Path) -> TrainingSnapshot:
    """Load the snapshot at `path`, after writing one if the file does not exist."""
    if not path.exists():
        _write_snapshot(collection, path)
    recordings = collection.recordings.in_bulk()
    rows = json.loads(path.read_bytes())
    spans, revisions = [], {}
    for recording_id, revision, start, end, split, is_trusted, word_rows in rows:
        revisions[recording_id] = revision
        # The recording may have been deleted since the snapshot was written.
        if recording := recordings.get(recording_id):
            words = unpack_words(load_word_rows(word_rows))
            spans.append(ManualSpan(recording, start, end, words, Split(split), is_trusted))
    return TrainingSnapshot(collection, spans, revisions)


def _write_snapshot(collection: Collection, path: Path) -> None:
    rows = [
        [
            span.recording.pk,
            span.recording.revision,
            span.start,
            span.end,
            span.split,
            span.is_trusted,
            pack_words(span.words),
        ]
        for span in iter_manual_spans(collection)
    ]
    temp_path = path.with_suffix(".partial")
    temp_path.write_text(json.dumps(rows), encoding="utf-8")
    temp_path.rename(path)

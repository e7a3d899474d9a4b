"""The long-lived MFA subprocess: one JSON request per line of stdin, one response per line out.

MFA's own, older Python runs this file as a script, so it must import nothing from Doslova and use
no recent syntax. It exits at the end of its input.

A request has "model" (a directory), "wav" (base64), "start" and "end" (seconds into the WAV) and
"words" (see WordVariants). A response has "cpu_seconds" and either "error" or "phones". "phones"
is null if no path survives the beam. Otherwise it lists [symbol, start, end], and the response
also has the per-frame "log_likelihood".
"""

import base64
import io
import json
import math
import os
import sys
import time
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import pynini
import soundfile
from _kalpy.fstext import VectorFst
from _kalpy.matrix import FloatMatrix, FloatSubMatrix
from kalpy.aligner import KalpyAligner
from kalpy.data import Segment
from kalpy.models import AcousticModel

# For each word, its pronunciation variants: the phones and the negative log prior.
WordVariants = list[list[tuple[list[str], float]]]

EPSILON_LABEL = 0
# A pause between two words has probability 0.5.
PAUSE_COST_NATS = math.log(2)
POSITION_SUFFIXES = ("_B", "_I", "_E", "_S")


class InMemorySegment(Segment):
    """A kalpy segment that reads a WAV file from bytes."""

    def __init__(self, wav_data: bytes) -> None:
        self._wav_data = wav_data

    @property
    def file_path(self) -> io.BytesIO:
        """kalpy reads pitch features from this, not through `load_audio`."""
        return io.BytesIO(self._wav_data)

    def load_audio(self) -> Any:
        return soundfile.read(self.file_path, dtype="float32")[0]


class PhoneLevelAligner:
    """An aligner whose lexicon has each phone as a word, so a request can use any pronunciation."""

    def __init__(self, model_directory: str) -> None:
        self.model = AcousticModel(model_directory)
        self.phone_table = self.model.lexicon_compiler.phone_table
        self.is_position_dependent = self.model.parameters["position_dependent_phones"]
        self.silence_label = self.phone_table.find(self.model.meta["optional_silence_phone"])
        lexicon_fst = pynini.Fst()
        state = lexicon_fst.add_state()
        lexicon_fst.set_start(state).set_final(state)
        for label, symbol in self.phone_table:
            if label != EPSILON_LABEL and not symbol.startswith("#"):
                lexicon_fst.add_arc(state, pynini.Arc(label, label, 0, state))
        lexicon = SimpleNamespace(fst=lexicon_fst, disambiguation=False)
        self.kalpy_aligner = KalpyAligner(self.model, lexicon)

    def align_words(
        self, segment: InMemorySegment, start: float, end: float, words: WordVariants
    ) -> dict[str, Any]:
        """Search from `start` to `end`, in seconds, with features normalized over all `segment`."""
        frame_shift = self.model.frame_shift_seconds
        features = self.model.generate_features(segment)
        start_frame = round(start / frame_shift)
        frame_count = min(round(end / frame_shift), features.NumRows()) - start_frame
        if frame_count <= 0:
            return {"phones": None}
        span_features = FloatMatrix(
            FloatSubMatrix(features, start_frame, frame_count, 0, features.NumCols())
        )
        compiler = self.kalpy_aligner.graph_compiler.compiler
        [graph] = compiler.CompileGraphs([self._build_grammar(words)])
        decoder = self.kalpy_aligner.ali_aligner or self.kalpy_aligner.aligner
        alignment = decoder.align_utterance(graph, span_features)
        if alignment is None:
            return {"phones": None}
        offset = start_frame * frame_shift
        intervals = alignment.generate_ctm(decoder.transition_model, self.phone_table, frame_shift)
        phones = [
            (self._strip_position(interval.label), offset + interval.begin, offset + interval.end)
            for interval in intervals
        ]
        return {"phones": phones, "log_likelihood": alignment.likelihood / frame_count}

    def _build_grammar(self, words: WordVariants) -> Any:
        """Return an acceptor of the words in order, in any variants, with optional pauses."""
        fst = pynini.Fst()

        def add_arc(source: int, label: int, cost: float, target: int) -> int:
            fst.add_arc(source, pynini.Arc(label, label, cost, target))
            return target

        def add_optional_pause(source: int) -> int:
            target = add_arc(source, EPSILON_LABEL, PAUSE_COST_NATS, fst.add_state())
            return add_arc(source, self.silence_label, PAUSE_COST_NATS, target)

        fst.set_start(fst.add_state())
        word_start = add_optional_pause(fst.start())
        for variants in words:
            word_end = fst.add_state()
            for phones, cost in variants:
                state = word_start
                for label in self._get_labels(phones):
                    state = add_arc(state, label, 0, fst.add_state())
                add_arc(state, EPSILON_LABEL, cost, word_end)
            word_start = add_optional_pause(word_end)
        return VectorFst.from_pynini(fst.set_final(word_start).rmepsilon())

    def _get_labels(self, phones: list[str]) -> list[int]:
        if self.is_position_dependent:
            tags = "S" if len(phones) == 1 else f"B{'I' * (len(phones) - 2)}E"
            phones = [f"{phone}_{tag}" for phone, tag in zip(phones, tags, strict=True)]
        for phone in phones:
            if not self.phone_table.member(phone):
                raise ValueError(f"The model has no phone {phone}")
        return [self.phone_table.find(phone) for phone in phones]

    def _strip_position(self, symbol: str) -> str:
        has_suffix = self.is_position_dependent and symbol.endswith(POSITION_SUFFIXES)
        return symbol[:-2] if has_suffix else symbol


def serve_requests() -> None:
    # Redirect stdout to stderr, so that Kaldi's output cannot corrupt the responses.
    response_stream = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    load_aligner = lru_cache(4)(PhoneLevelAligner)
    for line in sys.stdin:
        start_time = time.process_time()
        request = json.loads(line)
        try:
            segment = InMemorySegment(base64.b64decode(request["wav"]))
            response = load_aligner(request["model"]).align_words(
                segment, request["start"], request["end"], request["words"]
            )
        except Exception as error:
            response = {"error": f"{type(error).__name__}: {error}"}
        response["cpu_seconds"] = time.process_time() - start_time
        print(json.dumps(response), file=response_stream, flush=True)


if __name__ == "__main__":
    serve_requests()

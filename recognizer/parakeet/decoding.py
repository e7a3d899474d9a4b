"""Runs Parakeet on windows of audio. Importing this module loads torch and ONNX Runtime."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

from safetensors import SafetensorError

from aligner.acoustic.precision import select_backend
from aligner.transducer.frames import compute_transducer_frames
from aligner.transducer.network import load_transducer
from aligner.transducer.output import FRAME_SECONDS
from audio.types import Waveform
from recognizer.exceptions import RecognizerError
from recognizer.parakeet.beam_search import BeamSearch, EmittedToken
from recognizer.parakeet.biasing import TokenBias
from timedtext.segmentation.fragments import TimedFragment


class WindowDecoder:
    def __init__(
        self,
        model_name: str,
        adapted_weights_path: Path | None,
        alphabet: str,
        hotwords: Sequence[str],
    ) -> None:
        self._model_name = model_name
        with _convert_loading_errors(model_name):
            self._transducer = transducer = load_transducer(model_name, adapted_weights_path)
            self._bias = TokenBias(transducer.subwords, transducer.blank_id, alphabet, hotwords)
            # Weights of the wrong shape must fail here, even if the audio has no speech.
            BeamSearch(
                transducer, self._bias, transducer.initial_state.output[None]
            ).find_best_tokens()

    def decode_windows(self, windows: Iterable[Waveform]) -> Iterator[list[TimedFragment]]:
        """Yield each window's fragments: one per token, with times in seconds from its start."""
        for batch in batched(windows, select_backend().batch_size, strict=False):
            with _convert_loading_errors(self._model_name):
                batch_frames = compute_transducer_frames(self._model_name, batch)
            for frames in batch_frames:
                tokens = BeamSearch(self._transducer, self._bias, frames).find_best_tokens()
                yield _build_fragments(tokens, self._transducer.subwords)


@contextmanager
def _convert_loading_errors(model_name: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, ValueError, SafetensorError) as error:
        raise RecognizerError(
            "The model in %(directory)s could not be loaded: %(cause)s",
            directory=model_name,
            cause=str(error).partition("\n")[0],
        ) from error


def _build_fragments(
    tokens: Sequence[EmittedToken], subwords: Sequence[str]
) -> list[TimedFragment]:
    fragments: list[TimedFragment] = []
    for token in tokens:
        subword = subwords[token.token_id]
        start = token.start_frame * FRAME_SECONDS
        end = start + token.frame_count * FRAME_SECONDS
        if any(map(str.isalnum, subword)):
            fragments.append(TimedFragment(subword, start, end, token.probability))
        elif fragments and not subword.startswith(" "):
            # Punctuation is emitted anywhere in the pause after its word, and its probability
            # says nothing about the word.
            fragments.append(TimedFragment(subword, fragments[-1].end, fragments[-1].end))
        else:
            fragments.append(TimedFragment(subword, start, start))
    # Punctuation alone is no transcript.
    return fragments if any(item.confidence is not None for item in fragments) else []

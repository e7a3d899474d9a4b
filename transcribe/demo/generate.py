"""Regenerate the demo files: `python -m transcribe.demo.generate`, with the `demo` extra."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper_tts import PiperVoice, SynthesisConfig

from audio.decode import SAMPLE_RATE
from audio.resampling import build_audio_frame, resample_blocks
from audio.source import open_audio
from audio.types import Waveform
from recognizer.whisper.conversion import prepare_whisper_model
from recognizer.whisper.inference import transcribe_with_whisper
from timedtext.formats.registry import write_transcript
from timedtext.records import Segment, Transcript
from timedtext.segmentation.fragments import build_segments

DEMO_DIRECTORY = Path(__file__).parent
VOICE_PATH = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"
DRAFT_MODEL = "openai/whisper-tiny"
LENGTH_SCALE = 1.05
BITS_PER_SECOND = 20_000
NOISE_STANDARD_DEVIATION = 0.004

# One sentence per line. A blank line adds a longer pause.
SCRIPT = """\
Good evening, and welcome to the reel room.
The tapes on these shelves were found in a damp byre near Auchtermuchty.
They had lain there for forty years, under a heap of creels and oilskins.
Nobody knew whose voices they held.

There are 312 reels in all.
The oldest was recorded in 1958, at a kitchen table in Lerwick.
You can hear a kettle, a clock, and a dog that wants to be let out.
Then a woman clears her throat and begins to name the fields.

Every field had a name, and so did every skerry and every well.
Few of those names were ever printed on a map.
They lived only as long as somebody needed to say them.

Old tape is a fragile thing.
It is only a ribbon of plastic, coated with rust and glue.
Over the years the glue takes up water, and the reel squeals as it turns.
The cure sounds like a joke.
We bake it, very gently, for about eight hours.
Then we thread it past the capstan, hold our breath, and press play.

The collectors travelled by ferry, by bicycle, and on foot.
They carried their machine from Kirkwall to Ullapool, and south as far as Aberystwyth.
It weighed as much as a lamb, and it was harder to keep dry.
They asked for ballads, but they were given much more.
People told them how to thatch a roof, when to cut peat, and where the herring used to shoal.

Saving the sound is only half of the work.
A recording that nobody can search is a library with the lights off.
So we ask a computer to write down what it hears.
It is quick, and it never tires, but it has never been to Tobermory.
When it meets a word that it does not know, it calmly writes another.

That is where you come in.
Listen for a while, and follow the text with your eyes.
When a word is wrong, type the right one.
When a sentence is right, say so, and move on.
There is no hurry at all.

Somewhere, a grandchild will search for the name of a farm.
And a voice that has been silent for sixty years will answer.
Thank you for listening.
"""


def load_piper_voice(voice_path: str) -> PiperVoice:
    """`voice_path` is the model's path in Piper's repository of voices, without a suffix."""
    filenames = (f"{voice_path}.onnx", f"{voice_path}.onnx.json")
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name) for name in filenames))


def synthesize_sentences(rng: np.random.Generator) -> Iterator[tuple[str, Waveform, float]]:
    """Yield each sentence, its samples at SAMPLE_RATE, and the seconds of silence after it."""
    voice = load_piper_voice(VOICE_PATH)
    for paragraph in SCRIPT.split("\n\n"):
        sentences = paragraph.splitlines()
        for sentence in sentences:
            # Piper would read a year as a plain number.
            spoken_text = sentence.replace("1958", "nineteen fifty-eight")
            chunks = voice.synthesize(
                spoken_text, SynthesisConfig(length_scale=LENGTH_SCALE, volume=0.7)
            )
            blocks = (chunk.audio_float_array for chunk in chunks)
            samples = np.concatenate(
                list(resample_blocks(blocks, voice.config.sample_rate, SAMPLE_RATE))
            )
            pause_seconds = rng.uniform(0.45, 0.8) + (0.8 if sentence == sentences[-1] else 0.0)
            yield sentence, samples, pause_seconds


def write_opus(samples: Waveform, path: Path) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libopus", SAMPLE_RATE, layout="mono")
        stream.cctx.bit_rate = BITS_PER_SECOND
        frame = build_audio_frame(samples, SAMPLE_RATE)
        frame.pts = 0
        container.mux(stream.encode(frame) + stream.encode(None))


def main() -> None:
    rng = np.random.default_rng(0)
    waveforms: list[Waveform] = [np.zeros(SAMPLE_RATE // 2, np.float32)]
    reference_segments: list[Segment] = []
    for sentence, samples, pause_seconds in synthesize_sentences(rng):
        start = sum(map(len, waveforms)) / SAMPLE_RATE
        reference_segments += build_segments(sentence, start, start + len(samples) / SAMPLE_RATE)
        waveforms += [samples, np.zeros(round(pause_seconds * SAMPLE_RATE), np.float32)]
    speech = np.concatenate(waveforms)
    noise = np.convolve(
        rng.normal(0, NOISE_STANDARD_DEVIATION, len(speech)), np.ones(4) / 4, "same"
    )
    write_opus((speech + noise).astype(np.float32), DEMO_DIRECTORY / "talk.opus")
    write_transcript(Transcript(tuple(reference_segments)), DEMO_DIRECTORY / "talk.truth.vtt")
    with TemporaryDirectory() as temp_directory, open_audio(DEMO_DIRECTORY / "talk.opus") as audio:
        write_transcript(
            transcribe_with_whisper(
                audio, "en", prepare_whisper_model(DRAFT_MODEL, Path(temp_directory))
            ),
            DEMO_DIRECTORY / "talk.json",
        )


if __name__ == "__main__":
    main()

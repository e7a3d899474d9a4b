"""Training settings. Importing this module does not load torch."""

from dataclasses import dataclass

from aligner.pretrained import WHISPER_SMALL_MODEL

# With less manual speech than this, training adds drafts and augmented copies.
SMALL_DATASET_SECONDS = 25 * 60
MIN_DRAFT_SECONDS, MAX_DRAFT_SECONDS = 45, 40 * 60


@dataclass(frozen=True, slots=True)
class TrainingConfig:
    # The Hugging Face name or the local directory of a Whisper model.
    encoder: str = WHISPER_SMALL_MODEL
    # Scales the number of training steps and the amount of speech.
    effort: float = 1.0
    seed: int = 0

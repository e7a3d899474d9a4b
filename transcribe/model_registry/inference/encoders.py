"""Selects and downloads an aligner's pretrained models. Any failure has one error type."""

import time

from django.conf import settings

from aligner.checkpoint import AlignerModel
from aligner.pretrained import fetch_model_files
from lexicon.base import Language
from recognizer.parakeet.languages import get_parakeet_code
from recognizer.pretrained import can_self_train_with_parakeet
from timedtext.exceptions import Message
from transcribe.core.exceptions import ServiceError

# The hub client has a long timeout, and every pending edit is requeued every few seconds.
RETRY_INTERVAL_SECONDS = 30

# By encoder name: the `time.monotonic()` value before which a failed download is not retried.
_retry_times: dict[str, float] = {}


class EncoderUnavailableError(ServiceError):
    """The encoder is neither on this machine nor downloadable."""

    def __init__(self, name: str) -> None:
        message = Message(
            "The speech model “%(name)s” could not be downloaded. "
            "The site's admin should check the server's internet connection and disk space.",
            name=name,
        )
        super().__init__(message)


def get_verifying_transducer(language_code: str) -> str:
    """Return the transducer with which new aligners verify a language, or "" if there is none."""
    return settings.TRANSDUCER if get_parakeet_code(language_code) else ""


def get_drafting_transducer(language: Language) -> str:
    """Return the transducer that drafts text for self-training, or "" if there is none."""
    return settings.TRANSDUCER if can_self_train_with_parakeet(language) else ""


def require_model_files(model: AlignerModel) -> None:
    for name in filter(None, (model.encoder, model.transducer)):
        require_encoder(name)


def require_encoder(name: str) -> None:
    """Download the encoder `name` unless it is cached."""
    if time.monotonic() < _retry_times.get(name, 0):
        raise EncoderUnavailableError(name)
    try:
        fetch_model_files(name)
    # The hub client's network errors share no base class.
    except Exception as error:
        _retry_times[name] = time.monotonic() + RETRY_INTERVAL_SECONDS
        raise EncoderUnavailableError(name) from error

"""The pretrained models of diarization. Importing this module loads no model library."""

from aligner.pretrained import WHISPER_SMALL_MODEL, fetch_model_file, fetch_model_files
from recognizer.exceptions import RecognizerError

SEGMENTATION_MODEL = "onnx-community/pyannote-segmentation-3.0"
SEGMENTATION_FILENAME = "onnx/model.onnx"
# The aligner's default encoder, whose output is usually cached. The projection is fitted to it.
EMBEDDING_ENCODER = WHISPER_SMALL_MODEL


def fetch_diarization_models() -> None:
    """Download the models unless they are cached."""
    try:
        fetch_model_file(SEGMENTATION_MODEL, SEGMENTATION_FILENAME)
        fetch_model_files(EMBEDDING_ENCODER)
    # The hub client's network errors share no base class.
    except Exception as error:
        raise RecognizerError(
            "The models that tell speakers apart could not be downloaded (%(error_type)s). "
            "Check the internet connection and the free disk space.",
            error_type=type(error).__name__,
        ) from error

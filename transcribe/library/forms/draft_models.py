"""The choices of a collection's draft model."""

from django.conf import settings
from django.utils.translation import gettext, gettext_lazy

from aligner.pretrained import PARAKEET_MODEL
from recognizer.pretrained import CPU_MINUTES_PER_SPEECH_HOUR, VOTING_MODEL
from recognizer.whisper.inference import DEFAULT_WHISPER_MODEL
from transcribe.corpus.models.collection import Collection
from transcribe.model_registry.selectors import get_default_model_name

DRAFT_MODEL_LABELS = {
    VOTING_MODEL: gettext_lazy(
        "Whisper large-v3-turbo and Parakeet, voting: the best at shading doubtful words"
    ),
    DEFAULT_WHISPER_MODEL: gettext_lazy("Whisper large-v3-turbo: in about 100 languages"),
    PARAKEET_MODEL: gettext_lazy("Parakeet: fast, in 25 European languages"),
    "openai/whisper-small": gettext_lazy("Whisper small: faster, with many more errors"),
    "openai/whisper-base": gettext_lazy("Whisper base: for English on a slow machine"),
    "openai/whisper-tiny": gettext_lazy("Whisper tiny: only for trying things out"),
}


def build_draft_model_choices(collection: Collection) -> list[tuple[str, str]]:
    """Return the default, the published models, and any other that `collection` is set to."""
    labels = {name: str(label) for name, label in DRAFT_MODEL_LABELS.items()}
    if collection.draft_model:
        labels.setdefault(collection.draft_model, collection.draft_model)
    choices = [(name, _append_time_estimate(label, name)) for name, label in labels.items()]
    return [("", _build_default_label(collection.language)), *choices]


def _build_default_label(language: str) -> str:
    """`language` is empty for a new collection."""
    name = get_default_model_name(language) if language else settings.DRAFT_MODEL
    if not name:
        return gettext("The most accurate for the language")
    return _append_time_estimate(gettext("The site's default (%(model)s)") % {"model": name}, name)


def _append_time_estimate(label: str, model_name: str) -> str:
    if (minutes := CPU_MINUTES_PER_SPEECH_HOUR.get(model_name)) is None:
        return label
    return gettext("%(label)s · about %(minutes)d min") % {"label": label, "minutes": minutes}

"""Seeding of the demo collection."""

from pathlib import Path

from transcribe.corpus.models.collection import Collection, Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.collections import find_collection
from transcribe.corpus.services.collections import create_collection
from transcribe.imports.services.submission import submit_recording

DEMO_DIRECTORY = Path(__file__).parents[2] / "demo"
DEMO_COLLECTION_NAME = "Demo"
DEMO_DESCRIPTION = (
    "A short talk in a synthetic voice, with a real machine draft. Listen, and fix what is wrong."
)
DEMO_GUIDE_TEXT = (
    "Write what is said, word for word.\n\n"
    "Numbers may be written in digits or in words.\n\n"
    "Leave out hesitations such as “um”. Write [unclear] for what you cannot make out."
)


def seed_demo_collection() -> Collection:
    """Create the demo collection and queue its recording, skipping whichever already exists."""
    collection = find_collection(DEMO_COLLECTION_NAME)
    if collection is None:
        collection = create_collection(DEMO_COLLECTION_NAME, "en")
        collection.description, collection.visibility = DEMO_DESCRIPTION, Visibility.ACCOUNTS
        collection.save()
        collection.guides.create(text=DEMO_GUIDE_TEXT, fillers="um uh er")
    elif collection.recordings.exists():
        return collection
    result = submit_recording(
        collection, DEMO_DIRECTORY / "talk.opus", DEMO_DIRECTORY / "talk.json", keep_times=True
    )
    assert result.recording, result.detail
    Recording.objects.filter(pk=result.recording.pk).update(
        title="Demo talk (synthetic speech)",
        source="Spoken by the Piper voice en_US-ljspeech-medium",
        tags=["synthetic"],
        status=Recording.Status.PUBLISHED,
    )
    return collection

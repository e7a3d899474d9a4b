"""A published interview with speakers, chapters, catalog fields and a translation."""

import datetime

from audio.playback import create_playback_copy
from tests.factories import DEMO_AUDIO_PATH, create_stored_recording
from timedtext.records import Annotation, Origin, Segment, Tier, Transcript, Word
from timedtext.tokenizer import tokenize
from transcribe.catalog.services.values import save_values_by_key
from transcribe.chapters.services import Content, create_chapter
from transcribe.core.storage import file_storage
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Visibility
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.tiers.services.importing import save_extra_tiers

PLAYBACK_NAME = "reader-tests/talk.m4a"
FIELD_TEXTS = {
    "creator": ["Narrator A"],
    "contributor": ["Interviewer B"],
    "subject": ["Mills", "Floods"],
    "identifier": ["OH-17"],
    "description": ["Work at a water mill, and the flood that closed it."],
}


def build_segment(start, speaker, text):
    """Give each word one second. A word that starts with "*" is automatic."""
    words = tuple(
        Word(
            token.replace("*", ""),
            start + index,
            start + index + 1,
            origin=Origin.MACHINE if "*" in token else Origin.IMPORTED,
        )
        for index, token in enumerate(tokenize(text))
    )
    return Segment(start, start + (len(words) or 5), words, speaker)


SEGMENTS = (
    build_segment(1, "Ben", "Where was the mill?"),
    build_segment(6, "Ann", "By the *river *bend."),
    build_segment(11, "Ann", "It belonged to Horatio until then."),
    build_segment(58, "Ann", "Then came the flood."),
    build_segment(70, "Ben", "*How *high?"),
    build_segment(80, "Ann", ""),
)
TRANSLATIONS = (
    Annotation(1, 5, "Kde byl mlýn?"),
    Annotation(11, 17, "Do té doby patřil Horatiovi."),
)


def store_demo_audio():
    """Return the fields of a recording with the demo's audio, without importing it."""
    if not file_storage.has_entry(PLAYBACK_NAME):
        file_storage.write_entry(
            PLAYBACK_NAME, lambda path: create_playback_copy(DEMO_AUDIO_PATH, path)
        )
    return {"playback": PLAYBACK_NAME}


def publish_recording(recording):
    recording.collection.visibility = Visibility.LISTEN
    recording.collection.save()
    recording.status = Recording.Status.PUBLISHED
    recording.save(update_fields=["status"])


def create_transcribed_recording(collection, segments, tiers=(), **fields):
    recording = create_stored_recording(collection, [], aligner=False, **fields)
    with open_change_writer(recording.pk) as writer:
        for segment in segments:
            speaker = get_or_create_speaker(recording, segment.speaker)
            writer.add_segment(segment.start, segment.end, segment.words, speaker and speaker.pk)
        writer.commit(Change.Kind.IMPORT)
    recording.refresh_from_db()
    if tiers:
        save_extra_tiers(recording, Transcript(tuple(segments), tiers=tiers))
    publish_recording(recording)
    return recording


def create_interview(collection, author, **fields):
    recording = create_transcribed_recording(
        collection,
        SEGMENTS,
        (Tier("Czech", TRANSLATIONS, language="cs"),),
        **{
            "title": "The mill",
            "filename": "mill #1.wav",
            "duration": 130,
            "date": datetime.date(1984, 3, 1),
            "date_precision": Recording.DatePrecision.MONTH,
            "rights": "CC BY 4.0",
            **fields,
        },
    )
    save_values_by_key(recording, FIELD_TEXTS)
    create_chapter(recording, author, Content(57.5, "The flood", "The water rises."))
    return recording

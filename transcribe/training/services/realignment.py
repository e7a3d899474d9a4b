"""The job that makes one recording's stored phones follow the collection's letter table."""

from collections.abc import Container
from dataclasses import replace

from aligner.realignment import has_outdated_phones, realign_outdated_words
from aligner.tokenization import build_tokens
from aligner.types import Token
from lexicon.dictionary import Lexicon, Pronunciation
from lexicon.ipa import Phones
from timedtext.records import Check, Word
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Segment
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.storage import open_recording_audio
from transcribe.dictionary.letter_table_services import enqueue_realignments
from transcribe.dictionary.models import Entry
from transcribe.dictionary.selectors.lexicons import get_shared_lexicon, load_lexicon_entries
from transcribe.jobs.models import Job, JobStep
from transcribe.jobs.progress import ProgressReporter
from transcribe.model_registry.inference.emissions import build_emissions, load_version_model
from transcribe.model_registry.inference.encoders import require_model_files
from transcribe.model_registry.services.scheduling import enqueue_retiming
from transcribe.search.services.indexing import index_recording
from transcribe.training.services.bootstrap import ensure_active_aligner


def run_realignment_job(job: Job, reporter: ProgressReporter) -> str:
    recording = job.collection.recordings.filter(pk=job.options["recording"]).first()
    if recording is None or not recording.playback:
        return ""
    outdated_segments = _find_outdated_segments(recording)
    if not outdated_segments:
        return ""
    # No verdict is computed, so the transducer is not needed.
    model = replace(
        load_version_model(ensure_active_aligner(job.collection, reporter)), transducer=""
    )
    require_model_files(model)
    emissions = build_emissions(model, open_recording_audio(recording), recording.playback)
    progress = reporter.start_step(JobStep.ALIGN)
    updates = []
    for index, (segment, tokens) in enumerate(outdated_segments):
        progress(index / len(outdated_segments))
        updates.append((segment, realign_outdated_words(emissions, tokens)))
    _save_words(recording, updates)
    index_recording(recording.pk)
    enqueue_retiming(job.collection, recording)
    return ""


def _find_outdated_segments(recording: Recording) -> list[tuple[Segment, list[Token]]]:
    lexicon = get_shared_lexicon(recording.collection)
    entries = load_lexicon_entries(recording.collection.entries.exclude(state=Entry.State.SHARED))
    unshared_pronunciations = {(entry.wordform, entry.phones) for entry in entries}
    outdated_segments = []
    for segment in recording.segments.filter(removed=False).order_by("start").iterator():
        words = segment.words
        # Any other segment is still to be aligned by its import.
        if any(word.phones or word.edit or word.check is not Check.UNCHECKED for word in words):
            tokens = [
                _retain_unshared_pronunciation(token, lexicon, unshared_pronunciations)
                for token in build_tokens(words, lexicon)
            ]
            if any(map(has_outdated_phones, tokens)):
                outdated_segments.append((segment, tokens))
    return outdated_segments


def _retain_unshared_pronunciation(
    token: Token, lexicon: Lexicon, unshared_pronunciations: Container[tuple[str, Phones]]
) -> Token:
    """Restrict a word that uses a private or retired entry to that entry's phones."""
    word, language = token.word, lexicon.language
    if (word.wordform, word.symbols) not in unshared_pronunciations:
        return token
    return Token(word, [Pronunciation(language.map_to_inventory(word.symbols), word.spoken)])


def _save_words(recording: Recording, updates: list[tuple[Segment, list[Word]]]) -> None:
    """A concurrent edit takes precedence, and another job then realigns its segment."""
    with open_change_writer(recording.pk) as writer:
        revisions = dict(recording.segments.values_list("pk", "revision"))
        current_updates = [
            (segment, words)
            for segment, words in updates
            if revisions[segment.pk] == segment.revision
        ]
        for segment, words in current_updates:
            writer.update_segment(segment, words)
        if current_updates:
            writer.commit(Change.Kind.ALIGNMENT)
        if len(current_updates) < len(updates):
            enqueue_realignments(recording.collection, [recording.pk])

"""How edits add dictionary entries, tested through the API on synthesized Czech speech."""

import wave
from functools import cache

import numpy as np
import pytest
from django.conf import settings

from lexicon.espeak.library import synthesize_speech
from tests.factories import create_test_collection, import_test_recording
from tests.tiny_aligner import create_fresh_process_pool
from tests.transcribe.transcripts import find_word, get_recording_text, get_trusted_wordforms
from transcribe.corrections.models import Edit
from transcribe.corrections.services.revert import revert_change
from transcribe.dictionary.models import Entry
from transcribe.dictionary.services import confirm_entry, retire_entry

# Pairs of the spoken text, spelled phonetically, and its automatic draft.
SENTENCES = [
    ("Proč se toto nestalo Marii Markétě alakok?", "Proč se toto nestalo Marii Markétě jinak?"),
    ("Svatá alakok žila v klášteře.", "Svatá matka žila v klášteře."),
    ("Také alakok o tom psala.", "Také babička o tom psala."),
    ("Tuto knihu napsal vajnfurtr před válkou.", "Tuto knihu napsal doktor před válkou."),
    ("Dopis poslali vajnfurtrovi do Prahy.", "Dopis poslali ministrovi do Prahy."),
    ("Bylo to roku devatenáct set čtyřicet pět na jaře.", "Bylo to roku někdy na jaře."),
]


@cache
def synthesize_lecture():
    audio_path, vtt_path = (
        settings.DATA_DIRECTORY / "lecture.wav",
        settings.DATA_DIRECTORY / "lecture.vtt",
    )
    sample_chunks, vtt, start = [], "WEBVTT\n", 0.0
    with create_fresh_process_pool() as pool:
        utterances = [
            pool.submit(synthesize_speech, spoken_text, "cs", words_per_minute=150).result()
            for spoken_text, _ in SENTENCES
        ]
    for speech, (_, draft_text) in zip(utterances, SENTENCES, strict=True):
        sample_chunks += [speech.samples, np.zeros(speech.sample_rate // 2, np.float32)]
        end = start + len(speech.samples) / speech.sample_rate
        vtt += f"\n00:{start:06.3f} --> 00:{end:06.3f}\n{draft_text}\n"
        start = end + 0.5
    with wave.open(str(audio_path), "wb") as file:
        file.setparams((1, 2, speech.sample_rate, 0, "NONE", ""))
        file.writeframes((np.concatenate(sample_chunks) * 30000).astype("<i2").tobytes())
    vtt_path.write_text(vtt)
    return audio_path, vtt_path


@pytest.fixture
def collection():
    return create_test_collection("Přednášky", "cs")


@pytest.fixture
def recording(collection):
    return import_test_recording(collection, *synthesize_lecture())


def get_phones(recording, wordform):
    return " ".join(phone.symbol for phone in find_word(recording, wordform).phones)


def submit_respelled_name(recording, client):
    return client.edit_text(recording, "jinak", "Alacoque?", sounds_like={"Alacoque?": "alakok"})


def test_accepted_edit_records_its_pronunciation(collection, recording, volunteer_client):
    edit = volunteer_client.edit_text(recording, "Dopis", "Dopis")
    entry = collection.entries.get()
    assert (entry.wordform, entry.phones, entry.source) == ("dopis", "d o p ɪ s", "heard")
    assert (entry.taught_by, entry.edit_id) == (volunteer_client.user, edit["id"])
    assert entry.choices.get().start == find_word(recording, "dopis").start


def test_correcting_a_phonetic_spelling_adds_an_entry(collection, recording, volunteer_client):
    assert volunteer_client.edit_text(recording, "jinak", "Alacoque?")["state"] == "rejected"
    assert volunteer_client.edit_text(recording, "jinak", "alakok?")["state"] == "accepted"

    corrected_edit = volunteer_client.edit_text(recording, "alakok", "Alacoque?")
    assert (corrected_edit["state"], corrected_edit["problem"]["kind"]) == ("flagged", "taught")
    assert get_phones(recording, "alacoque") == "a l a k o k"
    assert [entry.wordform for entry in collection.entries.all()] == ["alacoque"]

    assert volunteer_client.edit_text(recording, "matka", "„ALACOQUE“,")["revision"]
    assert "Svatá „ALACOQUE“, žila" in get_recording_text(recording)
    assert get_trusted_wordforms(recording) == []


def test_rejection_includes_a_usable_respelling(recording, volunteer_client):
    respelling = volunteer_client.edit_text(recording, "jinak", "Alacoque?")["problem"]["heard"]
    assert "lak" in respelling
    edit = volunteer_client.edit_text(
        recording, "jinak", "Alacoque?", sounds_like={"Alacoque": respelling}
    )
    assert edit["revision"]


def test_private_entry_is_shared_when_a_second_user_confirms_it(
    recording, volunteer_client, teammate_client
):
    submit_respelled_name(recording, volunteer_client)
    volunteer_client.edit_text(recording, "matka", "Alacoque")
    assert (
        volunteer_client.edit_text(recording, "Markétě {Alacoque}", "Alacoque?")["state"]
        == "flagged"
    )
    assert teammate_client.edit_text(recording, "babička", "Alacoque")["state"] == "rejected"
    assert get_trusted_wordforms(recording) == []

    assert (
        teammate_client.edit_text(recording, "Markétě {Alacoque}", "Alacoque?")["state"]
        == "accepted"
    )
    assert teammate_client.edit_text(recording, "babička", "Alacoque")["state"] == "accepted"
    assert Entry.objects.get(wordform="alacoque").confirmed_by == teammate_client.user


def test_confirming_an_entry_approves_the_edits_that_use_it(
    recording, volunteer_client, reviewer_client
):
    submit_respelled_name(recording, volunteer_client)
    volunteer_client.edit_text(recording, "matka", "Alacoque")
    confirm_entry(Entry.objects.get(wordform="alacoque"), reviewer_client.user)
    assert get_trusted_wordforms(recording) == ["alacoque", "alacoque"]
    assert not Edit.objects.filter(in_review=True).exists()


def test_reviewer_entry_is_shared_immediately(recording, reviewer_client, teammate_client):
    assert submit_respelled_name(recording, reviewer_client)["state"] == "accepted"
    assert teammate_client.edit_text(recording, "matka", "Alacoque")["state"] == "accepted"


def test_entry_applies_to_inflected_forms(recording, reviewer_client, volunteer_client):
    reviewer_client.edit_text(
        recording, "doktor", "Weinfurter", sounds_like={"Weinfurter": "vajnfurtr"}
    )

    assert (
        volunteer_client.edit_text(recording, "poslali {ministrovi}", "Weinfurterovi")["state"]
        == "accepted"
    )
    assert get_phones(recording, "weinfurterovi").replace("ɱ", "n") == "v a j n f ʊ r t r o v ɪ"
    assert Entry.objects.get(wordform="weinfurter").choices.count() == 2


def test_respelling_does_not_bypass_review(recording, volunteer_client, teammate_client):
    edit = volunteer_client.edit_text(
        recording, "jinak", "tramvaj?", sounds_like={"tramvaj": "alakok"}
    )
    assert (edit["state"], get_trusted_wordforms(recording)) == ("flagged", [])
    assert teammate_client.edit_text(recording, "matka", "tramvaj")["state"] == "rejected"


def test_changing_a_respelling_to_a_known_word_is_verified(recording, volunteer_client):
    volunteer_client.edit_text(recording, "jinak", "alakok?")
    assert volunteer_client.edit_text(recording, "alakok", "tramvaj?")["state"] == "rejected"


def test_undo_deletes_an_entry_only_when_no_edit_uses_it(
    recording, reviewer_client, volunteer_client
):
    first = submit_respelled_name(recording, reviewer_client)
    second = volunteer_client.edit_text(recording, "matka", "Alacoque")
    revert_change(Edit.objects.get(pk=first["id"]).change, reviewer_client.user)
    assert Entry.objects.get(wordform="alacoque").choices.count() == 1

    revert_change(Edit.objects.get(pk=second["id"]).change, reviewer_client.user)
    assert not Entry.objects.exists()
    assert volunteer_client.edit_text(recording, "babička", "Alacoque")["state"] == "rejected"


def test_retired_entry_is_unavailable_to_later_edits(recording, reviewer_client):
    submit_respelled_name(recording, reviewer_client)
    retire_entry(Entry.objects.get(wordform="alacoque"))
    assert reviewer_client.edit_text(recording, "matka", "Alacoque")["state"] == "rejected"


def test_number_keeps_its_written_and_spoken_form(recording, volunteer_client):
    assert volunteer_client.edit_text(recording, "někdy", "1945")["state"] == "accepted"
    year = find_word(recording, "1945")
    assert year.spoken == "devatenáct set čtyřicet pět"
    assert year.end - year.start > 1


def test_invalid_respelling_is_rejected(recording, volunteer_client):
    request = volunteer_client.build_edit(
        recording, "jinak", "Alacoque", sounds_like={"Alacoque": "алакок"}
    )
    assert volunteer_client.post_edit(recording, request).status_code == 400


def test_word_fragment_aligns_but_is_excluded_from_training(recording, volunteer_client):
    edit = volunteer_client.edit_text(
        recording, "Svatá matka žila v klášteře", "Svatá ala- žila v klášteře."
    )
    assert edit["state"] == "accepted"
    assert get_trusted_wordforms(recording) == ["svatá", "žila", "v", "klášteře"]

"""A letter table and changes to it, on two sentences of the demo recording in its spelling."""

import pytest

from aligner.alignment.time_adjustment import relabel_phones
from aligner.checkpoint import AlignerModel
from lexicon import languages
from tests.factories import DEMO_AUDIO_PATH, import_test_recording, run_pending_work
from tests.letter_tables import create_tonal_collection
from tests.tiny_aligner import get_tiny_model_directory
from tests.transcribe.search.helpers import search_matches
from timedtext.records import Phone, Word
from transcribe.core.exceptions import ServiceError
from transcribe.core.storage import file_storage
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corrections.models import Edit
from transcribe.corrections.services.verification import verify_edit
from transcribe.job_handlers import run_job
from transcribe.jobs.models import Job
from transcribe.model_registry.models import MfaVersion
from transcribe.model_registry.services.bootstrap import get_bootstrap_storage_prefix
from transcribe.model_registry.services.versions import store_model_directory
from transcribe.training.services import letter_tables

API_URL = "/api/collections/tapes/letters/"
# The Spanish voice has no ʉ, so "ω" gets the substitute u.
TABLE = "ω ʉ\nu u\nr ɹ\no oʊ\ne eɪ\n" + "".join(f"{c} {c}\n" for c in "gʊdivnɪŋəwɛlkmtðbhzɔs")
CAPTIONS = """WEBVTT

00:00:00.500 --> 00:00:02.996
Gʊd ívnɪŋ, ənd wɛlkəm tə ðə ril rωm.

00:00:13.583 --> 00:00:16.021
Nobədi nω hωz vɔɪsɪz ðe hɛld.
"""


def install_table_model(letters):
    """Store the English test model's outputs for the table's phones as its bootstrap model."""
    model = AlignerModel.load(get_tiny_model_directory())
    inventory, english = languages.load("x-tone", letters, "es").inventory, languages.load("en")
    rows = [0, *(model.inventory.index(english.map_to_inventory([p])[0]) + 1 for p in inventory)]
    weights = dict(model.weights)
    for name, array in model.weights.items():
        if ".output." in name or name.endswith("log_priors"):
            weights[name] = array[rows + [-1] * name.startswith("timing.output")]
    if "ʉ" in inventory:
        # As in a model that never heard the phone, so alignment prefers its substitute.
        weights["verdict.output.bias"][inventory.index("ʉ") + 1] -= 10
    table_model = AlignerModel(model.encoder, inventory, weights, model.thresholds, model.report)
    prefix = get_bootstrap_storage_prefix("x-tone", letters, "es")
    if not file_storage.has_entry(prefix):
        store_model_directory(table_model.save, prefix)


@pytest.fixture
def collection():
    return create_tonal_collection("Tapes", TABLE.strip())


@pytest.fixture
def recording(collection, tmp_path, monkeypatch):
    install_table_model(collection.letters)
    monkeypatch.setattr("tests.factories.install_bootstrap_model", lambda language: None)
    (tmp_path / "talk.vtt").write_text(CAPTIONS)
    return import_test_recording(collection, DEMO_AUDIO_PATH, tmp_path / "talk.vtt", manual=True)


def get_words(recording):
    segments = recording.segments.filter(removed=False).order_by("start")
    return {word.wordform: word for segment in segments for word in segment.words}


def get_review_states(recording):
    words = get_words(recording).values()
    return [(word.id, word.occurrence, word.origin, word.check, word.edit) for word in words]


def post_table(client, letters):
    install_table_model(letters.strip())
    response = client.post(API_URL, {"letters": letters}, "application/json")
    assert response.status_code == 202, response.content
    return response.json()


def test_imports_edits_entries_search_and_exports_have_the_phones_of_the_table(
    recording, reviewer_client
):
    assert get_words(recording)["rωm"].symbols == ("ɹ", "ʉ", "m")
    assert reviewer_client.edit_text(recording, "nω", "nώ")["state"] == "accepted"
    reviewer_client.edit_text(recording, "hωz", "whose", sounds_like={"whose": "hωz"})

    words = get_words(recording)
    assert (words["nώ"].symbols, words["whose"].symbols) == (("n", "ʉ"), ("h", "ʉ", "z"))
    assert search_matches(reviewer_client, "/ʉ/") == ["rωm.", "nώ", "whose"]
    assert search_matches(reviewer_client, "/u/") == []
    dictionary = reviewer_client.get("/api/collections/tapes/dictionary/export/").text
    assert dictionary.splitlines() == ["nώ\tn ʉ", "whose\th ʉ z"]


def test_new_phone_replaces_the_aligner_and_realigns_only_its_words(
    collection, recording, owner_client
):
    owner_client.edit_text(recording, "hωz", "whose", sounds_like={"whose": "hωz"})
    owner_client.post("/c/tapes/letters/", {"letters": "ω"})
    status = post_table(owner_client, TABLE.replace("ω ʉ", "ω j u"))
    assert (status["active_number"], status["is_pending"], len(status["versions"])) == (1, True, 2)

    # An edit is verified with the previous table and model while the job waits.
    owner_client.post_edit(recording, owner_client.build_edit(recording, "nω", "nώ"))
    verify_edit(Edit.objects.latest("pk").pk, can_compute_emissions=True)
    assert Edit.objects.latest("pk").state == Edit.State.ACCEPTED
    old_words, old_states = get_words(recording), get_review_states(recording)
    MfaVersion.objects.create(collection=collection, folder="mfa/none", active=True)
    run_pending_work()

    assert set(collection.jobs.values_list("state", flat=True)) == {Job.State.DONE}
    words = get_words(recording)
    assert get_review_states(recording) == old_states
    assert {form: word.symbols for form, word in words.items() if word != old_words[form]} == {
        "rωm": ("ɹ", "j", "u", "m"),
        "nώ": ("n", "j", "u"),
        "whose": ("h", "u", "z"),
    }
    assert old_words["nώ"].start <= words["nώ"].start < words["nώ"].end <= words["whose"].start
    assert words["whose"].end <= old_words["whose"].end
    assert dict(collection.entries.values_list("wordform", "phones")) == {
        "nώ": "n j u",
        "whose": "h ʉ z",
    }
    assert search_matches(owner_client, "/j u/") == ["rωm.", "nώ"]
    status = owner_client.get(API_URL).json()
    assert (status["active_number"], status["outdated_wordforms"]) == (2, ["whose"])
    assert not MfaVersion.objects.get().active
    page = owner_client.post("/c/tapes/training/aligners/0/use/", follow=True)
    assert "other phones than" in page.text
    assert collection.aligners.get(active=True).number == 1

    # The undo restores a word that was aligned with the previous table.
    revision = recording.changes.filter(kind="edit").latest("revision").revision
    owner_client.post(f"/api/recordings/{recording.pk}/history/{revision}/undo/")
    run_pending_work()
    assert get_words(recording)["nω"].symbols == ("n", "j", "u")


def test_same_phones_keep_the_aligner_and_a_new_letter_gets_phones(
    collection, recording, owner_client
):
    post_table(owner_client, TABLE.replace("\nb b", "\np b"))
    run_pending_work()
    assert get_words(recording)["nobədi"].symbols == ()
    owner_client.post("/c/tapes/letters/", {"letters": TABLE})
    run_pending_work()
    assert " ".join(get_words(recording)["nobədi"].symbols) == "n oʊ b ə d i"
    assert collection.aligners.count() == 1
    assert "Version 3" in owner_client.get("/c/tapes/letters/").text


def test_unchanged_table_repairs_stored_substitutes(collection, recording, owner_client):
    with open_change_writer(recording.pk) as writer:
        segment = recording.segments.earliest("start")
        *words, last_word = segment.words
        writer.update_segment(segment, [*words, relabel_phones(last_word, ["ɹ", "u", "m"])])
        writer.commit("alignment")
    assert len(post_table(owner_client, TABLE)["versions"]) == 1
    run_pending_work()
    assert get_words(recording)["rωm"].symbols == ("ɹ", "ʉ", "m")


def test_failed_training_keeps_the_table_and_trained_aligner_is_trained_again(
    collection, recording, owner_client, monkeypatch
):
    def fail_training(*args):
        raise ServiceError("The disk is full.")

    collection.aligners.update(number=1)
    with monkeypatch.context() as patch:
        patch.setattr(letter_tables, "ensure_bootstrap_model", fail_training)
        post_table(owner_client, TABLE + "y j")
        run_pending_work()
    status = owner_client.get(API_URL).json()
    assert (status["active_number"], status["error_message"]) == (1, "The disk is full.")

    post_table(owner_client, TABLE + "y j")
    run_job(collection.jobs.get(state=Job.State.QUEUED))
    queued_jobs = collection.jobs.filter(state=Job.State.QUEUED)
    assert [job.kind for job in queued_jobs] == [Job.Kind.REALIGN, Job.Kind.SELF_TRAIN]
    assert owner_client.get(API_URL).json()["error_message"] == ""


def test_invalid_table_is_rejected(collection, owner_client):
    response = owner_client.post(API_URL, {"letters": "a a\nb"}, "application/json")
    assert (response.status_code, "Line 2" in response.json()["detail"]) == (400, True)
    assert not collection.letter_tables.exists()


@pytest.mark.parametrize(
    ("symbols", "expected_starts"),
    [("t ai m", [0, 1, 3]), ("t a i m", [0, 1, 2, 3]), ("t a j j m", [0, 1, 2, 2.5, 3])],
)
def test_relabeled_phones_keep_their_boundaries(symbols, expected_starts):
    word = Word("time", 0, 4, phones=tuple(Phone(s, i, i + 1) for i, s in enumerate("taim")))
    phones = relabel_phones(word, symbols.split()).phones
    assert ([phone.start for phone in phones], phones[-1].end) == (expected_starts, 4)

"""Restricted text and audio must be absent from every table, page, download and export."""

import io
import json
from zipfile import ZipFile

import numpy as np
import pytest
from django.apps import apps

from audio.decode import SAMPLE_RATE, decode_audio
from audio.redaction import REDACTION_MARGIN_SECONDS
from tests.factories import DEMO_REFERENCE_PATH, run_pending_work
from tests.transcribe.transcripts import find_word, get_recording_text
from timedtext.records import Annotation, Tier, Transcript
from transcribe.core.storage import file_storage
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.selectors.history import is_consistent_with_log
from transcribe.corrections.models import Edit
from transcribe.evaluation.models import Clip
from transcribe.evaluation.services.versions import add_version, get_or_create_test_set
from transcribe.exchange.selectors import build_transcript
from transcribe.imports.services.submission import submit_transcript
from transcribe.imports.services.text_replacement import replace_automatic_words
from transcribe.operations.backup.tables import dump_table, get_backup_models
from transcribe.tiers.services.importing import save_extra_tiers
from transcribe.training.services.scheduling import enqueue_mfa_training, enqueue_retraining


def dump_tables_except_vault():
    models = (model for model in get_backup_models(apps) if model.__name__ != "Vault")
    return b"".join(chunk for model in models for chunk in dump_table(model)).decode()


def post_restriction(client, recording, start, end):
    span = {"start": start, "end": end}
    response = client.post(
        f"/api/recordings/{recording.pk}/restrictions/", span, "application/json"
    )
    assert response.status_code == 201, response.content
    recording.refresh_from_db()
    return response.json()


def delete_restriction(client, recording, restriction):
    url = f"/api/recordings/{recording.pk}/restrictions/{restriction['id']}/"
    assert client.delete(url).status_code == 204
    recording.refresh_from_db()


def decode_samples(data, tmp_path):
    (tmp_path / "audio").write_bytes(data)
    return np.concatenate(list(decode_audio(tmp_path / "audio")))


def test_restricted_words_leave_every_table_and_are_restored(
    recording, owner_client, volunteer_client, teammate_client
):
    late_request = teammate_client.build_edit(recording, "doll", "dogs")
    assert volunteer_client.edit_text(recording, "doll", "dog")["state"] == "accepted"
    assert volunteer_client.edit_text(recording, "dog", "submarine")["state"] == "rejected"
    pending_request = teammate_client.build_edit(recording, "dog", "Dog")
    teammate_client.post_edit(recording, pending_request)
    dog = find_word(recording, "dog")
    clip = Clip(key="a", text="a dog", recording=recording, start=dog.start - 1, end=dog.end)
    version = add_version(get_or_create_test_set(recording.collection, "T", False), [clip], None)
    version.test_set.submissions.create(system="Other", hypotheses={"a": "a doll"})
    jobs = [enqueue(recording.collection) for enqueue in (enqueue_retraining, enqueue_mfa_training)]
    original_text = get_recording_text(recording)
    original_rows = [segment.rows for segment in recording.segments.order_by("pk")]

    # A span that overlaps part of a word is extended to the whole word.
    restriction = post_restriction(owner_client, recording, dog.start + 0.05, dog.end - 0.05)
    assert (restriction["start"], restriction["end"]) == (dog.start, dog.end)
    assert get_recording_text(recording) == original_text.replace(" dog ", " ")
    assert (
        teammate_client.post_edit(recording, late_request)
        .json()["detail"]
        .startswith("This passage is restricted")
    )
    run_pending_work()
    database_dump = dump_tables_except_vault().lower()
    assert [word for word in ("dog", "doll", "submarine") if word in database_dump] == []
    assert volunteer_client.get("/api/search/?q=dog").json()["total"] == 0
    assert volunteer_client.get(f"/r/{recording.pk}/history/").status_code == 200
    assert [recording.collection.jobs.get(pk=job.pk).state for job in jobs] == ["cancelled"] * 2
    assert (list(version.clips), is_consistent_with_log(recording)) == ([], True)

    delete_restriction(owner_client, recording, restriction)
    assert [segment.rows for segment in recording.segments.order_by("pk")] == original_rows
    assert volunteer_client.get("/api/search/?q=dog").json()["total"] == 1
    assert [(edit.text, edit.state, edit.dismissed) for edit in Edit.objects.order_by("pk")] == [
        ("dog", "accepted", False),
        ("submarine", "rejected", False),
        ("Dog", "conflict", False),
    ]
    assert recording.collection.entries.get(wordform="dog").choices.count() == 1
    assert (version.clips.get().text, is_consistent_with_log(recording)) == ("a dog", True)


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse")
def test_restricted_audio_is_silent_in_playback_clips_and_downloads(
    recording, owner_client, volunteer_client, tmp_path
):
    original_samples = decode_samples(
        b"".join(file_storage.iter_chunks(recording.playback)), tmp_path
    )
    restriction = post_restriction(owner_client, recording, 10, 14)
    start_index, end_index = (round(restriction[name] * SAMPLE_RATE) for name in ("start", "end"))
    assert np.abs(original_samples[start_index:end_index]).max() > 0.1
    url = f"/api/collections/{recording.collection.slug}/export/?as=vtt&audio=true"
    exported = ZipFile(io.BytesIO(b"".join(volunteer_client.get(url))))
    downloads = [
        b"".join(volunteer_client.get(f"/r/{recording.pk}/{path}"))
        for path in ("audio", "download")
    ]
    for data in (*downloads, exported.read("talk.m4a")):
        samples = decode_samples(data, tmp_path)
        margin = round((REDACTION_MARGIN_SECONDS + 0.125) * SAMPLE_RATE)
        assert (
            np.abs(samples[start_index - SAMPLE_RATE // 5 : end_index + SAMPLE_RATE // 5]).max()
            < 1e-4
        )
        assert np.array_equal(
            samples[: start_index - margin], original_samples[: start_index - margin]
        )
        assert np.allclose(
            samples[end_index + margin :], original_samples[end_index + margin :], atol=1e-4
        )
    clip = decode_samples(
        volunteer_client.get(f"/r/{recording.pk}/clip?start=10&end=14").content, tmp_path
    )
    assert len(clip) == 4 * SAMPLE_RATE and not clip.any()
    peaks = volunteer_client.get(f"/r/{recording.pk}/peaks").content
    assert not any(peaks[200:280]) and any(peaks[:200])


def test_import_undo_and_extra_tiers_do_not_expose_restricted_words(
    recording, owner_client, volunteer_client
):
    edit = volunteer_client.edit_text(recording, "doll", "dog")
    dog = find_word(recording, "dog")
    annotations = Annotation(0, 1, "vítejte"), Annotation(dog.start - 1, dog.end + 1, "pes")
    save_extra_tiers(recording, Transcript((), tiers=(Tier("Czech", annotations),)))
    old_transcript = build_transcript(recording)
    submit_transcript(recording, DEMO_REFERENCE_PATH)
    post_restriction(owner_client, recording, dog.start, dog.end)
    owner_client.post(f"/api/recordings/{recording.pk}/history/{edit['revision']}/undo/")
    assert recording.changes.latest("revision").kind == "revert"
    run_pending_work()
    assert "Lift the recording's" in recording.jobs.get(state="failed").message
    assert submit_transcript(recording, DEMO_REFERENCE_PATH).outcome == "failed"
    # Simulate a draft job that started before the restriction.
    replace_automatic_words(recording, old_transcript, None)
    exported = b"".join(
        volunteer_client.get(f"/api/recordings/{recording.pk}/export/?as=json")
    ).decode()
    assert [word for word in ("vítejte", "pes", "dog", "doll") if f'"{word}"' in exported] == [
        "vítejte"
    ]


def test_withdrawn_recording_is_visible_only_to_admins(
    recording, owner_client, reviewer_client, volunteer_client
):
    Recording.objects.update(title="Confession")
    volunteer_client.edit_text(recording, "doll", "dog")
    volunteer_client.get_transcript(recording, position=20)
    passage, original_text = (
        post_restriction(owner_client, recording, 10, 14),
        get_recording_text(recording),
    )
    withdrawal = owner_client.post(
        f"/api/recordings/{recording.pk}/withdraw/", {}, "application/json"
    ).json()
    for client in (volunteer_client, reviewer_client):
        for path in ("", "audio", "history/", "details/"):
            assert client.get(f"/r/{recording.pk}/{path}").status_code == 404
        urls = ["/", "/c/tapes/", f"/people/{volunteer_client.user.pk}/", "/search/?q=dog"]
        urls += ["/api/collections/tapes/recordings/", "/api/collections/tapes/export/?as=csv"]
        for url in [*urls, "/c/tapes/review/", "/c/tapes/dictionary/"]:
            assert b"Confession" not in b"".join(client.get(url)), url
    assert "Withdrawn" in owner_client.get("/c/tapes/").text
    assert get_recording_text(recording) == "" and "harbo" not in dump_tables_except_vault()

    # The passage stays restricted when the withdrawal is lifted.
    delete_restriction(owner_client, recording, withdrawal)
    assert get_recording_text(recording) == original_text
    assert json.loads(volunteer_client.get(f"/api/recordings/{recording.pk}/details/").text)[
        "restricted"
    ] == [[passage["start"], passage["end"]]]


@pytest.mark.parametrize(
    ("start", "end", "expected_message"),
    [
        ("0:20", "0:10", "must start before"),
        ("1:00:00", "1:00:05", "within"),
        ("soon", "9", "12:04"),
    ],
)
def test_invalid_time_span_is_rejected(recording, owner_client, start, end, expected_message):
    page = owner_client.post(f"/r/{recording.pk}/restrictions/", {"start": start, "end": end})
    assert expected_message in page.text and not recording.restrictions.exists()

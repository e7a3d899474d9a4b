"""The way from ELAN to Doslova and back, and the overwrite that returns a fix made in ELAN."""

import re

import pytest

from tests.factories import (
    DEMO_AUDIO_PATH,
    DEMO_REFERENCE_PATH,
    create_demo_recording,
    import_test_recording,
    run_pending_work,
)
from tests.timedtext.elan_samples import build_eaf, get_tier_rows, load_eaf
from tests.transcribe.tiers.helpers import (
    export_eaf,
    get_segments,
    list_translations,
    post_json,
    save_text,
    undo_last_change,
)
from tests.transcribe.transcripts import find_word, get_recording_text
from timedtext.formats.registry import read_transcript
from timedtext.records import Check, Origin
from transcribe.corpus.models.recording import Recording

SENTENCES = [
    ("", round(segment.start * 1000), round(segment.end * 1000), segment.text, "")
    for segment in read_transcript(DEMO_REFERENCE_PATH).segments
]


@pytest.fixture
def manual_recording(collection):
    return create_demo_recording(collection, manual=True)


def write_fixed_file(client, recording, path, *replacements):
    """Export the recording, and change the text of its sentences as a user would in ELAN."""
    export_eaf(client, recording, path)
    content = path.read_text()
    for old, new in replacements:
        assert old in content
        content = content.replace(old, new)
    path.write_text(content)
    return path


def request_preview(client, recording, path):
    with path.open("rb") as file:
        return client.post(f"/api/recordings/{recording.pk}/overwrite/preview/", {"file": file})


def apply_preview(client, recording, preview):
    response = post_json(client, recording, "overwrite", token=preview["token"])
    run_pending_work()
    job = recording.jobs.get(pk=response.json()["job"])
    assert job.state == job.State.DONE, job.message
    return job.message


def get_rows(recording):
    return [(segment.start, segment.end, segment.rows) for segment in get_segments(recording)]


def test_import_edit_and_export_keep_the_structure(collection, owner_client, tmp_path):
    rows = [
        ("AB"[index % 2], start, end, text.replace("damp", "dump"), f"Věta {index}.")
        for index, (_, start, end, text, _) in enumerate(SENTENCES[:3])
    ]
    path = build_eaf(tmp_path / "talk.eaf", rows)
    recording = import_test_recording(collection, DEMO_AUDIO_PATH, path, manual=True)
    assert owner_client.edit_text(recording, "dump", "damp")["state"] == "accepted"
    original, exported = load_eaf(path), export_eaf(owner_client, recording, tmp_path / "out.eaf")
    for name, tier in original.tiers.items():
        assert exported.tiers[name][2] == tier[2]
    assert original.linguistic_types.items() <= exported.linguistic_types.items()
    assert exported.languages == original.languages
    [(*span, text)] = get_tier_rows(exported, "tx@B")
    assert text == SENTENCES[1][3]
    assert get_tier_rows(exported, "ft@B") == [(*span, "Věta 1.")]
    assert get_tier_rows(exported, "ref@B") == [(*span, "tape.002")]
    assert [row[2] for row in get_tier_rows(exported, "B - words")] == text.split()
    assert request_preview(owner_client, recording, tmp_path / "out.eaf").json()["token"] == ""


def test_overwrite_is_previewed_applied_and_undone(manual_recording, owner_client, tmp_path):
    recording, client = manual_recording, owner_client
    post_json(client, recording, "tiers", name="ft")
    save_text(client, get_segments(recording)[0], "Dobrý večr.")
    rows, kettle = get_rows(recording), find_word(recording, "kettle")
    fixes = [("a dog that", "a Dog, that"), ("večr", "večer"), (SENTENCES[3][3], "")]
    path = write_fixed_file(client, recording, tmp_path / "talk.eaf", *fixes)
    preview = request_preview(client, recording, path).json()
    assert [(row["tier"], row["old"], row["new"]) for row in preview["differences"]] == [
        ("ft", ["Dobrý večr."], ["Dobrý večer."]),
        ("", [SENTENCES[3][3]], []),
        ("", [SENTENCES[6][3]], [SENTENCES[6][3].replace(*fixes[0])]),
    ]
    assert get_rows(recording) == rows

    message = apply_preview(client, recording, preview)
    assert message == "Passages replaced from the file: 2. Translations and notes: 1."
    text = get_recording_text(recording)
    assert "a Dog, that" in text and "Nobody knew" not in text
    assert list_translations(client, recording)[0][1] == ["Dobrý večer."]
    dog = find_word(recording, "dog")
    assert (dog.origin, dog.check, bool(dog.phones)) == (Origin.IMPORTED, Check.ACCEPTED, True)
    assert find_word(recording, "kettle").id == kettle.id
    assert "Text replaced from a file" in client.get(f"/r/{recording.pk}/history/").text

    undo_last_change(client, recording, "overwrite")
    assert get_rows(recording) == rows
    assert list_translations(client, recording)[0][1] == ["Dobrý večr."]


def test_work_done_after_the_preview_stays(manual_recording, owner_client, tmp_path):
    recording, client = manual_recording, owner_client
    post_json(client, recording, "tiers", name="ft")
    first = get_segments(recording)[0]
    save_text(client, first, "Jedna")
    fixes = [("a dog that", "a Dog that"), ("Jedna", "Dvě"), ("forty years", "Forty years")]
    path = write_fixed_file(client, recording, tmp_path / "talk.eaf", *fixes)
    preview = request_preview(client, recording, path).json()
    assert client.edit_text(recording, "kettle", "Kettle,")["state"] == "accepted"
    assert client.edit_text(recording, "voices", "Voices")["state"] == "accepted"
    save_text(client, first, "Tři", "Jedna")

    message = apply_preview(client, recording, preview)
    text = get_recording_text(recording)
    assert all(part in text for part in ("Kettle", "Voices", "a dog that", "Forty years"))
    assert list_translations(client, recording)[0][1] == ["Tři"]
    assert message.endswith("after the preview: 0:00, 0:13, 0:25.")


def test_page_applies_sentences_split_and_joined_in_elan(manual_recording, owner_client, tmp_path):
    recording, rows = manual_recording, get_rows(manual_recording)
    boundary = round(find_word(recording, "and").start * 1000)
    new_rows = [
        ("Ann", 500, boundary, "Good evening,", "Dobrý večer,"),
        ("Ben", boundary, 2996, "and welcome to the reel room.", "a vítejte."),
        ("Ann", 3669, 13119, f"{SENTENCES[1][3]} {SENTENCES[2][3]}", "<b>Pásky</b>"),
    ]
    url = f"/r/{recording.pk}/overwrite/"
    with build_eaf(tmp_path / "talk.eaf", new_rows).open("rb") as file:
        page = owner_client.post(url, {"file": file}).text
    assert "&lt;b&gt;Pásky" in page
    token = re.search(r'name="token" value="([^"]+)"', page)[1]
    for _ in range(2):
        assert owner_client.post(url, {"token": token}).status_code == 302
    run_pending_work()
    assert recording.changes.filter(kind="overwrite").count() == 1
    assert list_translations(owner_client, recording)[:4] == [
        *((text, [translation]) for *_, text, translation in new_rows),
        (SENTENCES[3][3], []),
    ]
    assert [str(segment.speaker) for segment in get_segments(recording)[:2]] == ["Ann", "Ben"]

    undo_last_change(owner_client, recording, "overwrite")
    assert get_rows(recording) == rows
    assert not any(segment.speaker for segment in get_segments(recording))


def test_command_asks_before_it_replaces(manual_recording, owner_client, doslova_cli, tmp_path):
    recording = manual_recording
    path = write_fixed_file(owner_client, recording, tmp_path / "talk.eaf", ("a dog", "a Dog"))
    arguments = ("overwrite", path, "--collection", recording.collection.name)
    assert (
        "+ You can hear a kettle, a clock, and a Dog" in doslova_cli(*arguments, input="n").output
    )
    assert "a Dog" not in get_recording_text(recording)
    assert doslova_cli(*arguments, "--yes").exit_code == 0
    assert "a Dog" in get_recording_text(recording)


def test_bad_requests_are_refused(manual_recording, owner_client, reviewer_client, tmp_path):
    recording = manual_recording
    path = write_fixed_file(owner_client, recording, tmp_path / "talk.eaf", ("a dog", "a Dog"))
    assert request_preview(reviewer_client, recording, path).status_code == 403
    token = request_preview(owner_client, recording, path).json()["token"]
    assert post_json(owner_client, recording, "overwrite", token=f"x{token}").status_code == 400
    (tmp_path / "talk.txt").write_text("Good evening.")
    response = request_preview(owner_client, recording, tmp_path / "talk.txt")
    assert "has no times" in response.json()["detail"]
    Recording.objects.update(restricted=[[1, 2]])
    assert post_json(owner_client, recording, "overwrite", token=token).status_code == 400
    assert "restrictions" in request_preview(owner_client, recording, path).json()["detail"]

"""Translations and notes: typing, history, search, restrictions, and changes of structure."""

import json
from dataclasses import asdict

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from tests.factories import create_stored_recording
from tests.timedtext.elan_samples import build_eaf, get_tier_rows
from tests.transcribe.tiers.helpers import (
    apply_operation,
    export_eaf,
    get_annotations,
    get_segments,
    list_translations,
    post_json,
    save_text,
    undo_last_change,
)
from timedtext.formats.registry import read_transcript
from timedtext.options import ReadOptions
from timedtext.records import Annotation, Tier
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.exchange.selectors import build_transcript
from transcribe.imports.overwrite.preview import confirm_preview, create_preview
from transcribe.imports.services.overwrite import run_overwrite_job
from transcribe.members.data_export import iter_data_export_chunks
from transcribe.restrictions.services.restrictions import create_restriction, lift_restriction
from transcribe.tiers.services.importing import save_extra_tiers
from transcribe.tiers.services.undo import revert_user_annotations

ROWS = [
    ("A", 1000, 3000, "Where is the mill?", "Kde je mlýn?"),
    ("B", 2500, 3900, "Over there.", "Tamhle."),
    ("A", 4000, 6000, "Thank you kindly.", "Pěkně děkuji."),
    ("B", 7000, 8000, "Not at all.", ""),
]
TRANSLATIONS = [(text, [translation] if translation else []) for *_, text, translation in ROWS]


def store_rows(recording, transcript):
    with open_change_writer(recording.pk) as writer:
        for segment in transcript.segments:
            speaker = get_or_create_speaker(recording, segment.speaker)
            writer.add_segment(segment.start, segment.end, segment.words, speaker.pk)
        writer.commit("import")
    recording.refresh_from_db()
    return recording


@pytest.fixture
def transcript(tmp_path):
    return read_transcript(build_eaf(tmp_path / "walk.eaf", ROWS))


@pytest.fixture
def walk(collection, transcript):
    """A recording without audio that has the tiers of ROWS."""
    recording = store_rows(create_stored_recording(collection, [], duration=10), transcript)
    save_extra_tiers(recording, transcript)
    return recording


def search_texts(client, query, **filters):
    results = client.get("/api/search/annotations/", {"q": query, **filters}).json()["results"]
    return [hit["text"] for hit in results]


def test_translations_show_under_their_speakers_sentences(walk, volunteer_client):
    assert get_annotations(volunteer_client, walk)["tiers"] == ["ft"]
    assert list_translations(volunteer_client, walk) == TRANSLATIONS


def test_typed_text_is_polled_logged_and_exported(walk, volunteer_client, tmp_path):
    version, segment = get_annotations(volunteer_client, walk)["version"], get_segments(walk)[3]
    for _ in range(2):
        assert not save_text(volunteer_client, segment, " Není\nzač. ").json()["conflict"]
    updates = get_annotations(volunteer_client, walk, since=version)
    assert [item["text"] for item in updates["annotations"]] == ["Není zač."]
    history = volunteer_client.get(f"/api/segments/{segment.pk}/annotation-history/").json()
    assert [(row["author"], row["old_text"], row["text"]) for row in history["results"]] == [
        (volunteer_client.user.username, "", "Není zač.")
    ]
    eaf = export_eaf(volunteer_client, walk, tmp_path / "out.eaf")
    assert get_tier_rows(eaf, "ft@B") == [(2500, 3900, "Tamhle."), (7000, 8000, "Není zač.")]
    personal_data = json.loads(b"".join(iter_data_export_chunks(volunteer_client.user)))
    assert [row["text"] for row in personal_data["annotations"]] == ["Není zač."]

    save_text(volunteer_client, segment, "", "Není zač.")
    removed = get_annotations(volunteer_client, walk, since=updates["version"])["removed"]
    assert removed == [updates["annotations"][0]["id"]]


@pytest.mark.parametrize(("index", "base_text"), [(1, "Tamhle."), (3, "")])
def test_second_writer_gets_a_conflict(walk, volunteer_client, teammate_client, index, base_text):
    segment = get_segments(walk)[index]
    save_text(volunteer_client, segment, "První.", base_text)
    result = save_text(teammate_client, segment, "Druhý.", base_text).json()
    assert (result["conflict"], result["annotation"]["text"]) == (True, "První.")
    assert list_translations(teammate_client, walk)[index][1] == ["První."]


def test_undoing_a_users_work_spares_later_text(
    walk, volunteer_client, teammate_client, reviewer_client
):
    first, second, _, fourth = get_segments(walk)
    save_text(volunteer_client, first, "x", "Kde je mlýn?")
    save_text(volunteer_client, first, "xx", "x")
    save_text(volunteer_client, fourth, "x")
    save_text(volunteer_client, second, "x", "Tamhle.")
    save_text(teammate_client, second, "Támhle.", "x")
    arguments = (volunteer_client.user, walk.collection, reviewer_client.user)
    assert [revert_user_annotations(*arguments) for _ in range(2)] == [2, 0]
    texts = [texts for _, texts in list_translations(reviewer_client, walk)]
    assert texts == [["Kde je mlýn?"], ["Támhle."], ["Pěkně děkuji."], []]


def test_overwrite_of_only_a_translation_is_in_the_history(walk, owner_client, tmp_path):
    path = build_eaf(tmp_path / "new.eaf", [(*ROWS[0][:4], "Kde stojí mlýn?"), *ROWS[1:]])
    job = confirm_preview(walk, create_preview(walk, path, ReadOptions()).token, owner_client.user)
    run_overwrite_job(walk, job, reporter=None)
    assert list_translations(owner_client, walk)[0][1] == ["Kde stojí mlýn?"]
    assert "Text replaced from a file" in owner_client.get(f"/r/{walk.pk}/history/").text
    undo_last_change(owner_client, walk, "overwrite")
    assert list_translations(owner_client, walk) == TRANSLATIONS


def test_typing_needs_the_right_to_edit(walk, volunteer_client, reviewer_client, outsider_client):
    segment = get_segments(walk)[3]
    assert save_text(outsider_client, segment, "Ne.").status_code == 404
    assert search_texts(outsider_client, "mlýn") == []
    Recording.objects.update(locked=True)
    assert save_text(volunteer_client, segment, "Ne.").status_code == 403
    assert post_json(volunteer_client, walk, "tiers", name="Notes").status_code == 403
    assert save_text(reviewer_client, segment, "Ano.").status_code == 200


def test_new_tier_is_exported_for_each_speaker(walk, volunteer_client, tmp_path):
    assert post_json(volunteer_client, walk, "tiers", name="tx").status_code == 400
    assert post_json(volunteer_client, walk, "tiers", name="Notes").status_code == 204
    for segment in get_segments(walk)[:2]:
        save_text(volunteer_client, segment, f"{segment.speaker} laughs", tier="Notes")
    eaf = export_eaf(volunteer_client, walk, tmp_path / "out.eaf")
    assert get_tier_rows(eaf, "Notes") == [(1000, 3000, "A laughs")]
    assert get_tier_rows(eaf, "Notes@B") == [(2500, 3900, "B laughs")]
    assert eaf.get_parameters_for_tier("Notes@B")["PARENT_REF"] == "tx@B"


def test_search_ignores_case_and_omitted_diacritics(walk, volunteer_client):
    assert search_texts(volunteer_client, "MLYN kde") == ["Kde je mlýn?"]
    assert search_texts(volunteer_client, '"pěkně děkuji"') == ["Pěkně děkuji."]
    assert search_texts(volunteer_client, "kdé") == search_texts(volunteer_client, "%") == []
    assert search_texts(volunteer_client, "e", speaker="B", tier="ft") == ["Tamhle."]
    page = volunteer_client.get("/search/annotations/", {"q": "mlyn"}).text
    assert "Kde je mlýn?" in page and "Where is the mill?" in page
    assert "1 hit in translations" in volunteer_client.get("/search/", {"q": "mlyn"}).text


def test_search_command_lists_annotations(walk, doslova_cli):
    output = doslova_cli("search", "mlyn", "--annotations").output
    assert output.rstrip("\n").split("\t")[2:] == ["A", "ft", "Kde je mlýn?", "Where is the mill?"]


def test_translations_follow_a_join_a_split_and_their_undo(walk, owner_client, tmp_path):
    first, _, third, _ = get_segments(walk)
    apply_operation(owner_client, "join", first, next_segments=[third.pk])
    joined = ("Where is the mill? Thank you kindly.", ["Kde je mlýn?", "Pěkně děkuji."])
    assert list_translations(owner_client, walk)[0] == joined
    eaf = export_eaf(owner_client, walk, tmp_path / "out.eaf")
    assert get_tier_rows(eaf, "ft@A") == [(1000, 6000, "Kde je mlýn? Pěkně děkuji.")]
    assert get_tier_rows(eaf, "ft@B") == [(2500, 3900, "Tamhle.")]

    apply_operation(owner_client, "split", first, word_ids=[third.rows[0].id])
    assert list_translations(owner_client, walk) == TRANSLATIONS
    undo_last_change(owner_client, walk, "split")
    assert list_translations(owner_client, walk)[0] == joined
    undo_last_change(owner_client, walk, "join")
    assert list_translations(owner_client, walk) == TRANSLATIONS


def test_text_typed_under_a_sentence_that_was_just_joined_is_kept(walk, owner_client):
    _, second, _, fourth = get_segments(walk)
    apply_operation(owner_client, "join", second, next_segments=[fourth.pk])
    save_text(owner_client, fourth, "Není zač.")
    assert list_translations(owner_client, walk)[1][1] == ["Tamhle.", "Není zač."]


def test_translation_stays_with_most_of_its_words(walk, owner_client, tmp_path):
    third = get_segments(walk)[2]
    apply_operation(owner_client, "assign", third, word_ids=[third.rows[0].id], speaker="B")
    expected = [("Thank", []), ("you kindly.", ["Pěkně děkuji."])]
    assert list_translations(owner_client, walk)[2:4] == expected
    undo_last_change(owner_client, walk, "reassignment")
    assert list_translations(owner_client, walk) == TRANSLATIONS

    apply_operation(owner_client, "assign", third, speaker="B")
    eaf = export_eaf(owner_client, walk, tmp_path / "out.eaf")
    assert get_tier_rows(eaf, "ft@B")[1] == (4000, 6000, "Pěkně děkuji.")


def test_translation_moves_in_time_with_its_sentence(walk, owner_client, tmp_path):
    segment = get_segments(walk)[2]
    with open_change_writer(walk.pk) as writer:
        writer.update_segment(segment, segment.words, (3.5, 6.5))
        writer.commit("retiming")
    eaf = export_eaf(owner_client, walk, tmp_path / "out.eaf")
    assert get_tier_rows(eaf, "ft@A")[1] == (3500, 6500, "Pěkně děkuji.")
    assert get_tier_rows(eaf, "ref@A")[1] == (3500, 6500, "tape.003")


def test_import_keeps_text_that_was_typed_or_deleted_here(walk, owner_client, tmp_path):
    first, second, *_ = get_segments(walk)
    save_text(owner_client, first, "Kde stojí mlýn?", "Kde je mlýn?")
    save_text(owner_client, second, "", "Tamhle.")
    rows = [(*row[:4], f"Nový {number}") for number, row in enumerate(ROWS)]
    result = save_extra_tiers(walk, read_transcript(build_eaf(tmp_path / "new.eaf", rows)))
    texts = [texts for _, texts in list_translations(owner_client, walk)]
    assert texts == [["Kde stojí mlýn?"], [], ["Nový 2"], ["Nový 3"]]
    assert sorted(result.protected_times) == [1, 2.5]


def test_restriction_hides_a_translation_until_it_is_lifted(recording, owner_client):
    post_json(owner_client, recording, "tiers", name="ft")
    first, second, *_ = get_segments(recording)
    save_text(owner_client, first, "Dobrý večer.")
    save_text(owner_client, second, "Tajemství")
    version = get_annotations(owner_client, recording)["version"]
    word = second.rows[2]
    restriction = create_restriction(recording, (word.start, word.end), "", owner_client.user)
    paths = [
        f"/api/recordings/{recording.pk}/annotations/",
        f"/api/segments/{second.pk}/annotation-history/",
        "/api/search/annotations/?q=tajemstvi",
        *(f"/r/{recording.pk}/export/?as={key}" for key in ("eaf", "textgrid", "json")),
    ]
    assert not any("Tajemství" in owner_client.get(path).text for path in paths)
    assert "Tajemství" not in b"".join(iter_data_export_chunks(owner_client.user)).decode()
    assert len(get_annotations(owner_client, recording, since=version)["removed"]) == 1
    assert save_text(owner_client, second, "Jiné").status_code == 400
    assert search_texts(owner_client, "vecer") == ["Dobrý večer."]
    lift_restriction(restriction, owner_client.user)
    assert all("Tajemství" in owner_client.get(path).text for path in paths)


def test_tiers_of_release_0_1_0_are_migrated(collection, transcript, volunteer_client):
    recording = store_rows(create_stored_recording(collection, [], duration=10), transcript)
    Recording.objects.update(restricted=[[5, 5.5]])
    tones = Tier("tones", (Annotation(1.5, 1.5, "H*"), Annotation(9, 9, "L%")), points=True)
    executor = MigrationExecutor(connection)
    old_apps = executor.migrate([("exchange", "0001_initial")]).apps
    try:
        for tier in (*transcript.tiers, tones):
            content = asdict(tier)
            for annotation in content["annotations"]:
                del annotation["speaker"]
            old_apps.get_model("exchange.KeptTier").objects.create(
                recording_id=recording.pk, name=tier.name, content=content
            )
    finally:
        MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes("exchange"))
    expected = [*TRANSLATIONS[:2], ("Thank you kindly.", []), TRANSLATIONS[3]]
    assert list_translations(volunteer_client, recording) == expected
    exported = build_transcript(recording).tiers[-1]
    assert [(item.start, item.text) for item in exported.annotations] == [(1.5, "H*"), (9, "L%")]

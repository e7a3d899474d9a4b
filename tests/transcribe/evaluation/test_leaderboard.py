import gc
import io
import json
import weakref
from zipfile import ZipFile

import pytest

from tests.factories import DEMO_AUDIO_PATH
from transcribe.evaluation.leaderboard.scorer import SubmissionScorer

REFERENCES = (
    "id\ttext\tspeaker\tage\n"
    "a-1\tThe colour of the sea.\tAnna\told\n"
    "a-2\tWe sailed past Skerry at night\tAnna\told\n"
    "b-1\tWe saw Skerry in the morning\tBen\tyoung\n"
)
GOOD_HYPOTHESES = (
    "id\ttext\na-1\tthe colour of the sea\n"
    "a-2\twe sailed past Skerrie at night\nb-1\twe saw Skerrie in the morning\n"
)
POOR_HYPOTHESES = "id\ttext\na-1\tthe collar of this sea\na-2\twe sailed at night\n"


@pytest.fixture
def imported_set_id(evaluation_client):
    return evaluation_client.import_test_set(REFERENCES)


def test_systems_are_ranked_and_a_missing_clip_counts_as_deleted(
    evaluation_client, imported_set_id
):
    evaluation_client.submit_system(imported_set_id, "Poor", POOR_HYPOTHESES)
    evaluation_client.submit_system(imported_set_id, "Good", GOOD_HYPOTHESES)
    leaderboard = evaluation_client.get_leaderboard(imported_set_id)
    best_row, worst_row = leaderboard["standings"]
    assert (best_row["system"], best_row["aware"]["words"]["rate"]) == ("Good", 2 / 17)
    counts = worst_row["aware"]["words"]
    assert (counts["substitutions"], counts["deletions"], worst_row["missing"]) == (2, 8, 1)
    assert worst_row["test"]["difference"] == pytest.approx(8 / 17)
    assert "1 clip missing" in evaluation_client.get_page_html(f"{imported_set_id}/")


def test_errors_are_listed_as_diffs_and_broken_down_by_attribute(
    evaluation_client, imported_set_id
):
    submission_id = evaluation_client.submit_system(imported_set_id, "Good", GOOD_HYPOTHESES)
    lines = evaluation_client.get_json(f"{imported_set_id}/systems/{submission_id}/")["results"]
    assert [line["id"] for line in lines] == ["a-2", "b-1"]
    assert ["S", "skerry", "skerrie"] in lines[0]["diff"]
    by_age = evaluation_client.get_json(
        f"{imported_set_id}/systems/{submission_id}/breakdown/", by="age"
    )["aware"]
    assert {age: counts["length"] for age, counts in by_age.items()} == {"old": 11, "young": 6}
    page = evaluation_client.get_page_html(f"{imported_set_id}/systems/{submission_id}/")
    assert "<del>skerry</del><ins>skerrie</ins>" in page


def test_reference_fix_adds_a_version_and_keeps_the_previous_one(
    evaluation_client, imported_set_id
):
    submission_id = evaluation_client.submit_system(imported_set_id, "Good", GOOD_HYPOTHESES)
    lines = evaluation_client.get_json(f"{imported_set_id}/systems/{submission_id}/")["results"]
    clip_id = lines[0]["clip"]
    response = evaluation_client.post_json(
        f"{imported_set_id}/clips/{clip_id}/fix/", text="We sailed past Skerrie at night"
    )
    assert response.json()["number"] == 2
    for number, expected_wer in ((1, 2 / 17), (2, 1 / 17)):
        [row] = evaluation_client.get_leaderboard(imported_set_id, version=number)["standings"]
        assert row["aware"]["words"]["rate"] == expected_wer
    stale_response = evaluation_client.post_json(
        f"{imported_set_id}/clips/{clip_id}/fix/", text="Something else"
    )
    assert "changed since" in stale_response.json()["detail"]


def test_approved_rule_rescores_hypotheses_under_a_new_profile(evaluation_client, imported_set_id):
    evaluation_client.submit_system(imported_set_id, "Good", GOOD_HYPOTHESES)
    [proposal] = evaluation_client.get_json(f"{imported_set_id}/rules/")["results"]
    assert (proposal["reference"], proposal["times"]) == ("skerry", 2)
    assert proposal["proper_noun"] is True
    evaluation_client.post_json(
        f"{imported_set_id}/rules/approve/", reference="skerry", hypothesis="skerrie"
    )

    leaderboard = evaluation_client.get_leaderboard(imported_set_id)
    [row] = leaderboard["standings"]
    assert leaderboard["profile"].startswith("en-local")
    assert (row["aware"]["words"]["rate"], row["strict"]["words"]["substitutions"]) == (0, 2)
    assert row["suggests_leakage"]
    [builtin_row] = evaluation_client.get_leaderboard(imported_set_id, profile="en")["standings"]
    assert builtin_row["aware"]["words"]["rate"] == 2 / 17


def test_declined_rule_is_not_proposed_again(evaluation_client, imported_set_id):
    evaluation_client.submit_system(imported_set_id, "Good", GOOD_HYPOTHESES)
    evaluation_client.post_json(
        f"{imported_set_id}/rules/decline/", reference="skerrie", hypothesis="skerry"
    )
    assert evaluation_client.get_json(f"{imported_set_id}/rules/")["results"] == []


def test_profile_is_validated_and_never_overwritten(evaluation_client):
    invalid_response = evaluation_client.post_json("profiles/", name="mine", text="fillers = [")
    assert "detail" in invalid_response.json()
    valid_response = evaluation_client.post_json("profiles/", name="mine", text='fillers = ["hm"]')
    assert valid_response.json()["version"] == 1
    stale_response = evaluation_client.post_json("profiles/", name="mine", text='fillers = ["er"]')
    assert "newer version" in stale_response.json()["detail"]


def build_zip(files):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_audiofolder_keeps_its_ids_and_audio_and_needs_no_model(evaluation_client, collection):
    table = "file_name,id,transcription\nclips/one.opus,Tape 7/A,Good evening\n"
    archive_bytes = build_zip(
        {"set/metadata.csv": table, "set/clips/one.opus": DEMO_AUDIO_PATH.read_bytes()}
    )
    imported_set_id = evaluation_client.upload_file(
        "import/", "set.zip", archive_bytes, name="Field"
    ).json()["id"]
    assert evaluation_client.get_leaderboard(imported_set_id)["short"]
    assert not collection.jobs.exists()
    exported_bytes = evaluation_client.download_file(f"{imported_set_id}/export/", audio="true")
    with ZipFile(io.BytesIO(exported_bytes)) as archive:
        row = json.loads(archive.read("metadata.jsonl"))
        assert (row["id"], row["text"]) == ("Tape 7/A", "Good evening")
        assert archive.read(row["file_name"]) == DEMO_AUDIO_PATH.read_bytes()


@pytest.mark.parametrize(
    ("filename", "content", "expected_message"),
    [
        ("set.tsv", "id\ttext\na\tone\na\ttwo\n", "“a”"),
        ("set.zip", b"not a zip", "damaged"),
        ("set.zip", build_zip({"metadata.csv": "file_name,text\nx.wav,one\n"}), "no sound"),
    ],
    ids=["repeated id", "damaged", "missing audio"],
)
def test_invalid_test_set_is_rejected_with_a_reason(
    evaluation_client, collection, filename, content, expected_message
):
    response = evaluation_client.upload_file("import/", filename, content, name="Invalid")
    assert expected_message in response.json()["detail"]
    assert not collection.test_sets.exists()


@pytest.mark.parametrize("header", ["clip_id", "name"])
def test_shuffled_hypotheses_pair_by_id_under_any_header(
    evaluation_client, imported_set_id, header
):
    rows = [line.split("\t")[:2] for line in REFERENCES.splitlines()[1:]]
    table = "\n".join(map("\t".join, [[header, "text"], *reversed(rows)]))
    evaluation_client.submit_system(imported_set_id, "Perfect", table)
    [row] = evaluation_client.get_leaderboard(imported_set_id)["standings"]
    assert (row["strict"]["words"]["rate"], row["missing"]) == (0, 0)


def test_hypotheses_without_ids_are_accepted_only_for_a_set_without_ids(
    evaluation_client, imported_set_id
):
    table = "text\none\ntwo\nthree\n"
    response = evaluation_client.upload_file(
        f"{imported_set_id}/systems/", "hypotheses.csv", table, system="Unkeyed"
    )
    assert "with the clip's id" in response.json()["detail"]
    unkeyed_set_id = evaluation_client.upload_file(
        "import/", "set.csv", table, name="Unkeyed"
    ).json()["id"]
    response = evaluation_client.upload_file(
        f"{unkeyed_set_id}/systems/", "hypotheses.csv", table, system="Unkeyed"
    )
    assert response.status_code == 201


def test_audiofolder_downloads_with_its_file_names(evaluation_client):
    audio = DEMO_AUDIO_PATH.read_bytes()
    table = "file_name,transcription\n./clips/Ann 1.opus,Good evening\n../outside.opus,Good night\n"
    archive_bytes = build_zip(
        {"set/metadata.csv": table, "set/clips/Ann 1.opus": audio, "outside.opus": audio}
    )
    imported_set_id = evaluation_client.upload_file(
        "import/", "set.zip", archive_bytes, name="Field"
    ).json()["id"]
    exported_bytes = evaluation_client.download_file(f"{imported_set_id}/export/", audio="true")
    with ZipFile(io.BytesIO(exported_bytes)) as archive:
        assert archive.namelist() == ["metadata.jsonl", "clips/Ann 1.opus", "audio/1/outside.opus"]
    evaluation_client.submit_system(
        imported_set_id, "By file", "file\ttext\noutside\tgood night\nAnn 1\tgood evening\n"
    )
    [row] = evaluation_client.get_leaderboard(imported_set_id)["standings"]
    assert (row["aware"]["words"]["rate"], row["missing"]) == (0, 0)


@pytest.mark.parametrize("is_api", [False, True])
def test_scores_are_freed_without_the_garbage_collector(
    evaluation_client, imported_set_id, monkeypatch, is_api
):
    evaluation_client.submit_system(imported_set_id, "Good", GOOD_HYPOTHESES)
    scorer_references = []
    score_submission = SubmissionScorer.score_submission

    def record_scorer(scorer, submission):
        scorer_references.append(weakref.ref(scorer))
        return score_submission(scorer, submission)

    monkeypatch.setattr(SubmissionScorer, "score_submission", record_scorer)
    gc.disable()
    try:
        if is_api:
            evaluation_client.get_leaderboard(imported_set_id)
        else:
            evaluation_client.get_page_html(f"{imported_set_id}/")
        assert {reference() for reference in scorer_references} == {None}
    finally:
        gc.enable()


def test_parse_error_names_the_upload_but_not_its_directory(evaluation_client):
    response = evaluation_client.upload_file("import/", "set.jsonl", "{invalid\n", name="Invalid")
    assert response.json()["detail"].startswith("set.jsonl")

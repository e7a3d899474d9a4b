import csv
import io
import json
import wave
import zipfile
from dataclasses import replace

import pympi
import pytest

from tests.factories import DEMO_AUDIO_PATH, DEMO_REFERENCE_PATH, import_test_recording
from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from timedtext.formats.registry import FORMATS, read_transcript, write_transcript
from timedtext.records import Annotation, Check, Tier
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corpus.services.speakers import get_or_create_speaker
from transcribe.exchange.selectors import build_transcript


def open_zip_response(response):
    return zipfile.ZipFile(io.BytesIO(response.getvalue()))


@pytest.mark.parametrize("file_format", FORMATS, ids=lambda file_format: file_format.key)
def test_download_contains_the_words(collection, volunteer_client, tmp_path, file_format):
    recording = create_recording_with_segments(
        collection, build_segment(1, "Dobrý *den.", "Anna"), filename="Přednáška.mp3"
    )
    response = volunteer_client.get(f"/r/{recording.pk}/export/", {"as": file_format.key})
    assert response["Content-Disposition"].endswith(
        f"P%C5%99edn%C3%A1%C5%A1ka{file_format.extension}"
    )
    (path := tmp_path / f"a{file_format.extension}").write_bytes(response.content)
    assert [word.occurrence for word in read_transcript(path).iter_words()] == ["Dobrý", "den."]


def test_filenames_are_sanitized_and_unique(collection, volunteer_client):
    for name in ("Side A.mp3", "side a.wav", "Side A-2.mp3", "..\\..\\x:y.mp3", "CON.mp3"):
        create_recording_with_segments(collection, build_segment(0, "hello"), filename=name)
    archive = open_zip_response(
        volunteer_client.get("/api/collections/tapes/export/", {"as": "srt"})
    )
    stems = ["Side A", "side a-2", "Side A-2-2", "_.._x_y", "CON_"]
    assert archive.namelist() == [f"{stem}.srt" for stem in stems]
    assert archive.read("CON_.srt") == b"1\n00:00:00,000 --> 00:00:00,500\nhello\n\n"


def test_transcripts_are_rendered_lazily(collection, volunteer_client):
    create_recording_with_segments(collection, build_segment(0, "first"), filename="a.mp3")
    second = create_recording_with_segments(
        collection, build_segment(0, "second"), filename="b.mp3"
    )
    chunks = iter(volunteer_client.get("/c/tapes/export/?as=txt"))
    first_chunk = next(chunks)
    Recording.objects.filter(pk=second.pk).update(filename="renamed.mp3")
    archive = zipfile.ZipFile(io.BytesIO(b"".join([first_chunk, *chunks])))
    assert archive.namelist() == ["a.txt", "renamed.txt"]


def test_export_errors_state_their_cause(
    collection, volunteer_client, reviewer_client, doslova_cli, tmp_path
):
    url = "/api/collections/tapes/export/"
    assert volunteer_client.get(url, {"as": "kaldi"}).status_code == 403
    assert volunteer_client.get("/c/tapes/export/", {"as": "mfa"}).status_code == 403
    detail = reviewer_client.get(url, {"as": "kaldi"}).json()["detail"]
    assert "no trusted manual speech" in detail
    assert "“pdf” is no format" in volunteer_client.get("/c/tapes/export/?as=pdf", follow=True).text
    result = doslova_cli("export", "--collection", "Tapes", "--format", "pdf", "-o", tmp_path)
    assert result.exit_code == 2


def test_subjs_export_writes_czech_phones_in_pacal(volunteer_client, collection):
    collection.language = "cs"
    collection.save()
    segment = build_segment(0, "*č")
    phones = (replace(segment.words[0].phones[0], symbol="t͡ʃ"),)
    segment = replace(segment, words=(replace(segment.words[0], phones=phones),))
    recording = create_recording_with_segments(collection, segment)
    content = volunteer_client.get(f"/api/recordings/{recording.pk}/export/?as=sub.js").text
    assert '"fonet": "ch", "humanic": 1' in content


def test_native_json_round_trips_into_another_collection(
    recording, volunteer_client, doslova_cli, tmp_path
):
    volunteer_client.edit_text(recording, "a {doll} that", "dog")
    Recording.objects.update(title="The reel room", source="Reel 12", tags=["tape"])
    doslova_cli("export", "--collection", "Tapes", "--format", "json", "--audio", "-o", tmp_path)
    assert (tmp_path / "talk.opus").read_bytes() == DEMO_AUDIO_PATH.read_bytes()
    result = doslova_cli("import", tmp_path, "--collection", "Copy", "--language", "en", "--manual")
    assert result.exit_code == 0, result.output

    source, copy = map(build_transcript, Recording.objects.order_by("pk"))
    assert [replace(word, edit=0) for word in source.iter_words()] == list(copy.iter_words())
    assert {**source.metadata, "revision": "1"} == copy.metadata


def test_imported_eaf_translation_tier_is_exported(collection, volunteer_client, tmp_path):
    first_segment = read_transcript(DEMO_REFERENCE_PATH).segments[0]
    translations = (Annotation(first_segment.start, first_segment.end, "Dobrý večer."),)
    tiers = (Tier("Czech", translations, constraint="Symbolic_Association"),)
    write_transcript(
        replace(read_transcript(DEMO_REFERENCE_PATH), segments=(first_segment,), tiers=tiers),
        tmp_path / "a.eaf",
    )
    recording = import_test_recording(collection, DEMO_AUDIO_PATH, tmp_path / "a.eaf", manual=True)

    (tmp_path / "b.eaf").write_bytes(
        volunteer_client.get(f"/r/{recording.pk}/export/?as=eaf").content
    )
    eaf = pympi.Eaf(str(tmp_path / "b.eaf"))
    [(_, _, translation, original)] = eaf.get_ref_annotation_data_for_tier("Czech")
    assert (translation, original) == ("Dobrý večer.", first_segment.text)
    assert len(eaf.get_annotation_data_for_tier("phones")) > 20


@pytest.fixture
def manual_recording(recording):
    """The demo recording's automatic segments, with one trusted and one flagged segment added."""
    trusted_segment, flagged_segment = build_segment(1, "*In *1945,"), build_segment(5, "*doubtful")
    words = (
        trusted_segment.words[0],
        replace(trusted_segment.words[1], spoken="nineteen forty-five"),
    )
    with open_change_writer(recording.pk) as writer:
        writer.add_segment(1, 2, words, get_or_create_speaker(recording, "=Ann").pk)
        writer.add_segment(5, 6, [replace(flagged_segment.words[0], check=Check.FLAGGED)], None)
        writer.commit(Change.Kind.IMPORT)
    recording.stretches.update(split="held_out")
    Recording.objects.update(source="Reel 12", rights="CC BY")
    return Recording.objects.get()


def test_kaldi_layout_contains_only_trusted_speech_in_spoken_form(
    manual_recording, reviewer_client
):
    archive = open_zip_response(reviewer_client.get("/c/tapes/export/?as=kaldi"))
    [row] = csv.DictReader(io.StringIO(archive.read("manifest.csv").decode()))
    utterance_id, speaker_id = row.pop("utterance_id"), row.pop("speaker_id")
    assert utterance_id.startswith(speaker_id)
    assert row == {
        "audio": f"wav/{utterance_id}.wav",
        "speaker": "'=Ann",
        "recording": "talk.opus",
        "source": "Reel 12",
        "start": "1.0",
        "end": "2.0",
        "split": "held_out",
        "transcript_version": str(manual_recording.revision),
        "rights": "CC BY",
        "text": "in nineteen forty-five",
        "written": "In 1945,",
    }
    assert {
        filename: archive.read(f"held_out/{filename}").decode()
        for filename in ("text", "wav.scp", "spk2utt")
    } == {
        "text": f"{utterance_id} in nineteen forty-five\n",
        "wav.scp": f"{utterance_id} wav/{utterance_id}.wav\n",
        "spk2utt": f"{speaker_id} {utterance_id}\n",
    }
    with wave.open(archive.open(row["audio"])) as wav:
        assert wav.getnframes() == 16000


def test_mfa_and_hugging_face_layouts(manual_recording, doslova_cli, tmp_path):
    for key in ("mfa", "hf"):
        doslova_cli("export", "--collection", "Tapes", "--format", key, "-o", tmp_path / key)
    [label_path] = tmp_path.glob("mfa/held_out/s*/*.lab")
    assert label_path.read_text() == "in nineteen forty-five\n"
    assert label_path.with_suffix(".wav").exists()
    assert (tmp_path / "mfa/train.dict").read_text() == ""
    example = json.loads((tmp_path / "hf/data/validation/metadata.jsonl").read_text())
    assert (example["speaker"], example["text"]) == ("=Ann", "in nineteen forty-five")
    assert (tmp_path / "hf/data/validation" / example["file_name"]).exists()

"""The export formats `html` and `ohms`, and which recordings a download includes."""

import io
import random
import re
from zipfile import ZipFile

from lxml import etree, html

from tests.factories import create_stored_recording
from tests.transcribe.reader.interview import SEGMENTS, build_segment, create_transcribed_recording
from transcribe.chapters.services import Content, create_chapter
from transcribe.core.storage import file_storage
from transcribe.restrictions.services.restrictions import create_restriction

# The children of `record` that the export writes, in the order of the schema of OHMS 5.4.
OHMS_TAGS = """
    version date date_nonpreferred_format title accession duration collection_name repository
    subject subject interviewee interviewer file_name sync translate media_url mediafile language
    user_notes index type description transcript rights fmt
"""


def fetch_archive(client, path):
    return ZipFile(io.BytesIO(b"".join(client.get(path).streaming_content)))


def fetch_ohms_record(client, recording):
    root = etree.fromstring(client.get(f"/api/recordings/{recording.pk}/export/?as=ohms").content)
    assert root.tag == "{https://www.weareavp.com/nunncenter/ohms}ROOT"
    return root[0]


def test_html_download_has_a_self_contained_page_and_the_redacted_audio(guest_client, interview):
    create_restriction(interview, (14.1, 14.9), "", None)
    interview.refresh_from_db()
    archive = fetch_archive(guest_client, f"/api/recordings/{interview.pk}/export/?as=html")
    assert archive.namelist() == ["mill #1.html", "mill #1.m4a"]
    assert archive.read("mill #1.m4a") == b"".join(file_storage.iter_chunks(interview.silenced))
    text = archive.read("mill #1.html").decode()
    assert "Then came the flood." in text
    assert "Horati" not in text
    urls = html.fromstring(text).xpath("//@src | //@href")
    assert [url for url in urls if url[0] not in "#?"] == ["mill%20%231.m4a"]


def test_command_repeats_an_html_export_without_changes(doslova_cli, interview, tmp_path):
    for _ in range(2):
        result = doslova_cli("export", "--collection", "Tapes", "--format", "html", "-o", tmp_path)
        assert result.output.endswith(f"{tmp_path}: 2.\n")
    names = sorted(path.name for path in tmp_path.glob("[!.]*"))
    assert names == ["mill #1.html", "mill #1.m4a"]


def test_public_download_has_only_published_recordings(guest_client, owner_client, interview):
    collection = interview.collection
    collection.allows_public_bulk_downloads = True
    collection.save()
    draft = create_stored_recording(collection, SEGMENTS, aligner=False)
    create_chapter(draft, owner_client.user, Content(1, "Unpublished"))
    path = f"/api/collections/{collection.slug}/export/?as="
    assert fetch_archive(guest_client, path + "ohms").namelist() == ["mill #1.xml"]
    assert fetch_archive(owner_client, path + "ohms").namelist() == ["mill #1.xml", "talk.xml"]
    sheet = b"".join(guest_client.get(path + "chapters").streaming_content).decode()
    assert sheet.splitlines()[1:] == ["mill #1.wav,The mill,57.5,130.0,The flood,The water rises."]


def test_ohms_has_metadata_index_transcript_and_sync(guest_client, interview):
    record = fetch_ohms_record(guest_client, interview)
    assert [etree.QName(element).localname for element in record] == OHMS_TAGS.split()
    texts = {etree.QName(element).localname: element.text for element in record}
    expected_texts = {
        "date_nonpreferred_format": "1984-03",
        "accession": "OH-17",
        "duration": "00:02:10",
        "interviewee": "Narrator A",
        "language": "English",
        "sync": "1:|5(3)|10(3)",
    }
    assert expected_texts.items() <= texts.items()
    assert texts["transcript"].splitlines() == [
        "Ben: Where was the mill?",
        "",
        "Ann: [Partly automatic] By the river bend. It belonged to Horatio until then.",
        "",
        "Ann: Then came",
        "the flood.",
        "",
        "Ben: [Automatic] How high?",
        "",
        "[Not transcribed, 1:20–1:25]",
    ]
    point_texts = [element.text for element in record.find("{*}index/{*}point")]
    assert point_texts[:4] == ["57", "The flood", "Then came the flood.", "The water rises."]


def test_ohms_text_is_inert_in_a_viewer_that_does_not_escape(owner_client, interview):
    create_chapter(interview, owner_client.user, Content(0, 'a" b', "<img src=x>"))
    point = fetch_ohms_record(owner_client, interview).find("{*}index/{*}point")
    assert (point.findtext("{*}title"), point.findtext("{*}synopsis")) == ("a” b", "‹img src=x›")


def test_each_sync_point_names_the_last_word_before_its_minute(guest_client, collection):
    rng = random.Random(1)
    segments, starts, start = [], [], 0
    while start < 1500:
        word_starts = range(start, start + rng.randint(1, 40))
        text = " ".join(f"w{seconds}" for seconds in word_starts)
        segments.append(build_segment(start, rng.choice("AB"), text))
        starts += word_starts
        start = word_starts.stop + rng.choice([0, 0, 3, 130])
    recording = create_transcribed_recording(collection, segments, duration=start + 1)
    record = fetch_ohms_record(guest_client, recording)
    lines = record.findtext("{*}transcript").splitlines()
    points = re.findall(r"\|(\d+)\((\d+)\)", record.findtext("{*}sync"))
    assert [lines[int(line) - 1].split()[int(word) - 1] for line, word in points] == [
        f"w{max(seconds for seconds in starts if seconds < limit)}"
        for limit in range(60, start + 1, 60)
    ]

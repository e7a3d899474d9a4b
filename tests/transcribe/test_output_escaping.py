"""Markup, spreadsheet formulas and quotes in user-supplied text are escaped on output."""

import csv
import io
from dataclasses import replace
from zipfile import ZipFile

from tests.transcribe.clients import EditorClient
from tests.transcribe.route_permissions import ROUTE_PERMISSIONS
from tests.transcribe.seeded_site import SeededSite
from timedtext.formats.registry import read_transcript
from transcribe.accounts.models import Token, User
from transcribe.corpus.models.change import Change
from transcribe.corpus.models.collection import Collection, Guide
from transcribe.corpus.models.recording import Recording
from transcribe.corpus.models.segment import Speaker
from transcribe.corpus.services.change_log import open_change_writer
from transcribe.corrections.models import Edit
from transcribe.dictionary.models import Entry
from transcribe.evaluation import models as evaluation_models
from transcribe.exchange.exports import TRANSCRIPT_FORMATS
from transcribe.jobs.models import Job
from transcribe.model_registry.models import Book, RecognizerVersion
from transcribe.restrictions.models import Restriction

HTML_PAYLOAD = "</script><img/src=x>"
INJECTION_PAYLOAD = f"=1+\"';--{HTML_PAYLOAD}../{{{{x}}}}%s"
USER_TEXT_FIELDS = {
    Collection: ["name", "description", "rights"],
    Recording: ["title", "filename", "source", "rights"],
    Guide: ["text", "fillers"],
    Speaker: ["name"],
    Edit: ["text", "old_text", "current_text"],
    Entry: ["wordform", "spoken"],
    Job: ["message"],
    Token: ["name"],
    Book: ["name"],
    Restriction: ["reason"],
    RecognizerVersion: ["summary"],
    evaluation_models.TestSet: ["name"],
    evaluation_models.Submission: ["system"],
    evaluation_models.Clip: ["text", "speaker_name", "recording_name"],
}


def seed_site_with_payloads(recording):
    site = SeededSite(recording)
    for model, fields in USER_TEXT_FIELDS.items():
        model.objects.update(**dict.fromkeys(fields, INJECTION_PAYLOAD))
    Recording.objects.update(tags=[INJECTION_PAYLOAD])
    User.objects.filter(pk=site.author.pk).update(username=INJECTION_PAYLOAD)
    with open_change_writer(recording.pk) as writer:
        segment = recording.segments.latest("start")
        segment.speaker = Speaker.objects.first()
        typed_words = [
            replace(segment.words[0], id=0, occurrence=text) for text in ("room", INJECTION_PAYLOAD)
        ]
        writer.update_segment(segment, [*typed_words, *segment.words[1:]])
        writer.commit(Change.Kind.EDIT, site.author)
    return site, EditorClient(site.site_admin)


def test_pages_and_download_filenames_escape_user_text(recording):
    site, admin_client = seed_site_with_payloads(recording)
    escaped_page_count = 0
    for route, read_access, _write_access, *query in ROUTE_PERMISSIONS:
        if read_access is not None:
            response = admin_client.get(site.build_url(route, *query))
            assert "/" not in response.get("Content-Disposition", ""), route
            if response["Content-Type"].startswith("text/html"):
                assert "<img/src" not in response.text, route
                escaped_page_count += "&lt;img/src" in response.text
    assert escaped_page_count > 30


def test_exports_and_query_parameters_escape_user_text(recording, tmp_path):
    _site, admin_client = seed_site_with_payloads(recording)
    for url in ("collections/tapes/export/?as=csv", "search/hits.csv?q=room"):
        table = b"".join(admin_client.get(f"/api/{url}")).decode("utf-8-sig")
        cells = [cell for row in csv.reader(io.StringIO(table)) for cell in row]
        assert f"'{INJECTION_PAYLOAD}" in cells and not any(cell.startswith("=") for cell in cells)
    for key in ("eaf", "textgrid", "trs", "vtt", "json", "subjs"):
        archive = ZipFile(
            io.BytesIO(b"".join(admin_client.get(f"/api/collections/tapes/export/?as={key}")))
        )
        assert not any("/" in name or "<" in name for name in archive.namelist())
        path = tmp_path / f"talk{TRANSCRIPT_FORMATS[key].extension}"
        path.write_bytes(archive.read(archive.namelist()[0]))
        text = "".join(word.occurrence for word in read_transcript(path).iter_words())
        assert INJECTION_PAYLOAD in text, key
    for url in ("/search/", "/c/tapes/", "/c/tapes/dictionary/", "/c/tapes/people/"):
        page = admin_client.get(
            url, {"q": INJECTION_PAYLOAD, "title": INJECTION_PAYLOAD, "speaker": INJECTION_PAYLOAD}
        )
        assert page.status_code in (200, 400) and "<img/src" not in page.text

"""Writes the site fixtures. Run it after generate_models.py: see docs/contributing.md."""

import hashlib
import json
import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import httpx
from generate_models import EXCERPT, EXCERPT_SECONDS, OUTPUT_DIRECTORY, run_command, write_excerpt

# isort: split
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import setup_test_environment
from playwright.sync_api import sync_playwright

from benchmarks.server import serving
from tests.archive import DRAFT, PASSWORD, imported, new_collection, new_person, work
from tests.browser.editor import Editor
from tests.mfa import pretrained
from tests.transcribe.people import Person
from timedtext import formats
from timedtext.choices import Choices
from timedtext.records import Annotation, Tier, Transcript
from transcribe.cli.startup import open_database
from transcribe.corpus.intake import receive
from transcribe.corpus.models import Role
from transcribe.search.indexing import catch_up
from transcribe.storage import files
from transcribe.training.versions import starter_folder

API = "/api/collections/tapes/"
RECORDING = "/api/recordings/1/"
RECORDING_PATHS = "details/ transcript/ history/ restrictions/ export/?as=json audio/"
COLLECTION_PATHS = (
    "settings/ guides/ speakers/ people/ review/ spelling/ dictionary/ "
    "dictionary/export/ aligners/ recognizers/ books/ tests/ tests/speakers/ tests/profiles/ "
    "tests/1/leaderboard/ tests/2/leaderboard/ tests/2/systems/1/"
)
STABLE_URLS = [
    *(API + path for path in COLLECTION_PATHS.split()),
    *(RECORDING + path for path in ("original/", "peaks/")),
    "/api/me/",
]
RESTRICTED_URLS = [
    *(RECORDING + path for path in RECORDING_PATHS.split()),
    "/api/search/?q=kettle&collection=tapes",
    "/api/search/?q=voices&collection=tapes",
]
LIFTED_URLS = [
    *(RECORDING + path for path in ("export/?as=json", "audio/")),
    *(API + path for path in ("dictionary/export/", "tests/1/leaderboard/")),
    "/api/search/?q=voices&collection=tapes",
]


def write_json(name, value):
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    (OUTPUT_DIRECTORY / name).write_text(text + "\n")


def post_json(client, url, **body):
    response = client.post(url, body, "application/json")
    assert response.status_code < 300, (url, response.content)
    return response.json() if response.content else None


def upload_file(client, url, filename, content, **fields):
    response = client.post(url, {"file": SimpleUploadedFile(filename, content), **fields})
    assert response.status_code < 300, (url, response.content)
    work()


def write_draft(path, end, **fields):
    segments = tuple(segment for segment in formats.read(DRAFT).segments if segment.end < end)
    path.write_bytes(formats.format_of(path).render(Transcript(segments, "en", **fields), "talk"))
    return path


def populate_collection(collection, admin, volunteer, directory):
    translation = Tier("translation", (Annotation(0.5, 3.0, "Dobrý večer."),), language="cs")
    draft = write_draft(directory / "excerpt.json", EXCERPT_SECONDS, tiers=(translation,))
    recording = imported(collection, EXCERPT, draft)
    details = {"tags": ["tape"], "date": "1958-03-04", "source": "Reel 12"}
    assert admin.patch(RECORDING + "details/", details, "application/json").status_code == 200
    post_json(admin, API + "guides/", text="Write what is said.", fillers="um er")
    post_json(admin, API + "dictionary/", word="skerry", phones="s k ɛ ɹ i")
    upload_file(admin, API + "books/", "book.txt", b"Every field had a name.")

    sentence = "Nobody knew whose voices they held."
    states = [
        volunteer.edit(recording, "doll", "dog")["state"],
        volunteer.edit(recording, sentence, sentence)["state"],
        volunteer.edit(recording, *["There are 312 reels in all."] * 2)["state"],
        volunteer.edit(recording, "Optermuchte", "Auch.", sounds_like={"Auch.": "octermuckty"})[
            "state"
        ],
    ]
    rejected = volunteer.edit(recording, "shelves", "hippopotamuses")
    post_json(volunteer, f"/api/edits/{rejected['key']}/dispute/")
    assert states == ["accepted", "accepted", "accepted", "flagged"], states
    undone = volunteer.edit(recording, "real", "reel")
    post_json(admin, f"{RECORDING}history/{undone['revision']}/undo/")
    spelling = {"old": "reels", "new": "Reels"}
    digest = admin.get(API + "spelling/preview/", spelling).json()["digest"]
    post_json(admin, API + "spelling/", digest=digest, **spelling)

    for segment in recording.segments.filter(start__gt=13, end__lt=20):
        post_json(admin, f"/api/segments/{segment.pk}/speaker/", name="Narrator")
    post_json(admin, f"{API}tests/speakers/{collection.speakers.get().pk}/reserve/")
    post_json(admin, API + "tests/", name="Frozen")
    table = b"id\ttext\na\tharbour lights\nb\tthe old tape\n"
    upload_file(admin, API + "tests/import/", "set.tsv", table, name="Imported")
    table = table.replace(b"harbour", b"harbor").replace(b"old ", b"")
    upload_file(admin, API + "tests/2/systems/", "system.tsv", table, system="Baseline")
    clips = collection.test_sets.get(pk=1).versions.get().clips
    table = "id\ttext\n" + "".join(f"{clip.key}\t{clip.text} um\n" for clip in clips)
    upload_file(admin, API + "tests/1/systems/", "system.tsv", table.encode(), system="Baseline")
    post_json(admin, API + "tests/profiles/", name="house", text='extends = "general"')

    archive = (OUTPUT_DIRECTORY / "dictionary.zip").read_bytes()
    upload_file(admin, API + "models/", "dictionary.zip", archive)
    model, dictionary = pretrained()
    run_command(
        "train", "mfa", "--collection", "Tapes", "--base", model, "--dictionary", dictionary
    )
    post_json(admin, RECORDING + "restrictions/", start=13.4, end=16.2, reason="A name")
    catch_up(recording.pk)


def queue_work(volunteer, directory):
    """Outside "Tapes", so that the responses about that collection do not depend on timing."""
    audio = directory / "short.opus"
    write_excerpt(audio, 0, 3.4)
    collection = new_collection("Pending")
    collection.memberships.create(user=volunteer.user, role=Role.VOLUNTEER)
    recording = imported(collection, audio, write_draft(directory / "short.json", 3.4))
    request = volunteer.draft(recording, "Good evening,", "Good evening!")
    assert volunteer.send(recording, request).json()["state"] == "pending"

    # Only the stored encoding option makes this file read as "Café".
    transcript = directory / "short.txt"
    transcript.write_bytes("Good evening, and welcome to the reel café.".encode("mac_roman"))
    choices = Choices(encoding="mac_roman")
    result = receive(new_collection("Queued"), audio, transcript, manual=True, choices=choices)
    assert result.outcome == "queued"
    return request["key"]


def record_responses(client, urls):
    responses = {}
    for url in urls:
        response = client.get(url).raise_for_status()
        media_type = response.headers["content-type"]
        if "json" in media_type or url.endswith("as=json"):
            responses[url] = {"json": response.json()}
        elif media_type.startswith("text/"):
            responses[url] = {"text": response.text}
        else:
            responses[url] = {"sha256": hashlib.sha256(response.content).hexdigest()}
    return responses


def record_local_storage(url, session_key):
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        context.add_cookies([{"name": "sessionid", "value": session_key, "url": url}])
        page = context.new_page()
        page.goto(f"{url}/r/1/")
        editor = Editor(page)
        editor.retype("They had lain", "heap", "pile")
        context.set_offline(True)
        editor.correct("Good evening", "real", "reel")
        editor.expect_state("Good evening", "sending")
        return page.evaluate("() => ({...localStorage})")


def generate_site(directory):
    setup_test_environment()
    open_database()
    settings.SESSION_COOKIE_AGE = 100 * 365 * 24 * 3600
    with ZipFile(OUTPUT_DIRECTORY / "aligner.zip") as archive:
        members = ["heads.safetensors", "model.json"]
        files.store(starter_folder("en"), lambda path: archive.extractall(path, members))
    collection = new_collection("Tapes")
    admin = Person(new_person("admin", collection, Role.ADMIN, is_superuser=True))
    volunteer = Person(new_person("volunteer", collection, Role.VOLUNTEER))
    populate_collection(collection, admin, volunteer, directory)
    site = {
        "password": PASSWORD,
        "admin_token": post_json(admin, "/api/tokens/", name="Export")["secret"],
        "volunteer_session": volunteer.cookies["sessionid"].value,
        "pending_edit_key": queue_work(volunteer, directory),
    }
    run_command("backup", directory / "backup.zip")
    connection.close()
    with tarfile.open(OUTPUT_DIRECTORY / "site.tar.xz", "w:xz", preset=9) as archive:
        archive.add(settings.DATA, "data")
        archive.add(directory / "backup.zip", "backup.zip")

    headers = {"Authorization": f"Bearer {site['admin_token']}"}
    with serving() as server, httpx.Client(base_url=server.url, headers=headers) as client:
        write_json("openapi.json", client.get("/api/schema/").json())
        site["responses"] = record_responses(client, [*STABLE_URLS, *RESTRICTED_URLS])
        write_json(
            "local-storage.json", record_local_storage(server.url, site["volunteer_session"])
        )
        client.delete(RECORDING + "restrictions/1/").raise_for_status()
        site["responses_after_lift"] = record_responses(client, LIFTED_URLS)
        (OUTPUT_DIRECTORY / "transcript.json").write_bytes(
            client.get(RECORDING + "export/?as=json").content
        )
    write_json("site.json", site)


if __name__ == "__main__":
    with TemporaryDirectory() as temp_directory:
        generate_site(Path(temp_directory))

import io
from datetime import date, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from tests.transcribe.corpus.factories import build_segment, create_recording_with_segments
from transcribe.corpus.models.recording import Recording

EXPECTED_METADATA = [("Přednáška; první", date(1984, 3, 1), ["hiss", "tape"]), ("talk", None, [])]


@pytest.fixture
def upload_sheet(collection, owner_client):
    for name in ("84-01.mp3", "85.wav"):
        create_recording_with_segments(collection, build_segment(0, "hello"), filename=name)

    def post_sheet(name, content):
        data = {"files": [SimpleUploadedFile(name, content)]}
        [result] = owner_client.post("/api/collections/tapes/recordings/", data).json()["results"]
        return result["outcome"], result["detail"]

    return post_sheet


def list_stored_metadata():
    return list(Recording.objects.order_by("pk").values_list("title", "date", "tags"))


def test_csv_from_czech_excel_is_applied(upload_sheet):
    content = (
        "Nahrávky z půdy, přepsané ručně\r\n\r\nFile name;Title;Date;Tags;Místo\r\n"
        'C:\\tapes\\84-01.MP3;"Přednáška; první";1. 3. 1984;tape, hiss;Třebíč\r\n;;;;\r\n'
    )
    outcome, detail = upload_sheet("list.csv", content.encode("cp1250"))
    assert (outcome, list_stored_metadata()) == ("applied", EXPECTED_METADATA)
    assert detail.endswith("Read as Windows-1250. Columns shown to readers: “Místo”.")


def test_typed_cells_on_the_second_worksheet_are_applied(upload_sheet):
    workbook = Workbook()
    sheet = workbook.create_sheet()
    sheet.append(["file", "title", "date", "tags", "source"])
    sheet.append(["84-01", "Přednáška; první", datetime(1984, 3, 1), "tape;hiss"])
    sheet.append([85, None, None, None, 12.0])
    workbook.save(file := io.BytesIO())
    assert upload_sheet("list.xlsx", file.getvalue()) == ("applied", "Recordings described: 2.")
    assert (list_stored_metadata(), Recording.objects.latest("pk").source) == (
        EXPECTED_METADATA,
        "12",
    )


def test_invalid_rows_are_reported_and_valid_cells_are_applied(upload_sheet):
    outcome, detail = upload_sheet(
        "a.csv", b"file,title,date\ngone,x,\n85,Kept,01/02/1984\n85,a,,b\n"
    )
    assert (outcome, list_stored_metadata()[1]) == ("failed", ("Kept", None, []))
    for cause in ("Row 2: No recording", "Row 3: “01/02/1984” may start", "Row 4: It has more"):
        assert cause in detail


def test_file_without_a_metadata_header_is_rejected(upload_sheet):
    assert "needs a column “file”" in upload_sheet("a.csv", b"a,b\n1,2\n")[1]
    assert "no Excel file" in upload_sheet("a.xlsx", b"a,b\n1,2\n")[1]


def test_exported_sheet_escapes_formulas_and_round_trips(upload_sheet, owner_client):
    Recording.objects.update(title="=1+1", filename="same.mp3")
    content = owner_client.get("/c/tapes/export/?as=metadata").getvalue()
    assert b"same.mp3,'=1+1," in content
    Recording.objects.update(title="changed")
    assert upload_sheet("a.csv", content)[0] == "applied"
    assert {title for title, *_ in list_stored_metadata()} == {"=1+1"}

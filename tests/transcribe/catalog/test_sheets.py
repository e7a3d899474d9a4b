import io
from datetime import datetime

from openpyxl import Workbook

from tests.factories import create_test_collection
from transcribe.catalog.dates import format_iso_date
from transcribe.catalog.models import Value
from transcribe.catalog.selectors.values import list_field_values
from transcribe.corpus.models import Recording
from transcribe.exchange.selectors import build_transcript, filter_unset_metadata
from transcribe.exchange.services import save_recording_metadata


def get_texts(recording, include_private=True):
    return {value.label: value.texts for value in list_field_values(recording, include_private)}


def test_columns_fill_default_fields_and_an_undefined_one_is_private(recordings, upload_sheet):
    outcome, detail = upload_sheet()
    assert outcome == "applied"
    assert detail.endswith("show them on the Fields tab: “Phone”.")
    assert [
        (value.element, value.label, value.texts) for value in list_field_values(recordings[0])
    ] == [
        ("creator", "Narrator", ["Nováková, Žofie"]),
        ("description", "Abstract", ["She worked in mills.\nThen she left."]),
        ("subject", "Subjects", ["war", "child labour"]),
        ("coverage", "Place", ["Třebíč"]),
        ("identifier", "Accession number", ["OH-12"]),
    ]
    assert get_texts(recordings[0])["Phone"] == ["555 0100"]
    assert list(map(format_iso_date, Recording.objects.order_by("pk"))) == ["1984", "1985-03"]


def test_private_value_reaches_only_admins(
    collection, described_recordings, owner_client, reviewer_client, guest_client
):
    collection.allows_public_bulk_downloads = True
    collection.save()
    pk = described_recordings[0].pk
    admin_urls = [
        f"/r/{pk}/details/",
        f"/api/recordings/{pk}/details/",
        "/api/collections/tapes/recordings/",
        "/api/collections/tapes/export/?as=metadata",
        "/api/search/recordings/?q=555",
        "/search/?q=555",
    ]
    other_urls = [f"/r/{pk}/read/", f"/api/recordings/{pk}/export/?as=json"]
    for url in admin_urls:
        assert b" 0100" in owner_client.get(url).getvalue(), url
    for client in (reviewer_client, guest_client):
        for url in (*admin_urls, *other_urls, "/api/collections/tapes/fields/"):
            response = client.get(url)
            content = response.getvalue()
            assert (
                response.status_code,
                b" 0100" in content,
                b"Phone" in content.replace(b"Phones", b""),
            ) == (
                200,
                False,
                False,
            ), url
        response = client.get("/api/search/?q=hello&field=phone&value=555")
        assert (response.status_code, response.json()["detail"]) == (
            400,
            "There is no field “phone”.",
        )


def test_exported_sheet_round_trips(described_recordings, upload_sheet, owner_client):
    def export_sheet():
        return owner_client.get("/c/tapes/export/?as=metadata").getvalue()

    Value.objects.filter(field__key="phone").update(text="+420 555")
    content, expected = export_sheet(), list(map(get_texts, described_recordings))
    assert b",1985-03," in content
    Value.objects.all().delete()
    Recording.objects.update(date=None, date_precision="day")
    assert upload_sheet(content)[0] == "applied"
    assert (export_sheet(), list(map(get_texts, described_recordings))) == (content, expected)


def test_no_column_is_lost_or_overwritten_by_another(recordings, upload_sheet):
    outcome, detail = upload_sheet(
        "file,Abstract,dc:description,Subject,subject,,#,Unused\n"
        f"a,short,long,one,two,stray,7,\nb,{'x' * 10_001},kept\n"
    )
    assert get_texts(recordings[0], False) == {"Description": ["long"], "Subject": ["one", "two"]}
    assert get_texts(recordings[0]).items() >= {"Abstract": ["short"], "#": ["7"]}.items()
    assert get_texts(recordings[1]) == {"Description": ["kept"]}
    assert outcome == "failed"
    assert "Column 6 has no heading" in detail
    assert "Row 3: “Abstract” is longer than 10000" in detail
    assert "Unused" not in detail


def test_renamed_public_field_does_not_take_its_old_column(described_recordings, upload_sheet):
    recording = described_recordings[0]
    recording.collection.catalog_fields.filter(key="phone").update(label="Tape", is_public=True)
    upload_sheet("file,Phone\na,555 0199\n")
    assert get_texts(recording)["Phone"] == ["555 0199"]
    assert "555 0199" not in str(get_texts(recording, False))


def test_workbook_date_has_the_precision_of_its_format(recordings, upload_sheet):
    workbook = Workbook()
    sheet = workbook.active
    sheet.append(["file", "date", "Started"])
    sheet.append(["a", datetime(1984, 3, 1), datetime(1984, 3, 1, 14, 30)])
    sheet.append(["b", 1985])
    sheet["B2"].number_format = "mmm-yy"
    workbook.create_sheet("Loans").append(["lent"])
    workbook.save(file := io.BytesIO())
    assert "Worksheets left out: “Loans”" in upload_sheet(file.getvalue(), "list.xlsx")[1]
    assert list(map(format_iso_date, Recording.objects.order_by("pk"))) == ["1984-03", "1985"]
    assert get_texts(recordings[0]) == {"Started": ["1984-03-01 14:30:00"]}


def test_sheet_with_too_many_columns_is_rejected(upload_sheet):
    header = ",".join(["file", "title", *(f"c{index}" for index in range(199))])
    assert upload_sheet(f"{header}\na,x\n") == ("failed", "The sheet has more than 200 columns.")


def test_transcript_carries_public_values_to_another_collection(described_recordings):
    source = described_recordings[0]
    copy = create_test_collection("Other").recordings.create(title="a", filename="a.mp3")
    save_recording_metadata(copy, filter_unset_metadata(copy, build_transcript(source).metadata))
    assert (get_texts(copy), format_iso_date(copy)) == (get_texts(source, False), "1984")


def test_command_imports_a_sheet_of_fields_from_a_directory(recordings, doslova_cli, tmp_path):
    (tmp_path / "list.csv").write_text("file;narrator\na.mp3;Jana\n")
    assert doslova_cli("import", tmp_path, "--collection", "Tapes").exit_code == 0
    assert get_texts(recordings[0], False) == {"narrator": ["Jana"]}

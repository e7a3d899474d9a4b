from tests.timedtext.samples import read_content
from timedtext.report import build_read_report


def test_report_names_the_format_speakers_and_omissions(tmp_path):
    text = "Date: 1984\nAnn: Why? Tell me.\nCy: No.\nAnn: " + "long " * 45
    report = build_read_report(read_content(tmp_path, "a.txt", text))
    assert list(map(str, report.messages)) == [
        "Format: Plain text. Segments: 4. Words: 49. Speakers: “Ann”, “Cy”.",
        "Read as utf-8.",
        "Title block, not read as speech: “Date: 1984”.",
    ]
    assert report.preview_lines[:3] == ("Ann: Why?", "Ann: Tell me.", "Cy: No.")
    assert len(report.preview_lines[3]) == 201
    assert (
        report.messages[2].render(lambda text: text.replace("Title", "Název")).startswith("Název")
    )

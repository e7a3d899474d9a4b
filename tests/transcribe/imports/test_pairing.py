from pathlib import Path

import pytest

from transcribe.imports.pairing import pair_files


@pytest.mark.parametrize(
    ("media", "named", "siblings", "expected"),
    [
        ("wav/a.wav", "text/A.vtt", "", ["text/A.vtt"]),
        ("wav/a.wav", "text/a.en.srt", "wav/a.eaf", ["text/a.en.srt"]),
        ("wav/a.wav", "", "text/a.vtt", [None]),
        ("x/a.wav y/a.wav", "y/a.vtt", "", [None, "y/a.vtt"]),
        ("x/a.wav y/a.wav", "y/a.vtt text/a.vtt", "", ["text/a.vtt", "y/a.vtt"]),
        ("x/a.wav y/a.wav", "text/a.vtt", "", [None, None]),
        ("x/a.wav x/a.2.wav", "text/a.2.vtt", "", [None, "text/a.2.vtt"]),
        (
            "wav/a.wav",
            "x/a.vtt y/a.vtt",
            "",
            ["It has several transcripts (x/a.vtt, y/a.vtt). Give just one of them with it."],
        ),
    ],
)
def test_named_transcript_pairs_from_any_directory_if_unambiguous(media, named, siblings, expected):
    media_paths, *other_paths = (list(map(Path, text.split())) for text in (media, named, siblings))
    pairs = pair_files(media_paths, *other_paths)
    assert [str(pairs[path]) if path in pairs else None for path in media_paths] == expected

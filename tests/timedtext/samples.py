"""A small conversation with every feature that a format may need to preserve."""

from timedtext.formats.registry import read_transcript, write_transcript
from timedtext.options import ReadOptions
from timedtext.records import Check, Origin, Phone, Segment, Transcript, Word

TYPED_FIELDS = {"origin": Origin.TYPED, "check": Check.ACCEPTED}
CONVERSATION = Transcript(
    (
        Segment(
            0.5,
            3.0,
            (
                Word("Kde", 0.6, 1.0, 1, phones=(Phone("ɡ", 0.6, 0.8), Phone("dɛ", 0.8, 1.0))),
                Word('"jsi"', 1.0, 1.5, 2, confidence=0.25),
                Word("byl?", 2.25, 3.0, 3, **TYPED_FIELDS),
            ),
            "Anna Nováková",
        ),
        Segment(2.0, 4.0, (Word("<unk>", 2.0, 2.75, 4), Word("R&D.", 3.0, 4.0, 5)), "Ben"),
        Segment(
            5.0, 6.0, (Word("1945", 5.0, 6.0, 6, "tisíc", edit=7, **TYPED_FIELDS),), "Anna Nováková"
        ),
    ),
    "cs",
    duration=8.0,
)


def get_segment_rows(transcript):
    return [
        (segment.start, segment.end, segment.speaker, segment.text)
        for segment in transcript.segments
    ]


def get_turn_rows(transcript):
    return [(segment.speaker, segment.text) for segment in transcript.segments]


def get_omitted_texts(transcript):
    return [excerpt for omission in transcript.omissions for excerpt in omission.excerpts]


def read_content(directory, name, content, **options):
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_transcript(directory / name, ReadOptions(**options))


def write_to_path(transcript, path):
    write_transcript(transcript, path)
    return path

"""The table of transcript file formats, and reading and writing by file extension."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from timedtext.exceptions import FormatError, Message
from timedtext.formats.ctm import parse_ctm, render_ctm
from timedtext.formats.docx import parse_docx, render_docx
from timedtext.formats.eaf import parse_eaf
from timedtext.formats.eaf_writer import render_eaf
from timedtext.formats.lab import parse_lab
from timedtext.formats.makon import parse_makon, render_makon
from timedtext.formats.native import parse_native_json, render_native_json
from timedtext.formats.odt import parse_odt
from timedtext.formats.plain import DICTIONARY_MESSAGE, parse_plain_text, render_plain_text
from timedtext.formats.rtf import parse_rtf
from timedtext.formats.sbv import parse_sbv
from timedtext.formats.srt import parse_srt, render_srt
from timedtext.formats.stm import parse_stm, render_stm
from timedtext.formats.textgrid import parse_textgrid, render_textgrid
from timedtext.formats.trs import parse_trs, render_trs
from timedtext.formats.vtt import parse_vtt, render_vtt
from timedtext.io.text import decode_text, read_bytes, remove_paste_artifacts
from timedtext.options import ReadOptions, format_name_list
from timedtext.records import Transcript

# Returns transcripts by recording name. Most formats hold one transcript, under the name "".
FormatReader = Callable[[bytes, ReadOptions], dict[str, Transcript]]
# The second argument is the recording's file name without its extension.
FormatWriter = Callable[[Transcript, str], str | bytes]

DEFAULT_OPTIONS = ReadOptions()
DICTIONARY_EXTENSIONS = (".dict", ".dic", ".lex")


@dataclass(frozen=True, slots=True)
class ReadableFormat:
    name: str
    extension: str
    reader: FormatReader


@dataclass(frozen=True, slots=True)
class TranscriptFormat(ReadableFormat):
    """A format that is also written."""

    writer: FormatWriter
    needs_times: bool = True
    # False if the writer does not read `Word.phones`, so that a caller need not load them.
    has_phones: bool = True

    @property
    def key(self) -> str:
        """The format's identifier in commands and URLs."""
        return self.extension.lower().replace(".", "")

    def render(self, transcript: Transcript, stem: str) -> bytes:
        if self.needs_times and transcript.segments and not (transcript.timed or transcript.end):
            raise FormatError(
                "The text has no times, which %(format)s needs. Align it first.", format=self.name
            )
        content = self.writer(transcript, stem)
        return content.encode(errors="replace") if isinstance(content, str) else content


def _build_decoding_reader(
    parse: Callable[[str, ReadOptions], dict[str, Transcript]], is_unicode: bool = False
) -> FormatReader:
    def read_data(data: bytes, options: ReadOptions) -> dict[str, Transcript]:
        text, encoding = decode_text(data, options.encoding, is_unicode)
        note = Message(
            "Read as %(encoding)s.", encoding="utf-8" if encoding == "ascii" else encoding
        )
        # PostgreSQL cannot store NUL.
        text = unicodedata.normalize("NFC", remove_paste_artifacts(text)).replace("\0", "")
        transcripts = parse(text, options) or {"": Transcript()}
        return {
            name: replace(transcript, notes=(note, *transcript.notes))
            for name, transcript in transcripts.items()
        }

    return read_data


def _build_text_reader(parse: Callable[[str], Transcript]) -> FormatReader:
    return _build_decoding_reader(lambda text, _: {"": parse(text)})


def _build_unicode_reader(parse: Callable[[str], Transcript]) -> FormatReader:
    """Return the reader of a format whose specification requires UTF-8."""
    return _build_decoding_reader(lambda text, _: {"": parse(text)}, is_unicode=True)


def _build_tier_reader(parse: Callable[[str, ReadOptions], Transcript]) -> FormatReader:
    return _build_decoding_reader(lambda text, options: {"": parse(text, options)})


def _build_nist_reader(parse: Callable[[str], dict[str, Transcript]]) -> FormatReader:
    return _build_decoding_reader(lambda text, _: parse(text))


def _ignore_stem(render: Callable[[Transcript], str]) -> FormatWriter:
    return lambda transcript, _: render(transcript)


# In order of precedence for a recording with several transcripts: annotation tools come first.
FORMATS = (
    TranscriptFormat("ELAN", ".eaf", _build_tier_reader(parse_eaf), _ignore_stem(render_eaf)),
    TranscriptFormat(
        "Praat TextGrid",
        ".TextGrid",
        _build_tier_reader(parse_textgrid),
        _ignore_stem(render_textgrid),
    ),
    TranscriptFormat(
        "Transcriber", ".trs", _build_text_reader(parse_trs), render_trs, has_phones=False
    ),
    TranscriptFormat("Radio Makoň", ".sub.js", _build_text_reader(parse_makon), render_makon),
    TranscriptFormat(
        "WebVTT",
        ".vtt",
        _build_unicode_reader(parse_vtt),
        _ignore_stem(render_vtt),
        has_phones=False,
    ),
    TranscriptFormat(
        "JSON",
        ".json",
        _build_unicode_reader(parse_native_json),
        _ignore_stem(render_native_json),
        needs_times=False,
    ),
    TranscriptFormat(
        "SRT", ".srt", _build_text_reader(parse_srt), _ignore_stem(render_srt), has_phones=False
    ),
    TranscriptFormat("STM", ".stm", _build_nist_reader(parse_stm), render_stm, has_phones=False),
    TranscriptFormat("CTM", ".ctm", _build_nist_reader(parse_ctm), render_ctm, has_phones=False),
    TranscriptFormat(
        "Word",
        ".docx",
        lambda data, _: {"": parse_docx(data)},
        render_docx,
        needs_times=False,
        has_phones=False,
    ),
    TranscriptFormat(
        "Plain text",
        ".txt",
        _build_text_reader(parse_plain_text),
        _ignore_stem(render_plain_text),
        needs_times=False,
        has_phones=False,
    ),
)
READABLE_FORMATS = (
    *FORMATS,
    ReadableFormat("SBV", ".sbv", _build_text_reader(parse_sbv)),
    ReadableFormat("OpenDocument", ".odt", lambda data, _: {"": parse_odt(data)}),
    ReadableFormat("RTF", ".rtf", _build_text_reader(parse_rtf)),
    ReadableFormat("LAB", ".lab", _build_text_reader(parse_lab)),
)
TRANSCRIPT_EXTENSIONS = tuple(file_format.extension.lower() for file_format in READABLE_FORMATS)


def get_readable_format(path: Path) -> ReadableFormat:
    for file_format in READABLE_FORMATS:
        if path.name.lower().endswith(file_format.extension.lower()):
            return file_format
    if path.suffix.lower() in DICTIONARY_EXTENSIONS:
        raise FormatError(DICTIONARY_MESSAGE)
    raise FormatError(
        "“%(extension)s” files cannot be read or written as transcripts. Use one of %(supported)s.",
        extension=path.suffix or path.name,
        supported=", ".join(file_format.extension for file_format in READABLE_FORMATS),
    )


def get_format(path: Path) -> TranscriptFormat:
    """Return the format in which `path` is written."""
    file_format = get_readable_format(path)
    if not isinstance(file_format, TranscriptFormat):
        raise FormatError(
            "“%(extension)s” files can be read but not written. Use one of %(supported)s.",
            extension=file_format.extension,
            supported=", ".join(writable_format.extension for writable_format in FORMATS),
        )
    return file_format


def get_stem(path: Path) -> str:
    """Return the file name without the format's extension, which may have two parts."""
    return path.name[: -len(get_readable_format(path).extension)]


def read_transcripts(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> dict[str, Transcript]:
    """Return transcripts by recording name. Formats other than CTM and STM give one, under ""."""
    file_format = get_readable_format(path)
    return {
        name: replace(transcript, format_name=transcript.format_name or file_format.name)
        for name, transcript in file_format.reader(read_bytes(path), options).items()
    }


def read_transcript(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> Transcript:
    """Return one recording's transcript. `build_read_report` describes how it was read."""
    return select_recording(read_transcripts(path, options), options)[1]


def select_recording(
    transcripts: dict[str, Transcript], options: ReadOptions
) -> tuple[str, Transcript]:
    """Return the name and transcript of the only recording, or of the one that `options` names."""
    if len(transcripts) == 1:
        return next(iter(transcripts.items()))
    requested_name = _normalize_name(options.recording)
    matching_names = [name for name in transcripts if _normalize_name(name) == requested_name]
    summary = Message(
        "The file holds %(count)s recordings: %(names)s.",
        count=len(transcripts),
        names=format_name_list(transcripts),
    )
    if not matching_names and options.recording:
        detail = Message("None is called “%(name)s”.", name=options.recording)
        raise FormatError(Message.join([summary, detail]))
    if not matching_names and not options.lenient:
        raise FormatError(Message.join([summary, Message("Say which one to read.")]))
    name = (matching_names or list(transcripts))[0]
    note = Message.join([summary, Message("Only “%(name)s” was read.", name=name)])
    return name, replace(transcripts[name], notes=(*transcripts[name].notes, note))


def _normalize_name(name: str) -> str:
    return "_".join(unicodedata.normalize("NFC", name).casefold().split())


def write_transcript(transcript: Transcript, path: Path) -> None:
    path.write_bytes(get_format(path).render(transcript, get_stem(path)))

"""Mutation fuzzing of Doslova's parsers: each input is parsed, or raises a DoslovaError."""

import json
import re
import time
import traceback
from pathlib import Path
from random import Random

import pytest

from lexicon import dictionary_files, languages
from scoring import profiles
from scoring.normalization.glm import GlmFilter, parse_glm
from scoring.profiles import parse_profile
from scoring.reading import Reader
from tests.timedtext.formats.odt_samples import ODT_BODY, build_odt, build_odt_content
from timedtext.exceptions import DoslovaError
from timedtext.formats.registry import FORMATS, read_transcripts
from timedtext.records import Annotation, Segment, Tier, Transcript, Word
from transcribe.exchange.sheets import read_sheet
from transcribe.search.query.parser import parse_query

MUTATION_TOKENS = [
    *("", "\0", "\n", "\r", "\t", " ", "\ufeff", "\u202e", "\u0301", "²", "٣", "😀", "\x1b[31m"),
    *("-1", "0", "1e999", "nan", "9" * 400, "1,5", "99:99:99.999", "null", "true", "[]", "{}"),
    *("\\ud800", "\\u0000", "&#0;", "&#xD800;", "&x;", "<![CDATA[", "-->", "=>", ";;", "_"),
    *"<>[]{}()\"'\\/*~|=:;,.-@#%",
]
WORDS = (Word("Dobrý", 1, 1.5), Word("den,", 1.5, 2), Word("1945.", 2, 3.25, spoken="rok"))
TRANSCRIPT = Transcript(
    (Segment(1, 3.25, WORDS, "Anna"), Segment(3, 4, (Word("Ano?", 3, 4),), "Petr")),
    "cs",
    tiers=(Tier("Gloss", (Annotation(1, 3.25, "Good day"),), "Anna"),),
    duration=5,
)
GLM = """;; rules
* name "test"
* case_sensitive = 'F'
OK => OKAY / [ ] __ [ ] ;; a remark
[IT'S] => [{IT IS / IT HAS}] / [ ] __ [ ]
"""


def assert_storable(value):
    """PostgreSQL rejects NUL, lone surrogates and NaN."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    assert "\0" not in flatten_to_text(value) and text.encode()


def flatten_to_text(value):
    return "".join(map(flatten_to_text, value)) if isinstance(value, list | tuple) else str(value)


def read_and_render(path):
    for transcript in read_transcripts(path).values():
        assert_storable(
            [[segment.start, segment.end, segment.speaker] for segment in transcript.segments]
        )
        assert_storable(
            [
                [word.occurrence, word.start, word.end, word.spoken, word.confidence]
                for word in transcript.iter_words()
            ]
        )
        assert_storable(
            [
                [
                    tier.name,
                    [
                        [annotation.start, annotation.end, annotation.text]
                        for annotation in tier.annotations
                    ],
                ]
                for tier in transcript.tiers
            ]
        )
        assert_storable(list(transcript.metadata.items()))
        for file_format in FORMATS:
            if file_format.key != "docx" and (transcript.timed or not file_format.needs_times):
                file_format.render(transcript, "talk")


def read_odt_content(path):
    """Replace the file, which holds content.xml, by an archive of it, and read that."""
    path.write_bytes(build_odt(path.read_text("utf-8")))
    read_and_render(path)


def build_file_parser(parse):
    return lambda path: parse(path.read_text("utf-8"))


def apply_glm(text):
    GlmFilter(parse_glm(text, "test"), ("trn", "ref")).rewrite_text("OK IT'S (FINE)")


PARSERS = {
    **{
        f"talk{file_format.extension}": (
            read_and_render,
            file_format.render(TRANSCRIPT, "talk").decode(),
        )
        for file_format in FORMATS
        if file_format.key != "docx"
    },
    "whisper.json": (
        read_and_render,
        '{"segments": [{"start": 0, "end": 2, "text": " Ano ne", "speaker": "A", "words": '
        '[{"word": " Ano", "start": 0, "end": 1, "probability": 0.5}, {"word": " ne"}]}]}',
    ),
    "cpp.json": (
        read_and_render,
        '{"result": {"language": "cs"}, "transcription": [{"offsets": {"from": 0, "to": 900}, '
        '"text": " Ano", "speaker": "0", "tokens": [{"text": " Ano", "p": 0.5}]}, '
        '{"timestamps": {"from": "00:00:01,000", "to": "00:00:02,000"}, "text": " ne"}]}',
    ),
    "chunks.json": (
        read_and_render,
        '{"chunks": [{"timestamp": [0, 1.5], "text": " Ano"}, '
        '{"timestamp": [2, null], "text": " ne"}]}',
    ),
    "talk.sbv": (read_and_render, "0:00:01.000,0:00:02.500\n>> ANNA: Ano[br]ne.\nPETR: (smích)\n"),
    "htk.lab": (read_and_render, "0 5000000 sil\n5000000 9000000 ano -1.5\n"),
    "xwaves.lab": (read_and_render, "separator ;\n#\n0.50 121 pau\n0.90 121 ano\n"),
    "talk.rtf": (
        read_and_render,
        r"{\rtf1\ansi\ansicpg1250{\fonttbl{\f0\fcharset238 A;}}\f0 Anna: \'e8\u269?\line a\par"
        r" Petr\cell Ano\cell\row{\footnote b}}",
    ),
    "typed.txt": (
        read_and_render,
        "Date: 1984\n[Anna] 14:02:11\nAno.[[footnote]]1[[/footnote]]\n\nPetr 1 minute 2 seconds\n"
        "Ne. Anna: #00:01:02-3#\n00:00:03:10 - 00:00:04;00\n1.5\t2.5\ta\nNotes\n1. b\n",
    ),
    "labels.txt": (read_and_render, '0.5;1.5;"Ano"\n2;3,5;Anna: ne\n4.0;4.0;a\n'),
    "content.odt": (read_odt_content, build_odt_content(ODT_BODY)),
    "scored.tsv": (Reader().read, 'id\ttext\na\t"b\nc"\nd\t"e\n'),
    "scored.txt": (Reader().read, "Date: 1984\nAnna: Ano.\n[00:05] Petr: Ne.\nAnna: Ano?\n"),
    "scored.trn": (Reader().read, "a {b / c / @} (d) (x_1)\ne f (x_2)\n"),
    "scored.stm": (Reader().read, ';; LABEL "O" "All" "x"\nf 1 a 0 2.5 <O,M> a {b / c} (d)\n'),
    "scored.ctm": (
        Reader(hypothesis=True).read,
        "f 1 0.5 0.2 a 0.9\nf 1 * * <ALT_BEGIN>\nf 1 1 1 b\nf 1 * * <ALT_END>\n",
    ),
    "scored.csv": (Reader().read, 'id,text,start,end,speaker\na,"b, c",0,1.5,Anna\n'),
    "scored.jsonl": (Reader().read, '{"id": "a", "text": "b", "duration": 1.5, "tags": ["x"]}\n'),
    "rules.glm": (build_file_parser(apply_glm), GLM),
    "profile.toml": (
        build_file_parser(lambda text: parse_profile(text, "custom")),
        (Path(profiles.__file__).parent / "data" / "cs.toml").read_text("utf-8"),
    ),
    "letters.txt": (
        build_file_parser(lambda text: languages.load("qcz", text, "pl").pronounce_word("chata")),
        "# letters\na\ta\nch\tx\nt\tt\n",
    ),
    "words.dict": (
        lambda path: dictionary_files.read(path, languages.load("en")),
        ";;; note\nTOMATO(1)  T AH0 M AA1 T OW2\nlive\t0.5\tl ɪ v\n",
    ),
    "sheet.csv": (
        lambda path: read_sheet(path, lambda row: "file" in row, ""),
        'file;title;date\ntalk.mp3;"A; b";1.2.1984\n',
    ),
    "query.txt": (build_file_parser(parse_query), '("dobrý den" OR ~pes) AND kočk* -myš /a x/'),
}


def mutate_text(text, rng):
    parts = re.findall(r"[\d.]+|\w+|\W", text)
    for _ in range(rng.choice([1, 1, 2, 4])):
        index, source_index = rng.randrange(len(parts) + 1), rng.randrange(len(parts) + 1)
        replacements = [
            [rng.choice(MUTATION_TOKENS)],
            parts[source_index : source_index + rng.choice([1, 1, 8, 40])],
            [],
        ]
        parts[index : index + rng.choice([0, 1, 1, 1, 5, 30])] = rng.choices(
            replacements, [4, 2, 1]
        )[0]
    return "".join(parts)


@pytest.mark.parametrize("run_count", [100, pytest.param(3000, marks=pytest.mark.verify)])
@pytest.mark.parametrize("name", PARSERS)
def test_mutated_input_is_parsed_or_raises_doslova_error(name, run_count, tmp_path):
    (parse, sample), path, rng = PARSERS[name], tmp_path / name, Random(run_count)
    path.write_text(sample, "utf-8")
    parse(path)
    crashes = {}
    for _ in range(run_count):
        path.write_text(text := mutate_text(sample, rng), "utf-8")
        start_time = time.process_time()
        try:
            parse(path)
        except DoslovaError:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            crashes[f"{error!r:.80} at {frame.filename}:{frame.lineno}"] = text
        assert time.process_time() - start_time < 5, text
    assert not crashes, "\n".join(
        f"{location}\n{text!r:.3000}" for location, text in crashes.items()
    )

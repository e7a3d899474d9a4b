from itertools import count

import jiwer
import pytest

from scoring.exceptions import ScoringError
from tests.scoring.command import get_word_counts, run_score_json
from timedtext.formats.registry import FORMATS, write_transcript
from timedtext.records import Segment, Transcript, Word

REFERENCES = {
    "trn": "a b c (s_1)\nd e (s_2)\n",
    "ref": ";; detected\na b c (S_1)\r\nd e (S_2)",
    "txt": "s_1 a b c\ns_2\td e\n",
    "tsv": 'Utt ID\tSpeaker\tText\ns_1\tJo\t"a b c\ns_2\tAl\t"d ""e"""\n',
    "headless.tsv": "s_1\ta b c\ns_2\td e\n",
    "csv": '\ufeffMy set,\n\nfile_name,transcription\nclips/s_1.wav,"a, b c"\n,\ns_2.wav,d e\n',
    "excel.csv": "id;sentence\r\ns_1;a, b c\r\ns_2;d e\r\n",
    "jsonl": '{"id": "s_1", "text": "a b c"}\n{"id": "s_2", "text": "d e"}\n',
}
STM = """;; LABEL "N" "Noisy" "Outdoors"
talk 1 jo 0 2 <N> a b c
talk 1 jo 3 4 IGNORE_TIME_SEGMENT_IN_SCORING
talk 1 jo 5 9 we went there today
talk 1 al 6 7 oh yes
"""


def build_ctm(**starts):
    return "".join(f"talk 1 {start} 0.2 {word}\n" for word, start in starts.items())


HYPOTHESIS_CTM = build_ctm(a=0, x=1, c=1.5, noise=3.5, we=5, oh=6, went=6.2, yes=6.5, there=8)


@pytest.mark.parametrize("extension", REFERENCES)
def test_utterances_pair_by_id_in_any_format(score_texts, extension):
    strict, _ = score_texts(
        REFERENCES[extension], "d e f (s_2)\na x (s_1)\n", extensions=f"{extension} trn"
    )
    assert get_word_counts(strict) == (5, 1, 1, 1)


def test_one_table_may_hold_both_sides(write_file):
    table = write_file("both.csv", "reference,hypothesis\na b,a c\nd,d\n")
    assert get_word_counts(run_score_json(table, table)[0]) == (3, 1, 0, 0)


def test_missing_hypothesis_counts_as_deleted_and_an_extra_one_is_reported(score_texts):
    texts = REFERENCES["trn"], "a b c (s_1)\nz (s_9)\n"
    strict, _ = score_texts(*texts, extensions="trn trn")
    assert (get_word_counts(strict), strict["missing"], strict["extra"]) == (
        (5, 0, 2, 0),
        ["s_2"],
        ["s_9"],
    )
    strict, _ = score_texts(*texts, "--sclite", extensions="trn trn")
    assert (get_word_counts(strict), strict["unscored"]) == ((3, 0, 0, 0), ["s_2"])


@pytest.mark.parametrize("extension", ["trn", "txt", "tsv"])
def test_empty_hypothesis_file_deletes_everything(score_texts, extension):
    assert (
        score_texts(REFERENCES[extension], "", extensions=f"{extension} {extension}")[0][
            "deletions"
        ]
        == 5
    )


def test_sentences_that_start_with_a_number_or_end_in_parentheses_are_plain_lines(score_texts):
    assert score_texts("1945 was the year", "1946 was the year")[0]["wer"] == 0.25
    assert score_texts("so it goes (laughs)", "so it goes")[0]["wer"] == 0.25


@pytest.mark.parametrize(
    ("reference", "hypothesis", "extensions", "message"),
    [
        ("a\nb\nc", "a\nb", "txt txt", "3 lines but .* has 2"),
        ("a (s_1)\nb (s_1)", "a (s_1)", "trn trn", "“s_1” 2 times"),
        ("a (s_1)", "a (t_1)", "trn trn", "no id of the reference"),
        ("a (s_1)\nb", "a (s_1)", "trn trn", r"ref\.trn: Line 2 does not end with its id"),
        ("a,b,c\n1,2,3", "a", "csv txt", "needs a header"),
        ("id,text\n1,a, b", "a", "csv txt", "Line 2 has 3 cells"),
        ("", "a", "txt txt", "no reference text"),
        (STM, "talk 1 * * <ALT>", "stm ctm", "Line 1: <ALT> has no <ALT_BEGIN>"),
        (STM, "talk 1 soon 1 a", "stm ctm", "Line 1"),
    ],
    ids=range(9),
)
def test_invalid_input_raises_with_the_cause(
    score_texts, reference, hypothesis, extensions, message
):
    with pytest.raises(ScoringError, match=message):
        score_texts(reference, hypothesis, extensions=extensions)


def test_whole_option_ignores_line_breaks(score_texts):
    assert get_word_counts(score_texts("a b\nc\nd", "a\nb x d", "--whole")[0]) == (4, 1, 0, 0)


def test_overlapping_speakers_may_alternate_and_ignored_time_is_not_scored(score_texts):
    strict, _ = score_texts(
        STM, HYPOTHESIS_CTM, "--by", "speaker", "--by", "tag", extensions="stm ctm"
    )
    assert get_word_counts(strict) == (9, 1, 1, 0)
    assert get_word_counts(strict["by"]["speaker"]["al"]) == (2, 0, 0, 0)
    assert get_word_counts(strict["by"]["tag"]["Noisy"]) == (3, 1, 0, 0)
    assert strict["ignored"] == ["talk-1-3-4"]


def test_skip_overlap_excludes_overlapping_segments(score_texts):
    strict, _ = score_texts(STM, HYPOTHESIS_CTM, "--skip-overlap", extensions="stm ctm")
    assert (get_word_counts(strict), len(strict["ignored"])) == ((3, 1, 0, 0), 3)


def test_ctm_alt_block_is_parsed_as_alternatives(score_texts):
    begin, separator, end = (f"talk 1 * * <{tag}>\n" for tag in ("ALT_BEGIN", "ALT", "ALT_END"))
    block = begin + build_ctm(x=1) + separator + build_ctm(b=1) + end
    assert (
        score_texts("talk 1 jo 0 2 a b", build_ctm(a=0) + block, extensions="stm ctm")[0]["wer"]
        == 0
    )


def build_transcript(*turns):
    segments = []
    for turn_index, (speaker, text) in enumerate(turns):
        starts = count(5 * turn_index, 0.5)
        words = [
            Word(word, start, start + 0.4)
            for word, start in zip(text.split(), starts, strict=False)
        ]
        segments.append(Segment(words[0].start, words[-1].end, tuple(words), speaker))
    return Transcript(tuple(segments))


@pytest.mark.parametrize("extension", [file_format.extension for file_format in FORMATS])
def test_every_transcript_format_is_scored_as_a_whole_recording(tmp_path, extension):
    reference_path, hypothesis_path = tmp_path / f"talk{extension}", tmp_path / "draft.json"
    write_transcript(
        build_transcript(("", "Good evening all."), ("", "The reel room.")), reference_path
    )
    write_transcript(
        build_transcript(("", "good evening all the"), ("", "real room")), hypothesis_path
    )
    assert get_word_counts(run_score_json(reference_path, hypothesis_path)[0]) == (6, 1, 0, 0)


def test_errors_of_a_whole_recording_are_attributed_to_speakers(tmp_path):
    reference_path, hypothesis_path = tmp_path / "talk.vtt", tmp_path / "draft.vtt"
    write_transcript(build_transcript(("Jo", "one two three"), ("Al", "four five")), reference_path)
    write_transcript(build_transcript(("", "one two"), ("", "tree four five six")), hypothesis_path)
    strict, _ = run_score_json(reference_path, hypothesis_path, "--by", "speaker")
    assert {speaker: get_word_counts(row) for speaker, row in strict["by"]["speaker"].items()} == {
        "Jo": (3, 1, 0, 0),
        "Al": (2, 0, 0, 1),
    }
    assert strict["cer"] == jiwer.cer("one two three four five", "one two tree four five six")


def test_directories_pair_by_file_name(write_file):
    write_file("references/a.txt", "one two")
    write_file("hypotheses/a.txt", "one\ntoo")
    write_file("hypotheses/c.txt", "other")
    directory = write_file("references/b.txt", "three").parent
    strict, _ = run_score_json(directory, directory.with_name("hypotheses"))
    assert (get_word_counts(strict), strict["missing"], strict["extra"]) == (
        (3, 1, 1, 0),
        ["b"],
        ["c"],
    )


def test_real_draft_has_its_published_error_rate(shared_data_directory):
    directory = shared_data_directory / "czech/dev"
    strict, _ = run_score_json(directory / "dev.vtt", directory / "dev.whisper-small.json")
    assert strict["wer"] == pytest.approx(0.317, abs=0.01)

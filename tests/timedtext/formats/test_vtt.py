import pytest
import webvtt
from hypothesis import given
from hypothesis import strategies as st

from tests.timedtext.samples import get_segment_rows
from timedtext.exceptions import FormatError
from timedtext.formats.vtt import parse_vtt, render_vtt
from timedtext.records import Transcript
from timedtext.segmentation.fragments import build_segments

TIMING = "00:01.000 --> 00:05.000"
WELL_FORMED = (
    f"WEBVTT\n\n1\n{TIMING}\n<v Ann>Good\nevening.\n\n2\n01:00:06.500 --> 01:00:07.000\nYes.\n"
)


def parse_rows(text):
    return get_segment_rows(parse_vtt(text))


def build_single_cue_vtt(text):
    return f"WEBVTT\n\n{TIMING}\n{text}\n"


def build_vtt(*cue_rows):
    blocks = (f"00:{start:06.3f} --> 00:{end:06.3f}\n{text}" for start, end, text in cue_rows)
    return "\n\n".join(["WEBVTT", *blocks])


@pytest.mark.parametrize(
    "text",
    [
        WELL_FORMED,
        WELL_FORMED.replace("\n", "\r\n"),
        WELL_FORMED.replace("\n", "\r"),
        WELL_FORMED.replace("\n", "\r\r\n"),
        WELL_FORMED.replace("\n", " \n"),
        WELL_FORMED.replace("\n\n", "\n"),
        WELL_FORMED.replace("Good\n", "Good\n\n"),
        WELL_FORMED.replace("-->", "—>"),
        WELL_FORMED.replace(".500", ",5").replace(".000", ""),
        WELL_FORMED.replace("\n2\n", "\nNOTE not\nspoken\n\nsecond cue\n"),
        WELL_FORMED.replace("05.000", "05.000 align:start line:0%"),
        "\n" + WELL_FORMED.rstrip(),
    ],
)
def test_hand_edited_variants_parse_like_the_well_formed_file(text):
    assert parse_rows(text) == [(1, 5, "Ann", "Good evening."), (3606.5, 3607, "", "Yes.")]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<i>So</i>me <c.loud>more</c><br>text", "Some more text"),
        ("fish&nbsp;&amp; chips &lt;b&gt; caf&#233;", "fish & chips <b> café"),
        ("2 < 3 and 5 > 4", "2 < 3 and 5 > 4"),
        ("<ruby>東京<rt>とうきょう</rt></ruby>です", "東京です"),
        ("left --> right", "left --> right"),
        ("NOTE the date", "NOTE the date"),
        ("1945", "1945"),
        ("12:30:05 was the time", "12:30:05 was the time"),
        ("<B>a</B> <door slams> <i><noise></i> <lang en>b</lang>", "a <door slams> <noise> b"),
        ("Yes [00:00:02] indeed", "Yes indeed"),
    ],
)
def test_markup_is_removed_and_text_is_preserved(markup, expected):
    assert parse_rows(build_single_cue_vtt(markup)) == [(1, 5, "", expected)]


def test_two_voices_in_a_cue_share_its_time():
    assert parse_rows(build_single_cue_vtt("<v.loud A &amp; B>One</v><v Cy>two six ten</v>")) == [
        (1, 2, "A & B", "One"),
        (2, 5, "Cy", "two six ten"),
    ]


def test_labels_are_speakers_and_reported_speech_is_not():
    labeled = [(0, 1, "[S1]: Well?"), (1, 2, "Guest: No."), (2, 3, "[S1]: Why?")]
    assert [row[2:] for row in parse_rows(build_vtt(*labeled))] == [
        ("S1", "Well?"),
        ("Guest", "No."),
        ("S1", "Why?"),
    ]
    prose = [(0, 1, "I said: go."), (1, 2, "He stayed."), (2, 3, "I said: now.")]
    assert [row[2:] for row in parse_rows(build_vtt(*prose))] == [("", text) for *_, text in prose]


@pytest.mark.parametrize(
    ("cue_texts", "expected"),
    [
        (["Eva: Hi.", "Come in.", "Sit.", "Jo: No.", "Later."], "Eva Eva Eva Jo Jo"),
        (["<i>EVA:</i> Hi.\n<i>JO (V.O.): No.</i>", "Later."], "EVA JO JO"),
        (["- EVA: Hi.\n- JO: No.", "EVA: Why? JO: Later."], "EVA JO EVA JO"),
        (["&gt;&gt; EVA: Hi.", "Come in. >> No.", ">>> JO: Later."], "EVA EVA ? JO"),
        (["[Eva] Hi.", "[door creaks] No.", "[Jo] Why?", "[Eva] Later."], "Eva Eva Jo Eva"),
        (["EVA:\nHi.", "JO:", "No.", "EVA: Later."], "EVA JO EVA"),
        (["<v Eva>Hi.</v> No. <v Jo>Why?", "Later."], "Eva ? Jo ?"),
        (["<v S00>S00: [00:00:00]", "<v S00>Hi.", "<v S01>S01: No."], "S00 S01"),
    ],
)
def test_a_label_applies_until_the_next_change_of_speaker(cue_texts, expected):
    rows = parse_rows(
        build_vtt(*((index, index + 1, text) for index, text in enumerate(cue_texts)))
    )
    assert [speaker.split(" ")[0] or "?" for _, _, speaker, _ in rows] == expected.split()
    assert not set(":>-") & set("".join(text for *_, text in rows))


@pytest.mark.parametrize("row_count", [2, 3, 4])
@pytest.mark.parametrize("gap_seconds", [0, 0.001, 0.2])
def test_roll_up_captions_give_each_line_once(row_count, gap_seconds):
    lines = ["one", "two", "two", "six", "ten", "one", "end"]
    cue_rows = (
        (index, index + 1 - gap_seconds, "\n".join(lines[: index + 1][-row_count:]))
        for index in range(len(lines))
    )
    assert [row[3] for row in parse_rows(build_vtt(*cue_rows))] == lines


def test_notes_are_reported_and_cue_identifiers_are_not():
    transcript = parse_vtt(WELL_FORMED.replace("\n2\n", "\nNOTE check\nthis\n\nsecond\n"))
    assert [omission.excerpts for omission in transcript.omissions] == [("NOTE check", "this")]


def test_inline_timestamps_time_the_words_that_they_enclose():
    words = parse_vtt(build_single_cue_vtt("One <00:02.000>two <00:03.000>six ten")).iter_words()
    assert [(word.start, word.end, word.timed) for word in words] == [
        (1, 2, True),
        (2, 3, True),
        (3, 4, False),
        (4, 5, False),
    ]


def test_rolling_captions_give_each_line_once():
    text = build_vtt(
        (0, 2, " \nno<00:00:01.000><c> no</c>"),
        (2, 2.01, "no no\n "),
        (2.01, 4, "no no\nno<00:00:03.000><c> no</c>"),
        (4, 4.01, "no no\n "),
        (4.01, 6, "no no\nnever"),
    )
    assert parse_rows(text) == [(0, 2, "", "no no"), (2.01, 4, "", "no no"), (4.01, 6, "", "never")]


def test_repeated_speech_is_not_deduplicated():
    assert [row[3] for row in parse_rows(build_vtt((0, 1, "Hello?"), (1, 2, "Hello?")))] == [
        "Hello?"
    ] * 2


def test_a_cue_repeated_to_highlight_each_word_is_read_once():
    text = build_vtt((0, 1, "<u>Go</u> home"), (1, 2, "Go <u>home</u>"), (2, 3, "<u>Now</u>"))
    assert parse_rows(text) == [(0, 2, "", "Go home"), (2, 3, "", "Now")]


def test_cues_are_sorted_and_an_empty_cue_is_an_empty_segment():
    assert parse_rows(build_vtt((5, 6, "Late"), (1, 2, ""))) == [(1, 2, "", ""), (5, 6, "", "Late")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n00:00:01,000 --> 00:00:02,000\nSubRip", "does not start with"),
        (WELL_FORMED.replace("06.500", "O6.500"), "Line 9: cannot read the times"),
        (WELL_FORMED.replace(" 01:00:07.000", ""), "Line 9: cannot read the times"),
        (WELL_FORMED.replace("01:00:07", "00:00:07"), "Line 9: the cue ends before"),
        ("WEBVTT\n\nText with no times.\n", "no cue"),
        (build_single_cue_vtt("word " * 50_000), "more than 200,000 characters"),
    ],
    ids=range(6),
)
def test_malformed_file_raises_with_the_cause(text, message):
    with pytest.raises(FormatError, match=message):
        parse_vtt(text)


SYNTAX_PARTS = [
    TIMING,
    "\n",
    "\n\n",
    "<v A>",
    "<",
    ">",
    "-->",
    "<00:03.0>",
    "<rt>",
    "a",
    " ",
    "1",
    "NOTE",
]


@given(st.lists(st.sampled_from(SYNTAX_PARTS), max_size=30))
def test_random_syntax_gives_ordered_times_or_format_error(parts):
    try:
        segments = parse_vtt(build_single_cue_vtt("".join(parts))).segments
    except FormatError:
        return
    assert all(
        segment.start <= word.start <= word.end <= segment.end
        for segment in segments
        for word in segment.words
    )


@given(st.text("až <>&-;1", min_size=1).filter(str.strip), st.integers(0, 86_000_000))
def test_rendered_vtt_is_parsed_by_timedtext_and_webvtt_py(text, milliseconds):
    start, end = milliseconds / 1000, (milliseconds + 1500) / 1000
    [segment] = build_segments(text, start, end, speaker="Ann")
    content = render_vtt(Transcript((segment,)))
    assert parse_rows(content) == [(start, end, "Ann", segment.text)]
    [caption] = webvtt.from_string(content)
    assert (caption.voice, caption.start_in_seconds) == ("Ann", int(start))

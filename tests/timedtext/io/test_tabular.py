import csv

import pytest

from timedtext.io.tabular import CsvSyntaxError, Dialect, iter_rows, parse_table


def is_header(cells, _delimiter):
    return "text" in cells


def get_cells(rows):
    return [row.cells for row in rows]


@pytest.mark.parametrize("delimiter", "\t;,")
def test_delimiter_is_the_one_that_yields_the_header(delimiter):
    table = parse_table(f"My title\n\nid{delimiter} text\n1{delimiter} a b \n", is_header)
    assert (table.header, get_cells(table.rows)) == (["id", "text"], [["1", "a b"]])


def test_header_is_searched_for_up_to_max_header_row():
    text = "title\nnote\nid,text\n"
    assert parse_table(text, is_header, max_header_row=2) is None
    assert parse_table(text, is_header, max_header_row=3).header == ["id", "text"]


def test_row_numbers_count_blank_rows_and_line_numbers_count_lines():
    rows = iter_rows('a\n ,\n"b\nc"\nd\n', ",")
    assert list(rows) == [(1, 1, ["a"]), (3, 4, ["b\nc"]), (4, 5, ["d"])]


@pytest.mark.parametrize(
    ("dialect", "expected"),
    [
        (Dialect(), [['"a', 'b"', 'c "d"']]),
        (Dialect(has_quoted_tsv=True), [["a\tb", 'c "d"']]),
        (Dialect(is_verbatim=True), [['"a', 'b"', ' "c ""d"""']]),
    ],
)
def test_quotation_marks_in_tsv_follow_the_dialect(dialect, expected):
    assert get_cells(iter_rows('"a\tb"\t "c ""d"""\n', "\t", dialect)) == expected


def test_csv_error_names_the_line():
    # The limit is global, and scoring raises it.
    previous_limit = csv.field_size_limit(5)
    try:
        with pytest.raises(CsvSyntaxError, match="Line 2: field larger than field limit"):
            list(iter_rows("a\nabcdefgh\n", ","))
    finally:
        csv.field_size_limit(previous_limit)

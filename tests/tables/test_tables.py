"""The readers give the clean file's result, or a message that names the line and the remedy."""

import csv
import datetime
import io
import warnings
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import openpyxl
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_array_equal

from nntool import csvread, dlmread, importdata, load, readmatrix, readsamples, readtable, xlsread, xlswrite
from nntool.tables import delimited

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "site,load,wear\nNorth,1234.5,-2\nSouth,0.25,30\nNorth,7,4\n"
HEADER, BODY = CLEAN.split("\n", 1)
NUMBERS = [[1234.5, -2], [0.25, 30], [7, 4]]
COLUMNS = {"site": ["North", "South", "North"], "load": [1234.5, 0.25, 7], "wear": [-2, 30, 4]}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "runs.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "runs.XLSX")
        return tmp_path / "runs.XLSX"

    return workbook


SAME = {
    "clean": CLEAN,
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "zero bytes": CLEAN.replace("South", "So\0uth") + "\0\0",
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "runs of spaces": " " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\N{NO-BREAK SPACE}234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "typographic minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "exponents": CLEAN.replace("1234.5", "1.2345D+03").replace("0.25", "2.5E-1"),
    "padding": CLEAN.replace(",", " , ").replace("South", ' "South"'),
    "title": "Wear test, May 2024\n\n" + CLEAN,
    "padded title": "Wear test,,\n,,\n" + CLEAN,
    "title among spaces": "Wear in May\n\n" + CLEAN.replace(",", " "),
    "comments": "% run 5 of 9\n# " + CLEAN.replace(",", " "),
    "group names": "Place,Readings,Readings\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "blank lines": "\n" + CLEAN.replace("\n", "\n  \n"),
    "empty margins": "," + CLEAN.replace("\n", ",\n,") + ",,,\n",
    "header without the last separator": HEADER + "\n" + BODY.replace("\n", ",\n"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(write, text):
    assert readtable(write(text)).to_dict("list") == COLUMNS
    assert_array_equal(xlsread(write(text)), NUMBERS)
    margin = 1 + text.startswith(",")
    assert_array_equal(readmatrix(write(text)), [[nan] * margin + row for row in NUMBERS])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (CLEAN + "\nMeasured by hand, twice\n", 6),
        (CLEAN + "Source: lab,,\n", 5),
        (CLEAN.replace("wear\n", "wear\n,kg,mm\n"), 2),
        (CLEAN.replace("wear\n", "wear\nname,(N),(mm)\n"), 2),
        ("Year,2024\n" + CLEAN, 1),
    ],
)
def test_a_line_that_is_not_data_is_named_when_left_out(write, text, line):
    with pytest.warns(UserWarning, match=f"line {line}: left out"):
        assert readtable(write(text)).to_dict("list") == COLUMNS


def test_a_file_without_names_keeps_its_first_row(write):
    assert readtable(write(BODY)).to_dict("list") == dict(
        zip(["Var1", "Var2", "Var3"], COLUMNS.values(), strict=True)
    )
    assert_array_equal(readtable(write("?,,3\n4,5,6\n")), [[nan, nan, 3], [4, 5, 6]])
    assert readtable(write("a,x\nb,y\na,y\nb,x\n")).shape == (4, 2)
    assert list(readtable(write("sky,play\nsun,no\nrain,yes\n"))) == ["sky", "play"]


@pytest.mark.parametrize("gap", ["", "?", "NA", "n/a", "NaN", "-", "#DIV/0!"])
def test_a_gap_is_nan_even_in_the_first_row(write, gap):
    path = write(CLEAN.replace("1234.5", gap))
    assert_array_equal(readtable(path)["load"], [nan, 0.25, 7])
    assert_array_equal(readmatrix(path)[:, 1:], [[nan, -2], *NUMBERS[1:]])


def test_labels_that_look_like_gaps_or_numbers_stay_labels(write):
    labels = ["None", "-", "Na", "1_2", "red"]
    assert list(readtable(write("kind,x\n" + "".join(f"{label},1\n" for label in labels)))["kind"]) == labels


def test_only_xlsread_trims_and_only_outer_rows_and_columns(write):
    path = write("id,x,kind,y,note\na,1,p,2,ok\n,,,,\nb,,q,,\nc,,r,4,ok\n")
    with pytest.warns(UserWarning, match="line 3 is empty"):
        assert_array_equal(xlsread(path), [[1, nan, 2], [nan] * 3, [nan] * 3, [nan, nan, 4]])
        assert_array_equal(readmatrix(path)[:, 1:4], xlsread(path))
    assert len(readtable(path)) == 3


def test_a_last_row_with_only_a_known_label_is_no_note(write):
    assert list(readtable(write(CLEAN + "South,,\n"))["site"]) == [*COLUMNS["site"], "South"]


def test_an_empty_line_in_a_single_column_is_a_gap(write):
    path = write("water level\n1.5\n\n3\n\n")
    assert_array_equal(readtable(path)["water level"], [1.5, nan, 3])
    with pytest.warns(UserWarning, match="line 3 is empty"):
        assert_array_equal(readmatrix(path), [[1.5], [nan], [3]])


@pytest.mark.parametrize("reader", [readmatrix, readtable])
@pytest.mark.parametrize(
    ("text", "message", "remedy", "result"),
    [
        ("a;b\n1,234;5\n", "line 2: '1,234' could hold", {"DecimalSeparator": ","}, [[1.234, 5]]),
        ("a;b\n1.234;5\n", "line 2: '1.234' could hold", {"DecimalSeparator": ","}, [[1234, 5]]),
        ('a,b\n"1,234",5\n', "line 2: '1,234' could hold", {"DecimalSeparator": "."}, [[1234, 5]]),
        ("a;b\n1,5;2,5\n3.5;4\n", "line 3: '3.5' does not fit", {"Range": "1:2"}, [[1.5, 2.5]]),
        ("a\n1,5\n2,25\n", "line 1: 'a' has 1 names for 2", {"Delimiter": ";"}, [[1.5], [2.25]]),
        ("a,b\n1,5,2\n3,5,4\n", "line 1: 'a,b' has 2 names", {"NumHeaderLines": 1}, [[1, 5, 2], [3, 5, 4]]),
        ("a,b\n1,2\n1,234,5\n3,4\n", "line 3: expected 2 cells, got 3", {"Range": "2:2"}, [[1, 2]]),
        ("1 2 3\n4 6\n7 8 9\n", "line 2: expected 3 cells, got 2", {"Range": "A3"}, [[7, 8, 9]]),
        (
            "1,2,3\n4,5,6\n7,8",
            "line 3: expected 3 cells, got 2",
            {"Range": "A1:B3"},
            [[1, 2], [4, 5], [7, 8]],
        ),
        ('"a\nb",c\n1,2\n3\n5,6\n', "line 4: expected 2 cells", {"Range": "3:3"}, [[1, 2]]),
    ],
)
def test_an_ambiguous_file_is_refused_until_an_option_settles_it(
    write, reader, text, message, remedy, result
):
    with pytest.raises(ValueError, match=message):
        reader(write(text))
    assert_array_equal(reader(write(text), **remedy), result)


def test_names_that_could_be_data_or_units_are_asked_about(write):
    with pytest.raises(ValueError, match=r"line 1: .* could be column names or data"):
        readtable(write("id,2019,2020\n1,5,6\n2,7,8\n"))
    assert list(readtable(write("id,2019,2020\n1,5,6\n2,7,8\n"), ReadVariableNames=True)) == [
        "id",
        "2019",
        "2020",
    ]
    for text in "0,1,2\n0.5,0.2,0.1\n", "400,410,class\n" + "5,2,a\n4,1,b\n" * 5:
        with pytest.raises(ValueError, match=r"line 1: .* could be column names or data"):
            readtable(write(text))
    with pytest.raises(ValueError, match="NumHeaderLines=0 or 1"):
        readtable(write("Author,Kim\nx,y\n1,2\n"))
    assert list(readtable(write("Author,Kim\nx,y\n1,2\n"), NumHeaderLines=1)) == ["x", "y"]


@pytest.mark.parametrize("label", ["Total", "Mean:", ""])
def test_totals_are_neither_dropped_nor_taken_for_a_sample(write, label):
    path = write(CLEAN + f"South,1,1\n{label},1242.75,33\n")
    with pytest.raises(ValueError, match=r'line 6: .* looks like totals.*Range="1:5"'):
        readtable(path)
    assert len(readtable(path, Range="1:5")) == 4
    with pytest.warns(UserWarning, match="line 6: .* looks like totals"):
        assert readmatrix(path)[-1, 1:].tolist() == [1242.75, 33]


def test_a_subtotal_is_found_anywhere_and_an_open_range_does_not_excuse_it(write):
    with pytest.raises(ValueError, match=r"line 5: .* looks like totals"):
        readtable(write(CLEAN + "Subtotal,9,9\n" + BODY * 3), Range="A:C")


def test_a_groups_subtotal_is_found_by_its_name(write):
    with pytest.raises(ValueError, match=r"line 4: 'East Total,3' looks like totals"):
        readtable(write("site,x\nEast,1\nEast,2\nEast Total,3\nWest,4\n"))
    assert len(readtable(write("assay,x\nIron,1\nProtein Total,3\n"))) == 2


@pytest.mark.parametrize("labels", ["total partial total", "partial partial total", "Sum product Sum"])
def test_a_label_called_total_is_a_label(write, labels):
    path = write("repair,x\n" + "".join(f"{a},{x}\n" for a, x in zip(labels.split(), (1, 2, 4), strict=True)))
    assert readtable(path).to_dict("list") == {"repair": labels.split(), "x": [1, 2, 4]}
    assert_array_equal(readmatrix(path)[:, 1], [1, 2, 4])


def test_a_total_that_is_a_mean_is_a_label_and_a_mean_that_is_one_is_not(write):
    assert len(readtable(write("k,x\npartial,10\npartial,12\ntotal,11\n"))) == 3
    with pytest.raises(ValueError, match="looks like totals"):
        readtable(write("k,x\na,10\nb,12\nMean,11\n"))


def test_titles_above_unnamed_labels_are_no_samples(write):
    assert len(readtable(write("Wear in May,,\n" + BODY))) == 3
    with pytest.warns(UserWarning, match="line 1: left out"):
        assert len(readtable(write("Lab,3,\n,,\n" + BODY))) == 3


def test_a_sample_that_is_the_total_by_chance_is_read_with_the_range_that_the_error_gives(write):
    path = write("repair,x\nPartial,1\nPartial,2\nTotal,3\n")
    with pytest.raises(ValueError, match='If it is a sample, Range="1:4"'):
        readtable(path)
    assert list(readtable(path, Range="1:4")["x"]) == [1, 2, 3]


def test_a_last_row_of_words_with_gaps_is_no_note(write):
    assert list(readtable(write("g,h,k\nred,s,u\nblue,m,v\nred,,\n"))["g"]) == ["red", "blue", "red"]


def test_a_label_called_average_is_no_total(write):
    assert len(readtable(write("grade,x\n" + "good,1\naverage,2\npoor,4\n" * 4))) == 12
    assert len(readtable(write("grade,x\ngood,1\naverage,2\npoor,4\n"))) == 3


def test_a_typo_among_numbers_is_named(write):
    path = write(CLEAN.replace("1234.5", "12O4"))
    with pytest.warns(UserWarning, match="line 2: '12O4'"):
        assert list(readtable(path)["load"]) == ["12O4", "0.25", "7"]
    with pytest.warns(UserWarning, match="line 2: '12O4'"):
        assert_array_equal(readmatrix(path)[:, 1], [nan, 0.25, 7])
    with pytest.raises(ValueError, match="line 2: '12O4'"):
        readsamples(path, {"load": None})


@pytest.mark.parametrize("number", ["12%", "(12)", "12-", "$12"])
def test_a_column_of_formatted_numbers_is_not_trimmed_as_text(write, number):
    with pytest.raises(ValueError, match=r"line 2: .* is not a plain number"):
        readmatrix(write(f"x,y\n1,{number}\n2,{number}\n"))


def test_a_stray_quotation_mark_swallows_no_rows(write):
    for text in 'a,1\n"b,2\nc,3\n', 'a,1\n"b,2\n"c,3\n', 'a,1\n",2\n",3\nd,4\n':
        with pytest.raises(ValueError, match=r"line 2: .*quotation mark"):
            readmatrix(write(text))


def test_one_very_long_line_does_not_widen_every_row(write):
    with pytest.raises(ValueError, match="line 5001: 5001 cells"):
        readmatrix(write("1,2\n" * 5000 + "," * 5000), Delimiter=",")


def test_a_long_file_is_read_alike_throughout(write):
    numbers = np.random.default_rng(0).normal(size=(700, 2))
    lines = [f"{x!r};{y!r}".replace(".", ",") for x, y in numbers.tolist()]
    lines[300], numbers[300] = "1.000,5;?", (1000.5, nan)
    assert_array_equal(readmatrix(write("\n".join(["x;y", *lines]))), numbers)


def test_names_are_tidy_and_distinct(write):
    assert list(readtable(write('x,x,,"a\n b",X\n1,2,3,4,5\n'))) == ["x", "x_1", "Var3", "a b", "X"]


def test_another_encoding_must_be_named(write):
    path = write("Höhe\n1\n", "cp1252")
    with pytest.raises(ValueError, match="Encoding="):
        readtable(path)
    assert list(readtable(path, Encoding="cp1252")) == ["Höhe"]


@pytest.mark.parametrize(
    ("text", "options", "error", "message"),
    [
        (" \n", {}, ValueError, "holds no data"),
        (HEADER, {}, ValueError, "no data below its column names"),
        (CLEAN, {"Range": "H9:K12"}, ValueError, "no data in that range"),
        (CLEAN, {"Range": "B2-C4"}, ValueError, "Expected a range"),
        (CLEAN, {"Sheet": 2}, ValueError, "has no sheet"),
        (CLEAN, {"Delimiter": ",;"}, ValueError, "Expected one character"),
        (CLEAN, {"DecimalSeparator": "x"}, ValueError, "decimal separator"),
        (CLEAN, {"Delimeter": ","}, TypeError, "Did you mean 'Delimiter'"),
    ],
)
def test_bad_calls_are_refused(write, text, options, error, message):
    with pytest.raises(error, match=message):
        readtable(write(text), **options)


def test_a_worksheet_is_read_by_name_number_and_range(workbook):
    rows = [[], [None, "Wear test"], [None, "day", "load", "ok"]]
    rows += [
        [None, datetime.date(2024, 1, 31), 1.234, True],
        [None, None, "2,5", False],
        [None, None, "#REF!", 1],
    ]
    path = workbook(Notes=[["Read me"]], Runs=rows)
    expected = [[1.234, 1], [2.5, 0], [nan, 1]]
    for sheet in "Runs", "runs", 2:
        assert_array_equal(xlsread(path, sheet), expected)
    assert_array_equal(readmatrix(path, Sheet=2, Range="C4:C5"), [[1.234], [2.5]])
    assert readtable(path, Sheet=2)["day"][0] == "2024-01-31"
    num, txt, raw = xlsread(path, 2, "B3:C4", nargout=3)
    assert (num.tolist(), txt.tolist()) == ([[1.234]], [["day", "load"], ["2024-01-31", ""]])
    assert raw.tolist() == [["day", "load"], ["2024-01-31", 1.234]]
    for sheet in None, 0, 3, "Run":
        with pytest.raises(ValueError, match="1 'Notes', 2 'Runs'"):
            xlsread(path, sheet)


def test_a_damaged_or_empty_workbook_is_refused(workbook):
    path = workbook(Runs=[])
    with pytest.raises(ValueError, match="holds no data"):
        xlsread(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        xlsread(path)


def test_samples_match_names_and_labels_loosely_but_never_wrongly(write):
    path = write("T,SITE ,grade\n1,north,2.0\n2,,1\n")
    x = readsamples(path, {"Site": ["North", "South"], "grade": ["1", "2"]})
    assert_array_equal(x, [[1, nan], [0, nan], [0, 1], [1, 0]])
    with pytest.raises(ValueError, match="has no column 't'"):
        readsamples(path, {"T": None, "t": None})


quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@quick
@given(
    st.integers(2, 4).flatmap(
        lambda n: st.lists(
            st.lists(st.floats(allow_nan=False), min_size=n, max_size=n), min_size=1, max_size=4
        )
    ),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " ."]),
    st.booleans(),
)
def test_numbers_come_back_bit_for_bit(tmp_path_factory, rows, marks, named):
    delimiter, mark = marks
    rows = [*rows, [0.5] * len(rows[0])]
    lines = [[f"x{i}" for i in range(len(rows[0]))]] * named + [list(map(repr, row)) for row in rows]
    path = tmp_path_factory.getbasetemp() / "numbers.txt"
    path.write_text("\n".join(delimiter.join(line).replace(".", mark) for line in lines))
    assert readmatrix(path).tobytes() == np.array(rows).tobytes()


@quick
@given(st.lists(st.text('ab ,;"\t|', max_size=8), min_size=2, max_size=6), st.sampled_from(",;\t"))
def test_quoted_labels_come_back(tmp_path_factory, labels, delimiter):
    labels = [f"a{label}b" for label in labels]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("label", "x"), *((label, 0.5) for label in labels)])
    path = tmp_path_factory.getbasetemp() / "labels.csv"
    path.write_text(text.getvalue(), newline="")
    assert readtable(path).to_dict("list") == {"label": labels, "x": [0.5] * len(labels)}


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("padding", ["", "  "])
@pytest.mark.parametrize("label", ['pipe 2" , long', 'pipe 2" \nlong', 'a," ,b', '"a" , "b"'])
def test_spaces_go_from_around_a_quoted_cell_and_stay_inside_it(tmp_path, delimiter, padding, label):
    label = label.replace(",", delimiter)
    cell = padding + '"' + label.replace('"', '""') + '"' + padding
    rows = [("first", "x", "last"), (cell, "0.5", cell), ('3" nail', "1.5", cell)]
    (path := tmp_path / "parts.csv").write_text("\n".join(map(delimiter.join, rows)))
    expected = {"first": [label, '3" nail'], "x": [0.5, 1.5], "last": [label, label]}
    assert readtable(path).to_dict("list") == expected


@quick
@given(st.text('12a,;. "\t\n-?', max_size=40))
def test_any_text_is_read_or_refused_with_its_name(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    for reader in readmatrix, readtable:
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                assert reader(path).ndim == 2
        except ValueError as error:
            assert str(error).startswith("any.csv")


MATRICES = {
    "dates first": ("day,temp,wind\n2024-01-01,3,10\n2024-01-02,4,20\n", [[nan, 3, 10], [nan, 4, 20]]),
    "labels last": ("1,2,a\n3,4,b\n", [[1, 2, nan], [3, 4, nan]]),
    "an empty first column": (",1,2\n,3,4\n", [[nan, 1, 2], [nan, 3, 4]]),
    "an empty named column": ("a,b,c\n1,2,\n3,4,\n", [[1, 2, nan], [3, 4, nan]]),
    "remarks that look like numbers": ("1,ok\n2,(3)\n4,ok\n", [[1, nan], [2, nan], [4, nan]]),
    "a last gap": ("1\n2\n3\nnan\n", [[1], [2], [3], [nan]]),
    "a first gap": ("nan\n20\n30\n40\n", [[nan], [20], [30], [40]]),
    "a first gap below a name": ("x\nNA\n20\n", [[nan], [20]]),
    "outer rows of gaps": ("NaN NaN\n1 2\nNaN NaN\n", [[nan, nan], [1, 2], [nan, nan]]),
    "only gaps": ("NaN,NaN\n", [[nan, nan]]),
    "days not yet measured": ("day,x,y\nmon,,\ntue,1,2\nwed,,\n", [[nan] * 3, [nan, 1, 2], [nan] * 3]),
    "a name too few, as R writes": ('"x" "y"\n"1" 0.5 2\n"2" 1.5 4\n', [[1, 0.5, 2], [2, 1.5, 4]]),
    "labels with a number sign": ("#1,2,3\n#2,5,6\n", [[nan, 2, 3], [nan, 5, 6]]),
    "an error first": ("1,2\n#N/A,3\n#REF!,4\n", [[1, 2], [nan, 3], [nan, 4]]),
}


@pytest.mark.parametrize(("text", "matrix"), MATRICES.values(), ids=MATRICES)
def test_readmatrix_keeps_every_row_and_column_in_its_place(write, text, matrix):
    assert_array_equal(readmatrix(write(text)), np.array(matrix), strict=True)


def test_ranges_of_a_sheet_stay_aligned(workbook):
    path = workbook(Runs=[[None, "day", 1, None], [None, "day", 2, 20], [None, "day", None, 30]])
    assert readmatrix(path).shape == (3, 3)
    with pytest.warns(UserWarning, match="is empty"):
        columns = [readmatrix(path, Range=cells) for cells in ("C1:C3", "D1:D3")]
    assert_array_equal(np.hstack(columns), [[1, nan], [2, 20], [nan, 30]])


@pytest.mark.parametrize(
    "text",
    [
        "1,2,3;\n7,8,9;\n",
        "1 2 3;\n7 8 9;\n",
        "1\t2\t3 ;\n7\t8\t9\n",
        "1;2;3;\n7;8;9;\n",
        "x,y,z;\n1, 2, 3;\n7, 8, 9;\n",
        '"x","y","z";\n1,2,3,% first\n7,8,9;\n',
        "[1 2 3;\n 7 8 9];\n",
        "data = [\n1 2 3; % first\n7 8 9\n];\n",
        "1 2 3 % first\n%4 5 6\n7 8 9\n",
        "1,2,3 # first, of two\n#4,5,6\n7,8,9\n",
        '%4,5,6\n1,2,3;% first\n  % 3" pipe\n7,8,9\n%4,5,6',
        "# made by hand\n# x y z\n1 2 3\n# more to come\n7 8 9\n",
    ],
)
def test_what_matlab_code_adds_to_numbers_is_passed_over(write, text):
    assert (
        readmatrix(write(text)).tolist()
        == readtable(write(text)).to_numpy().tolist()
        == [[1, 2, 3], [7, 8, 9]]
    )


def test_a_percent_or_number_sign_in_a_name_starts_no_comment(write):
    assert list(readtable(write("% fat,# of rooms,top 10 %\n1,2,3\n"))) == ["% fat", "# of rooms", "top 10 %"]
    assert list(readtable(write("#,x\n1,2\n2,3\n"))) == ["#", "x"]


@pytest.mark.parametrize("delimiter", ", \t")
@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize(
    "preamble",
    [
        "Station 42\nRecorded 2024 05 01\n3 channels at 100 Hz\n",
        "Run 1\nYear 2024\nRate 100\n",
        "Logger,7\nSerial,12,B\nRate,100\n",
        "inputs=2\noutputs=1\nrows=4\n",
        "Test of 1 May, 2024\nBy lab 3\n\nGain: 2.5\n",
    ],
)
def test_a_preamble_that_holds_digits_is_left_out(write, preamble, width, delimiter):
    numbers = np.arange(3 * width).reshape(3, width) ** 2 + 0.5
    path = write(preamble + "".join(delimiter.join(map(str, row)) + "\n" for row in numbers))
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        assert_array_equal(readmatrix(path), numbers)
        assert_array_equal(readtable(path), numbers)


def test_the_certified_data_sets_are_found_below_their_sixty_lines(shared):
    for path in (shared / "data/nist").glob("*.dat"):
        with pytest.warns(UserWarning, match="left out"):
            assert_array_equal(readmatrix(path), np.loadtxt(path, skiprows=60))


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("Inputs,,Output\nx1,x2,y", ["x1", "x2", "y"]),
        ("Run,Inputs,\n,x1,x2", ["Run", "x1", "x2"]),
        ("Inputs,,Output,Note\nx1,x2,,", ["x1", "x2", "Output", "Note"]),
        ("Left,,Right,\nx,y,x,y", ["x", "y", "x_1", "y_1"]),
    ],
)
def test_a_merged_heading_gives_the_lower_rows_names(write, workbook, heading, names):
    rows = [line.split(",") for line in heading.split("\n")] + [[1.5] * len(names)] * 2
    for path in write("\n".join(",".join(map(str, row)) for row in rows)), workbook(Runs=rows):
        assert readtable(path).to_dict("list") == {name: [1.5, 1.5] for name in names}


@pytest.mark.parametrize(("name", "encoding"), [("温度", "gbk"), ("Длина", "cp1251"), ("değer", "cp1254")])
@pytest.mark.parametrize("count", [2, 200])
def test_numbers_need_no_encoding_and_names_do(write, name, encoding, count):
    path = write(f"{name},x,y\n" + f"1,2,{name}\n" * count, encoding)
    assert_array_equal(readmatrix(path), [[1, 2, nan]] * count)
    with pytest.raises(ValueError, match=r"gbk.*cp1251.*cp1252.*cp1254"):
        readtable(path)
    assert readtable(path, Encoding=encoding).to_dict("list") == {
        name: [1] * count,
        "x": [2] * count,
        "y": [name] * count,
    }


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("1\t2\r\n3\t4\r\n", "utf-16"), ("1;2\xa0500\n3;4\xa0000\n", "cp1252"), ("1;\N{EN DASH}2\n", "cp1252")],
)
def test_numbers_that_do_need_their_encoding_are_refused(write, text, encoding):
    with pytest.raises(ValueError, match="UTF-8"):
        readmatrix(write(text, encoding))


def test_a_workbook_is_found_without_its_extension(tmp_path):
    xlswrite(tmp_path / "inputs.v2.xlsx", [[1, 2]])
    assert xlsread(str(tmp_path / "inputs.v2")).tolist() == [[1, 2]]
    with pytest.raises(FileNotFoundError, match="outputs"):
        xlsread(tmp_path / "outputs")


def test_an_old_workbook_is_read(tmp_path):
    """old.xls was written by xlwt, with a date in each row's first cell."""
    path = Path(__file__).with_name("old.xls")
    assert_array_equal(readmatrix(path), [[nan, 3.5, 10], [nan, 4, 20]])
    assert readtable(path).to_dict("list") == {
        "day": ["2024-01-01", "2024-01-02"],
        "温度": [3.5, 4],
        "wind": [10, 20],
    }
    (tmp_path / "text.xls").write_text("x\ty\n1\t2\n")
    assert xlsread(tmp_path / "text.xls").tolist() == [[1, 2]]


@pytest.mark.parametrize(("file", "name"), [("data.txt", "data"), ("10-May data.dat", "X10_May_data")])
def test_load_gives_a_text_files_matrix_under_its_name(tmp_path, file, name):
    (path := tmp_path / file).write_text("% by hand\n1 2\n3 4\n")
    assert {key: value.tolist() for key, value in load(path).items()} == {name: [[1, 2], [3, 4]]}
    path.write_text("only words\n")
    with pytest.raises(ValueError, match="neither saved variables nor numbers"):
        load(path)


def test_the_old_readers_count_from_0_and_fill_with_0(write):
    path = write("a,b,c\n1,,3\n4,5\n\n7,8,NaN\n")
    assert_array_equal(csvread(path, 1, 0), [[1, 0, 3], [4, 5, 0], [7, 8, nan]])
    assert_array_equal(dlmread(path, "", 2, 1), [[5, 0], [8, nan]])
    for span in [1, 0, 2, 1], "A2..B3":
        assert csvread(path, 1, 0, span).tolist() == dlmread(path, ",", span).tolist() == [[1, 0], [4, 5]]
    with pytest.raises(ValueError, match=r"line 1: 'a' .* give R1"):
        csvread(path)


def test_importdata_gives_a_struct_only_where_there_is_text(write):
    assert importdata(write("1 2\n3 4\n")).tolist() == [[1, 2], [3, 4]]
    named = importdata(write("Wear\nx y\n1 2\n3 4\n"), " ", 2)
    assert (named.data.tolist(), named.colheaders) == ([[1, 2], [3, 4]], ["x", "y"])
    assert importdata(write("a,1,2\nb,3,4\n")).rowheaders == ["a", "b"]
    both = importdata(write(CLEAN))
    assert (list(both), both.data.tolist()) == (["data", "textdata"], NUMBERS)
    assert both.textdata[:, 0].tolist() == ["site", *COLUMNS["site"]]


def outcome(reader, path):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = pandas.DataFrame(reader(path)).to_csv()
        except ValueError as error:
            result = str(error)
    return result, [str(warning.message) for warning in caught]


@pytest.mark.parametrize("delimiter", ",; ")
@pytest.mark.parametrize("place", [98, 99, 100, 101, 150, 200])
@pytest.mark.parametrize(
    "line",
    [
        *["", "||", "a|1", "a|1|2|3", "a|1|", "NaN|NaN|NaN", "a|007|x", "a|1,5|2", "a|1.234|12%", "%a|1|2"],
        *['"a|1|2', '"a\nb"|1|2', '"a|b"|1|', "Subtotal|1|2", "a|true|-", "A note", "a|1|2;", "a|1|inf"],
    ],
)
def test_pandas_gives_what_reading_line_by_line_does(write, monkeypatch, line, place, delimiter):
    lines = ["site|x|y", *(f"{'ab'[i % 2]}|{i}|{i / 7:.2f}" for i in range(199))]
    lines.insert(place, line)
    path = write("\n".join(lines).replace("|", delimiter) + "\n")
    quickly = [outcome(reader, path) for reader in (readmatrix, readtable)]
    monkeypatch.setattr(delimited, "_with_rest", Mock(side_effect=ValueError))
    assert [outcome(reader, path) for reader in (readmatrix, readtable)] == quickly


@pytest.mark.parametrize("top", ["", "Wear test\n\n  \nx|y\n"])
@pytest.mark.parametrize("marks", [",.", ";,", " .", "\t."])
def test_a_long_clean_file_is_left_to_pandas_and_comes_back_bit_for_bit(write, monkeypatch, marks, top):
    numbers = np.random.default_rng(0).normal(size=(500, 2)) * [1e-30, 1]
    text = top + "".join(f"{x!r}|{y!r}\r\n" for x, y in numbers.tolist())
    monkeypatch.setattr(delimited, "_by_line", spy := Mock(wraps=delimited._by_line))
    assert_array_equal(readmatrix(write(text.replace(".", marks[1]).replace("|", marks[0]))), numbers)
    assert [call.args[0].count("\n") for call in spy.call_args_list] == [100]

"""What `writematrix` and `xlswrite` write comes back, stays text, and destroys nothing."""

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from nntool import readmatrix, writematrix, xlsread, xlswrite

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["y.csv", "y.xlsx"])
def test_numbers_come_back_bit_for_bit_and_can_be_appended(name):
    numbers = np.random.default_rng(0).normal(size=(6, 3)) * [1e-300, 1, 1e300]
    numbers[1] = np.nan, np.inf, -np.inf
    for part in numbers[:4], numbers[4], numbers[5:]:
        writematrix(part, name, WriteMode="append")
    assert_array_equal(readmatrix(name), numbers)


def test_text_is_as_matlab_writes_it(tmp_path):
    writematrix(np.array([[1, np.nan], [0.1, -np.inf]]), Delimiter="tab")
    assert (tmp_path / "matrix.txt").read_text() == "1\tNaN\n0.1\t-Inf\n"


def test_text_stays_text(tmp_path):
    row = ["=1+1", "@A1", "#REF!", "007", -2]
    xlswrite("y", row)
    cells = openpyxl.load_workbook("y.xlsx").active[1]
    assert [(cell.value, cell.data_type) for cell in cells] == list(zip(row, "ssssn", strict=True))
    writematrix(row, "y.csv")
    assert (tmp_path / "y.csv").read_text() == "'=1+1,'@A1,#REF!,007,-2\n"


def test_a_workbook_keeps_its_other_cells_and_sheets():
    xlswrite("y.xlsx", [[1, 2], [3, 4]])
    xlswrite("y.xlsx", [5], 3)
    xlswrite("y.xlsx", [6], "More", "B2")
    with pytest.warns(UserWarning, match="Only 1 of the 2"):
        xlswrite("y.xlsx", [7, 8], "A2:A2")
    assert [xlsread("y", sheet).tolist() for sheet in (1, 3, "more")] == [[[1, 2], [7, 4]], [[5]], [[6]]]


@pytest.mark.parametrize(
    ("name", "matrix", "options"),
    [
        ("y.xlsx", [1j], {}),
        ("y.csv", [1j], {}),
        ("y.xlsx", ["\x00"], {}),
        ("y.xlsx", [1], {"Sheet": "a/b"}),
        ("y.xlsx", [1], {"Sheet": 0}),
        ("y.xlsx", np.ones(20_000), {}),
        ("y.csv", [1], {"Sheet": 2}),
        ("y.csv", np.ones((2, 2, 2)), {}),
    ],
)
def test_a_refusal_leaves_the_old_file_whole(tmp_path, name, matrix, options):
    writematrix([1, 2], name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises((ValueError, TypeError)):
        writematrix(matrix, name, **options)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_the_old_format_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match=r"End the name in \.xlsx"):
        xlswrite("y.xls", [1])

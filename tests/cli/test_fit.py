"""`nntool fit` and `nntool predict`, as a user runs them."""

import base64
import csv
import html
import io
import os
import re
import runpy
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from nntool import getwb, load, readsamples, save
from nntool.cli import fit as fit_command
from nntool.cli import main
from nntool.cli.recipe import Recipe
from nntool.plots.classes import RIGHT_FILL, WRONG_FILL

AWKWARD = ["=1", "<script>alert(1)</script>", "$\\frac$ '''\"\"\"{x}", "_\u732b\x1b"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def no_report(monkeypatch):
    """Drawing takes most of a small fit's time."""
    monkeypatch.setattr(fit_command, "report", lambda *_: "")


def runs(count=60):
    """Rows in which wear is twice the load, and 10 more where the oil is dry."""
    loads = np.random.default_rng(0).uniform(0, 10, count).round(2).tolist()
    oils = ["dry", "wet", "mist"] * (count // 3)
    rows = [[oil, x, 2 * x + 10 * (oil == "dry")] for oil, x in zip(oils, loads, strict=True)]
    return [["oil", "load", "wear"], *rows]


def write(rows, name="runs.csv", delimiter=","):
    with open(name, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def fit(file, *options, target="wear"):
    main(["fit", str(file), f"--target={target}", "--seed=1", "--out=out", "--force", *options])
    return load("out/net.npz")["net"]


def predict(capsys, file, *options):
    capsys.readouterr()
    main(["predict", "out/net.npz", str(file), *options])
    printed = capsys.readouterr()
    return list(csv.DictReader(io.StringIO(printed.out))), printed.err


def refusal(capsys, *arguments):
    capsys.readouterr()
    with pytest.raises(SystemExit, match="1"):
        main(arguments)
    [message] = capsys.readouterr().err.splitlines()
    return message


def drawings(page):
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)"', page)
    return [list(ElementTree.fromstring(base64.b64decode(image)).itertext()) for image in images]


@pytest.mark.parametrize(
    ("name", "target", "rows", "least"),
    [("concrete.csv", "Concrete.compressive.strength", 1030, 0.85), ("abalone.data", "Var9", 4177, 0.55)],
)
def test_raw_regression_files_go_from_fit_to_predict(shared, no_report, capsys, name, target, rows, least):
    fit(shared / "data" / name, target="9")
    assert capsys.readouterr().out.startswith("Regression")
    result, _ = predict(capsys, shared / "data" / name)
    t, y = np.array([[row[target], row[f"predicted {target}"]] for row in result], float).T
    assert len(t) == rows
    assert 1 - np.mean((t - y) ** 2) / t.var() > least


def test_raw_iris_goes_from_fit_to_predict(shared, no_report, capsys):
    fit(shared / "data/iris.data", target="5")
    assert capsys.readouterr().out.startswith("Classification")
    result, _ = predict(capsys, shared / "data/iris.data")
    assert len(result) == 150
    assert sum(row["Var5"] == row["predicted Var5"] for row in result) >= 143


def test_the_report_holds_its_plots_and_the_held_out_error():
    rows = runs()
    rows[1][2] += 5  # so that no error is near zero
    net = fit(write(rows))
    page = Path("out/report.html").read_text(encoding="utf-8")
    x, t = readsamples("runs.csv", {"oil": ["dry", "mist", "wet"], "load": None}, {"wear": None})
    errors = (t - net(x))[0, load("out/net.npz")["tr"].testInd]
    assert f"<td>Test</td><td>9</td><td>{np.sqrt(np.mean(errors**2)):.4g}</td>" in page
    assert len(drawings(page)) == page.count("src=") == 5
    assert "href" not in page


@pytest.mark.parametrize("options", [[], ["--fill-missing", "--hidden", "3", "2", "--train", "trainscg"]])
def test_the_script_repeats_an_unseeded_run_bit_for_bit(no_report, monkeypatch, options):
    rows = runs()
    rows[4][1], rows[7][2] = "?", ""
    main(["fit", write([["Title"], *rows]), "--target", "WEAR", "--skip", "1", *options])
    monkeypatch.chdir("runs-fit")
    repeated = runpy.run_path("repeat.py")
    assert repeated["x"].shape == (4, 59 if options else 58)
    assert getwb(repeated["net"]).tobytes() == getwb(load("net.npz")["net"]).tobytes()


def test_a_european_file_gives_the_clean_files_network(no_report):
    clean = fit(write(runs()))
    rows = [[f" {cell} ".replace(".", ",") for cell in row] for row in runs()]
    rows = [["\ufeffWear test"], [], *rows[:9], ["", "", ""], *rows[9:], ["Measured by hand"]]
    assert np.array_equal(getwb(fit(write(rows, delimiter=";"))), getwb(clean))


def test_predict_matches_columns_by_name_and_keeps_every_row(no_report, capsys):
    fit(write(runs()))
    new = write([["note", "LOAD", "Oil"], ["a", 4, "DRY"], ["b", "", "wet"], ["c", 6, "wet"]], "new.csv")
    result, notes = predict(capsys, new)
    assert [row["note"] for row in result] == ["a", "b", "c"]
    assert [row["predicted wear"] and round(float(row["predicted wear"])) for row in result] == [18, "", 12]
    assert "1 row (line 3)" in notes


@pytest.mark.parametrize("identifier", ["00123456789012345678901", "+4912345678901234567"])
def test_predict_writes_decimal_points_and_keeps_long_identifiers(no_report, capsys, identifier):
    fit(write(runs()))
    rows = [["id", "oil", "load", "mass"], [identifier, "wet", "2,5", "1.200"]]
    [row], _ = predict(capsys, write(rows, delimiter=";"))
    assert list(row.values())[:4] == [rows[1][0], "wet", "2.5", "1200"]


def test_predict_names_what_it_cannot_match(no_report, capsys):
    fit(write(runs()))
    command = "predict", "out/net.npz"
    assert "no column 'oil'" in refusal(capsys, *command, write([["load"], [4]]))
    assert "No line of names" in refusal(capsys, *command, write([["dry", 4]]))
    new = write([["oil", "load"], ["dry", 4], ["grease", 4]])
    assert "line 3: 'grease' is not among the labels of 'oil'" in refusal(capsys, *command, new)
    assert [bool(row["predicted wear"]) for row in predict(capsys, new, "--allow-unseen")[0]] == [True, False]
    save("out/net.npz", x=1)
    assert "no network from nntool fit" in refusal(capsys, *command, new)


def test_unnamed_columns_do_not_shift_when_the_target_is_absent(no_report, capsys):
    fit(write([row[::-1] for row in runs()[1:]]), target="1")
    for row in [4, "dry"], ["", 4, "dry"], [0, 4, "dry"]:
        assert round(float(predict(capsys, write([row]))[0][0]["predicted Var1"])) == 18
    assert "Expected the 3 unnamed columns" in refusal(capsys, "predict", "out/net.npz", write([[4]]))


def test_the_task_is_announced_and_can_be_overruled(no_report, capsys):
    file = write([["x", "grade"], *([i / 10, 1 + i // 20] for i in range(60))])
    assert Recipe.of(fit(file, target="grade")).classes == ["1", "2", "3"]
    assert re.match("Classification: .*--task regression", capsys.readouterr().out)
    assert Recipe.of(fit(file, "--task=regression", target="grade")).classes is None


def test_identifiers_and_constants_are_left_out_unless_asked_for(no_report, capsys):
    header, *rows = runs()
    extras = [["run_id", "name", "lab", "day"]] + [[i + 1, f"R{i}", "A", i + 1] for i in range(60)]
    file = write([extra + row for extra, row in zip(extras, [header, *rows], strict=True)])
    assert list(Recipe.of(fit(file)).inputs) == ["day", "oil", "load"]
    assert re.findall("Left out '(.*?)'", capsys.readouterr().out) == ["run_id", "name", "lab"]
    assert list(Recipe.of(fit(file, "--inputs", "load", "1")).inputs) == ["load", "run_id"]
    assert list(Recipe.of(fit(file, "--ignore", "day")).inputs) == ["oil", "load"]


def test_numbers_can_be_labels(no_report):
    file = write([["doors", "wear"], *([doors, i / 7] for i, doors in enumerate([2, "4.0", 4, "5more"] * 5))])
    assert Recipe.of(fit(file, "--labels", "doors")).inputs == {"doors": ["2", "4", "5more"]}


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        ((1, 1, "3.1.4"), [], "line 2: '3.1.4' stands in a column of numbers"),
        ((5, 2, "l2"), [], "line 6: 'l2' stands in a column of numbers"),
        ((5, 1, "inf"), [], "line 6: 'load' is infinite"),
        ((5, 0, "Wet"), [], "line 6: 'Wet' is nearly the label 'wet'"),
        ((0, 2, "tear"), [], "no column 'wear'. Its columns are 'oil', 'load', 'tear'"),
        (None, ["--target=0"], "from 1 to 3"),
        (None, ["--target=oil", "--task=regression"], "'oil' holds labels"),
        (None, ["--task=classification"], "classes in 60 rows"),
        (None, ["--inputs", "wear"], "is the target"),
        (None, ["--ignore", "oil", "load"], "No column is left"),
        (None, ["--range=1:9"], "at least 10 complete rows"),
        (None, ["--train=trainlmm"], "trainlm"),
        (None, ["--train=trainru"], "--train must be"),
        (None, ["--hidden=0"], "0"),
        (None, ["--hidden=5000"], "at most 10,000 weights"),
        (None, ["--seed=-1"], "seed"),
        (None, ["--out=runs.csv/out"], "a file is in the way"),
    ],
)
def test_a_fault_is_one_message_and_writes_nothing(capsys, cell, options, message):
    rows = runs()
    if cell:
        rows[cell[0]][cell[1]] = cell[2]
    assert message in refusal(capsys, "fit", write(rows), "--target=wear", *options)
    assert os.listdir() == ["runs.csv"]


def test_losing_most_rows_to_one_column_is_refused(capsys):
    rows = [[*row, "rare" if i == 0 else i if i < 20 else ""] for i, row in enumerate(runs())]
    assert "most often 'rare'" in refusal(capsys, "fit", write(rows), "--target=wear")


def test_no_file_is_replaced_unasked_and_an_input_never(no_report, capsys):
    file = write(runs())
    Path("repeat.py").write_text("mine")
    assert "--force" in refusal(capsys, "fit", file, "--target=wear", "--out=.")
    assert sorted(os.listdir()) == ["repeat.py", "runs.csv"]
    fit(file)
    command = "predict", "out/net.npz", file
    assert "--force" in refusal(capsys, *command, "--out=repeat.py")
    assert Path("repeat.py").read_text() == "mine"
    for own in "out/../runs.csv", "out/net.npz":
        assert "is an input" in refusal(capsys, *command, "--out", own, "--force")
    assert "names a workbook" in refusal(capsys, *command, "--out=book.xlsx")
    main([*command, "--out=repeat.py", "--force"])
    assert Path("repeat.py").read_text().startswith("oil,load,wear,predicted wear\n")


def column(rows, name, cells):
    return [[*row, cell] for row, cell in zip(rows, [name, *cells], strict=True)]


def banded(labels):
    """Rows whose label follows from x."""
    return [["x", "y"], *([i % len(labels) + i / 1000, labels[i % len(labels)]] for i in range(90))]


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_targets_unit_does_not_matter(no_report, capsys, unit):
    header, *rows = runs()
    fit(write([header, *([oil, x, wear * unit] for oil, x, wear in rows)]))
    [row], _ = predict(capsys, write([["oil", "load"], ["dry", 4]]))
    assert float(row["predicted wear"]) / unit == pytest.approx(18, abs=0.05)


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["1.1", "1.10", "1.2"], ["--labels=y"]),
        (["007", "7", "7b"], ["--labels=y"]),
        (["12345678901234567890", "12345678901234567891"], ["--labels=y"]),
        (["AS", "EU", "NA"], ["--labels=y"]),
        (["01", "02", "10"], []),
        (["FALSE", "TRUE"], []),
    ],
)
def test_classes_come_back_as_they_are_spelt(no_report, capsys, labels, options):
    file = write(banded(labels))
    assert Recipe.of(fit(file, *options, target="y")).classes == labels
    assert [row["predicted y"] for row in predict(capsys, file)[0]] == labels * (90 // len(labels))
    assert runpy.run_path("out/repeat.py")["t"].sum(1).tolist() == [90 / len(labels)] * len(labels)


@pytest.mark.parametrize(("labels", "gap"), [(["0", "1"], "-"), (["AS", "EU"], "NA")])
def test_a_written_gap_is_no_class(no_report, capsys, labels, gap):
    assert Recipe.of(fit(write(banded([*labels, gap])), target="y")).classes == labels
    assert re.search(f"30 rows .* without a target. To take '{gap}' as a class", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("name", "cells", "kept"),
    [
        ("when", [f"2024-03-0{i % 4 + 1}" for i in range(60)], False),
        ("when", [f"{i % 4 + 1}.3.2024 08:00" for i in range(60)], False),
        ("when", [f"{i % 4 + 1}-Mar-24" for i in range(60)], False),
        ("version", [f"1.2.{i % 4}" for i in range(60)], True),
        ("Sample", range(1, 61), False),
        ("Patient number", [500 + 7 * i % 71 for i in range(60)], False),
        ("Unnamed: 0", range(60), False),
        ("Reynolds number", range(1000, 61000, 1000), True),
    ],
)
def test_dates_and_counters_are_no_inputs(no_report, name, cells, kept):
    assert (name in Recipe.of(fit(write(column(runs(), name, cells)))).inputs) == kept


def test_a_label_that_training_never_met_gets_no_prediction(no_report, capsys):
    file = write([*runs(), ["grease", 4, ""], ["dry", 4, ""]])
    fit(file)
    printed = capsys.readouterr().out
    assert "Taken as labels, with an input for each: 'oil' (4)" in printed
    assert "No training row has 'grease' in 'oil'" in printed
    (*_, grease, dry), notes = predict(capsys, file)
    assert (grease["predicted wear"], round(float(dry["predicted wear"]))) == ("", 18)
    assert "1 row (line 62)" in notes


@pytest.mark.parametrize("options", [[], ["--fill-missing"]])
def test_predict_points_out_inputs_in_other_units(no_report, capsys, options):
    fit(write([*runs(), ["dry", "", 18]]), *options)
    _, notes = predict(capsys, write([["oil", "load"], ["dry", 11], ["dry", 4000], ["dry", -6]]))
    assert re.fullmatch(r"'load' is far outside the fitted 0.03 to 9.97 in 2 rows \(lines 3, 4\).*\n", notes)


@pytest.mark.parametrize("cells", [[0.5, 1.5], ["a", "b"]])
def test_a_network_that_only_guesses_is_called_so(no_report, capsys, cells):
    fit(write(banded(cells)), target="y")
    assert "plain guess" not in capsys.readouterr().out
    fit(write(column(banded(cells), "z", [1] * 90)), "--inputs=z", "--hidden=1", "--seed=3", target="y")
    assert "no better than a plain guess" in capsys.readouterr().out


def test_empty_labels_are_pointed_out(no_report, capsys):
    fit(write(column(runs(), "batch", ["A", "", "", "B", "", ""] * 10)))
    assert "'batch' is empty in 40 rows (lines 3, 4, 6, 7, 9, ...)" in capsys.readouterr().out


def test_a_target_that_varies_only_in_incomplete_rows_is_refused(capsys):
    file = write([*banded(["a"]), ["?", "b"]])
    assert "constant in the complete rows" in refusal(capsys, "fit", file, "--target=y")


@pytest.mark.slow
@pytest.mark.parametrize(("count", "last"), [(40, "c39"), (41, "41. c40")])
def test_the_report_names_or_numbers_many_classes(count, last):
    fit(write(banded([f"c{i:02}" for i in range(count)])), target="y")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert f"<tr><td>{last}</td>" in page
    assert ("c39" in drawings(page)[0]) == (count == 40)


def fit_awkward_names():
    rows = [[AWKWARD[i % 4], i % 4 - 2 + i / 1000, AWKWARD[i % 4]] for i in range(80)]
    return fit(
        write([["@SUM(A1)", AWKWARD[2], AWKWARD[1]], *rows], ("b&'.csv" if os.name == "nt" else "<b>&'.csv")),
        target=AWKWARD[1],
    )


@pytest.mark.filterwarnings("error")
def test_names_and_labels_stay_text(capsys):
    net = fit_awkward_names()
    assert "\x1b" not in capsys.readouterr().out
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "<b>" not in page
    assert f"<h1>{html.escape(AWKWARD[1])} from" in page
    for texts in drawings(page)[:2]:
        assert {"=1", AWKWARD[2], "_\u732b"} <= set(texts)
    assert np.array_equal(getwb(runpy.run_path("out/repeat.py")["net"]), getwb(net))
    result, _ = predict(capsys, ("b&'.csv" if os.name == "nt" else "<b>&'.csv"))
    assert list(result[0].items())[:4] == [
        ("'@SUM(A1)", "'=1"),
        (AWKWARD[2], "-2.0"),
        (AWKWARD[1], "'=1"),
        (f"predicted {AWKWARD[1]}", "'=1"),
    ]


@pytest.mark.slow
def test_the_report_renders_in_a_browser(tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    fit_awkward_names()
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)

    def browse(profile, *action):
        command = [chromium, *flags, f"--user-data-dir={tmp_path / profile}", *action]
        page = (tmp_path / "out/report.html").as_uri()
        return subprocess.run(
            [*command, page], capture_output=True, encoding="utf-8", timeout=120, check=True
        )

    shown = browse("first", "--dump-dom")
    assert "CONSOLE" not in shown.stderr
    assert "<script" not in shown.stdout and "<h1>&lt;script&gt;" in shown.stdout
    browse("second", "--screenshot=page.png", "--window-size=1200,3000")
    pixels = imread("page.png")[..., :3]
    for fill in RIGHT_FILL, WRONG_FILL:  # only a drawn confusion matrix has these
        assert (abs(pixels - fill).max(axis=2) < 0.01).sum() > 5000


def test_classes_keep_their_spelling_in_a_long_file(no_report):
    rows = [["x", "y"], *([i / 100, f"0{1 + i // 150}"] for i in range(300))]
    assert Recipe.of(fit(write(rows), target="y")).classes == ["01", "02"]
    assert runpy.run_path("out/repeat.py")["t"].sum(1).tolist() == [150, 150]


@pytest.mark.parametrize("last", [["z", "", ""], ["mix 12", "", ""], ["z", "?", ""]])
def test_a_last_row_without_inputs_is_kept(no_report, capsys, last):
    fit(write(runs()), "--inputs=load")
    result, notes = predict(capsys, write([["id", "load", "mass"], ["a", 4, 1], last]))
    assert [(row["id"], bool(row["predicted wear"])) for row in result] == [("a", True), (last[0], False)]
    assert "1 row (line 3)" in notes


def test_fit_lists_the_encodings_for_names_that_are_not_utf8(no_report, capsys):
    Path("runs.csv").write_bytes(Path(write(runs())).read_text().replace("oil", "油").encode("gbk"))
    assert re.search("gbk.*cp1251.*cp1252.*cp1254", refusal(capsys, "fit", "runs.csv", "--target=wear"))
    assert list(Recipe.of(fit("runs.csv", "--encoding=gbk")).inputs) == ["油", "load"]


@pytest.mark.parametrize(
    ("platform", "path", "argument"),
    [
        ("win32", r"runs-fit\net.npz", r"runs-fit\net.npz"),
        ("win32", r"C:\My runs\net.npz", r'"C:\My runs\net.npz"'),
        ("win32", r"R&D(1),it's\net.npz", '"R&D(1),it\'s\\net.npz"'),
        ("win32", r"-a\net.npz", r"./-a\net.npz"),
        ("win32", r"$a\net.npz", "NET"),
        ("win32", r"%TEMP%\net.npz", "NET"),
        ("linux", "my runs/net.npz", "'my runs/net.npz'"),
    ],
)
def test_the_next_command_is_quoted_for_the_users_shell(monkeypatch, platform, path, argument):
    monkeypatch.setattr(fit_command, "sys", SimpleNamespace(platform=platform))
    assert fit_command._argument(path) == argument

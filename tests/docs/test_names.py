"""The pages that list names leave none out, and list none that is gone."""

import inspect
import re
from fnmatch import fnmatch

import nntool
from nntool import sklearn
from nntool.networks import absent
from nntool.optim.table import TRAINERS
from tests.docs.pages import DOCS, names, read, rows, section
from tests.files.test_replay import REPLAYS
from tests.matlab.runs import FINAL_WEIGHTS, RECORDS

REFUSING = {name for name in nntool.__all__ if getattr(nntool, name).__module__ == absent.__name__}


def column(page, heading, index):
    return " ".join(row[index] for row in rows(section(page, heading)))


def test_the_reference_has_each_public_name_once():
    text = "".join(path.read_text(encoding="utf-8") for path in (DOCS / "reference").glob("*.md"))
    members = re.findall(r"^::: nntool\.(?:sklearn\.)?(\w+)$", text, re.MULTILINE)
    assert sorted(members) == sorted([*nntool.__all__, *sklearn.__all__])


def test_each_public_name_has_one_standing():
    columns = {"Checked against MATLAB": 0, "Built from the description": 1, "Only in nntool": 1}
    listed = [name for place in columns.items() for name in names(column("compatibility.md", *place))]
    assert sorted(listed) == sorted(set(nntool.__all__) - REFUSING)


def test_what_is_left_out_is_absent_or_only_says_so():
    assert set(names(column("compatibility.md", "Left out", 0))) & set(nntool.__all__) == REFUSING


def test_each_trainer_is_said_to_be_replayed_only_if_it_is():
    trainers = rows(section("compatibility.md", "Trainers"))
    assert {name for row in trainers for name in names(row[0])} == set(TRAINERS)
    with_figures = [row[0].strip("`") for row in trainers if len(row) == 4]
    by_file = [name.partition("_")[0].replace("recurrent", "trainlm") for name in (*RECORDS, *FINAL_WEIGHTS)]
    assert sorted(with_figures) == sorted([*by_file, *REPLAYS.values()])


def test_each_function_with_several_results_has_its_default_tabulated():
    calls = re.findall(r"`([\w*]+)\(", column("coming-from-matlab.md", "How many results a call gives", 0))
    untabulated = [
        name
        for name in nntool.__all__
        if "nargout" in inspect.signature(getattr(nntool, name)).parameters
        and not any(fnmatch(name, call) for call in calls)
    ]
    assert untabulated == []


def test_the_changelog_opens_with_this_version():
    assert re.findall(r"^## (.*)", read("changelog.md"), re.MULTILINE)[0] == nntool.__version__

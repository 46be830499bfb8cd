"""Each saved run and start is repeated to 100 times the error of an independent calculation, or 1e-12."""

import pytest

from tests.files import matlab
from tests.matlab import runs

pytestmark = pytest.mark.filterwarnings("ignore:divideMode is")


def bound(stated):
    return max(100 * stated, 1e-12)


@pytest.mark.parametrize("name", runs.RECORDS)
def test_the_record_is_matlabs(shared, name):
    case, variables = runs.case_of(shared, name)
    assert runs.replay_record(case, variables) <= bound(case["verified"]["replay_rel_err"])


def test_a_second_feedback_loop(shared):
    name = "recurrent_linear_01.mat"
    case = matlab.manifest(shared)[name]["cases"][0] | {"start": "zeros", "replay_epochs": 10}
    assert runs.replay_record(case, matlab.workspace(shared, name)) <= bound(1e-8)


@pytest.mark.parametrize("name", runs.FINAL_WEIGHTS)
def test_the_final_weights_are_matlabs(shared, name):
    case, variables = runs.case_of(shared, name)
    error, epochs = runs.replay_weights(case, variables)
    assert epochs == case["kept_epochs"]
    assert error <= bound(case["verified"]["final_weights_max_abs_err"])


@pytest.mark.parametrize("name", runs.STARTS)
def test_the_starting_weights_are_matlabs(shared, name):
    assert runs.replay_start(shared, name) <= bound(runs.listing(shared, "starts.json")[name]["max_abs_err"])


def test_only_trainbfg_is_left_out(shared):
    with_cases = {name for name, entry in runs.listing(shared, "manifest.json").items() if entry["cases"]}
    assert with_cases == {*runs.RECORDS, *runs.FINAL_WEIGHTS, "trainbfg_01.mat"}
    assert list(runs.listing(shared, "starts.json")) == runs.STARTS

"""From MATLAB's starting weights and split, `train` follows MATLAB's record epoch by epoch."""

import pytest

from tests.files.matlab import cases, manifest, value
from tests.matlab.runs import replay_record

REPLAYS = {
    "feedforward_lm_01.mat": "trainlm",
    "narx_open_closed_01.mat": "trainlm",
    "feedforward_br_01.mat": "trainbr",
    "patternnet_mse_01.mat": "trainscg",
    "cascade_scg_01.mat": "trainscg",
    "patternnet_scg_01.mat": "trainscg",
    "feedforward_gda_01.mat": "traingda",
}


@pytest.mark.parametrize("name", REPLAYS)
def test_training_follows_matlab(shared, name):
    case, variables = next(
        (case, found) for file, case, found in cases(shared, "replay_epochs") if file == name
    )
    assert value(variables, case["net"]).trainFcn == REPLAYS[name]
    assert replay_record(case, variables) <= 1e-5


def test_only_the_runs_of_older_algorithms_are_left_out(shared):
    current = {
        name
        for name, case, _ in cases(shared, "replay_epochs")
        if manifest(shared)[name]["network_version"] != "7" and not case.get("two_term_crossentropy")
    }
    assert current == REPLAYS.keys()

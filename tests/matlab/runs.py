"""The training runs and starting weights that MATLAB saved, and how to repeat each."""

import json
import warnings

import numpy as np

import nntool as nn
from tests.files.matlab import arguments, value

RECORDS = ["traincgb_01.mat", "traingdx_01.mat", "recurrent_linear_02.mat"]
FINAL_WEIGHTS = [
    "traincgb_02.mat",
    "traincgf_01.mat",
    "traingd_01.mat",
    "traingd_02.mat",
    "traingdm_01.mat",
    "traingdx_02.mat",
    "trainrp_01.mat",
]
STARTS = [
    "several_hidden_01.mat",
    "several_hidden_02.mat",
    "patternnet_two_01.mat",
    "narxnet_01.mat",
    "narnet_01.mat",
    "layrecnet_02.mat",
    "cascade_01.mat",
    "newff_ranges_01.mat",
    "newff_ranges_02.mat",
    "newff_data_01.mat",
    "configure_01.mat",
    "hardlim_01.mat",
    "no_range_01.mat",
    "newlvq_01.mat",
]


def listing(shared, name):
    text = (shared / "matlab" / "runs" / name).read_text(encoding="utf-8")
    return {entry["name"]: entry for entry in json.loads(text)}


def saved(shared, name):
    with warnings.catch_warnings(action="ignore"):
        return nn.load(shared / "matlab" / "runs" / name)


def case_of(shared, name):
    (case,) = listing(shared, "manifest.json")[name]["cases"]
    variables = saved(shared, name) | (saved(shared, case["data_file"]) if "data_file" in case else {})
    return case, variables


def replay_record(case, variables):
    """Train from MATLAB's start and split. Return the largest relative difference from its record."""
    theirs, (x, xi, ai), epochs = (
        value(variables, case["tr"]),
        arguments(variables, case),
        case["replay_epochs"],
    )
    net = nn.revert(value(variables, case["net"]))
    if case.get("start") == "zeros":
        net = nn.setwb(net, 0 * nn.getwb(net))
    net.trainParam = theirs.trainParam
    net.trainParam.epochs = epochs
    net.divideFcn = "divideind"
    net.divideParam = {field: theirs[field] for field in ("trainInd", "valInd", "testInd")}
    ours = nn.train(net, x, value(variables, case["targets"]), xi, ai).tr
    assert (ours.num_epochs, ours.states) == (epochs, theirs.states)
    states = [state for state in theirs.states if state != "time"]
    ours, theirs = (np.array([tr[state][: epochs + 1] for state in states]) for tr in (ours, theirs))
    np.testing.assert_array_equal(np.isnan(ours), np.isnan(theirs))
    return np.nanmax(np.abs(ours - theirs) / np.where(theirs == 0, 1, np.abs(theirs)))


def replay_weights(case, variables):
    """Train from MATLAB's place in the stream. Return the largest difference in weights, and the epochs."""
    theirs = value(variables, case["net"])
    net, epochs = nn.revert(theirs), 0
    nn.rng("default")
    nn.rand(1, case["draws_before_split"])
    for _ in range(case["train_calls"]):
        net = nn.train(net, value(variables, case["inputs"]), value(variables, case["targets"]))
        epochs += net.tr.best_epoch
    return np.abs(nn.getwb(net) - nn.getwb(theirs)).max(), epochs


def replay_start(shared, name):
    """Make a case's calls from the default seed. Return the largest difference from MATLAB's start."""
    case = listing(shared, "starts.json")[name]
    theirs = nn.revert(saved(shared, name)[case["net"]])
    names = vars(nn) | {"np": np, "RANGES": np.array(theirs.inputs[0].range), "data": data}
    nn.rng("default")
    exec(case["calls"], names)
    return np.abs(nn.getwb(names["net"]) - nn.getwb(theirs)).max()


def data(rows, samples=60):
    return np.random.default_rng(rows).uniform(size=(rows, samples))

"""Print the figures of docs/compatibility.md: python -m tests.docs.agreement FOLDER_THAT_HOLDS_matlab"""

import sys
from pathlib import Path

import numpy as np

import nntool as nn
from tests.files.matlab import arguments, cases, value
from tests.files.test_replay import REPLAYS
from tests.matlab import runs


def output_error(case, variables):
    y = nn.sim(value(variables, case["net"]), *arguments(variables, case))
    return np.nanmax(np.abs(np.asarray(y) - np.asarray(value(variables, case["outputs"]))))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, case, variables in cases(folder, "replay_epochs"):
        if name in REPLAYS:
            print(f"{name}: {case['replay_epochs']} epochs, {runs.replay_record(case, variables):.1e}")
    for name in runs.RECORDS:
        print(f"{name}: {runs.replay_record(*runs.case_of(folder, name)):.1e}")
    for name in *runs.FINAL_WEIGHTS, "trainbfg_01.mat":
        print(f"{name}: final weights {runs.replay_weights(*runs.case_of(folder, name))[0]:.1e}")
    print(f"Starting weights: {max(runs.replay_start(folder, name) for name in runs.STARTS):.1e}")
    errors = [output_error(case, variables) for _, case, variables in cases(folder, "outputs")]
    print(f"{len(errors)} saved outputs: {max(errors):.1e}")

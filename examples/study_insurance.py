"""Nine trainers on insurance data, after Sehgal, Gupta and Kumar."""

import argparse
from pathlib import Path

import numpy as np

from nntool import *

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--full", action="store_true", help="CoIL 2000, from NNTOOL_DATA or a download")
parser.add_argument("--out", type=Path, default=Path("study-insurance"), help="the folder for the results")
options = parser.parse_args()
options.out.mkdir(parents=True, exist_ok=True)

CONJUGATE = ["traincgp", "traincgf", "traincgb", "trainscg", "traindsp"]
FIRST_ORDER = ["traingd", "traingda", "traingdm"]
LIMITS = {"min_grad": 1e-5, "epochs": 1000}
if not options.full:
    print("Small version: the bundled SPECT data stands in for CoIL 2000. --full runs the whole study.\n")
x, t = coil_dataset() if options.full else spect_dataset()


def report(study):
    """Print medians over the seeds. The test error is that of the weights which train returns."""
    for name in study.names:
        runs = study.where(name=name)
        ends = [(run.net.tr.perf[-1], run.net.tr.gradient[0]) for run in runs]
        last_mse, first_gradient = np.median(ends, axis=0)
        epochs, time, gradient, mse = (np.median(runs[key]) for key in ("epochs", "time", "gradient", "mse"))
        print(
            f"{name:10}{epochs:6.0f}{time:9.3f}{last_mse:10.4f}{first_gradient:16.3g}{gradient:15.3g}"
            f"{mse:10.4f}{sum(runs['gradient'] <= LIMITS['min_grad']):10} of {len(runs)}",
            flush=True,
        )


for title, validation_share in ("with-validation", 0.15), ("without-validation", 0):
    print(title.replace("-", " ").capitalize(), "stopping")
    print(f"{'':10}epochs  seconds  last mse  first gradient  last gradient  test mse  gradient goal")
    net = feedforwardnet(20)
    net.divideParam = {"trainRatio": 0.7, "valRatio": validation_share, "testRatio": 0.3 - validation_share}
    study = compare(FIRST_ORDER + CONJUGATE, x, t, net=net, seeds=5, trainParam=LIMITS, remedies=False)
    report(study)
    plotcompare(study.where(name=CONJUGATE).records()).savefig(options.out / f"{title}.png")
    # With nothing to stop it early, one run of trainlm takes longer than all the others together.
    seeds = 5 if validation_share else 1
    report(compare("trainlm", x, t, net=net, seeds=seeds, trainParam=LIMITS, remedies=False))
    print()
print(f"Always answering the mean gives an mse of {t.var():.4f}. The figures are in {options.out}.")

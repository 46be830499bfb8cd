"""Print the tables of docs/choosing-a-trainer.md: nine trainers on six problems, within a minute."""

import numpy as np

from nntool import *

LIGHT = ["trainlbfgs", "trainscg", "traincgb", "traindsp", "trainrp", "traingdx"]  # they hold no matrix
EVERY = ["trainlm", "trainbr", "trainbfg", *LIGHT]

current, height = maglev_dataset()
PROBLEMS = {  # network, data, trainers, seeds, most epochs
    "curve": (fitnet(10), simplefit_dataset(), EVERY, 10, 1000),
    "body fat": (fitnet(10), bodyfat_dataset(), EVERY, 10, 1000),
    "concrete": (fitnet(10), concrete_dataset(), EVERY, 10, 1000),
    "E. coli": (patternnet(10), ecoli_dataset(), ["trainbfg", *LIGHT], 10, 1000),
    "recurrent": (layrecnet(1, 5), (current[:, :500], height[:, :500]), EVERY, 10, 1000),
    "large": (fitnet([128, 128]), concrete_dataset(), LIGHT, 5, 300),
}


def figure(value):
    return f"{value:.0f}" if value >= 10 else f"{value:#.2g}"


def measure(problem, name, max_fail):
    """Return a trainer's test error and, in brackets, its milliseconds."""
    net, (x, t), trainers, seeds, epochs = problem
    if name not in trainers:
        return "-"
    trainer = {"trainFcn": name, "epochs": epochs} | ({"max_fail": max_fail} if max_fail else {})
    runs = compare({name: trainer}, x, t, net=net, seeds=seeds, useParallel="no", remedies=False)
    wrong = 1 - runs["accuracy"].mean()
    error = figure(np.median(runs["mse"])) if np.isnan(wrong) else f"{wrong:.0%}"
    return f"{error} ({figure(1000 * np.median(runs['time']))})"


for max_fail in None, 100:
    print(f"\nmax_fail: {max_fail or 'default'}\n")
    print("| trainer |", " | ".join(PROBLEMS), "|\n|---|" + "--:|" * len(PROBLEMS))
    for name in EVERY:
        if not (max_fail and name == "trainbr"):  # it has no validation stop to relax
            cells = (measure(problem, name, max_fail) for problem in PROBLEMS.values())
            print(f"| `{name}` |", " | ".join(cells), "|", flush=True)

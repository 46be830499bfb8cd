"""How well a network does on each part of the data, as tables of text with a row of headings."""

from typing import NamedTuple

import numpy as np

from nntool.objective import Array

Rows = list[list[str]]
_CLEARLY_LESS = 0.9  # of a plain guess's errors


class ScoredSet(NamedTuple):
    """The targets and outputs of the training, validation or test samples."""

    t: Array
    y: Array
    name: str


def regression_scores(parts: list[ScoredSet]) -> Rows:
    mean = parts[0].t.mean()
    rows = [["Set", "Rows", "RMSE", "MAE", "R\N{SUPERSCRIPT TWO}", "RMSE of guessing the mean"]]
    for t, y, name in parts:
        mse = np.mean((t - y) ** 2)
        explained = f"{1 - mse / t.var():.3f}" if np.ptp(t) else "-"
        guessed = np.sqrt(np.mean((t - mean) ** 2))
        errors = f"{np.sqrt(mse):.4g}", f"{abs(t - y).mean():.4g}"
        rows.append([name, str(t.size), *errors, explained, f"{guessed:.4g}"])
    return rows


def classification_scores(parts: list[ScoredSet]) -> Rows:
    commonest = parts[0].t.sum(1).argmax()
    rows = [["Set", "Rows", "Accuracy", "Accuracy of guessing the commonest"]]
    for t, y, name in parts:
        truth = t.argmax(0)
        rows.append([name, str(truth.size), _share(y.argmax(0) == truth), _share(truth == commonest)])
    return rows


def class_scores(training: ScoredSet, test: ScoredSet, classes: list[str]) -> Rows:
    truth, guess = test.t.argmax(0), test.y.argmax(0)
    rows = [["Class", "Training rows", "Test rows", "Test precision", "Test recall"]]
    for i, label in enumerate(classes):
        counts = (f"{part.t[i].sum():.0f}" for part in (training, test))
        rows.append([label, *counts, _share(truth[guess == i] == i), _share(guess[truth == i] == i)])
    return rows


def beats_guessing(training: ScoredSet, test: ScoredSet) -> bool:
    """Whether the network does clearly better on the test rows than the mean or the commonest class."""
    t, y, _ = test
    guess = training.t.mean(1, keepdims=True)
    if len(t) == 1:
        return bool(np.mean((t - y) ** 2) < _CLEARLY_LESS * np.mean((t - guess) ** 2))
    truth = t.argmax(0)
    return bool(np.mean(y.argmax(0) != truth) < _CLEARLY_LESS * np.mean(guess.argmax() != truth))


def _share(hits: Array) -> str:
    return f"{hits.mean():.1%}" if hits.size else "-"

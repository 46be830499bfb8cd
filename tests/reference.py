"""A plain NumPy network, one step at a time, and random problems to compare the engine with it."""

from typing import NamedTuple

import numpy as np

from nntool.engine.plan import Batch, Link, Model, Plan, PlanLayer, Subset, Weighting
from nntool.functions.loss import Loss, Term
from nntool.functions.scaling import Scaling
from nntool.kernels.codes import Transfer


def _size(n):
    return np.where(n.real < 0, -n, n)  # abs, but differentiable by a complex step


def _clip(n, low, high):
    return np.where(n.real < low, low, np.where(n.real > high, high, n))


def _softmax(n):
    powers = np.exp(n - n.real.max(axis=0))
    return powers / powers.sum(axis=0)


TRANSFERS = {
    Transfer.LINEAR: lambda n: n,
    Transfer.TANH: np.tanh,
    Transfer.LOGISTIC: lambda n: 1 / (1 + np.exp(-n)),
    Transfer.RECTIFIER: lambda n: _clip(n, 0, np.inf),
    Transfer.CLIP_UNIT: lambda n: _clip(n, 0, 1),
    Transfer.CLIP_SYMMETRIC: lambda n: _clip(n, -1, 1),
    Transfer.GAUSSIAN: lambda n: np.exp(-n * n),
    Transfer.TRIANGLE: lambda n: _clip(1 - _size(n), 0, np.inf),
    Transfer.ELLIOT: lambda n: n / (1 + _size(n)),
    Transfer.ELLIOT_SQUARED: lambda n: n * _size(n) / (1 + n * n),
    Transfer.INVERSE: lambda n: 1 / n,
    Transfer.STEP: lambda n: 1.0 * (n.real >= 0),
    Transfer.SIGN: lambda n: 2.0 * (n.real >= 0) - 1,
    Transfer.SOFTMAX: _softmax,
    Transfer.NORMALISED_GAUSSIAN: lambda n: _softmax(-n * n),
    Transfer.WINNER: lambda n: 1.0 * (np.arange(len(n))[:, None] == n.argmax(axis=0)),
}
WEIGHTINGS = {
    Weighting.DOT: lambda w, p: w @ p,
    Weighting.NORMALISED_DOT: lambda w, p: w @ p / p.sum(axis=0),
    Weighting.DISTANCE: lambda w, p: np.linalg.norm(w[:, :, None] - p, axis=1),
    Weighting.NEGATIVE_DISTANCE: lambda w, p: -np.linalg.norm(w[:, :, None] - p, axis=1),
}
# INVERSE has a pole, which random weights would come near.
TRAINABLE = [function for function in Transfer if function not in (Transfer.WINNER, Transfer.INVERSE)]


def scaled(scaling, x):
    offset, gain, shift = (np.reshape(values, (-1, 1, 1)) for values in scaling[1:])
    return (x[scaling.rows] - offset) * gain + shift


def simulate(model, weights, batch, through_time=True):
    """Return the outputs and the final layer states. Undelayed links must run from lower layers to higher."""
    plan, (rows, steps, samples) = model.plan, batch.inputs.shape
    lead, depth = plan.depth(True), plan.depth(False)
    before = np.zeros((rows, lead, samples)) if batch.input_states is None else batch.input_states
    inputs = np.split(scaled(model.inputs, np.concatenate([before, batch.inputs], 1)), np.cumsum(plan.inputs))
    sizes = [layer.size for layer in plan.layers]
    signals = np.zeros((sum(sizes), depth + steps, samples), weights.dtype)
    if batch.layer_states is not None:
        signals[:, :depth] = batch.layer_states
    outs = np.split(signals, np.cumsum(sizes))

    def tapped(link, delay, step):
        if link.from_input:
            return inputs[link.source][:, lead + step - delay]
        values = outs[link.source][:, depth + step - delay]
        return values if through_time or not delay else values.real

    for step in range(steps):
        for layer, out in zip(plan.layers, outs, strict=False):
            parts = [np.full((layer.size, samples), float(layer.multiplies))]
            for link in layer.links:
                p = np.vstack([tapped(link, delay, step) for delay in link.delays])
                matrix = weights[link.offset :][: layer.size * len(p)].reshape(len(p), layer.size).T
                parts.append(WEIGHTINGS[link.weighting](matrix, p))
            if layer.bias is not None:
                parts.append(weights[layer.bias :][: layer.size, None] + 0 * parts[0])
            out[:, depth + step] = TRANSFERS[layer.transfer](
                (np.prod if layer.multiplies else np.sum)(parts, 0)
            )
    y = np.concatenate([outs[index][:, depth:] for index in plan.outputs])
    return scaled(model.outputs, y), signals[:, steps:]


class Case(NamedTuple):
    """The arguments of NetObjective, with the answers that it should give."""

    model: Model
    weights: np.ndarray
    batch: Batch
    targets: np.ndarray
    subsets: list
    loss: Loss
    error_weights: np.ndarray | None
    row_weights: np.ndarray | None
    through_time: bool

    @property
    def start(self):
        return self.weights[: self.model.plan.learnable]

    def outputs(self, w):
        return simulate(
            self.model, np.concatenate([w, self.weights[w.size :]]), self.batch, self.through_time
        )[0]

    def factors(self, subset=0):
        """Return the factor on each target's term, 0 outside the subset."""
        columns, mask = self.subsets[subset]
        member = np.isin(np.arange(self.targets[0].size), columns).reshape(self.targets[0].shape)
        counted = member & ~np.isnan(self.targets) & (True if mask is None else mask)
        factors = counted * (1 - self.loss.regularization) / (max(counted.sum(), 1) if self.loss.mean else 1)
        factors = factors * (1 if self.error_weights is None else self.error_weights)
        return factors * (1 if self.row_weights is None else self.row_weights[:, None, None])

    def value(self, w, subset=0):
        y, t = self.outputs(w), np.nan_to_num(self.targets)
        terms = {
            Term.SQUARED: lambda: (t - y) ** 2,
            Term.ABSOLUTE: lambda: _size(t - y),
            Term.CROSS_ENTROPY: lambda: -t * np.log(y),
            Term.BINARY_CROSS_ENTROPY: lambda: -t * np.log(y) - (1 - t) * np.log(1 - y),
        }[self.loss.term]()
        penalty = _size(w) if self.loss.term == Term.ABSOLUTE else w * w
        penalty = penalty.mean() if self.loss.mean else penalty.sum()
        return np.sum(self.factors(subset) * terms) + self.loss.regularization * penalty

    def derivatives(self, function):
        """Differentiate by complex steps, which is exact to rounding."""
        return np.array(
            [function(self.start + 1e-30j * step).imag * 1e30 for step in np.eye(self.start.size)]
        )

    def curvature(self):
        jacobian = self.derivatives(self.outputs).reshape(self.start.size, -1)
        ridge = self.loss.regularization / (self.start.size if self.loss.mean else 1)
        return jacobian * self.factors().ravel() @ jacobian.T + ridge * np.eye(self.start.size)


def make_plan(inputs, layers, outputs, frozen=lambda: False):
    """Lay out the weights of (size, transfer, has bias, [(source, from_input, delays)]) layers."""
    blocks = []
    for index, (size, _, biased, links) in enumerate(layers):
        blocks += [((index, None), size)] * biased
        for place, (source, from_input, delays) in enumerate(links):
            blocks.append(
                ((index, place), size * (inputs[source] if from_input else layers[source][0]) * len(delays))
            )
    blocks = sorted(
        ((position > 0 and frozen(), block) for position, block in enumerate(blocks)), key=lambda b: b[0]
    )
    starts = np.cumsum([0, *(size for _, (_, size) in blocks)]).tolist()
    offsets = {key: start for (_, (key, _)), start in zip(blocks, starts, strict=False)}
    built = tuple(
        PlanLayer(
            size,
            transfer,
            offsets.get((index, None)),
            tuple(Link(*link, offsets[index, place]) for place, link in enumerate(links)),
        )
        for index, (size, transfer, _, links) in enumerate(layers)
    )
    return Plan(tuple(inputs), built, tuple(outputs), sum(size for fixed, (_, size) in blocks if not fixed))


def random_plan(random, memory, functions=TRAINABLE, last=None):
    """Return a random graph. `memory` is "static", "taps" (input delays) or "loops" (any delays)."""

    def delays(allowed, least=0):
        return (
            tuple(random.permutation(range(least, 4))[: random.integers(1, 3)].tolist()) if allowed else (0,)
        )

    inputs = random.integers(1, 4, random.integers(1, 3)).tolist()
    count, layers = int(random.integers(1, 4)), []
    for index in range(count):
        links = [
            (source, True, delays(memory != "static"))
            for source in range(len(inputs))
            if (index, source) == (0, 0) or random.random() < 0.4
        ]
        for source in range(count):
            if source < index and (source == index - 1 or random.random() < 0.4):
                links.append((source, False, delays(memory == "loops" and random.random() < 0.3)))
            elif source >= index and memory == "loops" and random.random() < 0.45:
                links.append((source, False, delays(True, least=1)))
        size = int(random.choice([1, 2, 3, 5, 9], p=[0.2, 0.3, 0.3, 0.15, 0.05]))
        layers.append((size, functions[random.integers(len(functions))], random.random() < 0.8, links))
    outputs = [index for index in range(count - 1) if last is None and random.random() < 0.25] + [count - 1]
    if last is not None:
        layers[-1] = (layers[-1][0] + 1, last, *layers[-1][2:])
    return make_plan(inputs, layers, outputs, lambda: random.random() < 0.12)


def random_case(seed, memory, steps, samples, term=Term.SQUARED, plan=None):
    random = np.random.default_rng(seed)

    def maybe(value):
        return value if random.random() < 0.5 else None

    def scaling(rows):
        return Scaling(
            rows,
            random.normal(size=rows.size),
            random.uniform(0.5, 1.5, rows.size),
            random.normal(size=rows.size),
        )

    entropy = term in (Term.CROSS_ENTROPY, Term.BINARY_CROSS_ENTROPY)
    last = [Transfer.SOFTMAX, Transfer.LOGISTIC][seed % 2] if entropy else None
    plan = plan or random_plan(random, memory, last=last)
    rows, outputs, neurons = sum(plan.inputs) + 1, plan.output_size, sum(layer.size for layer in plan.layers)
    model = Model(
        plan,
        scaling(random.permutation(rows)[1:]),
        Scaling.identity(outputs) if entropy else scaling(np.arange(outputs)),
    )
    batch = Batch(
        random.normal(size=(rows, steps, samples)),
        maybe(random.normal(size=(rows, plan.depth(True), samples))),
        maybe(random.normal(size=(neurons, plan.depth(False), samples))),
    )
    targets = random.random((outputs, steps, samples))
    targets[random.random(targets.shape) < 0.1] = np.nan
    targets[0, 0, 0] = 0.5
    owners = random.choice(
        3, targets.shape if random.random() < 0.2 else steps * samples, p=[0.7, 0.15, 0.15]
    )
    owners.flat[0] = 0
    subsets = [
        Subset(np.flatnonzero(owners == part))
        if owners.ndim == 1
        else Subset(np.arange(steps * samples), owners == part)
        for part in range(3)
    ]
    loss = Loss(term, bool(random.random() < 0.7), float(random.choice([0, 0.2])))
    weights = random.normal(size=plan.size) * (0.2 if plan.depth(False) else 0.5)
    return Case(
        model, weights, batch, targets, subsets, loss, maybe(random.random((1, steps, samples))),
        maybe(random.random(outputs) + 0.5), bool(random.random() < 0.8),
    )  # fmt: skip

# %% [markdown]
# # Lab 4: Conjugate gradients, restarts and descent
#
# **Aim:** to see what a memory of the last direction gains, and how it is kept pointing downhill.
#
# Steepest descent searches along `-g`, the negative gradient. A conjugate gradient (CG) method searches along
# `d = -g + beta d_old`, with `beta` chosen so that the new search does not spoil the last one.

# %%
import numpy as np
from matplotlib import pyplot as plt

from nntool import *

# %% [markdown]
# ## A narrow valley
#
# A linear neuron's error is a quadratic in its weight and bias. On a quadratic, the best step along `-g` has
# a formula, so we can give steepest descent a perfect search. It still zigzags across the valley, and
# after ten steps it has not reached the minimum at `W = 1`, `b = 1`.

# %%
p = np.array([0.0, 1.0, 2.0, 3.0])
t = p + 1
net = newlin(p, t)
net.performFcn = "sse"
net.IW[0, 0], net.b[0] = 1.8, -2.5
wv, bv = colon(0.5, 0.05, 2.6), colon(-2.7, 0.1, 1.5)
surface = errsurf(p, t, wv, bv, "purelin")


def steepest(objective, point):
    g = point.gradient
    return point.w - (g @ g) / (2 * g @ objective.curvature(point.w) @ g) * g


def walk(trainFcn, **params):
    path = []
    net.trainFcn = trainFcn
    net.trainParam = {"epochs": 10, "goal": 1e-12, **params}
    _, tr = train(net, p, t, callback=lambda state: path.append(state.weights))
    b, w = np.transpose(path)
    plotes(wv, bv, surface)
    plotep(w, b, tr.perf)
    print(f"After {tr.num_epochs} steps: W = {w[-1]:.3f}, b = {b[-1]:.3f}, error {tr.perf[-1]:.1e}")
    return tr


tr_steepest = walk(steepest)

# %% [markdown]
# With exact searches, CG finishes a quadratic of n weights in n steps. Here that is two. The usual search
# stops once it is near enough, so we write an exact one: the slope is linear, so two values fix its zero.


# %%
def exact(ray, params):
    _, slope = ray.probe(1.0)
    return ray.slope0 / (ray.slope0 - slope)


tr_cg = walk("traincgf", searchFcn=exact)

# %% [markdown]
# ## Restarts
#
# A network's error is no quadratic, and searches are not exact, so the memory goes stale. A *restart* drops
# it. Fletcher-Reeves (`traincgf`) restarts at least every n epochs, and Powell-Beale (`traincgb`) whenever
# two gradients in a row are far from orthogonal, which here is more often.

# %%
x, targets = simplefit_dataset()
fit = feedforwardnet(5)  # n = 16 weights
fit.divideFcn = ""
classic = compare(["traincgf", "traincgb"], x, targets, net=fit, seeds=10, trainParam={"epochs": 100})
for name in classic.names:
    print(f"{name}: restarts in 100 epochs, from ten starts: {classic.where(name=name)['restarts']}")

# %% [markdown]
# ## Descent
#
# After a rough search, `-g + beta d_old` may not even point downhill. The spectral method `sp` tests for
# that, and restarts. Its descent form `dsp` subtracts a term from `beta` that makes every direction go
# downhill, so it needs no such test. A lower `sigma2` asks more of the search.
#
# With careful searches neither restarts. With rough ones `sp` does, and `dsp` still does not.

# %%
spectral = {}
roughness = [0.1, 0.5, 0.8, 0.9, 0.99]
figure, axes = plt.subplots(layout="constrained")
for variant, line in ("sp", "o-"), ("dsp", "s--"):
    trainers = {s: {"trainFcn": "traindsp", "variant": variant, "sigma2": s} for s in roughness}
    spectral[variant] = compare(trainers, x, targets, net=fit, seeds=10, trainParam={"epochs": 200})
    axes.plot(roughness, spectral[variant].summary()["restarts"], line, label=variant)
axes.set(title="Restarts in 200 epochs", xlabel="sigma2 (higher is rougher)", ylabel="Median of ten starts")
axes.legend()

for variant, study in spectral.items():
    print(f"{variant}: {study['restarts'].sum()} restarts in {len(study)} runs")

# %% [markdown]
# ## Exercises
#
# 1. Subtract the mean from `p` in the first part. What happens to the valley, and to the zigzag?
# 2. Show that after an exact search `g'd_old = 0`, so that the next direction goes downhill for any `beta`.
# 3. Plot `tr.restarts` against `tr.epoch` for `tr = classic.records()["traincgf"]`. Explain the stairs.
# 4. Fewer restarts need not mean a lower error. Print `spectral["sp"].summary()` and the same for `dsp`.
#    What does a rough search save in `fevals`, and what does it cost in `perf`?

# %%
plt.show()

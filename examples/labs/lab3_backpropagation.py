# %% [markdown]
# # Lab 3: Backpropagation and learning rates
#
# **Aim:** to see learning as a walk down an error surface, with the learning rate as the length of stride.
#
# One `logsig` neuron has only a weight and a bias, so we can draw its error for every pair of them. The
# targets come from a neuron with `W = 1` and `b = -1`, so the error there is 0.

# %%
import numpy as np
from matplotlib import pyplot as plt

from nntool import *

p = np.array([-3.0, -1.5, 0.0, 1.0, 2.0, 3.0, 4.0])
t = logsig(1 * p - 1)

net = newff(minmax(p), [1], ["logsig"], "traingd")
net.performFcn = "sse"  # the error that errsurf draws
net.IW[0, 0], net.b[0] = -1, 2
net.trainParam.epochs = 100

# %% [markdown]
# ## The gradient
#
# Backpropagation is the chain rule, taken from the error back to the weights. With `n = W p + b`,
# `a = logsig(n)` and `E = sum((t - a)^2)`, it gives `dE/dn = -2 (t - a) a (1 - a)`. One epoch of `traingd`
# moves the weight and the bias by `-lr` times their derivatives, as we can check.

# %%
a = net(p)
dE_dn = -2 * (t - a) * a * (1 - a)
gradient = np.array([dE_dn.sum(), (dE_dn * p).sum()])  # the bias, then the weight, as getwb orders them
by_hand = getwb(net) - 0.5 * gradient

once = net.copy()
once.trainParam.lr, once.trainParam.epochs = 0.5, 1
once = train(once, p, t)
print("By hand:", by_hand, " By traingd:", getwb(once))

# %% [markdown]
# ## Three walks
#
# `walk` trains for up to 100 epochs from the same start, and draws the path. The ring marks its end.

# %%
wv, bv = colon(-2, 0.2, 6), colon(-4, 0.2, 4)
surface = errsurf(p, t, wv, bv, "logsig")
records, paths = {}, {}


def walk(lr):
    path = []
    net.trainParam.lr = lr
    _, tr = train(net, p, t, callback=lambda state: path.append(state.weights))
    records[f"lr = {lr}"], paths[lr] = tr, np.array(path)
    b, w = paths[lr].T
    plotes(wv, bv, surface).axes[1].set_title(f"lr = {lr}")
    plotep(w, b, tr.perf)
    print(f"lr = {lr}: W = {w[-1]:.2f}, b = {b[-1]:.2f}, error {tr.perf[-1]:.2g}")


# %% [markdown]
# **Too low.** Every step goes down, but the epochs run out far from the minimum.

# %%
walk(0.02)

# %% [markdown]
# **About right.** The path comes down into the valley, and follows it to `W = 1`, `b = -1`.

# %%
walk(1)

# %% [markdown]
# **Too high.** The first step flies far out. The path comes back and gets close to the minimum, but there
# the steps overshoot more and more, and it ends up jumping from side to side.

# %%
walk(3.5)

# %% [markdown]
# The learning curves tell the same story. In a network too large to draw, they are all that you have.

# %%
plotcompare(records)

# %% [markdown]
# ## Exercises
#
# 1. Check `gradient` another way: change `W` by 1e-6, and see how much `sse(net, t, net(p))` changes.
# 2. Find the highest rate that still settles at the minimum.
# 3. Start from `W = -4`, `b = -4`. Why is learning slow at first, though the error is large?
# 4. Set `net.trainFcn` to `"traingdm"` (momentum), then `"traingda"` (an adaptive rate), with 100 epochs.
#    Does either of them rescue the two bad rates?

# %%
plt.show()

# %% [markdown]
# # Lab 9: Your own trainer
#
# **Aim:** to write a training method, and to test it fairly against the built-in ones.
#
# A `trainFcn` can be any function `f(objective, point)` that returns the next weights. `point` holds the
# weights `w`, and the error's `value` and `gradient` there. `objective.value(w)` gives the error anywhere
# else. `train` does the rest: scaling, validation, stopping and the record.

# %%
from matplotlib import pyplot as plt

from nntool import *

# %% [markdown]
# ## The method
#
# This is gradient descent with the rate of Barzilai and Borwein. If the last step was `s`, and it changed the
# gradient by `y`, then `s'y / s's` is the curvature along it, and the rate is one over that. The method must
# remember the last point, so it uses `objective.memory`, a dict that is empty at the start of each run.


# %%
def trainbb(objective, point):
    w, value, g = point
    memory = objective.memory
    s, y = w - memory.get("w", w), g - memory.get("g", g)
    rate = (s @ s) / (s @ y) if s @ y > 0 else 0.01
    recent = [*memory.get("recent", [])[-9:], value]
    memory.update(w=w, g=g, recent=recent)

    # The error may rise, but not above the worst of the last ten epochs.
    while objective.value(w - rate * g) > max(recent):
        rate /= 2
    return w - rate * g


# %% [markdown]
# ## One run
#
# It trains like any other method. The error jumps up now and then, and falls in the long run.

# %%
rng(1)
x, t = simplefit_dataset()
net = feedforwardnet(8)
net.divideFcn = ""
net.trainFcn = trainbb
net.trainParam.epochs = 300
trained, tr = train(net, x, t)
plotperform(tr)

# %% [markdown]
# ## A fair test
#
# One run may be luck. `compare` gives every method the same 20 starts. We count the epochs that each needs to
# reach an error of 0.01, and the evaluations of the error (`fevals`), since epochs differ in cost.
# `remedies=False` denies the built-in methods the second try that they get after a run that does not learn.
#
# In the median, `trainbb` needs fewer of both than `traingda`, which also adapts its rate, and more than
# `trainscg`.

# %%
methods = [trainbb, "traingda", "trainscg"]
limits = {"goal": 0.01, "epochs": 5000}
study = compare(methods, x, t, net=net, seeds=20, trainParam=limits, remedies=False)
print(study.summary())

# %% [markdown]
# A performance profile shows the share of starts from which a method reaches the goal within a factor τ of
# the cheapest method's evaluations. Higher is better.

# %%
plotprofile(study)

# %% [markdown]
# ## Exercises
#
# 1. Remove the `while` loop. What does that save here, and what could go wrong elsewhere?
# 2. Put `value` in place of `max(recent)`, so that the error can never rise. Does that help?
# 3. Try the other rate of Barzilai and Borwein, `s'y / y'y`.
# 4. Write gradient descent with momentum, and check it against `traingdm` from the same start.

# %%
plt.show()

# %% [markdown]
# # Lab 1: The perceptron and XOR
#
# **Aim:** to see that one neuron draws one straight line, and so learns only what a line can separate.
#
# A perceptron answers 1 where `W p + b >= 0`, and 0 elsewhere. After each sample, its rule adds `e p'` to
# the weights and `e` to the bias, where `e` is the target less the answer.

# %%
from matplotlib import pyplot as plt

from nntool import *

x = [[0, 0, 1, 1], [0, 1, 0, 1]]  # one sample a column
t_and = [0, 0, 0, 1]
t_xor = [0, 1, 1, 0]


def learn(p, t):
    net = newp(p, t)
    net.b[0] = net.b[0] - 0.5  # the rule takes whole steps, so no line will run through a point
    net.trainParam.epochs = 50
    return train(net, p, t)


# %% [markdown]
# ## AND
#
# Circles are targets of 0, and plus signs targets of 1. The rule stops as soon as every answer is right.
# If a line can separate the two classes, it is sure to find one.

# %%
net_and, tr_and = learn(x, t_and)
print(f"{tr_and.stop} Epochs: {tr_and.num_epochs}. Answers: {net_and(x)}")
plotpv(x, t_and)
plotpc(net_and.IW[0, 0], net_and.b[0])

# %% [markdown]
# ## XOR
#
# No line has both plus signs on one side and both circles on the other, so the rule never finishes.
# `mae` is the share of wrong answers: after every epoch, half are still wrong.

# %%
net_xor, tr_xor = learn(x, t_xor)
print(f"{tr_xor.stop} Lowest mae: {tr_xor.perf.min()}. Answers: {net_xor(x)}")
plotpv(x, t_xor)
plotpc(net_xor.IW[0, 0], net_xor.b[0])

# %% [markdown]
# ## Two lines
#
# XOR is "OR, but not AND". A first layer of two neurons learns those two lines, and the plus signs lie in
# the strip between them.

# %%
t_or = [0, 1, 1, 1]
first = learn(x, [t_or, t_and])
plotpv(x, t_xor)
plotpc(first.IW[0, 0], first.b[0])

# %% [markdown]
# The first layer sends both plus signs to one point, (1, 0). Now one line is enough.

# %%
hidden = first(x)
second = learn(hidden, t_xor)
print("Two layers answer", second(first(x)))
plotpv(hidden, t_xor)
plotpc(second.IW[0, 0], second.b[0])

# %% [markdown]
# We had to tell the first layer what to learn. Backpropagation (lab 3) needs no such hint.
#
# ## Exercises
#
# 1. Work through the first epoch of AND on paper, from `W = [0, 0]` and `b = -0.5`. Check it by training.
# 2. Write the four inequalities that XOR asks of `W` and `b`, and show that they contradict each other.
# 3. There are 16 ways to give the four points targets of 0 and 1. How many can a perceptron learn?
# 4. Train `newff(x, t_xor, 2)` from ten seeds. Does it always learn XOR?

# %%
plt.show()

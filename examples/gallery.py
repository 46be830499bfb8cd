"""Draw the pictures of docs/plots.md: python examples/gallery.py [FOLDER]"""

import sys
from io import BytesIO
from pathlib import Path

from matplotlib import pyplot
from PIL import Image

from nntool import *

folder = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs" / "images" / "plots")
folder.mkdir(parents=True, exist_ok=True)


def keep(name, figure, method=Image.Quantize.MAXCOVERAGE, dpi=72):
    """Save a figure with a palette, which makes the file much smaller."""
    figure.savefig(png := BytesIO(), dpi=dpi)
    image = Image.open(png).convert("RGB").quantize(128, method)
    image.save(folder / f"{name}.png", optimize=True)


def by_set(tr, t, arrange):
    """Return a plot's arguments: `arrange(targets)` and a name, for each of the three sets."""
    masks = {"Training": tr.trainMask, "Validation": tr.valMask, "Test": tr.testMask}
    return [item for name, mask in masks.items() for item in (*arrange(gmultiply(t, mask)), name)]


def function_fitting():
    rng("default")
    x, t = bodyfat_dataset()
    net, tr = train(feedforwardnet(10), x, t)
    y = net(x)
    keep("view", view(net))
    keep("nntraintool", nntraintool(), Image.Quantize.FASTOCTREE)  # the other tints its greys
    keep("plotperform", plotperform(tr))
    keep("plottrainstate", plottrainstate(tr))
    keep("plotregression", plotregression(*by_set(tr, t, lambda part: (part, y)), t, y, "All"))
    keep("ploterrhist", ploterrhist(*by_set(tr, t, lambda part: (part - y,))))
    keep("plotperf", plotperf(tr))
    keep("postreg", postreg(y, t, nargout=4)[-1])
    keep("plotwb", plotwb(net))
    keep("view-cascade", view(configure(cascadeforwardnet([8, 4]), x, t)))

    with pyplot.rc_context({"font.size": 8, "lines.linewidth": 1, "lines.markersize": 4}):
        figure = pyplot.figure(figsize=(7, 3), layout="constrained")
        left, right = figure.subfigures(1, 2)
        plotperform(tr, ax=left.subplots())
        keep("paper", plottrainstate(tr, ax=right), dpi=110)


def curve_fitting():
    rng("default")
    x, t = simplefit_dataset()
    noisy = t + 0.3 * randn(*t.shape)
    net, tr = train(fitnet(6), x, noisy)
    keep("plotfit", plotfit(net, *by_set(tr, noisy, lambda part: (x, part))))

    records = {}
    for trainer in "traingdx", "traincgf", "trainscg", "trainlm":
        rng("default")
        net = fitnet(10, trainer)
        net.divideFcn, net.trainParam.epochs = "dividetrain", 200
        records[trainer] = train(net, x, t).tr
    keep("plotcompare", plotcompare(records, xscale="log"))


def classification():
    rng("default")
    x, t = iris_dataset()
    y = train(patternnet(5), x[:2], t)(x[:2])  # the sepals alone, so that there are errors to see
    keep("plotconfusion", plotconfusion(t, y, classNames=["setosa", "versicolor", "virginica"]))
    keep("plotroc", plotroc(t, y))


def time_series():
    rng("default")
    x, t = simplenarx_dataset()
    net = narxnet([1, 2], [1, 2], 2)
    net.trainParam.epochs = 5  # stopped early, so that there are errors to see
    xs, xi, ai, ts = preparets(net, x, None, t)
    net, tr = train(net, xs, ts, xi, ai)
    y = net(xs, xi, ai)
    keep("view-narx", view(closeloop(net)))
    keep("plotresponse", plotresponse(*by_set(tr, ts, lambda part: (part,)), y))
    keep("ploterrcorr", ploterrcorr(gsubtract(ts, y)))
    keep("plotinerrcorr", plotinerrcorr(xs, gsubtract(ts, y)))


def learning_rules():
    x, t = [[-0.5, -0.5, 0.3, -0.1], [-0.5, 0.5, -0.5, 1]], [1, 1, 0, 0]
    net = train(perceptron(), x, t)
    plotpv(x, t)
    keep("plotpc", plotpc(net.IW[0, 0], net.b[0]))

    x, t, grid = [1, -1.2, 2], [0.5, 1, 0], colon(-1, 0.1, 1)
    plotes(grid, grid, errsurf(x, t, grid, grid, "purelin"))
    net, path = setwb(newlin(x, t, 0, 0.4 * maxlinlr(x, "bias")), [-0.9, -0.9]), None
    for _ in range(20):
        path = plotep(net.IW[0, 0], net.b[0], sse(t - net(x)), path)
        net = adapt(net, x, t, nargout=1)
    keep("plotes", path)


function_fitting()
curve_fitting()
classification()
time_series()
learning_rules()

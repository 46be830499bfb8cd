"""What a reader would see in a figure."""

import warnings
from itertools import combinations
from unittest import mock

import numpy as np
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D


def legend_texts(owner):
    legend = owner.legends[0] if hasattr(owner, "legends") else owner.get_legend()
    return [text.get_text() for text in legend.get_texts()]


def labels(axes):
    return axes.get_title(), axes.get_xlabel(), axes.get_ylabel()


def line(axes, label):
    [found] = [each for each in axes.lines if each.get_label() == label]
    return found


def assert_draws_whole(figure):
    """The figure renders with no warning, and nothing runs off its edges."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figure.canvas.draw()
    content = figure.get_tightbbox()
    assert np.all(content.min >= -0.01) and np.all(content.max <= figure.get_size_inches() + 0.01)


def shown_texts(figure):
    """Draw a figure, and return each text that was drawn, with its outline."""
    found = {}
    draw = Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[text] = outline(text)

    with warnings.catch_warnings(), mock.patch.object(Text, "draw", record):
        warnings.simplefilter("error")
        figure.canvas.draw()
    return found


def outline(text):
    """The rectangle around a text, slanted as it is, less half a pixel."""
    box, angle = text.get_window_extent(), text.get_rotation()
    text.set_rotation(0)
    size = text.get_window_extent().size - 1
    text.set_rotation(angle)
    place = (
        Affine2D().translate(-0.5, -0.5).scale(*size).rotate_deg(angle).translate(*(box.min + box.max) / 2)
    )
    return Path.unit_rectangle().transformed(place)


def faults(figure, least=5):
    """List the texts that are too small, run off the figure, or touch one another."""
    texts = shown_texts(figure)
    boxes = {text: shape.get_extents() for text, shape in texts.items()}
    found = [f"small: {text.get_text()} {text.get_size():.1f}" for text in texts if text.get_size() < least]
    for text, box in boxes.items():
        if (box.min < 0).any() or (box.max > figure.bbox.max).any():
            found.append(f"clipped: {text.get_text()}")
    for a, b in combinations(texts, 2):
        if boxes[a].overlaps(boxes[b]) and texts[a].intersects_path(texts[b]):
            found.append(f"overlap: {a.get_text()} and {b.get_text()}")
    return found

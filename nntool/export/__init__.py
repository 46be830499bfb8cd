"""Networks as stand-alone code: one lowering to a list of steps, and one printer for each language."""

from nntool.export.writing import exportONNX, genFunction

__all__ = ["exportONNX", "genFunction"]

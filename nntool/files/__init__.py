"""Networks and data in files: our own format, MATLAB's, tables and generated code."""

from nntool.files.export.writing import exportONNX, genFunction
from nntool.files.workspace import load, save, writematrix, xlswrite

__all__ = ["exportONNX", "genFunction", "load", "save", "writematrix", "xlswrite"]

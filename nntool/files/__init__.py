"""Networks and data in files: our own format, and MATLAB's."""

from nntool.files.workspace import load, save, writematrix, xlswrite

__all__ = ["load", "save", "writematrix", "xlswrite"]

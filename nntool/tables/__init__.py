"""Spreadsheets and delimited text: a file becomes cells, and those a matrix, a table or samples."""

from nntool.tables.readers import csvread, dlmread, importdata, readmatrix, readsamples, readtable, xlsread

__all__ = ["csvread", "dlmread", "importdata", "readmatrix", "readsamples", "readtable", "xlsread"]

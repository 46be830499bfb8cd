"""What a cell's text stands for: a number in either decimal notation, a gap, or words."""

import re
from contextlib import suppress
from itertools import islice
from math import isnan, nan

import numpy as np

from nntool.objective import Array

EMPTY = 0
MISSING = 1  # a gap in any column
PLACEHOLDER = 2  # a gap among numbers, but a label among labels
TEXT = 3
NUMBER = 4
AMBIGUOUS = 5  # its value depends on the decimal mark, which the file does not settle
FORMATTED = 6  # dressed as money or a percentage, or with a sign that is not UTF-8

GAPS = {"?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A"}
GAPS |= {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
_PLACEHOLDERS = "-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "na", "n/a", "n.a.", "nan", "none", "missing"
_SPECIAL = {"": (EMPTY, nan), "true": (NUMBER, 1.0), "false": (NUMBER, 0.0)}
_SPECIAL |= dict.fromkeys(_PLACEHOLDERS, (PLACEHOLDER, nan))
_OTHER = {".": ",", ",": "."}
_GROUPED = r"[-+]?[1-9]\d{0,2}([%s\s'\u2019])\d{3}(?:\1\d{3})*(?:[%s]\d*)?"
_PLAIN = r"[-+]?(?:(?:\d++[%s]?\d*+|[%s]\d++)(?:e[-+]?\d+|d[-+]\d+)?|inf|infinity)"
_NUMBER = {m: re.compile(f"{_GROUPED % (_OTHER[m], m)}|{_PLAIN % (m, m)}", re.IGNORECASE) for m in _OTHER}
_DIGITS, _SIGN = r"-?\d[\d.,]*+", "[$€£¥\ufffd]"
_FORMATTED = re.compile(
    rf"\({_SIGN}?{_DIGITS}\)|-?{_SIGN}\s?{_DIGITS}|{_DIGITS}\s?([-%]|{_SIGN}|\ufffd\d{{3}}.*)"
)
_DATES = re.compile(r"(?:\d++[-/:]\d[^\0]*+\0?)++")
_RUN = 256  # texts that are tried at once as plain numbers, or as dates
_VOTERS = 1000


def parse(text: str, mark: str) -> float:
    """Return the number that a text spells with this decimal mark, or NaN."""
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{FULLWIDTH FULL STOP}", ".")
    if not (number := _NUMBER[mark].fullmatch(text)):
        return nan
    return float(text.replace(number[1] or " ", "").replace(mark, ".").lower().replace("d", "e"))


def is_number(text: str) -> bool:
    return bool(_NUMBER["."].fullmatch(text := text.strip()) or _NUMBER[","].fullmatch(text))


def decimal_mark(texts: list[str], delimiter: str) -> str | None:
    """Return the mark that most numbers prove, or None where 1,234 or 1.234 could be read either way."""
    marked = (text for text in texts if "." in text or "," in text)
    proofs = (m for t in marked for m in _OTHER if m in t and isnan(parse(t, _OTHER[m])) > isnan(parse(t, m)))
    if votes := list(islice(proofs, _VOTERS)):
        return max(_OTHER, key=votes.count)
    # Points group thousands only where commas are decimal, and such files use semicolons.
    if any(("," in text or ("." in text and delimiter == ";")) and is_number(text) for text in texts):
        return None
    return "," if delimiter == ";" else "."


def meaning(text: str, mark: str | None = ".") -> tuple[int, float]:
    """Return a cell's kind and its value, which is NaN for all but a number."""
    if not isnan(value := parse(text, mark or ".")):
        return (NUMBER, value) if mark or value == parse(text, ",") else (AMBIGUOUS, nan)
    if text in GAPS or is_number(text):
        return MISSING if text in GAPS else AMBIGUOUS, nan
    return _SPECIAL.get(text.lower(), (FORMATTED if _FORMATTED.fullmatch(text) else TEXT, nan))


def meanings(texts: list[str], mark: str | None) -> Array:
    """Return the `meaning` of many texts, in two columns."""
    result = np.full((len(texts), 2), (TEXT, nan))
    for run in (slice(start, start + _RUN) for start in range(0, len(texts), _RUN)):
        joined = "\0".join(texts[run])
        with suppress(ValueError):  # float would take 1_2 as twelve, and NaN as a number
            if mark and not any(sign in joined for sign in "_aA" + _OTHER[mark]):
                result[run, 1], result[run, 0] = (
                    list(map(float, joined.replace(mark, ".").split("\0"))),
                    NUMBER,
                )
                continue
        if not (joined[-1:].strip("\0") and _DATES.fullmatch(joined)):
            result[run] = [meaning(text, mark) for text in texts[run]]
    return result


def spell(value: float) -> str:
    """Write a number in the fewest digits that keep its value."""
    return repr(float(value)).removesuffix(".0")

"""Numbers as people write them: 1,234.5, 1.234,5, 1 234, 12,34,567, or a dash for none."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from engine.data.errors import Ambiguous
from engine.ingest.formats.table import Table, convert, first_line, texts_in

LARGEST = 10**12
"""Far past any count or counter, and small enough for sums to stay exact."""
NO_VALUE = {"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "<na>", "\\n"}
# Spaces between thousands, a spreadsheet's apostrophe, and the units that Faregate itself uses.
DECORATION = re.compile(r"(?<=\d)[\s'’](?=\d{3})|^'|(?<=\d) ?(min(ute)?s?|mm|°C?)$")
NUMBER = re.compile(r"[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def is_blank(text: str) -> bool:
    return text.casefold() in NO_VALUE


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(_bare(text)))


def _bare(text: str) -> str:
    return DECORATION.sub("", unicodedata.normalize("NFKC", text).replace("−", "-"))


def read_numbers(table: Table, cells: pd.DataFrame, decimal: str | None, *, riders: bool) -> pd.DataFrame:
    """Every column of `cells` as floats, with one decimal mark for all. A blank is NaN.

    `riders` says that the numbers are counts: never negative, and whole unless shown otherwise.
    """
    texts = {text for name in cells for text in texts_in(cells[name]) if not is_blank(text)}
    mark = decimal or _decimal_mark(table, cells, texts, riders)
    parsed = {text: parse_number(text, mark) for text in texts}
    bad = {text for text, value in parsed.items() if not abs(value) < LARGEST or (riders and value < 0)}
    if bad:
        line, column, text = _first_of(cells, bad)
        cause = "is not a number" if np.isnan(parsed[text]) else "is negative" if parsed[text] < 0 else "is too large"
        raise table.error(
            f"line {line}: '{text[:40]}' in column '{column}' {cause}. "
            "Correct it, or leave the cell empty if the value is not known."
        )
    return pd.DataFrame({name: convert(cells[name], parsed.get, "float64") for name in cells})


def parse_number(text: str, mark: str) -> float:
    text, grouping = _bare(text), "," if mark == "." else "."
    if grouping in text and not re.fullmatch(
        rf"[-+]?\d{{1,3}}([{grouping}]\d{{2,3}})*[{grouping}]\d{{3}}([{mark}]\d*)?", text
    ):
        return np.nan
    try:
        return float(text.replace(grouping, "").replace(mark, ".")) if NUMBER.fullmatch(text) else np.nan
    except ValueError:
        return np.nan


def likeliest_decimal_mark(texts: Iterable[str]) -> str:
    """The one with which more of them are numbers."""
    texts = list(texts)
    return max(".,", key=lambda mark: sum(not np.isnan(parse_number(text, mark)) for text in texts))


def _decimal_mark(table: Table, cells: pd.DataFrame, texts: set[str], riders: bool) -> str:
    marked = [text for text in texts if "," in text or "." in text]
    unclear = {text for text in marked if GROUPED_OR_DECIMAL.fullmatch(text)}
    fits = {mark: sum(not np.isnan(parse_number(text, mark)) for text in marked) for mark in ".,"}
    if not unclear or fits["."] != fits[","]:
        return max(fits, key=fits.__getitem__)
    used = {text[-4] for text in unclear}
    if len(used) == 1:
        separator = table.dialect.separator if table.dialect else None
        usual_grouping = "." if separator == ";" else ","
        plain = [parse_number(text, ".") for text in texts - unclear]
        could_be_grouped = all(value < 1000 for value in plain)
        # A workbook's own fractions seldom all have three digits; numbers typed as text do.
        is_stored_fraction = separator is None and not (could_be_grouped and len(unclear) > 1)
        if used != {usual_grouping} and (not riders or is_stored_fraction):
            return used.pop()
        # Beside whole numbers under a thousand, the mark that files of this kind group by is grouping.
        if used == {usual_grouping} and (plain or separator == ",") and could_be_grouped:
            return "," if usual_grouping == "." else "."
    line, _, text = _first_of(cells, unclear)
    problem = (
        f"line {line}: '{text}' could be {parse_number(text, text[-4]):g} or "
        f"{parse_number(text, text[-4]) * 1000:.0f}. "
        "Say which mark is the decimal one, with --decimal . or --decimal ,"
    )
    raise Ambiguous(table.name, problem, option="decimal", choices=".,")


def _first_of(cells: pd.DataFrame, texts: Iterable[str]) -> tuple[int, str, str]:
    """The line, column and text of the first cell that holds one of `texts`."""
    hits = cells.isin(list(texts))
    line = first_line(hits.any(axis=1))
    column = hits.loc[line].idxmax()
    return line, column, cells.at[line, column]

"""An OD matrix: a row and a column for each station. Its rows are origins, unless it says that they are exits."""

import re

import pandas as pd

from engine.ingest.cells.terms import plain, says
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of
from engine.ingest.columns.column_map import COUNT_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.roles import Holds, is_unnamed
from engine.ingest.columns.total_columns import is_bare_total
from engine.ingest.layouts.layout import Layout, surveyed

SHARED_NAMES = 0.6
MOST_KEY_COLUMNS = 8


def detect(profile: TableProfile) -> ColumnMap | None:
    for key in profile.table.columns[:MOST_KEY_COLUMNS]:
        if names := _stations_across(profile, key):
            break
    else:
        return None
    given = profile.given.get(key)
    columns = surveyed(profile, names, {key: "origin"})
    columns.assign("total", [name for name in columns.names if name in columns.totals and name not in profile.given])
    columns.assign("total", [name for name in columns.free if is_bare_total(name)])
    # Nobody may have started from a station, and then it has a column and no row.
    columns.assign("count", [name for name in columns.free if columns.names.index(name) > columns.names.index(key)])
    columns.leave_out(columns.free, "a code")
    is_reversed = given == "destination" or (given != "origin" and _rows_are_exits(profile, key, columns))
    columns.assign("destination" if is_reversed else "origin", [key])
    columns.notes.append(f"Its rows are {'destinations' if is_reversed else 'origins'}.")
    return columns


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    """A heading takes the spelling of its row, since headers are often in capitals."""
    key = columns.first("origin", "destination") or ""
    spellings = {_comparable(text): text for text in profile.sample[key].unique()}
    names = columns.having(*COUNT_ROLES)
    other_end = "destination" if columns.roles[key] == "origin" else "origin"
    return pd.DataFrame({other_end: [spellings.get(_comparable(name), name) for name in names]}, names)


def _stations_across(profile: TableProfile, key: str) -> list[str]:
    """The columns after `key` that are named as its rows are, if most of them are."""
    after = profile.table.columns[profile.table.columns.index(key) + 1 :]
    names = [name for name in after if name in profile.numeric and not is_unnamed(name)]
    names = [name for name in names if profile.given.get(name, "count") in COUNT_ROLES]
    if len(names) < 2 or profile.distinct(key) > 2 * len(names) + 5 or profile.holds[key] & (Holds.DATE | Holds.MOMENT):
        return []
    rows = set(map(_comparable, profile.sample[key].unique())) - {""}
    shared = [name for name in names if _comparable(name) in rows and not is_bare_total(name)]
    is_square = len(shared) >= max(2, SHARED_NAMES * min(len(rows), len(names)))
    # Small counts, row numbers and hours are also found among headings that are numbers.
    is_named = says(key, f"{words.PLACE}|{words.FROM}|{words.TO}") and not says(key, words.RIDERS)
    is_exactly_square = len(shared) + 1 >= len(rows) >= len(names) - 1 and not is_unnamed(key)
    if not is_square or (
        key in profile.numeric and not (is_exactly_square and (is_named or key == profile.table.columns[0]))
    ):
        return []
    return shared


def _rows_are_exits(profile: TableProfile, key: str, columns: ColumnMap) -> bool:
    """The corner cell, or else a title, names the rows first. A row's total is named for what the row is."""
    for text in (key, *profile.table.captions[1:]):
        ends = [_end_named(word) for word in plain(text).split()]
        if (named := [end for end in ends if end]) and (text == key or len(set(named)) == 2):
            return named[0] == "destination"
    return any(direction_of(name) == "exits" for name in columns.having("total"))


def _end_named(word: str) -> str | None:
    return "origin" if says(word, words.FROM) else "destination" if says(word, words.TO) else None


def _comparable(name: str) -> str:
    return re.sub(r"\W", "", name.casefold())


LAYOUT = Layout("matrix", detect, read)

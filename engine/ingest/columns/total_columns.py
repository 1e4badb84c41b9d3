"""Finds the columns that are totals of other columns."""

import numpy as np

from engine.ingest.cells.terms import is_just, plain, says
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of
from engine.ingest.columns.column_map import COUNT_ROLES, ColumnMap, Total
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.roles import is_total
from engine.ingest.columns.sums import agrees, find_sums

BARE_TOTAL_WORDS = "|".join(
    [words.TOTAL, words.RIDERS, words.ENTRY, words.EXIT, words.EVERYTHING, "grand|general|geral|de|of|daily"]
)


def find_total_columns(profile: TableProfile, columns: ColumnMap) -> None:
    """Fills in `totals`, from the free columns and those that a layout takes for counts."""
    candidates = {*columns.free, *columns.having(*COUNT_ROLES, "total")}
    names = [name for name in columns.names if name in candidates]
    for direction in ("entries", "exits"):
        _find_among(profile, columns, [name for name in names if direction_of(name) == direction])
    _find_among(profile, columns, names)


def is_bare_total(column: str) -> bool:
    """`Total`, `pax_TOTAL` or `Grand total entries`, but not `Total tokens`."""
    return says(column, words.TOTAL) and all(is_just(word, BARE_TOTAL_WORDS) for word in plain(column).split())


def _find_among(profile: TableProfile, columns: ColumnMap, names: list[str]) -> None:
    names = [name for name in names if name not in columns.totals]
    if len(names) < 2:
        return
    values = np.column_stack([profile.numbers(name) for name in names])
    given = [profile.given.get(name) for name in names]
    is_named = [
        role == "total" or says(name, words.TOTAL) or is_total(name) for name, role in zip(names, given, strict=True)
    ]
    may_be_total = [role not in COUNT_ROLES for role in given]
    for at, found in find_sums(values, np.array(is_named), np.array(may_be_total)).items():
        parts = [names[part] for part in found.parts]
        if _may_sum(names[at], parts):
            columns.totals[names[at]] = Total(parts, found.agreement)

    # A column that is called just the total may count more than its parts do, such as tickets that have no column.
    largest = int(np.nansum(values, axis=0).argmax())
    name = names[largest]
    if name not in columns.totals and (given[largest] == "total" or (is_bare_total(name) and not given[largest])):
        parts = [other for other in names if other != name and other not in columns.totals]
        if parts := [part for part in parts if direction_of(name) in (None, direction_of(part))]:
            summed = np.nansum([profile.numbers(part) for part in parts], axis=0)
            columns.totals[name] = Total(parts, float(agrees(values[:, largest], summed, len(parts)).mean()))


def _may_sum(total: str, parts: list[str]) -> bool:
    """One direction is never the sum of the other, however the numbers fall."""
    opposite = {"entries": "exits", "exits": "entries"}.get(direction_of(total) or "")
    return not opposite or opposite not in map(direction_of, parts)

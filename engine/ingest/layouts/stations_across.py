"""A column for each station or line, perhaps in both directions: `time, Airport, Central, Total`."""

import pandas as pd

from engine.ingest.cells.terms import is_just, says
from engine.ingest.columns import questions
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of, names_riders, split_direction
from engine.ingest.columns.column_map import COUNT_ROLES, PLACE_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.riders import are_tickets, check_modes
from engine.ingest.columns.roles import correction_of, is_total
from engine.ingest.columns.total_columns import is_bare_total
from engine.ingest.layouts.layout import Layout, surveyed

NAME = "stations-across"


def detect(profile: TableProfile) -> ColumnMap | None:
    columns = surveyed(profile, [])
    chosen = columns.having(*COUNT_ROLES)
    totals = [name for name in columns.free if name in columns.totals or _is_unchecked_total(profile, columns, name)]
    names = chosen or [name for name in columns.free if name not in totals]
    is_wanted = NAME in (profile.options.layout, correction_of(profile.table, profile.options).layout)
    has_stations = columns.first(*PLACE_ROLES[:3])
    if has_stations or not (is_wanted or _could_be_stations(names)):
        return None
    directed = _directed(names)
    columns.assign("total", totals)
    for name in (name for name in names if name not in chosen):
        columns.assign(directed[name][1] if name in directed else "count", [name])
    columns.leave_out(columns.free, "another column was chosen")
    if not check_modes(profile, columns, names, "count") and not chosen and _could_be_directions(profile, names):
        columns.questions.append(questions.which_counts(profile.table, "count", names, names))
    widest = max(columns.totals, key=lambda name: len(columns.totals[name].parts), default=None)
    if widest and not chosen:
        parts = [name for name in names if any(name in total.parts for total in columns.totals.values())]
        if 0 < len(outside := [name for name in names if name not in parts and profile.sum(name) > 0]) <= len(parts):
            columns.questions.append(questions.outside_the_total(profile.table, widest, outside, parts))
    return columns


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    names = columns.having(*COUNT_ROLES)
    directed = _directed(names)
    places = [directed[name][0] if name in directed else name for name in names]
    are_lines = sum(says(place, f"{words.LINE}|{words.RAIL}|{words.OTHER_MODES}") for place in places) > len(places) / 2
    return pd.DataFrame({"line" if are_lines and not columns.first("line") else "station": places}, names)


def _is_unchecked_total(profile: TableProfile, columns: ColumnMap, name: str) -> bool:
    """One that is called so, and is the largest, though no sum bears it out."""
    is_named = is_total(name) or is_just(name, words.NETWORK)
    return is_named and profile.sum(name) >= max(map(profile.sum, columns.free))


def _could_be_stations(names: list[str]) -> bool:
    """Not if they are tickets, or if one of them is plainly the count and the others something else."""
    if len(names) < 2 or are_tickets(names):
        return False
    plain_words = f"{words.RIDERS}|{words.ENTRY}|{words.EXIT}|{words.QUANTITY}"
    if any(is_just(name, plain_words) or is_bare_total(name) for name in names):
        return False
    if _directed(names):
        return True
    is_one_pair = len(names) <= 3 and len({split_direction(name)[0] for name in names if direction_of(name)}) == 1
    counts = [name for name in names if names_riders(name)]
    are_lines = all(says(name, f"{words.LINE}|{words.RAIL}|{words.OTHER_MODES}") for name in counts)
    is_place = [says(name, words.RIDERS) for name in counts]
    return not is_one_pair and (not any(is_place) or (are_lines and len(counts) > 1))


def _directed(names: list[str]) -> dict[str, tuple[str, str]]:
    """Only where several names come in both directions, or all in one, since a station may be called North Exit."""
    splits = {name: (rest, target) for name in names for rest, target in [split_direction(name)] if target}
    paired = {rest for rest, target in splits.values() if target == "entries" and (rest, "exits") in splits.values()}
    is_one_way = len(splits) == len(names) and len({target for _, target in splits.values()}) == 1
    return splits if len(paired) > 1 or is_one_way else {}


def _could_be_directions(profile: TableProfile, names: list[str]) -> bool:
    """A network's entries and exits are nearly equal, as two stations' counts seldom are."""
    if len(names) != 2 or len(profile.rows) < 10:
        return False
    smaller, larger = sorted(profile.sum(name) for name in names)
    return bool(smaller > 0.9 * larger)


LAYOUT = Layout(NAME, detect, read)

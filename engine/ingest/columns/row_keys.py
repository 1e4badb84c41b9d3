"""Finds the columns that key the rows: when, where, and what else tells two rows apart."""

import re

import numpy as np

from engine.data.panel import STATE_NAMES
from engine.ingest.cells.terms import is_just, says
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of, names_riders
from engine.ingest.columns.column_map import KEY_ROLES, TIME_ROLES, ColumnMap
from engine.ingest.columns.place_keys import assign_place_keys
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.roles import is_unnamed
from engine.ingest.columns.split_keys import assign_split_keys
from engine.ingest.columns.time_keys import assign_time_keys, assign_unnamed_hours, most

KEY_WORDS = f"{words.PLACE}|{words.LINE}|{words.GATE}|{words.ORIGIN}|{words.DESTINATION}|action|direction"
AMOUNT = re.compile(r"[-+]?\d[\d.,\s]*%|[$€£¥₩₹₺₽]\s*[-+]?\d[\d.,\s]*|[-+]?\d[\d.,\s]*[$€£¥₩₹₺₽]|R\$ ?\d[\d.,]*")


def find_row_keys(profile: TableProfile, counts: list[str], settled: dict[str, str] | None = None) -> ColumnMap:
    """The keys' roles. Columns of numbers that key nothing are left free.

    `counts` are the columns that the layout already knows to hold riders, and `settled` any roles that it knows.
    """
    roles = dict.fromkeys(counts, "count") | (settled or {}) | profile.given
    columns = ColumnMap(profile.table.columns, roles)
    columns.leave_out(columns.having("ignore"), "not wanted")
    columns.leave_out((name for name in columns.free if _is_row_number(profile, name)), "a row number")
    columns.leave_out((name for name in columns.free if most(profile, name, AMOUNT.fullmatch)), "a share, or money")
    columns.assign("state", [name for name in columns.free if _holds_states(profile, name)])
    assign_time_keys(profile, columns)

    columns.leave_out((name for name in columns.free if _holds_ranges(profile, name)), "a range of riders")
    labels = [name for name in columns.free if name not in profile.numeric]
    labels += _named_numeric_keys(profile, columns)
    unnamed_keys = _unnamed_numeric_keys(profile, columns, labels)
    assign_unnamed_hours(profile, columns, unnamed_keys)
    labels = [name for name in columns.free if name in labels or name in unnamed_keys]
    assign_place_keys(profile, columns, labels, has_counts_across=bool(counts))
    assign_split_keys(profile, columns, [name for name in labels if name in columns.free])
    return columns


def _is_row_number(profile: TableProfile, column: str) -> bool:
    if column not in profile.numeric or column in profile.empty or profile.repeats(column):
        return False
    if is_unnamed(column):
        return True
    is_counting = len(profile.rows) >= 10 and np.mean(np.diff(profile.numbers(column)) == 1) > 0.7
    could_be_more = says(
        column, f"{KEY_WORDS}|{words.CODE}|{words.HOUR}|{words.DATE}|{words.DAY}|{words.MONTH}|{words.YEAR}"
    )
    starts_as_years = profile.numbers(column)[0] > 1900 or profile.numbers(column)[-1] <= 31
    return bool(is_counting and not could_be_more and not starts_as_years and not direction_of(column))


def _holds_ranges(profile: TableProfile, column: str) -> bool:
    return names_riders(column) and most(profile, column, re.compile(r"\d+ ?[-–] ?\d+").fullmatch)


def _holds_states(profile: TableProfile, column: str) -> bool:
    """As `export` writes them, unlike New Jersey."""
    return is_just(column, "state") and any(text.lower() in STATE_NAMES for text in profile.texts(column))


def _named_numeric_keys(profile: TableProfile, columns: ColumnMap) -> list[str]:
    """Such as `stop_id` or `line`. Many such names, or names with numbers, are stations or lines themselves."""
    free = [name for name in columns.free if name in profile.numeric and name not in profile.empty]
    free = [name for name in free if not says(name, words.RIDERS) and not re.search(r"\d", name)]
    coded = [name for name in free if says(name, words.CODE) and says(name, KEY_WORDS)]
    bare = [name for name in free if is_just(name, f"({KEY_WORDS})( ({KEY_WORDS}))?") and not direction_of(name)]
    is_one_time = profile.distinct(*columns.having(*TIME_ROLES)) == 1
    bare = [name for name in bare if is_one_time or profile.distinct(name) <= max(len(profile.rows) / 2, 3)]
    kinds = [name for name in free if is_just(name, ".* (id|code|type|class|category)") and not direction_of(name)]
    coded += [name for name in kinds if name not in coded and profile.distinct(name) <= len(profile.rows) / 2]
    return coded + [name for name in bare if name not in coded and sum(says(one, words.PLACE) for one in bare) <= 2]


def _unnamed_numeric_keys(profile: TableProfile, columns: ColumnMap, labels: list[str]) -> list[str]:
    """The fewest columns of numbers that tell apart the rows which the other keys do not.

    A key's values come back at every time and about equally often. A count's do neither.
    """
    keys = columns.having(*KEY_ROLES) + [name for name in labels if profile.repeats(name)]
    if not profile.repeats(*keys) or (not profile.repeats(*keys, *labels) and not columns.having(*TIME_ROLES)):
        return []
    free = [name for name in columns.free if name in profile.numeric and name not in (*labels, *profile.empty)]
    times = columns.having(*TIME_ROLES)
    candidates = [name for name in free if _recurs(profile, name, times if profile.distinct(*times) > 1 else keys)]
    candidates.sort(key=lambda name: (says(name, words.RIDERS) or bool(direction_of(name)), -_evenness(profile, name)))
    spare = len(free) - (0 if columns.having("count", "entries", "exits") else 1)
    found: list[str] = []
    for name in candidates:
        is_named_for_riders = says(name, words.RIDERS) or direction_of(name)
        if is_named_for_riders and not says(name, words.PLACE):
            continue
        if len(found) < spare and not profile.determines([*keys, *found], name):
            found.append(name)
    for name in reversed(found.copy()):
        if profile.determines([*keys, *(other for other in found if other != name)], name):
            found.remove(name)
    return found


def _recurs(profile: TableProfile, column: str, keys: list[str]) -> bool:
    values = profile.distinct(column)
    fill = profile.distinct(*keys, column) / (profile.distinct(*keys) * values)
    return profile.is_whole(column) and values <= len(profile.rows) / 2 and fill >= 0.55


def _evenness(profile: TableProfile, column: str) -> float:
    """The entropy of its values, as a share of the most that so many values could have."""
    shares = profile.rows[column].value_counts(normalize=True).to_numpy()
    shares = shares[shares > 0]
    return float(-(shares @ np.log(shares)) / np.log(max(len(shares), 2)))

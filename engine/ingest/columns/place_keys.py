"""Finds the columns that say where: a station, an origin and a destination, or a line; and the codes of those."""

import re
from itertools import combinations

from engine.ingest.cells.terms import is_just, plain, says
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.column_map import CODE_ROLES, TIME_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.roles import which_column
from engine.ingest.columns.split_keys import split_role
from engine.ingest.columns.time_keys import most

NAME = "name|nombre|nom|nome|libelle|desc|ad[i]?|.*名.*|.*명"
NOT_ITS_NAME = f"type|tipo|kind|class|category|group|{words.LINE}|{words.GATE}|{words.AREA}"
MANY_STATIONS = 8
"""More values than tickets, directions or lines usually have."""


def assign_place_keys(profile: TableProfile, columns: ColumnMap, labels: list[str], *, has_counts_across: bool) -> None:
    """Gives some of the `labels` their roles among `PLACE_ROLES` and `CODE_ROLES`."""
    if not columns.first("line"):
        columns.assign("line", _best(profile, [name for name in labels if _names_lines(profile, name)]))
    if not columns.first("station"):
        _assign_trip_ends(profile, columns, labels, is_matrix=has_counts_across)
    if not columns.first(*CODE_ROLES) and profile.options.columns.get("station") != ("",):
        free = [name for name in labels if name in columns.free]
        named = [name for name in free if says(name, words.PLACE) and not _is_about_something_else(name)]
        named = [name for name in named if not says(name, words.CODE)] or named
        named = named or [name for name in free if is_just(name, f"{NAME}|location|site")]
        columns.assign("station", _best(profile, named) or _by_values(profile, columns, free, has_counts_across))
    for role in CODE_ROLES:
        if (place := columns.first(role)) and (role == "station" or len(columns.having("origin", "destination")) == 2):
            _assign_name_and_code(profile, columns, role, place, labels)


def _assign_trip_ends(profile: TableProfile, columns: ColumnMap, labels: list[str], *, is_matrix: bool) -> None:
    """Two columns that draw on one set of values, and do not determine each other."""
    settled = columns.having("origin", "destination")
    if settled and is_matrix:
        return
    free = [name for name in labels if name in columns.free and not split_role(profile, name)]
    for role, own, wider in (("origin", words.ORIGIN, words.FROM), ("destination", words.DESTINATION, words.TO)):
        named = [name for name in free if says(name, wider) and not _is_about_something_else(name)]
        named = [name for name in named if says(name, f"{own}|{words.PLACE}") or is_just(name, wider)]
        if not columns.first(role):
            columns.assign(role, _best(profile, [name for name in named if name in columns.free]))
    ends = columns.having("origin", "destination")
    if len(ends) == 2:
        return
    for name in set(ends) - set(settled):
        del columns.roles[name]
    pairs = list(combinations([name for name in columns.names if name in (*free, *ends)], 2))
    pairs = [pair for pair in pairs if _share_values(profile, *pair) and set(ends) <= set(pair)]
    if pairs:
        first, second = max(pairs, key=lambda pair: not _holds_codes(profile, pair[0]))
        is_reversed = says(first, words.TO) or says(second, words.FROM) or columns.roles.get(first) == "destination"
        columns.roles |= (
            {first: "destination", second: "origin"} if is_reversed else {first: "origin", second: "destination"}
        )
        if not ends:
            columns.notes.append(
                f"'{first}' and '{second}' name the same stations, and the first is taken as the origin."
            )


def _share_values(profile: TableProfile, one: str, other: str) -> bool:
    ones, others = set(profile.texts(one)), set(profile.texts(other))
    is_shared = len(ones & others) >= max(2, 0.6 * max(len(ones), len(others)))
    are_small_numbers = one in profile.numeric and len(ones | others) < 3
    return is_shared and not are_small_numbers and not profile.determines([one], other)


def _by_values(profile: TableProfile, columns: ColumnMap, labels: list[str], has_counts_across: bool) -> list[str]:
    """With no name to go by, the label that is not plainly something else, and that the others only group or split."""
    times = columns.having(*TIME_ROLES)
    unknown = [name for name in labels if not split_role(profile, name) and not _is_about_something_else(name)]
    varying = [name for name in unknown if not profile.determines(times, name)]
    if (line := columns.first("line")) and profile.distinct(
        line
    ) > 1:  # Every line has every ticket, but not every station.
        varying = [
            name for name in varying if profile.distinct(line, name) < profile.distinct(line) * profile.distinct(name)
        ]
    varying = [
        name for name in varying if not (line and profile.distinct(line) > 1 and profile.determines([line], name))
    ]
    if not varying:
        counts = [name for name in columns.free if name in profile.numeric]
        is_one_station = (
            len(unknown) == 1 and profile.distinct(*unknown) == 1 and (has_counts_across or len(counts) < 3)
        )
        return unknown if is_one_station and not line else []
    best = _best(profile, varying)
    rivals = [name for name in varying if not _is_code_of(profile, name, best[0]) and name not in best]
    rivals = [name for name in rivals if not _groups(profile, name, best[0]) or _has_namesakes(profile, name)]
    is_far_ahead = profile.distinct(*best) >= max([MANY_STATIONS, *(2 * profile.distinct(name) for name in rivals)])
    if rivals and not (is_far_ahead and not _holds_codes(profile, best[0])):
        columns.questions.append(which_column(profile.table, "station", [*best, *rivals]))
    return best


def _groups(profile: TableProfile, coarse: str, fine: str) -> bool:
    return profile.determines([fine], coarse)


def _has_namesakes(profile: TableProfile, column: str) -> bool:
    return not _holds_codes(profile, column) and profile.distinct(column) >= MANY_STATIONS


def _assign_name_and_code(profile: TableProfile, columns: ColumnMap, role: str, place: str, labels: list[str]) -> None:
    """A place that was found by its code takes the name that goes with that code, and the other way round."""
    if columns.first(CODE_ROLES[role]):
        return
    other_end = {"origin": words.DESTINATION, "destination": words.ORIGIN}.get(role, "$^")
    free = [name for name in columns.free if not _is_about_something_else(name) and not says(name, other_end)]
    is_shown = profile.repeats(place) >= 3
    if _holds_codes(profile, place) and place not in profile.given:
        names = [name for name in free if name in labels and not _holds_codes(profile, name)]
        names = [name for name in names if _is_code_of(profile, place, name) and not split_role(profile, name)]
        if names and (is_shown or says(names[0], NAME)):
            columns.roles |= {place: CODE_ROLES[role], _best(profile, names)[0]: role}
            return
    codes = [name for name in free if _holds_codes(profile, name) and _is_code_of(profile, name, place)]
    codes = [name for name in codes if name not in profile.numeric or profile.is_whole(name)]
    named = [name for name in codes if says(name, words.CODE)]
    unnamed = [name for name in codes if is_shown and not says(name, f"{words.RIDERS}|{words.ENTRY}|{words.EXIT}")]
    unnamed = [name for name in unnamed if name in labels]
    ranked = sorted(named or unnamed, key=lambda name: (not says(name, words.PLACE), profile.distinct(name)))
    columns.assign(CODE_ROLES[role], ranked[:1])


def _is_code_of(profile: TableProfile, code: str, name: str) -> bool:
    """A code has one name, and at least half the names have one code. A station's gates are more."""
    if code == name:
        return True
    pairs = profile.rows[[name, code]].drop_duplicates()
    per_name, per_code = (pairs[side].value_counts().loc[lambda count: count > 0] for side in (name, code))
    return (per_code == 1).mean() >= 0.75 and (per_name == 1).mean() >= 0.5


def _best(profile: TableProfile, names: list[str]) -> list[str]:
    """The one, if any, that is most like a column of names."""

    def rank(name: str) -> tuple[bool, bool, bool, int]:
        is_varied = profile.distinct(name) > 1
        return is_varied, not _holds_codes(profile, name), says(name, NAME), profile.distinct(name)

    return [max(names, key=rank)] if names else []


def _holds_codes(profile: TableProfile, column: str) -> bool:
    def is_code(text: str) -> bool:
        return bool(re.fullmatch(r"[!-~]*\d[!-~]*|[A-Z]{1,4}|[a-z]+[-_][!-~]+", text))

    return column in profile.numeric or most(profile, column, is_code)


def _names_lines(profile: TableProfile, column: str) -> bool:
    if says(column, words.PLACE) and not says(column, words.LINE):
        return False
    if says(column, words.LINE):
        return not says(column, words.PLACE)
    return column not in profile.numeric and most(
        profile, column, lambda text: says(text, f"{words.LINE}|{words.RAIL}")
    )


def _is_about_something_else(column: str) -> bool:
    """Such as `station type`, `stop_lat` or `line name`, but not `Station (line)`."""
    is_coordinate = says(column, f"{words.LATITUDE}|{words.LONGITUDE}|georeference|geo|geometry|x|y")
    is_remark = is_just(column, "remarks?|notes?|comments?|holiday|weather|source") or says(column, words.MEASURE)
    is_other = says(column, NOT_ITS_NAME) and not re.fullmatch(
        rf"({words.LINE}|{words.AREA}) ({words.PLACE})", plain(column)
    )
    return is_coordinate or is_remark or is_other

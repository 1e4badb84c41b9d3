"""Chooses the columns of riders in a table whose headings name no time and no station."""

import numpy as np

from engine.ingest.cells.terms import is_just, plain, says
from engine.ingest.columns import questions
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of, names_riders
from engine.ingest.columns.column_map import COUNT_ROLES, ColumnMap
from engine.ingest.columns.measures import is_bare_total
from engine.ingest.columns.profile import TableProfile

BALANCED = 0.8
"""Entries and exits differ by less than this ratio, since whoever goes in comes out."""
NEARLY_ALL = 0.9


def assign_riders(profile: TableProfile, columns: ColumnMap) -> None:
    """Gives each free column a role among `COUNT_ROLES` or `total`, or a reason to have none, or asks."""
    is_chosen_by_user = bool(columns.having(*COUNT_ROLES))
    for name, total in list(columns.totals.items()):
        if {"entries", "exits"} <= {direction_of(part) for part in total.parts} and name in columns.free:
            columns.leave_out([name], "entries and exits together")
            del columns.totals[name]
    parts = {part for name, total in columns.totals.items() if name not in columns.reasons for part in total.parts}
    tops = [name for name in columns.free if name not in parts and not _is_subtotal(columns, name)]
    by_role = {role: [name for name in tops if (direction_of(name) or "count") == role] for role in COUNT_ROLES}
    has_directions = by_role["entries"] or by_role["exits"]
    if columns.first("origin") and by_role["count"] and not is_chosen_by_user:
        by_role = {"count": by_role["count"]}
    elif is_chosen_by_user:
        by_role = {
            role: names for role, names in by_role.items() if role != "count" and not columns.first(role, "count")
        }
    elif has_directions:
        _check_none_left_out(profile, columns, by_role.pop("count"), by_role)
    for role, names in by_role.items():
        for name in _choose(profile, columns, role, names) if names else ():
            _take(profile, columns, name, role)
    for name in columns.having("total"):  # As the user marked it.
        if name in columns.totals and set(columns.totals[name].parts) <= set(columns.free):
            _take(profile, columns, name, direction_of(name) or "count")
    columns.leave_out([name for name in columns.free if _is_subtotal(columns, name)], "a subtotal")
    columns.leave_out(
        columns.free, "another column was chosen" if is_chosen_by_user else "another column counts the riders"
    )


def are_tickets(names: list[str]) -> bool:
    """Whether most of the names are kinds of ticket."""
    return sum(says(name, words.TICKET) for name in names) >= max(len(names) / 2, 1)


def are_balanced(one: float, other: float) -> bool:
    return min(one, other) >= BALANCED * max(one, other) > 0


def check_modes(profile: TableProfile, columns: ColumnMap, names: list[str], role: str) -> bool:
    """Asks, if buses or ferries are counted beside the trains. Returns whether it did."""
    others = [name for name in names if says(name, words.OTHER_MODES) and not says(name, words.TICKET)]
    rest = [name for name in names if name not in others]
    rail = [name for name in rest if says(name, words.RAIL)]
    if not others or not rest or (len(others) < len(names) / 4 and not rail) or set(names) <= set(profile.given):
        return False
    columns.questions.append(questions.which_modes(profile.table, role, rail or rest, names))
    return True


def _is_subtotal(columns: ColumnMap, name: str) -> bool:
    """Of a total that is larger."""
    own = set(columns.totals[name].parts) if name in columns.totals else None
    return own is not None and any(own < set(total.parts) for total in columns.totals.values())


def _choose(profile: TableProfile, columns: ColumnMap, role: str, names: list[str]) -> list[str]:
    """Which of several columns to add up."""
    names = [name for name in names if np.any(profile.numbers(name) > 0) or says(name, words.TICKET)] or names[:1]
    if len(names) == 1 or check_modes(profile, columns, names, role):
        return names
    plainest = [name for name in names if is_bare_total(name) or is_just(name, _bare_words(role))]
    largest = max(names, key=lambda name: _sum(profile, name))
    others = [name for name in names if name != largest]
    includes_others = all(
        np.nanmean(profile.numbers(largest) >= np.nan_to_num(profile.numbers(name))) > 0.98 for name in others
    )
    if plainest == [largest] and role != "count" and includes_others:
        columns.leave_out(others, f"some of '{largest}'")
        return [largest]
    if are_tickets(names) and not plainest and not _may_hide_a_total(columns, names):
        return names
    named = [
        name for name in names if names_riders(name) or says(name, f"{words.QUANTITY}|{words.TICKET}|{words.TOTAL}")
    ]
    if len(plainest) == 1 and named == plainest:
        return plainest
    is_same_measure = largest in named and all(
        _sum(profile, name) > NEARLY_ALL * _sum(profile, largest) for name in names
    )
    if includes_others and is_same_measure and len(profile.rows) >= 20:
        columns.leave_out(others, f"nearly the same as '{largest}', and never more")
        return [largest]
    columns.questions.append(questions.which_counts(profile.table, role, names))
    return names


def _may_hide_a_total(columns: ColumnMap, names: list[str]) -> bool:
    """Whether one is named as the total of others, as `Total QR` is of `QR app`, though no sum shows it."""
    for name in (name for name in names if says(name, words.TOTAL) and name not in columns.totals):
        own = {word for word in plain(name).split() if not says(word, words.TOTAL)}
        others = (other for other in names if not says(other, words.TOTAL))
        if any(own <= set(plain(other).split()) for other in others):
            return True
    return False


def _take(profile: TableProfile, columns: ColumnMap, name: str, role: str) -> None:
    """A total is kept with its parts, which are kinds of ticket unless they could be the two directions."""
    total = columns.totals.get(name)
    if not total:
        if says(name, words.BOTH_WAYS):
            columns.questions.append(questions.both_ways(profile.table, name))
        columns.assign(role, [name])
        return
    columns.assign(role, [part for part in total.parts if part in columns.free])
    columns.assign("total", [name])
    if check_modes(profile, columns, total.parts, role) or role != "count" or are_tickets(total.parts):
        return
    second, first = sorted([0.0, *(_sum(profile, part) for part in total.parts)])[-2:]
    if are_balanced(first, second) and first + second > NEARLY_ALL * _sum(profile, name):
        parts = sorted(total.parts, key=lambda part: -_sum(profile, part))[:2]
        columns.questions.append(
            questions.which_counts(profile.table, role, sorted(parts, key=columns.names.index), name)
        )


def _check_none_left_out(
    profile: TableProfile, columns: ColumnMap, unnamed: list[str], by_role: dict[str, list[str]]
) -> None:
    """Beside a named direction, another column may be the other direction, or more of the same riders."""
    if by_role["entries"] and by_role["exits"]:
        return
    role = "entries" if by_role["entries"] else "exits"
    counted = max(_sum(profile, name) for name in by_role[role])
    is_plain = any(is_just(name, _bare_words(role)) or is_bare_total(name) for name in by_role[role])
    doubtful = [name for name in unnamed if np.any(profile.numbers(name) > 0) and not is_bare_total(name)]
    doubtful = [name for name in doubtful if not is_plain or are_balanced(counted, _sum(profile, name))]
    if doubtful:
        columns.questions.append(questions.which_counts(profile.table, role, [*by_role[role], *doubtful]))


def _bare_words(role: str) -> str:
    direction = {"entries": words.ENTRY, "exits": words.EXIT, "transfers": words.TRANSFERS}
    return direction.get(role, f"{words.RIDERS}|{words.QUANTITY}")


def _sum(profile: TableProfile, column: str) -> float:
    return float(np.nansum(profile.numbers(column)))

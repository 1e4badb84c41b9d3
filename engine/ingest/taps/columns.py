"""Recognises a table of taps, or of trips with both their taps, and what its columns are."""

from engine.data.errors import Ambiguous
from engine.ingest.cells.terms import containing
from engine.ingest.columns.actions import known_action, names_direction
from engine.ingest.columns.common_roles import RIDERSHIP_ROLES
from engine.ingest.columns.roles import WHEN, Holds, Role, propose, require, what_it_holds
from engine.ingest.columns.vocabulary import FROM, TO
from engine.ingest.formats.table import Table, texts_in
from engine.ingest.options import ImportOptions

TIME_WORDS = "time|timestamp|datetime|dt|at|date|时间"


def _time_at(side: str) -> Role:
    return Role(
        [rf"({side}) ?({TIME_WORDS})|({TIME_WORDS}) ({side})", containing(side)],
        Holds.MOMENT | Holds.CLOCK | Holds.SERIAL,
    )


TRIP_TIMES = {"entry_time": _time_at(f"{FROM}|depart(ure)?"), "exit_time": _time_at(f"{TO}|arriv(e|al)")}
TAP_ROLES = {
    "card": RIDERSHIP_ROLES["card"],
    **TRIP_TIMES,
    **{role: RIDERSHIP_ROLES[role] for role in ("time", "date", "origin", "destination", "hour", "station")},
    "ticket": Role(
        [
            r"tickets?|product",
            containing("(ticket|card|fare|pay|payment|passenger|media) ?(type|class|category|product)|票种"),
        ]
    ),
    "fare": Role(["fare|price|amount", containing("fare|price|amount|money|paid|revenue|金额")], Holds.NUMBER),
    "action": Role([*RIDERSHIP_ROLES["action"].names, "status|type|state|flag|tap|kind"]),
}
ACTION_OF_TARGET = {"entries": "entry", "exits": "exit"}


def tap_roles(table: Table, options: ImportOptions) -> dict[str, str] | None:
    """None if the table holds counts."""
    roles = propose(table, {role: TAP_ROLES[role] for role in ("card", *TRIP_TIMES)}, options)
    is_trips = set(TRIP_TIMES) <= set(roles)
    rest = [column for column in table.columns if column not in roles.values()]
    counted = {name: RIDERSHIP_ROLES[name] for name in ("entries", "exits", "count")}
    if "card" not in roles and any(_may_count(table, {name: role}, options, rest) for name, role in counted.items()):
        return None
    left_out = ("time", "hour", "station", "action") if is_trips else (*TRIP_TIMES, "origin", "destination")
    roles = propose(table, {name: role for name, role in TAP_ROLES.items() if name not in left_out}, options)
    if "time" in roles and what_it_holds(table.sample[roles["time"]]) & Holds.CLOCK:
        roles["hour"] = roles.pop("time")
    _propose_from_values(table, roles, options, is_trips=is_trips)
    if is_trips:
        if not {"card", "origin", "destination"} & set(roles):
            return None
        require(table, roles, "origin", "destination")
        return roles
    if "card" not in roles and not ("action" in roles and _has_exact_times(table, roles)):
        return None
    require(
        table, roles, *([] if "date" in roles and ("hour" in roles or _is_serial(table, roles["date"])) else ["time"])
    )
    if _named_action(table) != "bus":
        require(table, roles, "station")
    _check_no_hidden_action(table, roles, options)
    return {role: column for role, column in roles.items() if "time" not in roles or role not in ("date", "hour")}


def sole_action(table: Table) -> str:
    """What every row is, in a table with no action column."""
    return _named_action(table) or "entry"


def _named_action(table: Table) -> str | None:
    if any(known_action(caption, ImportOptions()) == "bus" for caption in table.captions):
        return "bus"
    return ACTION_OF_TARGET.get(next(filter(None, map(names_direction, table.captions)), ""))


def _may_count(table: Table, role: dict[str, Role], options: ImportOptions, columns: list[str]) -> bool:
    try:
        return bool(propose(table, role, options, [column for column in columns if "station" not in column.lower()]))
    except Ambiguous:
        return True


def _is_serial(table: Table, column: str) -> bool:
    return bool(what_it_holds(table.sample[column]) & Holds.SERIAL)


def _has_exact_times(table: Table, roles: dict[str, str]) -> bool:
    """Counts are stamped at round minutes."""
    column = roles.get("time") or roles.get("hour")
    return bool(column) and texts_in(table.sample[column]).str.contains(r"\d:\d[1-46-9]").mean() > 0.3


def _propose_from_values(table: Table, roles: dict[str, str], options: ImportOptions, *, is_trips: bool) -> None:
    if table.signature in options.corrections or is_trips:
        return
    for column in (column for column in table.columns if column not in roles.values()):
        codes = texts_in(table.sample[column])
        if len(codes) <= 20 and {"entry", "exit"} <= {known_action(code, options) for code in codes}:
            roles["action"] = column
        elif what_it_holds(table.sample[column]) & WHEN == Holds.MOMENT:
            roles.setdefault("time", column)


def _check_no_hidden_action(table: Table, roles: dict[str, str], options: ImportOptions) -> None:
    """Taking exits for entries would double the riders, so a column that might tell them apart is asked about."""
    if (
        "action" in roles
        or "action" in options.columns
        or table.signature in options.corrections
        or _named_action(table)
    ):
        return
    spare = [column for column in table.columns if column not in roles.values()]
    if suspects := [column for column in spare if 1 < len(texts_in(table.sample[column])) <= 6]:
        problem = (
            f"no column is named for entry and exit, but '{suspects[0]}' could be that one. Name it with "
            "--map action=COLUMN, or say that every tap is an entry with --map action="
        )
        raise Ambiguous(table.name, problem, option="columns", choices=suspects)

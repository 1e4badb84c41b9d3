"""Works out how a table of counts is laid out: long, or with hours, dates or stations across."""

import re
from dataclasses import dataclass
from typing import Literal

from engine.data.panel import STATE_NAMES
from engine.ingest.cells.spelling import find_date, parse_clock, parse_moment
from engine.ingest.columns.roles import (
    Holds,
    is_total,
    is_unnamed,
    plain,
    propose,
    require,
    what_it_holds,
    which_column,
)
from engine.ingest.columns.vocabulary import (
    DATE,
    ENTRY,
    EXIT,
    PLACE,
    RIDERS,
    RIDERSHIP_ROLES,
    known_action,
    names_direction,
    split_direction,
)
from engine.ingest.formats.table import Table, texts_in
from engine.ingest.options import ImportOptions

Across = Literal["hours", "dates", "stations", "destinations"]
COUNT_ROLES = ("entries", "exits", "transfers", "count")
NEVER_A_STATION = re.compile(rf"({PLACE})( .*)?(id|no|code|number|name)?|{ENTRY}|{EXIT}|{RIDERS}|origin|destination")
DERIVED_FROM_DATE = re.compile(r"year|month|week|day|weekday|day of week|dow|hours?|minutes?")
NAMES_A_DATE = re.compile(DATE.names[1])
REMARKS = re.compile(r"remarks?|notes?|comments?|day type|holiday|weather")


@dataclass(frozen=True)
class Layout:
    roles: dict[str, str]
    """Role to column."""
    counts: list[str]
    """The columns that hold riders."""
    across: Across | None
    """What the names of those columns say, if the table is wide."""
    totals: list[str]
    """Columns that sum the others."""
    target: str
    """What a count is, unless its column's role or its row's action says otherwise."""
    stated_date: str | None
    """From a title, or the name of the sheet or file, for a table with no date of its own."""
    directed: dict[str, str]
    """For wide columns that also name a direction, the rest of the name: `08:00 In` to `08:00`."""

    @property
    def counts_by_target(self) -> dict[str, list[str]]:
        targets = {name: (name in self.directed and split_direction(name)[1]) or self.target for name in self.counts}
        return {target: [name for name in targets if targets[name] == target] for target in targets.values()}

    @property
    def series(self) -> list[str]:
        return ["origin", "destination"] if self.target == "od" else ["station"]


def find_layout(table: Table, options: ImportOptions) -> Layout:
    directed = _directed(table)
    across, wide = _columns_across(table, directed, options)
    totals = [column for column in table.columns if wide and is_total(column)]
    others = [column for column in table.columns if column not in wide and column not in totals]
    roles = propose(table, RIDERSHIP_ROLES, options, others)
    if "time" in roles and what_it_holds(table.sample[roles["time"]]) & Holds.CLOCK:
        roles["hour"] = roles.pop("time")
    if "time" in roles:
        roles.pop("date", None)
    if "state" in roles and not texts_in(table.sample[roles["state"]]).str.lower().isin(STATE_NAMES).any():
        del roles["state"]  # Such as New Jersey.
    if len(ends := {"origin", "destination"} & set(roles)) == 1 and not wide and len(roles[min(ends)]) == 1:
        del roles[min(ends)]  # O and D name a trip's ends only together.
    if across == "destinations" and "origin" not in roles and "station" in roles:
        roles["origin"] = roles.pop("station")
    if wide:
        roles = {role: column for role, column in roles.items() if role not in COUNT_ROLES}

    is_od = across == "destinations" or (("origin" in roles or "destination" in roles) and "station" not in roles)
    is_od |= "origin" in roles and "destination" in roles
    needed = ["origin", "destination"] if is_od else ["station"]
    needed = needed[:-1] if across in ("stations", "destinations") else needed
    if table.signature not in options.corrections:
        _propose_from_values(table, roles, needed, others, needs_count=not wide)

    has_date = across == "dates" or "time" in roles or "date" in roles
    stated_date = None if has_date else next(filter(None, map(find_date, table.captions)), None)
    require(table, roles, *([] if has_date or stated_date else ["time"]), *needed)
    counts = wide or _count_columns(table, roles, is_od)
    named_target = next(filter(None, map(names_direction, table.captions)), "entries")
    return Layout(roles, counts, across, totals, "od" if is_od else named_target, stated_date, directed if wide else {})


def _directed(table: Table) -> dict[str, str]:
    """Only where several names come in both directions, since a station may be called North Exit."""
    split = {column: split_direction(column) for column in table.columns}
    paired = {rest for rest, target in split.values() if target == "entries" and (rest, "exits") in split.values()}
    return {column: rest for column, (rest, target) in split.items() if target} if len(paired) > 1 else {}


def _columns_across(table: Table, directed: dict[str, str], options: ImportOptions) -> tuple[Across | None, list[str]]:
    said = {column.casefold() for column in options.columns.values()}
    columns = [name for name in table.columns if not (is_total(name) or is_unnamed(name) or name.casefold() in said)]
    holds = {column: what_it_holds(table.sample[column]) for column in table.columns}
    serial_dates = [name for name in columns if holds[name] & Holds.SERIAL and NAMES_A_DATE.fullmatch(plain(name))]
    numeric = [column for column in columns if holds[column] & Holds.NUMBER and column not in serial_dates]
    labels = [column for column in table.columns if column not in numeric and not is_total(column)]

    dates = [column for column in numeric if parse_moment(directed.get(column, column), serials=False)]
    if dates:
        return "dates", dates
    candidates = [column for column in numeric if not DERIVED_FROM_DATE.fullmatch(plain(column))]
    keys = [column for column in table.columns if column in labels or NEVER_A_STATION.fullmatch(plain(column))]
    for key in keys:
        origins = set(texts_in(table.sample[key]).str.casefold()) - {key.casefold()}
        is_row_number = is_unnamed(key) and len(origins) == len(table.sample) and holds[key] & Holds.NUMBER
        names = [column for column in candidates if column != key]
        if not is_row_number and len(origins & set(map(str.casefold, names))) >= max(
            2, min(len(origins), len(names)) * 0.6
        ):
            return "destinations", names
    has_station = any(NEVER_A_STATION.fullmatch(plain(column)) for column in keys) or any(
        holds[column] == Holds.TEXT
        and not DERIVED_FROM_DATE.fullmatch(plain(column))
        and not REMARKS.fullmatch(plain(column))
        and not _is_action(table, column, options)
        for column in labels
    )
    hours = [column for column in numeric if parse_clock(directed.get(column, column)) is not None]
    if len(hours) > 1 and has_station:
        return "hours", hours
    if (
        len(candidates) > 1
        and not has_station
        and not said & {name.casefold() for name in table.columns if holds[name] & Holds.NUMBER}
    ):
        return "stations", candidates
    return None, []


def _is_action(table: Table, column: str, options: ImportOptions) -> bool:
    actions = {known_action(text, options) for text in texts_in(table.sample[column])[:50] if text != column}
    return bool(actions) and actions <= {"entry", "exit"}


def _propose_from_values(
    table: Table, roles: dict[str, str], needed: list[str], columns: list[str], *, needs_count: bool
) -> None:
    """Where no name fits a role and just one column's values do, that column has the role."""

    def take(role: str, fitting: list[str]) -> None:
        fitting = [column for column in fitting if column not in roles.values()]
        if role not in roles and len(fitting) == 1:
            roles[role] = fitting[0]

    holds = {column: what_it_holds(table.sample[column]) for column in columns}
    take("action", [column for column in columns if _is_action(table, column, ImportOptions())])
    take("time", [column for column in columns if holds[column] & Holds.MOMENT])
    if "time" not in roles:
        take("date", [column for column in columns if holds[column] & Holds.DATE])
        take("hour", [column for column in columns if holds[column] == Holds.CLOCK | Holds.TEXT])
    if len(needed) == 1:
        take(needed[0], [column for column in columns if holds[column] & Holds.TEXT])
    if needs_count and not any(role in roles for role in COUNT_ROLES):
        numeric = [column for column in columns if holds[column] & Holds.NUMBER]
        take("count", [name for name in numeric if not (is_unnamed(name) or DERIVED_FROM_DATE.fullmatch(plain(name)))])


def _count_columns(table: Table, roles: dict[str, str], is_od: bool) -> list[str]:
    """Drops the count roles that this table does not use."""
    named = [role for role in COUNT_ROLES if role in roles]
    if not named:
        raise which_column(table, "trips" if is_od else "entries", roles)
    if is_od:
        used = ["count" if "count" in roles else named[0]]
    else:
        # A bare count beside a named direction is their total, or something else again.
        used = [role for role in named if role != "count" or not {"entries", "exits"} & set(named)]
    for role in set(named) - set(used):
        del roles[role]
    return [roles[role] for role in used]

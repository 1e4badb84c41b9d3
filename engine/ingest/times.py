"""Columns of times, on the local clock."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.arrays import Mask, Times
from engine.data.errors import Ambiguous
from engine.ingest.options import ImportOptions
from engine.ingest.spelling import Moment, parse_clock, parse_moment
from engine.ingest.table import Table, convert, first_line, texts_in

# One zone for each rule of daylight saving that many metros share.
CLOCK_CHANGE_ZONES = (
    "America/New_York",
    "Europe/Paris",
    "Europe/London",
    "Europe/Athens",
    "Australia/Sydney",
    "Pacific/Auckland",
)


def read_times(table: Table, column: pd.Series, options: ImportOptions) -> pd.Series:
    """NaT where the cell is empty."""
    moments = {text: parse_moment(text) for text in texts_in(column)}
    readable = {text: moment for text, moment in moments.items() if moment}
    order = date_order(table, readable, options)
    check_zone(table, readable, options)
    local = {text: local_time(moment, order, options.timezone) for text, moment in readable.items()}
    times = convert(column, local.get, "M8[s]")
    expected = (
        f"a date with the {'day' if order == 'dmy' else 'month'} first" if _varies(readable) else "a date"
    )
    _check_read(table, column, times, expected, "2026-03-03 08:00")
    return times


def read_clocks(table: Table, column: pd.Series) -> pd.Series:
    """Time past midnight; NaT where the cell is empty."""
    clocks = convert(column, parse_clock, "m8[s]")
    _check_read(table, column, clocks, "a time of day", "08:00")
    return clocks


def date_order(table: Table, moments: Mapping[str, Moment], options: ImportOptions) -> str:
    """`dmy` or `mdy`: as the user said, or as a day past the 12th shows."""
    day_first = sum(moment.month_first is None for moment in moments.values())
    month_first = sum(moment.day_first is None for moment in moments.values())
    if options.date_order:
        return options.date_order
    if day_first or month_first or not _varies(moments):
        return "dmy" if day_first >= month_first else "mdy"
    text, moment = next(item for item in moments.items() if item[1].day_first != item[1].month_first)
    assert moment.day_first and moment.month_first
    problem = (
        f"'{text}' could be {words.day(moment.day_first, year=True)} or "
        f"{words.day(moment.month_first, year=True)}. Say whether the day or the month comes first, "
        "with --date-order dmy or --date-order mdy."
    )
    raise Ambiguous(table.name, problem, option="date_order", choices=("dmy", "mdy"))


def check_zone(table: Table, moments: Mapping[str, Moment], options: ImportOptions) -> None:
    """A time with an offset shows the local clock; one in UTC rarely does."""
    if not options.timezone and {moment.utc_offset for moment in moments.values()} == {0}:
        problem = (
            "its times are in UTC, and results use the local clock. Name the metro's zone, as in "
            "--timezone Europe/London, or keep them as they are with --timezone UTC."
        )
        raise Ambiguous(table.name, problem, option="timezone")


def local_time(moment: Moment, order: str, zone: str | None) -> datetime | None:
    written = moment.on_clock(order)
    if written is None or moment.utc_offset is None or zone is None:
        return written
    utc = (written - timedelta(minutes=moment.utc_offset)).replace(tzinfo=UTC)
    return utc.astimezone(ZoneInfo(zone)).replace(tzinfo=None)


def skipped_by_clock_change(times: Times, zone: str) -> Mask:
    return pd.DatetimeIndex(times).tz_localize(zone, np.ones(len(times), bool), nonexistent="NaT").isna()


def repeated_by_clock_change(times: Times, zone: str) -> Mask:
    return pd.DatetimeIndex(times).tz_localize(zone, "NaT", nonexistent="shift_forward").isna()


def zones_to_try(zone: str | None) -> tuple[str, ...]:
    return (zone,) if zone else CLOCK_CHANGE_ZONES


def _varies(moments: Mapping[str, Moment]) -> bool:
    return any(moment.day_first != moment.month_first for moment in moments.values())


def _check_read(table: Table, column: pd.Series, result: pd.Series, expected: str, example: str) -> None:
    if (unread := result.isna() & (column != "")).any():
        line = first_line(unread)
        where = (
            f"line {line}: '{column[line][:40]}' in column '{column.name}'"
            if column.name
            else f"'{column[line]}'"
        )
        raise table.error(f"{where} is not {expected}. Write it like {example}.")

"""Tells the columns of numbers that may count riders from codes, parts of dates, coordinates, money and totals."""

import re

import numpy as np
import pandas as pd

from engine.data import words as phrases
from engine.ingest.cells.dates import parse_moment
from engine.ingest.cells.terms import is_just, plain, says
from engine.ingest.columns import questions
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of, names_riders
from engine.ingest.columns.column_map import (
    CODE_ROLES,
    COUNT_ROLES,
    KEY_ROLES,
    PLACE_ROLES,
    TIME_ROLES,
    ColumnMap,
    Total,
)
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.roles import is_total, is_unnamed
from engine.ingest.columns.sums import agrees, find_sums
from engine.ingest.columns.time_keys import most

DATE_PARTS = f"{words.YEAR}|{words.QUARTER}|{words.MONTH}|{words.WEEK}|{words.DAY}|{words.DAY_TYPE}|hours?|minutes?"
DAYS_COUNTED = "days? count|(no|num|number)( of)?( \\S+)? days|service days"
CURRENCY_SIGN = re.compile("[$€£¥₩₹₺₽%]")
ENOUGH_REPEATS = 3


def leave_out_other_numbers(profile: TableProfile, columns: ColumnMap) -> None:
    """What stays free may count riders."""
    _assign_coordinates(profile, columns)
    named_counts = [name for name in columns.free if names_riders(name)]
    columns.leave_out((name for name in columns.free if name in profile.empty and is_unnamed(name)), "empty")
    may_be_stations = not columns.first(*PLACE_ROLES, *COUNT_ROLES) and len(columns.free) > 2 * len(named_counts) + 1
    for find_reason in (_by_behaviour, _by_name, _by_kind_of_number):
        reasons = {name: find_reason(profile, columns, name, may_be_stations) for name in columns.free}
        if all(reasons.values()) and not columns.first(*COUNT_ROLES):
            # One of them must be the count, however it behaves. But the only one may be named as something else.
            if find_reason is _by_name and reasons:
                columns.questions.append(questions.no_riders(profile.table, reasons))
            continue
        for name, reason in reasons.items():
            columns.leave_out([name] if reason else [], reason or "")


def find_total_columns(profile: TableProfile, columns: ColumnMap) -> None:
    """Fills in `totals`, from the free columns and those that a layout takes for counts."""
    names = [name for name in columns.names if name in (*columns.free, *columns.having(*COUNT_ROLES, "total"))]
    directions = {name: direction_of(name) for name in names}
    for direction in ("entries", "exits"):
        _find_totals_among(profile, columns, [name for name in names if directions[name] == direction])
    _find_totals_among(profile, columns, names)


def _find_totals_among(profile: TableProfile, columns: ColumnMap, names: list[str]) -> None:
    names = [name for name in names if name not in columns.totals]
    if len(names) < 2:
        return
    values = np.column_stack([profile.numbers(name) for name in names])
    is_named = np.array(
        [says(name, words.TOTAL) or is_total(name) or profile.given.get(name) == "total" for name in names]
    )
    is_taken_as_given = np.array([profile.given.get(name) in COUNT_ROLES for name in names])
    for at, found in find_sums(values, is_named, ~is_taken_as_given).items():
        parts = [names[part] for part in found.parts]
        # One direction is never the sum of the other, however the numbers fall.
        if not direction_of(names[at]) or {direction_of(part) for part in parts} <= {
            direction_of(names[at]),
            None,
            "transfers",
        }:
            columns.totals[names[at]] = Total(parts, found.agreement)
    # A total that is called just that may count more than its parts do, such as tickets that have no column.
    largest = int(np.nansum(values, axis=0).argmax())
    name = names[largest]
    if name not in columns.totals and (
        profile.given.get(name) == "total" or (is_bare_total(name) and name not in profile.given)
    ):
        parts = [other for other in names if other != name and other not in columns.totals]
        parts = [part for part in parts if not direction_of(name) or direction_of(part) == direction_of(name)]
        summed = np.nansum([profile.numbers(part) for part in parts], axis=0)
        if parts:
            columns.totals[name] = Total(parts, float(agrees(values[:, largest], summed, len(parts)).mean()))


def is_bare_total(column: str) -> bool:
    """`Total`, `pax_TOTAL` or `Grand total entries`, but not `Total tokens`."""
    fillers = (
        f"{words.TOTAL}|{words.RIDERS}|{words.ENTRY}|{words.EXIT}|{words.EVERYTHING}|grand|general|geral|de|of|daily"
    )
    return says(column, words.TOTAL) and all(is_just(word, fillers) for word in plain(column).split())


def _assign_coordinates(profile: TableProfile, columns: ColumnMap) -> None:
    if place := columns.first("station_code", "station", "origin_code", "origin"):
        for role, names in (("lat", words.LATITUDE), ("lon", words.LONGITUDE)):
            fitting = [name for name in columns.free if says(name, names) and profile.determines([place], name)]
            columns.assign(role, [name for name in fitting if not profile.is_whole(name)][: not columns.first(role)])


def _by_behaviour(profile: TableProfile, columns: ColumnMap, column: str, may_be_stations: bool) -> str | None:
    """Riders vary with both time and place."""
    values = profile.numbers(column)
    if names_riders(column) or says(column, f"{words.TICKET}|{words.TOTAL}") or not np.any(values > 0):
        return None
    if _is_part_of_date(profile, columns, column):
        return "a part of the date"
    if len(values) >= 6 and np.mean(np.diff(values) == 1) > 0.8:
        return "a row number"
    if (
        len(values) >= 7
        and np.nanmax(values) == 1
        and any(np.nanmax(profile.numbers(name), initial=0) > 50 for name in columns.free)
    ):
        return "a flag, or a share"
    if may_be_stations:
        return None
    if most(profile, column, lambda text: re.fullmatch(r"0\d+", text), 0.2):
        return "a code"
    if profile.distinct(column) == 1 and len(values) > ENOUGH_REPEATS:
        return "the same in every row"
    if np.mean(values > 0) < 0.5:
        return None
    keys = columns.having(*KEY_ROLES)
    for key in ([name] for name in columns.having(*PLACE_ROLES, *CODE_ROLES.values(), "ticket", "split")):
        if profile.repeats(*key) >= max(ENOUGH_REPEATS, len(values) / 3) and profile.determines(key, column):
            return f"it goes with '{key[0]}'"
    times = columns.having(*TIME_ROLES)
    if (
        times != keys
        and profile.repeats(*times) >= max(ENOUGH_REPEATS, len(values) / 3)
        and profile.determines(times, column)
    ):
        return "it goes with the time"
    return "a row number" if len(values) >= 30 and not profile.repeats(column) and np.all(np.diff(values) > 0) else None


def _is_part_of_date(profile: TableProfile, columns: ColumnMap, column: str) -> bool:
    if is_just(column, DATE_PARTS):
        return True
    if (
        not (date := columns.first("time", "date"))
        or len(profile.rows) < 7
        or np.nanmax(profile.numbers(column)) > 2100
    ):
        return False
    values = profile.numbers(column)[:: len(profile.rows) // 200 + 1]
    moments = [parse_moment(text) for text in profile.rows[date].iloc[:: len(profile.rows) // 200 + 1]]
    for order in ("dmy", "mdy"):
        times = pd.DatetimeIndex([moment and moment.on_clock(order) for moment in moments], dtype="M8[s]")
        parts = [times.year, times.quarter, times.month, times.day, times.day_of_year, times.hour]
        parts += [
            times.isocalendar().week.astype(float),
            *((times.day_of_week + shift) % 7 + first for shift in (0, 1) for first in (0, 1)),
        ]
        if any(np.mean(values == np.asarray(part)) > 0.95 for part in parts):
            return True
    return False


def _by_name(profile: TableProfile, columns: ColumnMap, column: str, may_be_stations: bool) -> str | None:
    """A station may be called Long Beach or Euro Park, so there the whole of a name must say it."""

    def fits(name: str, pattern: str) -> bool:
        is_all_of_it = all(len(word) <= 2 or is_just(word, pattern) for word in plain(name).split())
        return says(name, pattern) and (is_all_of_it or not (may_be_stations and profile.is_whole(column)))

    is_ticket = says(column, words.TICKET) and not says(column, "revenue|amount|income|sales")
    if CURRENCY_SIGN.search(column) or (fits(column, words.MONEY) and not is_ticket and not names_riders(column)):
        return "a share" if "%" in column else "money"
    if fits(column, words.OTHER_MEASURES) and not says(column, words.TICKET) and not direction_of(column):
        return "another measure"
    if fits(column, f"{words.CODE}|{words.LATITUDE}|{words.LONGITUDE}") and not names_riders(column):
        is_number_of = says(column, "(no|nr|num|number) (of|de)")
        return None if is_number_of or says(column, words.TICKET) else "a code or a coordinate"
    if says(column, DAYS_COUNTED):
        return "a number of days"
    if not says(column, words.AVERAGE):
        return None
    others = [name for name in (*columns.free, *columns.having(*COUNT_ROLES)) if not says(name, words.AVERAGE)]
    sums = [name for name in others if names_riders(name) or says(name, words.TOTAL)]
    is_beside_a_sum = any(np.nansum(profile.numbers(name)) >= np.nansum(profile.numbers(column)) for name in sums)
    return "an average" if is_beside_a_sum or (others and is_just(column, words.AVERAGE)) else None


def _by_kind_of_number(profile: TableProfile, columns: ColumnMap, column: str, may_be_stations: bool) -> str | None:
    """Beside whole numbers of riders, fractions are money or shares. So is an exact multiple of them."""
    if names_riders(column) or says(column, words.TOTAL):
        return None
    values = profile.numbers(column)
    if np.mean(values < 0) > 0.2:
        return "it is often negative"
    others = [name for name in (*columns.free, *columns.having(*COUNT_ROLES)) if name != column]
    whole = [name for name in others if profile.is_whole(name) and np.any(profile.numbers(name) > 0)]
    if np.mean(values % 1 > 0) > 0.3 and whole and (not may_be_stations or len(whole) == len(others)):
        return f"fractions, beside whole numbers in {phrases.listing(map(repr, whole), 1)}"
    for name in whole if len(others) < 6 and not may_be_stations and columns.first(*PLACE_ROLES) else ():
        ratios = (values / np.where(profile.numbers(name) > 0, profile.numbers(name), np.nan))[values > 0]
        if profile.distinct(name) >= 10 and len(ratios) and ratios[0] > 1 and np.allclose(ratios, ratios[0], rtol=1e-9):
            return f"'{name}' times {ratios[0]:g}"
    return None

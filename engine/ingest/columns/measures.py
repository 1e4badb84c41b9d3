"""Tells the columns of numbers that may count riders from codes, parts of dates, coordinates and money."""

import re

import numpy as np
import pandas as pd

from engine.ingest.cells.dates import parse_moment
from engine.ingest.cells.terms import is_just, plain, says
from engine.ingest.columns import questions
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import direction_of, names_riders
from engine.ingest.columns.column_map import CODE_ROLES, COUNT_ROLES, KEY_ROLES, PLACE_ROLES, TIME_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile, group_numbers
from engine.ingest.columns.roles import is_unnamed
from engine.ingest.columns.time_keys import most

DATE_PARTS = f"{words.YEAR}|{words.QUARTER}|{words.MONTH}|{words.WEEK}|{words.DAY}|{words.DAY_TYPE}|hours?|minutes?"
DAYS_COUNTED = r"days? count|(no|num|number)( of)?( \S+)? days|service days"
PAID_AMOUNT = "revenue|amount|income|sales|collected|collection|rs|inr|usd|eur|gbp"
"""Beside a ticket's name, unlike `fare`, these mean money."""
ALSO_PLACE_NAMES = "price|miles|won|rs|yen|sales|share|rain|plan|target|media|medio"
CURRENCY_SIGN = re.compile("[$€£¥₩₹₺₽]")
ENOUGH_REPEATS = 3
FEW_COLUMNS = 12
SLIGHT = 0.03
"""Entries or exits are never so small a share of another column of riders."""


def leave_out_other_numbers(profile: TableProfile, columns: ColumnMap) -> None:
    """What stays free may count riders."""
    _assign_coordinates(profile, columns)
    columns.leave_out((name for name in columns.free if name in profile.empty and is_unnamed(name)), "empty")
    named_counts = [name for name in columns.free if names_riders(name)]
    may_be_stations = not columns.first(*PLACE_ROLES, *COUNT_ROLES) and len(columns.free) > 2 * len(named_counts) + 1
    for find_reason in (_by_behaviour, _by_name, _by_kind_of_number):
        reasons = {name: find_reason(profile, columns, name, may_be_stations) for name in columns.free}
        if not all(reasons.values()) or columns.first(*COUNT_ROLES):
            columns.reasons |= {name: reason for name, reason in reasons.items() if reason}
        elif find_reason is _by_name and reasons:  # One must be the count, but each is named as something else.
            columns.questions.append(questions.no_riders(profile.table, reasons))


def named_as_no_count(name: str) -> str | None:
    """What a name says that its numbers are, if they are not this period's riders."""
    is_ticket = says(name, words.TICKET)
    name = name.replace("(miles)", "")  # Thousands, in Spanish.
    if "%" in name:
        return "a share"
    if CURRENCY_SIGN.search(name) or says(name, PAID_AMOUNT if is_ticket else words.MONEY):
        return "money" if says(name, PAID_AMOUNT) or not names_riders(name) else None
    if says(name, words.COMPARISON):
        return "a figure to compare with"
    if says(name, words.OF_WHICH):
        return "a part of another column"
    if says(name, DAYS_COUNTED):
        return "a number of days"
    return "another measure" if says(name, words.OTHER_MEASURES) and not is_ticket and not direction_of(name) else None


def _assign_coordinates(profile: TableProfile, columns: ColumnMap) -> None:
    if place := columns.first("station_code", "station", "origin_code", "origin"):
        for role, names in (("lat", words.LATITUDE), ("lon", words.LONGITUDE)):
            fitting = [name for name in columns.free if says(name, names) and profile.determines([place], name)]
            degrees = [name for name in fitting if not profile.is_whole(name)]
            columns.assign(role, [] if columns.first(role) else degrees[:1])


def _by_behaviour(profile: TableProfile, columns: ColumnMap, column: str, may_be_stations: bool) -> str | None:
    """Riders vary with both time and place."""
    values = profile.numbers(column)
    if summed := _accumulates(profile, columns, column):
        return f"the running total of '{summed}'"
    if not np.any(values > 0) or says(column, f"{words.TICKET}|{words.TOTAL}"):
        return None
    if names_riders(column):
        return _dwarfed(profile, columns, column)
    if _is_part_of_date(profile, columns, column):
        return "a part of the date"
    if len(values) >= 6 and np.mean(np.diff(values) == 1) > 0.8:
        return "a row number"
    if len(values) >= 7 and np.nanmax(values) == 1 and max(map(profile.sum, columns.free)) > 50 * len(values):
        return "a flag, or a share"
    if may_be_stations:
        return None
    if most(profile, column, re.compile(r"0\d+").fullmatch, 0.2):
        return "a code"
    if profile.distinct(column) == 1 and len(values) > ENOUGH_REPEATS:
        return "the same in every row"
    if len(values) >= 30 and np.all(np.diff(values) > 0):
        return "a row number"
    return _key_that_determines(profile, columns, column) if np.mean(values > 0) >= 0.5 else None


def _accumulates(profile: TableProfile, columns: ColumnMap, column: str) -> str | None:
    """The other column by which this one rises from row to row of a place."""
    if not 1 < len(columns.free) <= FEW_COLUMNS or len(profile.rows) < 7:
        return None
    place = group_numbers(profile.rows, columns.having(*PLACE_ROLES))
    rises = pd.Series(profile.numbers(column)).groupby(place).diff().to_numpy()
    others = (name for name in columns.free if name != column and profile.distinct(name) > ENOUGH_REPEATS)
    return next((name for name in others if np.mean(rises == profile.numbers(name)) > 0.7), None)


def _dwarfed(profile: TableProfile, columns: ColumnMap, column: str) -> str | None:
    """Such as the number of a station's entrances, beside its riders."""
    bare_counts = [name for name in columns.free if names_riders(name) and not direction_of(name)]
    larger = [name for name in bare_counts if profile.sum(column) < SLIGHT * profile.sum(name)]
    return (
        f"too few to be riders, beside '{larger[0]}'"
        if larger and direction_of(column) in ("entries", "exits")
        else None
    )


def _key_that_determines(profile: TableProfile, columns: ColumnMap, column: str) -> str | None:
    labels = columns.having(*PLACE_ROLES, *CODE_ROLES.values(), "ticket", "split")
    keys = {f"'{name}'": [name] for name in labels}
    if (times := columns.having(*TIME_ROLES)) != columns.having(*KEY_ROLES):
        keys["the time"] = times
    for name, key in keys.items():
        if profile.repeats(*key) >= max(ENOUGH_REPEATS, len(profile.rows) / 3) and profile.determines(key, column):
            return f"it goes with {name}"
    return None


def _is_part_of_date(profile: TableProfile, columns: ColumnMap, column: str) -> bool:
    if is_just(column, DATE_PARTS):
        return True
    date = columns.first("time", "date")
    if not date or len(profile.rows) < 7 or np.nanmax(profile.numbers(column)) > 2100:
        return False
    some = slice(None, None, len(profile.rows) // 200 + 1)
    moments = [parse_moment(text) for text in profile.rows[date].iloc[some]]
    for order in ("dmy", "mdy"):
        times = pd.DatetimeIndex([moment and moment.on_clock(order) for moment in moments], dtype="M8[s]")
        from_monday, from_sunday = times.day_of_week, (times.day_of_week + 1) % 7
        parts = [times.year, times.quarter, times.month, times.day, times.day_of_year, times.hour]
        parts += [times.isocalendar().week.astype(float), from_monday, from_monday + 1, from_sunday, from_sunday + 1]
        if any(np.mean(profile.numbers(column)[some] == np.asarray(part)) > 0.95 for part in parts):
            return True
    return False


def _by_name(profile: TableProfile, columns: ColumnMap, column: str, may_be_stations: bool) -> str | None:
    compared = [name for name in columns.free if says(name, words.COMPARISON)]
    is_one_for_each_place = column in compared and len(compared) >= max(len(columns.free) / 3, ENOUGH_REPEATS)
    if may_be_stations and profile.is_whole(column) and _could_name_a_place(column) and not is_one_for_each_place:
        return None
    if reason := named_as_no_count(column):
        return reason
    if says(column, f"{words.CODE}|{words.LATITUDE}|{words.LONGITUDE}") and not names_riders(column):
        is_number_of = says(column, f"(no|nr|num|number) (of|de)|{words.TICKET}")
        return None if is_number_of else "a code or a coordinate"
    if not says(column, words.AVERAGE):
        return None
    others = [name for name in (*columns.free, *columns.having(*COUNT_ROLES)) if not says(name, words.AVERAGE)]
    sums = [name for name in others if names_riders(name) or says(name, words.TOTAL)]
    is_beside_a_sum = any(profile.sum(name) >= profile.sum(column) for name in sums)
    return "an average" if is_beside_a_sum or (others and is_just(column, words.AVERAGE)) else None


def _could_name_a_place(heading: str) -> bool:
    """Long Beach and Euro Park are stations. `Revenue` and `rain_mm` are not, since all their words say so."""
    telltale = [words.MONEY, words.OTHER_MEASURES, words.CODE, words.AVERAGE, words.TOTAL, words.RIDERS]
    own_words = [word for word in plain(heading).split() if len(word) > 2 and not is_just(word, "|".join(telltale))]
    is_marked = "%" in heading or CURRENCY_SIGN.search(heading) or is_just(heading, words.COMPARISON)
    return is_just(heading, ALSO_PLACE_NAMES) or (bool(own_words) and not is_marked)


def _by_kind_of_number(profile: TableProfile, columns: ColumnMap, column: str, may_be_stations: bool) -> str | None:
    """Beside whole numbers of riders, fractions are money or shares. So is an exact multiple of them."""
    values = profile.numbers(column)
    if names_riders(column):
        return None
    if np.mean(values < 0) > 0.2:
        return "it is often negative"
    others = [name for name in (*columns.free, *columns.having(*COUNT_ROLES)) if name != column]
    whole = [name for name in others if profile.is_whole(name) and profile.sum(name) > 0]
    has_fractions = np.mean(values % 1 > 0) > 0.3 and not says(column, words.TOTAL)
    if has_fractions and whole and (not may_be_stations or len(whole) == len(others)):
        return f"fractions, beside whole numbers in '{whole[0]}'"
    for name in whole if len(others) < 6 and columns.first(*PLACE_ROLES) else ():
        ratios = (values / np.where(profile.numbers(name) > 0, profile.numbers(name), np.nan))[values > 0]
        is_multiple = len(ratios) and ratios[0] > 1 and np.allclose(ratios, ratios[0], rtol=1e-9)
        if is_multiple and profile.distinct(name) >= 10:
            return f"'{name}' times {ratios[0]:g}"
    return None

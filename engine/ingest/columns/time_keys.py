"""Finds the columns that say when: a time, a date, a period or the parts of one, a type of day, and an hour."""

import re
from collections.abc import Callable
from datetime import date

import numpy as np

from engine.ingest.cells.calendar_words import month_named, weekdays_in
from engine.ingest.cells.clocks import band_start, clock_starts, slots_a_day
from engine.ingest.cells.dates import Moment, parse_moment
from engine.ingest.cells.periods import parse_period
from engine.ingest.cells.terms import is_just, says
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import names_riders
from engine.ingest.columns.column_map import TIME_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.roles import Holds

TIME_WORDS = f"{words.DATE}|{words.TIME}"
HOUR_WORDS = f"{words.HOUR}|{words.TIME}|period|interval|start|from"
LATEST_UNNAMED_HOUR = 29
NOT_THE_TIME = "another column gives the time"


def assign_time_keys(profile: TableProfile, columns: ColumnMap) -> None:
    """Gives the free columns their roles among `TIME_ROLES`, and leaves out those that only repeat them."""
    columns.leave_out((name for name in columns.free if _is_record_keeping(profile, name)), "when it was recorded")
    dates = [name for name in columns.free if _holds_dates(profile, name)]
    periods = [name for name in columns.free if name not in dates and _holds_periods(profile, name)]
    if not columns.first("time", "date"):
        _assign_calendar(profile, columns, dates, periods)
    columns.leave_out((name for name in (*dates, *periods) if name in columns.free), NOT_THE_TIME)
    _assign_hour(profile, columns)
    if not columns.first("time", "day", "day_type"):
        day_types = [name for name in columns.free if _holds_day_types(profile, name)]
        for name in sorted(day_types, key=lambda name: not most(profile, name, weekdays_in)):
            known = columns.having("date", "day_type")
            columns.assign("day_type", [] if known and profile.determines(known, name) else [name])


def assign_unnamed_hours(profile: TableProfile, columns: ColumnMap, keys: list[str]) -> None:
    """Among numbers that key the rows, finds hours of the day and their minutes by their values alone."""
    for name in keys:
        values = np.unique(profile.numbers(name)[~np.isnan(profile.numbers(name))])
        if not columns.first("time", "hour") and _are_hours(values):
            columns.assign("hour", [name])
    for name in (name for name in keys if name in columns.free and columns.first("hour")):
        if set(profile.texts(name)) - {"00"} in ({"30"}, {"0", "30"}, {"15", "30", "45"}, {"0", "15", "30", "45"}):
            columns.assign("minute", [name])


def most(profile: TableProfile, column: str, fits: Callable[[str], object], share: float = 0.7) -> bool:
    """Whether that share of a column's distinct cells fit."""
    texts = profile.texts(column)[:200]
    return bool(texts) and sum(bool(fits(text)) for text in texts) >= share * len(texts)


def _assign_calendar(profile: TableProfile, columns: ColumnMap, dates: list[str], periods: list[str]) -> None:
    """Of several accounts of the date, the finest is taken; of equally fine ones, the first."""
    parts = _date_parts(profile, columns, periods)
    whole = sorted([*dates, *(name for name in periods if name not in parts)], key=lambda name: _rank(profile, name))
    if columns.first(*TIME_ROLES[:7]) or not whole or profile.distinct(*parts) > profile.distinct(whole[0]):
        columns.roles |= {name: role for name, role in parts.items() if not columns.first(role)}
    elif whole[0] in periods:
        columns.assign("period", whole[:1])
        columns.assign("day", [name for name, role in parts.items() if role == "day"])
    else:
        columns.assign("time" if profile.holds[whole[0]] & Holds.MOMENT else "date", whole[:1])
        ends = [name for name in whole[1:] if name in dates and _ends_a_period(profile, whole[0], name)]
        columns.assign("until", ends[:1])


def _rank(profile: TableProfile, column: str) -> tuple[bool, int, bool]:
    """Counts are stamped at round minutes, unlike the moment at which a row was written."""
    is_ragged = any(moment.seconds % 60 for moment in _moments(profile, column))
    return is_ragged, -profile.distinct(column), says(column, f"{words.END}|{words.COMPARISON}|{words.BOOKING}")


def _moments(profile: TableProfile, column: str) -> list[Moment]:
    if profile.holds[column] & Holds.NUMBER and not profile.holds[column] & Holds.SERIAL:
        return []
    return list(filter(None, map(parse_moment, profile.texts(column)[:400])))


def _ends_a_period(profile: TableProfile, start: str, end: str) -> bool:
    if not says(end, words.END) or (profile.holds[start] | profile.holds[end]) & Holds.MOMENT:
        return False
    spans = (parse_period(f"{first} to {last}") for first, last in profile.rows[[start, end]].head(50).to_numpy())
    return any(span and (span.last - span.first).days > 1 for span in spans)


def _is_record_keeping(profile: TableProfile, column: str) -> bool:
    return says(column, words.RECORD_KEEPING) and bool(profile.holds[column] & (Holds.DATE | Holds.MOMENT))


def _holds_dates(profile: TableProfile, column: str) -> bool:
    """Numbers such as 46094 are a spreadsheet's dates only if they are named so, or advance in equal steps."""
    holds = profile.holds[column]
    if not holds & Holds.SERIAL or _names_a_count(column):
        return bool(holds & (Holds.DATE | Holds.MOMENT))
    steps, repeats = np.unique(np.diff(np.unique(profile.numbers(column))).round(4), return_counts=True)
    is_regular = repeats.sum() >= 6 and repeats.max() >= 0.7 * repeats.sum()
    is_day_or_less = is_regular and (steps[repeats.argmax()] <= 1 or profile.numbers(column)[0] > 10**9)
    return says(column, TIME_WORDS) or (is_day_or_less and not says(column, f"{words.CODE}|{words.PLACE}"))


def _holds_periods(profile: TableProfile, column: str) -> bool:
    if not profile.holds[column] & Holds.NUMBER:
        return most(profile, column, parse_period)
    if _names_a_count(column) or not most(profile, column, parse_period, 1):
        return False
    # Counts and codes near 2,000 would pass for years.
    is_named = says(column, f"{words.YEAR}|{words.MONTH}|{TIME_WORDS}|period")
    periods = [period for period in map(parse_period, profile.texts(column)) if period]
    is_recent = all(1980 <= period.first.year <= date.today().year + 1 for period in periods)
    years = {period.first.year for period in periods}
    is_unbroken = max(years) - min(years) < len(years)
    return is_named or (is_recent and is_unbroken and not says(column, f"{words.CODE}|{words.PLACE}"))


def _date_parts(profile: TableProfile, columns: ColumnMap, periods: list[str]) -> dict[str, str]:
    """By their names; or by their values, where they stand beside the year in the order of a date."""
    years = [name for name in periods if most(profile, name, lambda text: re.fullmatch(r"\D*\d{4}\D*", text), 1)]
    years = [name for name in years if not most(profile, name, lambda text: re.search(r"[^\W\d年년度]{3}", text))]
    parts = dict.fromkeys(years[:1], "year")
    for role, names, highest in (("month", words.MONTH, 12), ("quarter", words.QUARTER, 4), ("day", words.DAY, 31)):
        fitting = [name for name in columns.free if name not in parts and _holds_part(profile, name, role, highest)]
        named = [name for name in fitting if says(name, names) or (role == "month" and name not in profile.numeric)]
        neighbours = [name for name in fitting if role != "quarter" and _is_next_part(profile, name, role, parts)]
        parts |= dict.fromkeys([*named, *neighbours][:1], role)
    finest_first = [name for name, role in parts.items() if role != "quarter" or "month" not in parts.values()]
    return {name: parts[name] for name in finest_first}


def _holds_part(profile: TableProfile, column: str, role: str, highest: int) -> bool:
    def is_part(text: str) -> bool:
        if number := re.fullmatch(r"\D{0,10}(\d\d?)(\.0)?\D{0,10}", text):
            return 1 <= int(number[1]) <= highest and (column in profile.numeric or says(column, names))
        return bool(month_named(text)) if role == "month" else role == "quarter"

    names = {"month": words.MONTH, "quarter": words.QUARTER, "day": words.DAY}[role]
    is_few = profile.distinct(column) <= 2 * highest and not says(column, words.DAY_TYPE)
    return is_few and not _names_a_count(column) and most(profile, column, is_part, 0.9)


def _is_next_part(profile: TableProfile, column: str, role: str, parts: dict[str, str]) -> bool:
    larger = [name for name, its_role in parts.items() if its_role == ("year" if role == "month" else "month")]
    position = profile.table.columns.index
    is_beside = bool(larger) and abs(position(column) - position(larger[0])) == 1
    is_something_else = says(
        column, f"{words.CODE}|{words.PLACE}|{words.LINE}|{words.QUARTER}|{words.WEEK}|{HOUR_WORDS}"
    )
    return is_beside and not is_something_else


def _assign_hour(profile: TableProfile, columns: ColumnMap) -> None:
    """Of a start and an end, the start. A time is only a date, if another column has finer hours."""
    clocks = [name for name in columns.free if _holds_clocks(profile, name)]
    clocks.sort(
        key=lambda name: (-profile.distinct(name), says(name, f"{words.END}|{words.CODE}"), name in profile.numeric)
    )
    time = columns.first("time")
    if time and clocks and time not in profile.given and not profile.determines([time], clocks[0]):
        columns.assign("date", [time])
    if not columns.first("time", "hour"):
        columns.assign("hour", clocks[:1])
    columns.leave_out((name for name in clocks if name in columns.free), NOT_THE_TIME)
    if columns.first("hour") and not columns.first("minute"):
        columns.assign("minute", [name for name in columns.free if is_just(name, words.MINUTE)][:1])


def _holds_clocks(profile: TableProfile, column: str) -> bool:
    texts = profile.texts(column)[:2000]
    is_named = says(column, HOUR_WORDS) and not _names_a_count(column) and not is_just(column, "peak hour.*")
    if column in profile.numeric:
        is_clock = profile.holds[column] & Holds.CLOCK or np.mean(profile.numbers(column) < 1) > 0.8  # Shares of a day.
        if is_named and slots_a_day(np.unique(profile.numbers(column)).tolist()):
            return True
        return is_named and bool(is_clock) and (says(column, f"{words.HOUR}|{words.TIME}") or len(texts) <= 24)
    if (
        profile.holds[column] & (Holds.DATE | Holds.MOMENT)
        or not texts
        or (names_riders(column) and not says(column, HOUR_WORDS))
    ):
        return False
    has_clocks = len(clock_starts(texts)) > len(texts) / 2
    if has_clocks and (
        is_named or most(profile, column, lambda text: re.search(r"\d:\d\d|\d ?[ap]m|[時时시]", text.lower()))
    ):
        return True
    if has_clocks:  # `5-6` and `5h` are hours, but so could the codes of gates be.
        starts = clock_starts(texts)
        is_code = says(column, f"{words.GATE}|{words.PLACE}|{words.ORIGIN}|{words.DESTINATION}")
        return len(set(starts.values())) >= 8 and max(starts.values()) < LATEST_UNNAMED_HOUR * 3600 and not is_code
    return len(texts) <= 12 and (
        (len(texts) > 1 and most(profile, column, band_start)) or says(column, f"{words.HOUR}|time period")
    )


def _holds_day_types(profile: TableProfile, column: str) -> bool:
    if profile.distinct(column) > 12 or not profile.texts(column) or _names_a_count(column):
        return False
    if says(column, f"{words.PLACE}|{words.ORIGIN}|{words.DESTINATION}"):
        return False
    if column in profile.numeric:  # `Weekday` may number the days, or count their riders.
        return says(column, words.DAY_TYPE) and not np.any(profile.numbers(column) > 9)
    return says(column, words.DAY_TYPE) or most(profile, column, weekdays_in)


def _are_hours(values: np.ndarray) -> bool:
    """Stations and gates are numbered from 1, but few metros open then."""
    is_unbroken = len(values) >= 8 and np.count_nonzero(np.diff(values) > 1) <= 1
    is_service_day = is_unbroken and 18 <= values[-1] <= 28 and (values[0] >= 4 or values[-1] in (23, 24))
    is_hhmm = len(values) >= 8 and 1000 <= values[-1] < 2900 and not np.any(values % 5) and np.all(values % 100 < 60)
    return bool(is_service_day or is_hhmm or slots_a_day(values.tolist()))


def _names_a_count(column: str) -> bool:
    return names_riders(column) or says(column, words.TOTAL)

"""When each cell was counted: at a time, or on a typical day or over a period that has no single date."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.data.errors import Ambiguous, Answer
from engine.data.timeline import DAY
from engine.ingest.cells.calendar_words import day_type_in, month_named, weekdays_in
from engine.ingest.cells.clocks import clock_starts, minutes_in
from engine.ingest.cells.dates import dates_in, find_date
from engine.ingest.cells.periods import ROMAN, Period, find_period, months_from, name_of, parse_period
from engine.ingest.cells.terms import says
from engine.ingest.cells.times import read_clocks, read_times
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.column_map import TIME_ROLES
from engine.ingest.columns.profile import group_numbers
from engine.ingest.counts.melting import Cells
from engine.ingest.formats.table import Table, first_line, texts_in
from engine.ingest.ledger import Ledger
from engine.ingest.options import ImportOptions

UTC_OFFSET = r":\d\d:\d\d(?:\.\d+)? ?([-+]\d\d(?::?\d\d)?)$"
HALF_A_DAY = np.timedelta64(12, "h")


def read_when(cells: Cells, count_names: list[str], options: ImportOptions, ledger: Ledger) -> None:
    """Replaces the keys among `TIME_ROLES` by `time`; or, with no dates, by `period`, `day_type` and `clock`."""
    table = ledger.table
    _join_parts(cells, table)
    is_average = options.counts_are == "average" or any(says(name, words.AVERAGE) for name in count_names)
    if not {"time", "date", "period", "day_type"} & set(cells.keys) and (stated := _stated_date(table, is_average)):
        cells.keys["date"] = pd.Categorical([stated]).repeat(len(cells.keys))
    when = {}
    if {"time", "date"} & set(cells.keys):
        times = _times(cells, options, ledger)
        when = _as_periods(times, cells, options, table) or _as_average_week(times, is_average) or {"time": times}
    if "time" not in when:
        when = _labels(cells, table) | when
    if "time" in when and "hour" in cells.keys:  # Bands that have no clock times are summed by day.
        cells.keys["split hour"] = cells.keys["hour"]
        cells.sources["split hour"] = cells.sources.get("hour", "the parts of the day")
    cells.keys = cells.keys.drop(columns=list(TIME_ROLES), errors="ignore").assign(**when)


def _join_parts(cells: Cells, table: Table) -> None:
    """A year, month and day become a date, and those without a day a period. A title may give the year or month."""
    keys = cells.keys
    if {"hour", "minute"} <= set(keys):
        keys["hour"] = _spelled(keys, ["hour", "minute"], lambda hour, minute: f"{_figures(hour)}:{minute:0>2}")
    if {"time", "date"} & set(keys) or not (
        parts := [part for part in ("period", "year", "quarter", "month", "day") if part in keys]
    ):
        return
    stated = parse_period(find_period(table.captions))
    issued = next((dates[0][0] for dates in map(dates_in, table.captions) if len(dates) == 1), None)

    def spell(*texts: str) -> str:
        given = dict(zip(parts, texts, strict=True))
        period = parse_period(given.get("period") or given.get("year") or "") or stated
        month = _month(given.get("month", ""))
        if issued and isinstance(month, int) and period is stated:  # A file that is dated has no later months.
            period = months_from(issued.year - (month > issued.month), 1, 12)
        if period and "day" in given and (month or period.first.month == period.last.month):
            return f"{period.first.year}-{month or period.first.month}-{_figures(given['day'])}"
        if period and month:
            return f"{period.first.year}-{month:0>2}"
        if period and "quarter" in given:
            return f"{period.first.year} Q{_figures(given['quarter'])}"
        return " ".join(texts)

    keys["date" if "day" in parts else "period"] = spelled = _spelled(keys, parts, spell)
    if "day" in parts:
        if not any(dates_in(text) for text in texts_in(spelled)):
            raise table.error(
                "it has days of the month, but no year or no month. Put them in its title or its file's name."
            )
        is_no_date = ~spelled.isin([text for text in texts_in(spelled) if dates_in(text)])
        cells.keep(~(is_no_date & ~(cells.values > 0).any(axis=1)).to_numpy())  # Such as 30 February.


def _month(text: str) -> int | str:
    """Its number, or else the text."""
    figures = _figures(text)
    return int(figures) if figures.isdecimal() else (text and month_named(text)) or text


def _figures(text: str) -> str:
    """`3` from `3月`, `3.0` or `III квартал`."""
    number = re.search(r"\d+", text)
    return str(int(number[0])) if number else ROMAN.get(text.lower().partition(" ")[0], text)


def _spelled(keys: pd.DataFrame, parts: list[str], spell: Callable[..., str]) -> pd.Series:
    groups = group_numbers(keys, parts)
    texts = [spell(*cells) for cells in keys[parts].iloc[np.unique(groups, return_index=True)[1]].to_numpy().tolist()]
    return pd.Series(pd.Categorical(texts, list(dict.fromkeys(texts))).take(groups), keys.index)


def _stated_date(table: Table, is_average: bool) -> str | None:
    """The date in a title or in the name of a sheet or file, unless they speak of a longer time or of a type of day."""
    is_typical = any(len(weekdays_in(day_type_in(text))) > 1 or says(text, words.AVERAGE) for text in table.captions)
    is_longer = any(len(dates_in(text)) > 1 or says(text, words.LONG_PERIOD) for text in table.captions)
    return None if is_average or is_typical or is_longer else next(filter(None, map(find_date, table.captions)), None)


def _times(cells: Cells, options: ImportOptions, ledger: Ledger) -> pd.Series:
    table, keys = ledger.table, cells.keys
    role = "time" if "time" in keys else "date"
    for needed in (role, "hour"):
        if needed in keys and (is_empty := keys[needed] == "").any():
            raise no_key(table, first_line(is_empty), needed, cells.sources.get(needed))
    has_hours = "hour" in keys and _are_equal_intervals(list(keys["hour"].unique()))
    if role == "date" and has_hours:
        # A service date may be written as a moment in UTC, whose clock time means nothing.
        dates = cells.key("date").map(lambda text: find_date(text) or text).astype("category")
        times = read_times(table, dates, options).dt.normalize()
    else:
        times = read_times(table, cells.key(role), options)
        _keep_offsets_apart(cells, role)
    if has_hours:
        clocks = read_clocks(table, cells.key("hour")).to_numpy()
        is_midnight = (times == times.dt.normalize()).all()
        times += _on_calendar(clocks, times.to_numpy(), cells, options) if is_midnight else np.timedelta64(0, "s")
        del keys["hour"]
    return times


def _keep_offsets_apart(cells: Cells, role: str) -> None:
    """The hour that the clocks repeat has two offsets from UTC, so its two counts are never copies."""
    texts = texts_in(cells.keys[role])
    offsets = texts.str.extract(UTC_OFFSET, expand=False).fillna("")
    if offsets.nunique() > 1:
        cells.keys["split offset"] = cells.keys[role].map(dict(zip(texts, offsets, strict=True))).astype("category")


def no_key(table: Table, line: int, role: str, column: str | None) -> Exception:
    """The error for a count whose row does not say when or where."""
    return table.error(f"line {line} has a count but no {role} in column '{column}'. Fill it in, or delete the row.")


def _are_equal_intervals(labels: list[str]) -> bool:
    starts = clock_starts(labels)
    lengths = [length for label in starts if (length := minutes_in(label))]
    is_even = len(set(lengths)) <= 1 or max(map(lengths.count, set(lengths))) >= 0.8 * len(lengths)
    return len(starts) > len(labels) / 2 and is_even


def _on_calendar(clocks: np.ndarray, dates: np.ndarray, cells: Cells, options: ImportOptions) -> np.ndarray:
    """After a service date's 23:00, its 00:00 is on the next date. The order of its hours shows that, or its name."""
    in_order = pd.DataFrame({"date": dates, "clock": clocks}).drop_duplicates()
    by_date = in_order.groupby("date")["clock"]
    is_wrap = by_date.diff() < -HALF_A_DAY
    wraps = is_wrap.groupby(in_order["date"]).sum()
    mostly_rises = (by_date.diff().dropna() > np.timedelta64(0)).mean() > 0.4
    if (wraps == 1).mean() > 0.5 and mostly_rises:
        after_midnight = in_order["clock"][is_wrap.groupby(in_order["date"]).cummax()]
        first = by_date.first()[wraps == 1].min()
        is_next_date = (
            (clocks < first) & (clocks <= after_midnight.max())
            if first > after_midnight.min()
            else clocks < clocks.min()
        )
    elif says(cells.sources.get("date", ""), words.SERVICE_DATE):
        is_next_date = clocks < np.timedelta64(options.day_start, "m")
    else:
        return clocks
    return clocks + is_next_date * np.timedelta64(1, "D")


def _as_periods(times: pd.Series, cells: Cells, options: ImportOptions, table: Table) -> dict[str, pd.Series]:
    """Dates that only mark months, years or weeks, as the labels of those. Otherwise nothing."""
    codes, distinct = pd.factorize(times, sort=True)
    dates = distinct.normalize().unique()
    if "until" in cells.keys:
        ends = read_times(table, cells.key("until"), options)
        spans = pd.DataFrame({"first": times.dt.date, "last": ends.dt.date}).astype("category")
        return {"period": _spelled(spans, ["first", "last"], lambda *span: name_of(Period(*span)))} | _clocks(times)
    if options.interval == DAY or (len(dates) < 2 and not options.counts_are and "day_type" not in cells.keys):
        return {}
    days_apart = int(np.diff(dates).min() / np.timedelta64(1, "D")) if len(dates) > 1 else 31
    is_monthly = days_apart >= 28 and (dates.is_month_start.all() or dates.is_month_end.all())
    if is_monthly and (
        (len(distinct) == len(dates) and (distinct == dates).all()) or len(dates) > 2 or "day_type" in cells.keys
    ):
        months = 12 if days_apart >= 365 else 3 if days_apart >= 89 and len(dates) > 2 else 1
        first = distinct if dates.is_month_start.all() else distinct + pd.offsets.MonthBegin(-months)
        periods = [months_from(start.year, start.month, months) for start in first]
    elif days_apart >= 7 and len(dates) > 3 and len(distinct) == len(dates) and (distinct == dates).all():
        if not options.counts_are:
            raise _daily_or_weekly(table)
        periods = [Period(day.date(), (day + pd.Timedelta(days=days_apart - 1)).date()) for day in distinct]
    else:
        return {}
    return {"period": _labelled(list(map(name_of, periods)), codes, times.index)} | _clocks(times)


def _as_average_week(times: pd.Series, is_average: bool) -> dict[str, pd.Series]:
    """Averages that are dated with one week of each month stand for that month's weekdays."""
    if not is_average:
        return {}
    codes, distinct = pd.factorize(times, sort=True)
    dates = distinct.normalize().unique()
    if len(dates) < 7 or pd.Series(1, dates).groupby([dates.year, dates.month]).sum().max() != 7:
        return {}
    labels = {"period": distinct.strftime("%B %Y"), "day_type": distinct.day_name()}
    return {key: _labelled(list(texts), codes, times.index) for key, texts in labels.items()} | _clocks(times)


def _clocks(times: pd.Series) -> dict[str, pd.Series]:
    codes, distinct = pd.factorize(times - times.dt.normalize(), sort=True)
    clocks = [f"{seconds // 3600:02.0f}:{seconds // 60 % 60:02.0f}" for seconds in distinct.total_seconds()]
    return {"clock": _labelled(clocks, codes, times.index)} if len(clocks) > 1 else {}


def _labelled(labels: list[str], codes: np.ndarray, lines: pd.Index) -> pd.Series:
    return pd.Series(pd.Categorical(labels, list(dict.fromkeys(labels))).take(codes), lines)


def _labels(cells: Cells, table: Table) -> dict[str, pd.Series]:
    """In the file's own words. What its columns leave unsaid, its titles may say."""
    stated = {
        "period": find_period(table.captions),
        "day_type": next(filter(None, map(day_type_in, table.captions)), ""),
        "hour": "",
    }
    everywhere = np.zeros(len(cells.keys), int)
    labels = {
        role: cells.keys[role] if role in cells.keys else _labelled([text], everywhere, cells.keys.index)
        for role, text in stated.items()
    }
    return {"period": labels["period"], "day_type": labels["day_type"], "clock": labels["hour"]}


def _daily_or_weekly(table: Table) -> Ambiguous:
    answers = [
        Answer("Each count is one day's", ("--interval", "1d")),
        Answer("Each is a sum until the next date", ("--counts-are", "sum")),
        Answer("Each is an average day until the next date", ("--counts-are", "average")),
    ]
    return Ambiguous(table.name, "its dates are a week or more apart.", option="interval", answers=answers)

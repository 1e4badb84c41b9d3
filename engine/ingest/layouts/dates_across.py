"""A column for each date, or for each day of a month: `station, hour, 2026-03-02, 2026-03-03`."""

import re

import pandas as pd

from engine.ingest.cells.dates import new_years_passed, parse_moment
from engine.ingest.cells.periods import find_period, parse_period
from engine.ingest.columns.column_map import ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.layouts.layout import (
    Layout,
    headings,
    split_heading,
    tagged_keys,
    with_counts_across,
    with_tags_read,
)

DAY_OF_MONTH = re.compile(r"(?:d|day|d[ií]a)?[ _]?(\d\d?)[日일]?", re.I)
SHORTEST_MONTH = 28


def detect(profile: TableProfile) -> ColumnMap | None:
    if not (splits := _dates(profile) or _days(profile)):
        return None
    columns = with_counts_across(profile, list(splits))
    if _dates(profile):
        columns.leave_out(
            [name for name in columns.having("time", "date") if name not in profile.given],
            "the headings give the dates",
        )
    elif columns.first("time", "date"):
        return None
    return with_tags_read(profile, columns, splits)


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    dates = _dates(profile)
    return tagged_keys("time" if dates else "day", columns, dates or _days(profile))


def _dates(profile: TableProfile) -> dict[str, tuple[str, str]]:
    """Each heading's date and its tag. A date with no year takes that of the title."""
    names = headings(profile)
    dates = {
        name: split for name in names if (split := split_heading(name, lambda text: parse_moment(text, serials=False)))
    }
    if dates or not (period := parse_period(find_period(profile.table.captions))):
        return dates
    spellings = ("{name}-{year}", "{year}年{name}", "{year}년 {name}")
    for spelling in spellings:
        completed = {name: spelling.format(name=name.rstrip("."), year=period.first.year) for name in names}
        moments = {name: moment for name, text in completed.items() if (moment := parse_moment(text, serials=False))}
        days = pd.Series([moment.day_first or moment.month_first for moment in moments.values()], dtype="M8[s]")
        steps = days.diff().dt.days
        if len(days) >= SHORTEST_MONTH or (steps == 1).sum() >= max(len(days) / 2, 2):
            years = [period.first.year + passed for passed in new_years_passed(days.dt.month.tolist())]
            return {
                name: (spelling.format(name=name.rstrip("."), year=year), "")
                for name, year in zip(moments, years, strict=True)
            }
    return {}


def _days(profile: TableProfile) -> dict[str, tuple[str, str]]:
    splits = {name: split for name in headings(profile) if (split := split_heading(name, DAY_OF_MONTH.fullmatch))}
    days = {name: (re.sub(r"\D", "", day), tag) for name, (day, tag) in splits.items()}
    numbers = {int(day) for day, _ in days.values()}
    return days if set(range(1, SHORTEST_MONTH + 1)) <= numbers <= set(range(1, 32)) else {}


LAYOUT = Layout("dates-across", detect, read)

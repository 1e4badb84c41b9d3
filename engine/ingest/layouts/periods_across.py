"""A column for each month, quarter or year: `station, 2024, 2025`, or `year, station, Jan, Feb`."""

import re

import pandas as pd

from engine.ingest.cells.calendar_words import month_named
from engine.ingest.cells.periods import parse_period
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

FEWEST_MONTHS = 3


def detect(profile: TableProfile) -> ColumnMap | None:
    role, splits = _periods(profile)
    if not splits:
        return None
    columns = with_counts_across(profile, list(splits))
    if columns.first("time", "date", "period", role):
        return None
    return with_tags_read(profile, columns, splits)


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    role, splits = _periods(profile)
    are_years = all(len(key) == 4 for key, _ in splits.values())
    return tagged_keys("year" if role == "period" and are_years else role, columns, splits)


def _periods(profile: TableProfile) -> tuple[str, dict[str, tuple[str, str]]]:
    """The role that the headings play, and each one's key and tag. Years beside months are only their totals."""
    names = headings(profile)
    if len(names) >= FEWEST_MONTHS and not any(
        profile.holds[name].name in ("DATE", "MOMENT") for name in profile.holds
    ):
        months = {name: split for name in names if (split := split_heading(name, _is_month))}
        months = {name: split for name, split in months.items() if not split[1] or not split[0].isdecimal()}
        distinct = {month for month, _ in months.values()}
        if len(distinct) >= (12 if any(map(str.isdecimal, distinct)) else FEWEST_MONTHS):
            return "month", months
    # A year's column is often called its total.
    periods = {
        name: split for name in headings(profile, with_totals=True) if (split := split_heading(name, parse_period))
    }
    spans = {name: span for name, (key, _) in periods.items() if (span := parse_period(key))}
    days = {name: (span.last - span.first).days for name, span in spans.items()}
    shortest = {name: split for name, split in periods.items() if days[name] < 2 * min(days.values())}
    is_plain = any(not tag for _, tag in shortest.values())
    return "period", shortest if len({key for key, _ in shortest.values()}) > 1 or is_plain else {}


def _is_month(text: str) -> bool:
    return bool(re.fullmatch("0?[1-9]|1[012]", text) or month_named(text))


LAYOUT = Layout("periods-across", detect, read)

"""A column for each hour or named part of the day, perhaps in both directions: `date, station, 05:00, 06:00`."""

import re

import numpy as np
import pandas as pd

from engine.data import words as phrases
from engine.ingest.cells.clocks import band_start, clock_starts, parse_clock
from engine.ingest.cells.periods import parse_period
from engine.ingest.cells.terms import says
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import split_direction
from engine.ingest.columns.column_map import COUNT_ROLES, PLACE_ROLES, ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.layouts.layout import (
    Layout,
    headings,
    split_heading,
    tagged_keys,
    with_counts_across,
    with_tags_read,
)

NUMBERED_THING = (
    f"{words.LINE}|{words.PLACE}|{words.GATE}|{words.TICKET}|{words.DAY}|{words.MONTH}|{words.WEEK}|column|q"
)


def detect(profile: TableProfile) -> ColumnMap | None:
    hours = _hours(profile)
    if len({hour for hour, _ in hours.values()}) < 2 or all(parse_period(hour) for hour, _ in hours.values()):
        return None
    peaks = [name for name in headings(profile) if name not in hours and band_start(name)]
    columns = with_counts_across(profile, list(hours), dict.fromkeys(peaks, "total"), takes_any_part=True)
    if columns.first("time", "hour"):
        return None
    # Bare numbers could also number stations, or the days of a month.
    if all(hour.isdecimal() for hour, _ in hours.values()):
        numbers = {int(hour) for hour, _ in hours.values()}
        is_whole_day = min(numbers) != 1 and 18 <= max(numbers) <= 28
        if not (is_whole_day or columns.first(*PLACE_ROLES)) or (
            min(numbers) == 1 and max(numbers) != 24 and not columns.first("date")
        ):
            return None
    return with_tags_read(profile, columns, hours)


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    """A column that only a total showed to be a count is for the time before the first, or after the last."""
    hours, names = _hours(profile), columns.having(*COUNT_ROLES)
    starts = clock_starts([hours[name][0] for name in names if name in hours])
    if len(in_order := list(dict.fromkeys(starts.values()))) > 1:
        step = in_order[1] - in_order[0]
        for name, start in ((names[0], in_order[0] - step), (names[-1], in_order[-1] + step)):
            hours.setdefault(name, (phrases.clock(start // 60), ""))
    return tagged_keys("hour", columns, _on_a_24_hour_clock(hours))


def _on_a_24_hour_clock(hours: dict[str, tuple[str, str]]) -> dict[str, tuple[str, str]]:
    """In `11-12, 12-1, 1-2` the afternoon has no pm. Under a tag such as `until`, each time is its hour's end."""
    labels = list(dict.fromkeys(label for label, _ in hours.values()))
    starts = clock_starts(labels)
    if len(starts) < max(len(labels), 3):
        return hours
    seconds = np.array([starts[label] for label in labels])
    if all(says(tag, f"{words.END}|he") for _, tag in hours.values()):
        seconds -= seconds[1] - seconds[0]
    elif seconds.max() < 13 * 3600 and (np.diff(seconds) < 0).any():
        seconds = seconds[0] + np.concatenate([[0], (np.diff(seconds) % (12 * 3600)).cumsum()])
    else:
        return hours
    clocks = {label: phrases.clock(int(start) // 60) for label, start in zip(labels, seconds, strict=True)}
    return {name: (clocks[label], tag) for name, (label, tag) in hours.items()}


def _hours(profile: TableProfile) -> dict[str, tuple[str, str]]:
    """Each heading's time of day and its tag. Named bands count only where there are no clock times for them to sum."""
    names = headings(profile)
    splits = {
        name: split for name in names if (split := split_heading(name, lambda text: parse_clock(text) is not None))
    }
    splits = {name: split for name, split in splits.items() if not says(split[1], NUMBERED_THING) or ":" in split[0]}
    if len(splits) < 2:
        return _bands(names)
    tags = pd.Series([tag for _, tag in splits.values()]).value_counts()
    usual_tags = [tag for tag in tags.index[tags > 1] if tag]
    if not usual_tags and "" not in tags:
        return _bands(names)
    # `Before 06:00` splits into a tag and an hour, but it is one label, and its place among the others gives its time.
    labels = {
        name: splits[name] if name in splits and splits[name][1] in ("", *usual_tags) else _untagged(name, usual_tags)
        for name in names
    }
    starts = clock_starts(list(dict.fromkeys(label for label, _ in labels.values())))
    return {name: split for name, split in labels.items() if split[0] in starts}


def _untagged(heading: str, tags: list[str]) -> tuple[str, str]:
    tag = next((tag for tag in tags if tag in heading), "")
    return heading.replace(tag, "").strip(" _()") if tag else heading, tag


def _bands(names: list[str]) -> dict[str, tuple[str, str]]:
    splits = {name: split_direction(name) for name in names if band_start(name) and not re.search(r"\d{4}", name)}
    is_most = len(splits) >= 2 and len(splits) >= len([name for name in names if not says(name, words.CODE)]) / 2
    return (
        {name: (band, name.replace(band, "").strip(" _()-")) for name, (band, _) in splits.items()} if is_most else {}
    )


LAYOUT = Layout("hours-across", detect, read)

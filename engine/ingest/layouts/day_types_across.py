"""A column for each type of day: `station, month, average weekday, average Saturday, average Sunday`."""

import pandas as pd

from engine.ingest.cells.calendar_words import day_type_in
from engine.ingest.cells.terms import is_just, plain
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.column_map import ColumnMap
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.roles import Holds
from engine.ingest.layouts.layout import Layout, tagged_keys, with_counts_across, with_tags_read


def detect(profile: TableProfile) -> ColumnMap | None:
    splits = _day_types(profile)
    if len({day_type for day_type, _ in splits.values()}) < 2 or Holds.MOMENT in profile.holds.values():
        return None
    columns = with_counts_across(profile, list(splits))
    return with_tags_read(profile, columns, splits)


def read(profile: TableProfile, columns: ColumnMap) -> pd.DataFrame:
    return tagged_keys("day_type", columns, _day_types(profile))


def _day_types(profile: TableProfile) -> dict[str, tuple[str, str]]:
    """Each heading's type of day, and the words that it shares with other headings as its tag."""
    names = [name for name in profile.numeric if profile.given.get(name, "count") in ("count", "entries", "exits")]
    unexplained = [name for name in names if not is_just(name, f"{words.ENTRY}|{words.EXIT}|{words.RIDERS}")]
    if len(unexplained) < 2:
        return {}
    day_types = {name: day_type for name in unexplained if (day_type := day_type_in(name))}
    if len(day_types) < len(names) / 4:
        return {}
    others = {name: [word for word in plain(name).split() if not day_type_in(word)] for name in day_types}
    shared = pd.Series([word for own in others.values() for word in own]).value_counts().loc[lambda count: count > 1]
    return {name: (day_types[name], " ".join(word for word in others[name] if word in shared)) for name in day_types}


LAYOUT = Layout("day-types-across", detect, read)

"""What a layout is, and the steps that the layouts share."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.ingest.cells.terms import says
from engine.ingest.columns import questions
from engine.ingest.columns import vocabulary as words
from engine.ingest.columns.actions import TARGET_OF_ACTION, direction_of, known_action, names_riders
from engine.ingest.columns.column_map import COUNT_ROLES, PLACE_ROLES, ColumnMap
from engine.ingest.columns.measures import leave_out_other_numbers, named_as_no_count
from engine.ingest.columns.profile import TableProfile
from engine.ingest.columns.riders import are_balanced, are_tickets
from engine.ingest.columns.roles import is_total, is_unnamed
from engine.ingest.columns.row_keys import find_row_keys
from engine.ingest.columns.total_columns import find_total_columns, is_bare_total


@dataclass(frozen=True)
class Layout:
    """One shape of a table of counts."""

    name: str
    detect: Callable[[TableProfile], ColumnMap | None]
    """What each column is, if the table has this shape."""
    read: Callable[[TableProfile, ColumnMap], pd.DataFrame]
    """What the heading of each column of counts says: a row for each such column, and a column for each role."""


def headings(profile: TableProfile, *, with_totals: bool = False) -> list[str]:
    """The columns that may hold counts under a heading that says when or where."""
    return [
        name
        for name in profile.with_numbers
        if profile.given.get(name, "count") in COUNT_ROLES
        and not is_unnamed(name)
        and (with_totals or not is_total(name))
        and not named_as_no_count(name)
    ]


def surveyed(profile: TableProfile, counts: list[str], settled: dict[str, str] | None = None) -> ColumnMap:
    """The keys, the totals, and the numbers that are no counts. The columns that stay free may count riders."""
    key = (tuple(counts), tuple((settled or {}).items()))
    if key not in profile.surveys:
        profile.surveys[key] = columns = find_row_keys(profile, counts, settled)
        leave_out_other_numbers(profile, columns)
        find_total_columns(profile, columns)
    return profile.surveys[key].copy()


def with_counts_across(
    profile: TableProfile, counts: list[str], settled: dict[str, str] | None = None, *, takes_any_part: bool = False
) -> ColumnMap:
    """For a layout whose `counts` are known by their headings. Any other column that may count riders is asked about.

    With `takes_any_part`, one that a total adds to the `counts` is among them, whatever its heading.
    """
    columns = surveyed(profile, counts, settled)
    columns.assign("total", [name for name in columns.totals if name not in profile.given])
    columns.assign("total", [name for name in columns.free if says(name, words.TOTAL) or is_total(name)])
    if takes_any_part:
        whole = [total.parts for total in columns.totals.values() if set(counts) & set(total.parts)]
        columns.assign("count", [name for name in columns.free if any(name in parts for parts in whole)])
    columns.leave_out([name for name in columns.free if not np.any(profile.numbers(name) > 0)], "empty")
    places = columns.having(*PLACE_ROLES)
    before_counts = columns.names[: columns.names.index(counts[0])]
    before_places = columns.names[: columns.names.index(places[-1])] if places else []
    codes = [name for name in before_counts if name in before_places or _is_code(profile, name)]
    columns.leave_out([name for name in codes if name in columns.free], "a code")
    if columns.free and not set(counts) & set(profile.given):
        columns.questions.append(questions.more_riders(profile.table, columns.free))
    columns.leave_out(columns.free, "its heading names no time")
    return columns


def split_heading(heading: str, is_key: Callable[[str], object]) -> tuple[str, str] | None:
    """`08:00 In` as its key and its tag, which is empty if the whole heading is the key. A tag has no digits."""
    if is_key(heading):
        return heading, ""
    cuts = [(heading[: gap.start()], heading[gap.end() :]) for gap in re.finditer(r"[ _(]+|(?<=\D)-(?=\D)", heading)]
    splits = sorted([*cuts, *((key, tag) for tag, key in cuts)], key=lambda split: len(split[1]))
    fitting = ((key, tag.strip("() ")) for key, tag in splits if not re.search(r"\d", tag) and is_key(key))
    return next(fitting, None)


def with_tags_read(profile: TableProfile, columns: ColumnMap, splits: dict[str, tuple[str, str]]) -> ColumnMap:
    """Gives each column of counts the direction that its tag names. Tags that nothing explains are asked about."""
    tags = {name: tag for name, (_, tag) in splits.items()}
    counts = [name for name in columns.having("count") if name in tags and name not in profile.given]
    sums: dict[str, float] = {}
    for name in counts:
        tag = tags[name]
        said = known_action(tag, profile.options) if profile.options.values else None
        if said == "other":
            columns.leave_out([name], "not wanted")
        elif target := TARGET_OF_ACTION.get(said or "") or direction_of(tag):
            columns.assign(target, [name])
        elif is_bare_total(tag) and name in columns.totals:
            columns.assign("total", [name])
        else:
            sums[tag] = sums.get(tag, 0) + profile.sum(name)
    keys = [splits[name][0] for name in counts if tags[name] in sums]
    is_divided = len(set(keys)) < len(keys)
    is_beside_directions = bool(sums and columns.first("entries", "exits"))
    if (
        is_divided
        and len(sums) == 2
        and are_balanced(*sums.values())
        and not are_tickets(list(sums))
        and not any(map(names_riders, sums))
    ):
        columns.questions.append(questions.which_directions(profile.table, None, list(sums), "split"))
    elif is_beside_directions and not (columns.first("entries") and columns.first("exits")):
        columns.questions.append(questions.more_riders(profile.table, [name for name in counts if tags[name] in sums]))
    elif is_beside_directions:
        columns.leave_out([name for name in counts if tags[name] in sums], "another column counts the riders")
    elif is_divided and len(sums) > 1 and (not are_tickets(list(sums)) or any(map(is_bare_total, sums))):
        columns.questions.append(questions.which_tag(profile.table, list(sums)))
    return columns


def tagged_keys(role: str, columns: ColumnMap, splits: dict[str, tuple[str, str]]) -> pd.DataFrame:
    """What `Layout.read` returns, for headings that `split_heading` has divided."""
    names = columns.having(*COUNT_ROLES)
    if unread := [name for name in names if name not in splits]:
        splits = splits | {name: (name, "") for name in unread}
    keys = pd.DataFrame([splits[name] for name in names], names, [role, "split"])
    tags_by_role = keys["split"].groupby([columns.roles[name] for name in names]).nunique()
    if tags_by_role.max() == 1:
        return keys.drop(columns="split")
    return keys.rename(columns={"split": "ticket"}) if are_tickets(list(keys["split"].unique())) else keys


def _is_code(profile: TableProfile, column: str) -> bool:
    """Of a table with a row for each station: one of its own on every row, all of one length."""
    return len({len(text) for text in profile.texts(column)}) == 1 and not profile.repeats(column)


def by_standard(profile: TableProfile, roles: dict[str, str]) -> ColumnMap:
    """For a table whose columns a specification names. An optional one may be absent or empty."""
    present = {name: role for name, role in roles.items() if name in profile.holds and name not in profile.empty}
    kept = {name: role for name, role in present.items() if role == "split" or role not in profile.given.values()}
    columns = ColumnMap(profile.table.columns, kept | profile.given)
    columns.leave_out([*columns.free, *columns.having("ignore")], "the standard says that it is something else")
    return columns

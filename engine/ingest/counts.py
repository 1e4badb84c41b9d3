"""Reads a table of counts or OD, in any layout, as one record for each cell."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.errors import Ambiguous, TooLarge
from engine.data.output import FORMULA_START
from engine.data.panel import STATE_NAMES, State
from engine.ingest import counters, intervals
from engine.ingest.layout import COUNT_ROLES, Layout
from engine.ingest.ledger import Ledger, open_ledger
from engine.ingest.numbers import is_blank, is_number, read_numbers
from engine.ingest.options import ImportOptions
from engine.ingest.roles import is_unnamed
from engine.ingest.spelling import parse_moment
from engine.ingest.table import Table, convert, first_line, texts_in
from engine.ingest.times import read_clocks, read_times, repeated_by_clock_change, zones_to_try
from engine.ingest.totals import check_total_columns, set_aside_total_rows
from engine.ingest.vocabulary import known_action, split_direction, which_action

MAX_STATIONS = 3000
TARGET_OF_ACTION = {"entry": "entries", "exit": "exits", "bus": "transfers"}


@dataclass
class Counts:
    """What one table says about one target."""

    target: str
    records: pd.DataFrame
    """Columns `time`, the series' own, `value` and `state`, indexed by line. Each cell once."""
    interval: int
    ledger: Ledger
    is_from_taps: bool = False

    @property
    def series(self) -> list[str]:
        return intervals.series_of(self.records)


def read_counts(table: Table, layout: Layout, options: ImportOptions) -> list[Counts]:
    if twice := [name for name in layout.counts if f"{name} (2)" in table.columns]:
        raise table.error(f"two columns are called '{twice[0]}'. Give each a name of its own, such as '08:00 exits'.")
    rows, ledger = open_ledger(table, layout.roles)
    rows = ledger.set_aside(rows, _is_remark(rows, layout), "remark with no count")
    values = read_numbers(table, rows[layout.counts + layout.totals], options.decimal, riders=True)
    details = _detail_columns(rows, layout)
    labels = [column for role, column in layout.roles.items() if role not in (*COUNT_ROLES, "state")]
    rows = set_aside_total_rows(rows, values[layout.counts], labels + details, ledger)
    if rows.empty:
        raise table.error("it has no counts but totals and remarks. Export the counts of each station.")
    values = values.loc[rows.index] if len(rows) < len(values) else values
    for target, columns in layout.counts_by_target.items():
        totals = [name for name in layout.totals if not layout.directed or split_direction(name)[1] == target]
        check_total_columns(values, columns, totals, ledger)

    keys = _row_keys(table, rows, layout, options)
    is_copy = _copies(table, keys.join(rows[details]), values[layout.counts], options, ledger)
    keys = ledger.set_aside(keys, is_copy, "duplicate")
    rows, values = rows[~is_copy], values[~is_copy]
    if "state" in layout.roles:
        keys["state"] = _states(table, rows[layout.roles["state"]])

    found = []
    for target, records in _melt(table, keys, values, layout, options).items():
        if counters.are_cumulative(records, rows[details], table, options):
            records, interval = counters.differences(records, rows[details], ledger)
        else:
            interval = intervals.find_interval(records["time"], table, options)
            records = _sum_breakdown(records, details, ledger)
        intervals.check_dates(records["time"], table)
        found.append(Counts(target, records, interval, ledger))
    targets = words.listing("OD trips" if counts.target == "od" else counts.target for counts in found)
    ledger.holds = f"{targets} {words.per(found[0].interval)}" + f", with {layout.across} across" * bool(layout.across)
    return found


def station_names(table: Table, column: pd.Series) -> pd.Series:
    """As written, less doubled spaces and the apostrophe with which our own CSV files disarm a formula."""
    column = column.cat.remove_unused_categories()
    if len(column.cat.categories) > MAX_STATIONS:
        raise TooLarge(
            f"{table.name}: column '{column.name}' names {len(column.cat.categories):,} stations, and the "
            f"limit is {MAX_STATIONS:,}. If it is not the station column, name that with --map station=COLUMN."
        )
    tidy = (" ".join(name.replace("\0", "").split()) for name in column.cat.categories)
    names = pd.Index([unicodedata.normalize("NFC", name) for name in tidy], dtype="str")
    codes, distinct = pd.factorize(names.str.replace("^'" + FORMULA_START[1:], "", regex=True))
    return pd.Series(pd.Categorical.from_codes(codes[column.cat.codes], distinct), column.index, name=column.name)


def _states(table: Table, column: pd.Series) -> pd.Series:
    """As `export` and `repair` write them. A repaired value never passes for a count."""
    codes = {name: code for code, name in enumerate(STATE_NAMES)}
    states = convert(column, lambda text: codes.get(text.lower(), -1), "int8", State.OBSERVED)
    if (unknown := states < 0).any():
        raise table.error(
            f"line {first_line(unknown)} has an unknown state in column '{column.name}'. "
            f"Write one of {', '.join(STATE_NAMES)}."
        )
    return states


def _is_remark(rows: pd.DataFrame, layout: Layout) -> pd.Series:
    """A footnote or a heading: no count, and it does not say both when and where."""
    counts = layout.counts + layout.totals
    no_count = pd.Series(True, rows.index)
    for column in counts:
        no_count &= convert(rows[column], lambda text: not is_number(text), "bool", True)
    if not no_count.any():
        return no_count
    suspects, incomplete = rows[no_count], pd.Series(False, rows.index[no_count])
    for role, column in layout.roles.items():
        if role in ("time", "date"):
            incomplete |= convert(suspects[column], lambda text: not parse_moment(text), "bool", True)
        elif role in ("station", "origin", "destination"):
            incomplete |= suspects[column] == ""
    if layout.across == "dates":  # There a heading looks like a station without counts, but for its colon.
        blank = suspects[counts].map(is_blank).all(axis=1)
        incomplete |= blank & suspects.iloc[:, 0].str.contains(":")
    return incomplete.reindex(rows.index, fill_value=False)


def _detail_columns(rows: pd.DataFrame, layout: Layout) -> list[str]:
    """Further columns that may split a count, such as a gate or a ticket type. A row number does not."""
    taken = {*layout.roles.values(), *layout.counts, *layout.totals}
    spare = [column for column in rows if column not in taken and not is_unnamed(column)]
    return [
        column
        for column in spare
        if 1 < len(texts_in(rows[column])) + (rows[column] == "").any() <= max(len(rows) * 0.9, 20)
    ]


def _row_keys(table: Table, rows: pd.DataFrame, layout: Layout, options: ImportOptions) -> pd.DataFrame:
    """What each row says of when, where and which direction."""
    roles, keys = layout.roles, pd.DataFrame(index=rows.index)
    when = ["time"] if "time" in roles else ["date", "hour"]
    for role in (*when, *layout.series, "action"):
        if role in roles and (empty := rows[roles[role]] == "").any():
            raise table.error(
                f"line {first_line(empty)} has a count but no {role} in column '{roles[role]}'. "
                "Fill it in, or delete the row."
            )
    if column := roles.get("time") or roles.get("date"):
        keys["time"] = read_times(table, rows[column], options)
    elif layout.stated_date:
        keys["time"] = read_times(table, pd.Series([layout.stated_date], dtype="category"), options)[0]
    else:
        keys["time"] = np.datetime64(0, "s")  # The columns' names add the date.
    if "hour" in roles and (keys["time"] == keys["time"].dt.normalize()).all():
        keys["time"] += read_clocks(table, rows[roles["hour"]])
    for role in layout.series:
        if role in roles:
            keys[role] = station_names(table, rows[roles[role]])
    if "action" in roles:
        column = rows[roles["action"]]
        actions = {code: known_action(code, options) for code in texts_in(column)}
        if layout.target == "od" or {"entries", "exits"} & set(roles):
            keys["split"] = column  # Such as northbound and southbound, which add up.
        elif unknown := [code for code, action in actions.items() if action not in TARGET_OF_ACTION]:
            raise which_action(table, roles["action"], unknown)
        else:
            keys["split"] = column
            keys["target"] = convert(column, lambda code: TARGET_OF_ACTION[actions[code] or ""], "object")
    return keys


def _copies(
    table: Table, keys: pd.DataFrame, values: pd.DataFrame, options: ImportOptions, ledger: Ledger
) -> pd.Series:
    """Rows that repeat an earlier one. Two different counts for one cell are an error."""
    is_copy = pd.Series(False, keys.index)
    shared = keys[keys.duplicated(keep=False)]
    if shared.empty:
        return is_copy
    # When clocks go back, an hour really happens twice. With no zone given, every repeat must be in it.
    for zone in zones_to_try(options.timezone):
        twice = repeated_by_clock_change(shared["time"].to_numpy(), zone)
        if twice.all() or (options.timezone and twice.any()):
            ledger.notes.append("The hour that happened twice when the clocks went back holds the riders of both.")
            shared = shared[~twice]
            break
    repeats = pd.concat([shared, values.loc[shared.index]], axis=1, ignore_index=True).duplicated()
    if (conflicts := shared[~repeats].duplicated()).any():
        line = first_line(conflicts)
        earlier = first_line((shared == shared.loc[line]).all(axis=1))
        problem = (
            f"lines {earlier} and {line} give different counts for the same time and place. Delete the wrong "
            "one, or add a column, such as the gate, that tells them apart so that they are summed."
        )
        raise Ambiguous(table.name, problem, option="columns")
    is_copy[repeats.index] = repeats
    return is_copy


def _melt(
    table: Table, keys: pd.DataFrame, values: pd.DataFrame, layout: Layout, options: ImportOptions
) -> dict[str, pd.DataFrame]:
    """Records by target."""
    keys = keys.drop(columns="split", errors="ignore")
    if layout.across is None:
        role_of = {column: role for role, column in layout.roles.items()}
        is_bare = {column: layout.target == "od" or role_of[column] == "count" for column in layout.counts}
        tables = {
            layout.target if is_bare[name] else role_of[name]: keys.assign(value=values[name]) for name in layout.counts
        }
    else:
        tables = {
            target: _melt_wide(table, keys, values[columns], layout, options)
            for target, columns in layout.counts_by_target.items()
        }
    if "target" in keys and layout.target in tables:
        tables |= dict(iter(tables.pop(layout.target).groupby("target")))
    for records in tables.values():
        state = records["state"] if "state" in records else np.uint8(State.OBSERVED)
        unknown = records["value"].isna() & (state != State.CLOSED)
        records["state"] = np.where(unknown, State.MISSING, state).astype(np.uint8)
        records["value"] = records["value"].mask(records["state"].isin([State.MISSING, State.CLOSED]))
    return {target: records[["time", *layout.series, "value", "state"]] for target, records in tables.items()}


def _melt_wide(
    table: Table, keys: pd.DataFrame, values: pd.DataFrame, layout: Layout, options: ImportOptions
) -> pd.DataFrame:
    names = pd.Series([layout.directed.get(name, name) for name in values], dtype="category")
    if layout.across == "destinations":  # Headers are often in capitals.
        origins = {name.casefold(): name for name in keys["origin"].cat.categories}
        names = pd.Series([origins.get(name.casefold(), name) for name in names], dtype="category")
    column = np.tile(np.arange(len(names)), len(keys))
    records = keys.take(np.repeat(np.arange(len(keys)), len(names))).assign(value=values.to_numpy().ravel())
    if layout.across == "dates":
        records["time"] += (read_times(table, names, options).to_numpy() - np.datetime64(0, "s"))[column]
    elif layout.across == "hours":
        clocks = read_clocks(table, names).to_numpy()
        # In 05:00 ... 23:00, 00:00, 01:00, the last two are on the next date.
        past_midnight = np.cumsum(np.diff(clocks, prepend=clocks[0]) < np.timedelta64(-12, "h"))
        records["time"] += (clocks + past_midnight * np.timedelta64(1, "D"))[column]
    else:
        records[layout.series[-1]] = station_names(table, names).array.take(column)
    if layout.across == "destinations":
        records["value"] = records["value"].fillna(0)  # As a pivot table leaves it: nobody went there.
    return records


def _sum_breakdown(records: pd.DataFrame, details: list[str], ledger: Ledger) -> pd.DataFrame:
    cell = ["time", *intervals.series_of(records)]
    if not records.duplicated(cell).any():
        return records
    summed = intervals.sum_cells(records, needs_every_term=False)
    with_a_gap = records.loc[records["state"] == State.MISSING, cell].drop_duplicates()
    partial = len(with_a_gap) - int((summed["state"] == State.MISSING).sum())
    notes = [f"Rows for the same time and place were summed over {words.listing(details)}."] if details else []
    notes += [f"In {words.plural(partial, 'sum')}, some of those rows had no count."] if partial else []
    ledger.notes += [note for note in notes if note not in ledger.notes]
    return summed

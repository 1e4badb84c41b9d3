"""What each row of counts is about: when, where and which direction."""

import numpy as np
import pandas as pd

from engine.data.errors import Ambiguous
from engine.data.panel import STATE_NAMES, State
from engine.ingest.cells.stations import station_names
from engine.ingest.cells.times import read_clocks, read_times, repeated_by_clock_change, zones_to_try
from engine.ingest.columns.vocabulary import known_action, which_action
from engine.ingest.formats.table import Table, convert, first_line, texts_in
from engine.ingest.layouts.layout import Layout
from engine.ingest.ledger import Ledger
from engine.ingest.options import ImportOptions
from engine.ingest.rows import has_repeats

TARGET_OF_ACTION = {"entry": "entries", "exit": "exits", "bus": "transfers"}


def row_keys(table: Table, rows: pd.DataFrame, layout: Layout, options: ImportOptions) -> pd.DataFrame:
    """Columns `time` and the series' own; and, where a column gives the direction, `split` and `target`."""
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


def copies(table: Table, keys: pd.DataFrame, values: pd.DataFrame, options: ImportOptions, ledger: Ledger) -> pd.Series:
    """Rows that repeat an earlier one. Two different counts for one cell are an error."""
    is_copy = pd.Series(False, keys.index)
    if not has_repeats(keys):
        return is_copy
    shared = keys[keys.duplicated(keep=False)]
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


def states_in(table: Table, column: pd.Series) -> pd.Series:
    """As `export` and `repair` write them. A repaired value never passes for a count."""
    codes = {name: code for code, name in enumerate(STATE_NAMES)}
    states = convert(column, lambda text: codes.get(text.lower(), -1), "int8", State.OBSERVED)
    if (unknown := states < 0).any():
        raise table.error(
            f"line {first_line(unknown)} has an unknown state in column '{column.name}'. "
            f"Write one of {', '.join(STATE_NAMES)}."
        )
    return states

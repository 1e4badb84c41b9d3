"""Turns rows with several counts into one record for each count."""

import numpy as np
import pandas as pd

from engine.data.panel import State
from engine.ingest.cells.stations import station_names
from engine.ingest.cells.times import read_clocks, read_times
from engine.ingest.formats.table import Table
from engine.ingest.layouts.layout import Layout
from engine.ingest.options import ImportOptions


def melt(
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

"""From a table's cells to one record for each time and place, summed over gates, tickets and lines."""

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.panel import STATE_NAMES, State
from engine.ingest.counts.melting import CELL_KEYS, Cells
from engine.ingest.counts.records import keys_of, sum_cells
from engine.ingest.formats.table import convert, first_line
from engine.ingest.ledger import Ledger

SLIGHT_SHARE = 0.05
"""A sum is still a count if what is unknown or estimated in it is usually under this share."""


def _states_of(cells: Cells, ledger: Ledger) -> np.ndarray:
    """As `export` and `repair` write them. A repaired value never passes for a count."""
    if "state" not in cells.keys:
        return np.full(len(cells.keys), State.OBSERVED, np.uint8)
    codes = {name: code for code, name in enumerate(STATE_NAMES)}
    states = convert(cells.keys["state"], lambda text: codes.get(text.lower(), -1), "int8", State.OBSERVED)
    if (unknown := states < 0).any():
        raise ledger.table.error(
            f"line {first_line(unknown)} has an unknown state in column '{cells.sources['state']}'. "
            f"Write one of {', '.join(STATE_NAMES)}."
        )
    return states.to_numpy(np.uint8)


def as_records(cells: Cells, ledger: Ledger) -> pd.DataFrame:
    """One target's cells, with `value` and `state`. An empty count is missing, unless it is said to be closed."""
    values, states = cells.values["value"].to_numpy(), _states_of(cells, ledger)
    states = np.where(np.isnan(values) & (states != State.CLOSED), np.uint8(State.MISSING), states)
    has_no_value = (states == State.MISSING) | (states == State.CLOSED)
    keys = cells.keys[[name for name in CELL_KEYS if name in cells.keys]]
    return keys.assign(value=np.where(has_no_value, np.nan, values) if has_no_value.any() else values, state=states)


def with_zeros(records: pd.DataFrame) -> pd.DataFrame:
    """With a zero for each station at each time that it has no row for. Those are from no line of the file."""
    every = pd.MultiIndex.from_product([records[key].drop_duplicates() for key in ("time", "station")])
    absent = every.difference(pd.MultiIndex.from_frame(records[["time", "station"]])).to_frame(index=False)
    absent = absent.astype(records.dtypes[["time", "station"]].to_dict()).assign(
        value=0.0, state=np.uint8(State.OBSERVED)
    )
    return pd.concat([records, absent.set_axis(np.zeros(len(absent), int))])


def sum_parts(records: pd.DataFrame, parts: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """`parts` has the keys that divide each record's cell. A sum that lacks a gate is no whole count, so it is missing.

    A blank ticket is none of that kind.
    """
    is_blank = (records["state"] == State.MISSING).to_numpy()
    gates = [parts[name] for name in parts if name != "ticket"]
    summed = sum_cells(records, needs_every_term=False)
    if not is_blank.any() or not gates:
        return summed
    cell = records.groupby(keys_of(records), sort=False).ngroup().to_numpy()
    places = [records[name] for name in keys_of(records) if name in ("station", "origin", "destination")]
    part = pd.DataFrame({at: key.array for at, key in enumerate([*places, *gates])})
    part = part.groupby(list(part)).ngroup().to_numpy()
    by_gate = records["value"].groupby([cell, part]).sum(min_count=1)
    usual = by_gate.groupby(level=1).transform("mean")
    lacking = usual.where(by_gate.isna()).groupby(level=0).sum() / usual.groupby(level=0).sum()
    is_partial = (lacking > SLIGHT_SHARE).to_numpy() & (summed["state"] != State.MISSING).to_numpy()
    if is_partial.any():
        ledger.notes.append(
            f"{words.plural(int(is_partial.sum()), 'sum')} lacked the count of a part, such as a gate, and became "
            f"missing, with {words.count(summed['value'][is_partial].sum())} riders."
        )
    return summed.assign(
        value=summed["value"].mask(is_partial), state=summed["state"].mask(is_partial, np.uint8(State.MISSING))
    )


def with_estimates_marked(summed: pd.DataFrame, estimated: pd.DataFrame) -> pd.DataFrame:
    """A sum is repaired where withheld counts, whose records are `estimated`, make more than a slight share of it."""
    keys = keys_of(summed)
    riders = summed[keys].join(estimated.groupby(keys)["value"].sum(), on=keys)["value"].to_numpy()
    is_estimate = riders > SLIGHT_SHARE * summed["value"].to_numpy()
    return summed.assign(state=np.where(is_estimate, np.uint8(State.REPAIRED), summed["state"]))

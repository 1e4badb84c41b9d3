"""Total rows and columns: checked against the counts, and never counted."""

import numpy as np
import pandas as pd

from engine.data import words
from engine.ingest.columns.roles import is_total
from engine.ingest.formats.table import convert
from engine.ingest.ledger import Ledger

ROUNDING = 0.51


def set_aside_total_rows(rows: pd.DataFrame, values: pd.DataFrame, labels: list[str], ledger: Ledger) -> pd.DataFrame:
    """`labels` are the columns that say what a row is about."""
    says_total = pd.DataFrame({name: convert(rows[name], is_total, "bool", False) for name in labels}, rows.index)
    says_total = says_total.loc[:, ~says_total.all() | (len(rows) == 1)]  # "All" on every row splits nothing.
    marked = says_total.any(axis=1)
    if not marked.any():
        return rows
    totals, counts = values[marked].fillna(0), values[~marked].fillna(0)

    # A total may sum everything, the rows since the last total, or the rows that share its other labels.
    running = values.fillna(0).mask(marked, 0, axis=0).cumsum()[marked]
    agrees = _same(totals, counts.sum()) | _same(totals, running.diff().fillna(running))
    shared = (rows.loc[marked, says_total.columns] != "") & ~says_total[marked]
    for pattern, group in shared.groupby(list(shared.columns)):
        if keys := list(shared.columns[list(pattern)]):
            sums = counts.groupby([rows.loc[~marked, key] for key in keys]).sum()
            matching = rows.loc[group.index, keys].join(sums, on=keys)[counts.columns]
            agrees[group.index] |= _same(totals.loc[group.index], matching)
    _note(ledger, agrees, "total row")
    return ledger.set_aside(rows, marked, "total")


def check_total_columns(values: pd.DataFrame, counts: list[str], totals: list[str], ledger: Ledger) -> None:
    if totals:
        stated = values[totals[-1]].dropna()
        _note(ledger, (stated - values.loc[stated.index, counts].sum(axis=1)).abs() < ROUNDING, f"'{totals[-1]}' cell")


def _same(stated: pd.DataFrame, summed: "pd.DataFrame | pd.Series") -> pd.Series:
    return (np.abs(stated - summed) < ROUNDING).all(axis=1)


def _note(ledger: Ledger, agrees: pd.Series, what: str) -> None:
    if agrees.all():
        ledger.notes.append(f"Every {what} agrees with the counts, and none was counted again.")
    else:
        ledger.notes.append(
            f"The counts do not add up to {words.plural(int((~agrees).sum()), what)} "
            f"(line {words.listing(agrees.index[~agrees])}). The counts were used, not the totals."
        )

"""Tables that each count their own line's gates, and so each a part of an interchange."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from engine.data import words
from engine.ingest.assembly.clashes import clash
from engine.ingest.counts.records import Counts, keys_of, sum_cells

MOST_COMPARED = 12
MOST_SHARED = 0.5
"""Of either table's stations. Tables that share more are two accounts of the same gates."""


def with_interchanges_summed(parts: list[Counts], notes: list[str]) -> list[Counts]:
    """Where new tables of mostly different stations give different counts at one that they share, both count."""
    parts = list(parts)
    new = [
        at for at, part in enumerate(parts) if part.ledger.rows_read and not part.is_from_taps and part.target != "od"
    ]
    stations = {at: set(parts[at].records["station"].unique()) for at in new}
    summed_at: set[str] = set()
    for earlier, later in combinations(new, 2):
        shared = stations[earlier] & stations[later]
        if not shared or len(shared) > MOST_SHARED * min(len(stations[earlier]), len(stations[later])):
            continue
        differing = _differing(parts[earlier].records, parts[later].records, shared)
        is_moved = parts[earlier].records["station"].isin(differing)
        if is_moved.any():
            moved = parts[earlier].records[is_moved].set_axis(np.zeros(is_moved.sum(), int))
            records = pd.concat([parts[later].records, moved]).astype({"station": "category"})
            parts[earlier] = replace(parts[earlier], records=parts[earlier].records[~is_moved])
            parts[later] = replace(parts[later], records=sum_cells(records, needs_every_term=False))
            summed_at |= set(differing)
    if summed_at:
        notes.append(f"The {parts[0].target} of several tables were added up at {words.listing(sorted(summed_at))}.")
    return parts


def check_none_sums_another(parts: list[Counts]) -> None:
    """A table of lines' totals beside one of their stations has other names for the very same riders."""
    new = [part for part in parts if part.ledger.rows_read and part.target != "od" and not part.undated]
    totals = {id(part): part.records.groupby("time")["value"].sum() for part in new[:MOST_COMPARED]}
    for one, other in combinations(new[:MOST_COMPARED], 2):
        both = pd.concat([totals[id(one)], totals[id(other)]], axis=1, join="inner").to_numpy()
        is_same = len(np.unique(both)) >= 5 and np.allclose(both[:, 0], both[:, 1], rtol=1e-3)
        if is_same and one.records["station"].nunique() != other.records["station"].nunique():
            cause = f"its {other.target} add up to those of {one.ledger.table.name}, so they are the same riders."
            raise clash(other.ledger.table, one.ledger.table, cause, "Import only one of them.")


def _differing(one: pd.DataFrame, other: pd.DataFrame, stations: set[str]) -> list[str]:
    """Those of the stations at which most of the times that both tables have differ. A copy would not."""
    keys = keys_of(one)
    both = one[one["station"].isin(stations)].merge(other[other["station"].isin(stations)], on=keys).dropna()
    both = both[both["value_x"] + both["value_y"] > 0]
    differs = (both["value_x"] != both["value_y"]).groupby(both["station"]).mean()
    return list(differs.index[differs > 0.5])

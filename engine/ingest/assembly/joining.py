"""Joins the counts of every table into one table for each target."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.data.dataset import TARGETS
from engine.data.manifest import CountedBy
from engine.data.undated import Undated
from engine.ingest.assembly import grid, undated
from engine.ingest.assembly.clashes import clash
from engine.ingest.assembly.findings import Findings
from engine.ingest.assembly.interchanges import check_none_sums_another, with_interchanges_summed
from engine.ingest.counts.records import Counts
from engine.ingest.options import ImportOptions

COUNTED_BY = {"station": "each station's counts", "line": "each line's totals", "network": "the whole network's totals"}


@dataclass
class Joined:
    """By target."""

    counted_by: CountedBy
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    intervals: dict[str, int] = field(default_factory=dict)
    undated: dict[str, Undated] = field(default_factory=dict)


def join_counts(findings: Findings, options: ImportOptions) -> Joined:
    """A row none of whose counts survive goes into its ledger."""
    _check_alike(findings.counts)
    every = undated.on_shared_days(findings.counts) if findings.counts[0].undated else findings.counts
    joined = Joined(every[0].counted_by)
    lines: dict[int, list[tuple[pd.Index, pd.Index]]] = defaultdict(list)
    for target in (target for target in TARGETS if any(counts.target == target for counts in every)):
        parts = [counts for counts in every if counts.target == target]
        if parts[0].undated:
            joined.undated[target], interval = undated.meaning_of(parts)
            parts = [replace(part, interval=interval) for part in parts]
        else:
            parts = grid.to_one_interval(parts, options)
        check_none_sums_another(parts)
        parts = with_interchanges_summed(parts, findings.notes)
        records, notes = grid.without_overlap(parts)
        findings.notes += notes
        joined.intervals[target] = parts[0].interval
        if parts[0].undated:
            joined.tables[target] = undated.as_table(records)
        elif target == "od":
            joined.tables[target] = grid.od_table(records)
        else:
            joined.tables[target] = grid.station_panel(records, parts[0].interval, options).to_frame()
        for at, part in enumerate(parts):
            lines[id(part.ledger)].append((part.records.index, records.index[records["part"] == at]))
    for ledger in findings.ledgers:
        if any(len(offered) > len(kept) for offered, kept in lines[id(ledger)]):
            offered, kept = (np.concatenate(side) for side in zip(*lines[id(ledger)], strict=True))
            ledger.record(pd.Index(np.setdiff1d(offered, [0, *kept])), "also in another file")
    return joined


def _check_alike(every: list[Counts]) -> None:
    """A network's totals beside its stations' counts, or a month's beside its days', would count riders twice."""
    first = every[0]
    for other in every[1:]:
        if bool(other.undated) != bool(first.undated):
            kinds = ["counts with no dates" if counts.undated else "dated counts" for counts in (other, first)]
        elif other.counted_by != first.counted_by:
            kinds = [COUNTED_BY[counts.counted_by] for counts in (other, first)]
        else:
            continue
        cause = f"it has {kinds[0]}, and {first.ledger.table.name} has {kinds[1]}. One dataset cannot hold both."
        raise clash(other.ledger.table, first.ledger.table, cause, "Import each under a name of its own.")

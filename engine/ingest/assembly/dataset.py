"""Joins what the files held into one Dataset."""

from collections import defaultdict

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.dataset import TARGETS, Dataset
from engine.data.errors import BadRequest
from engine.ingest.assembly import grid
from engine.ingest.assembly.findings import Findings
from engine.ingest.assembly.matching import match_names, notes_on_names
from engine.ingest.assembly.placing import place_stations
from engine.ingest.assembly.stamp import find_stamp
from engine.ingest.context import public_holidays
from engine.ingest.memory import worth_remembering
from engine.ingest.options import ImportOptions

YEARS_OF_HOLIDAYS_AHEAD = 2


def assemble(findings: Findings, options: ImportOptions) -> Dataset:
    if not findings.counts:
        read_as = words.listing(f"{ledger.table.name} holds {ledger.holds}" for ledger in findings.ledgers)
        raise BadRequest(
            f"No file holds counts, OD or taps with their times: {read_as or 'there is none'}. "
            "Add one that does, or add these to a stored dataset. On the command line, --add does that."
        )
    options, lookalikes = match_names(findings, options)
    tables, intervals = _join_counts(findings, options)
    place_stations(findings)
    if options.country:
        years = pd.concat([table["time"].iloc[[0, -1]] for table in tables.values()]).dt.year
        own, findings.tables["holidays"] = (
            findings.tables.get("holidays"),
            public_holidays(options.country, years.min(), years.max() + YEARS_OF_HOLIDAYS_AHEAD),
        )
        if own is not None:
            findings.add_table("holidays", own)

    readings = [*findings.earlier_readings, *(ledger.reading() for ledger in findings.ledgers)]
    dataset = Dataset.from_tables(
        tables | findings.tables,
        intervals,
        day_start=options.day_start,
        timezone=options.timezone,
        od_inferred=findings.od_inferred,
        simulated=options.simulated or any("simulated" in reading.file.lower() for reading in readings),
        readings=readings,
        choices=worth_remembering(options, readings),
        lookalikes=lookalikes,
    )
    notes = [*findings.notes, *notes_on_names(dataset)]
    stamp = options.od_stamp or "entry"
    if (
        dataset.has("od")
        and not options.od_stamp
        and "travel_times" not in findings.tables
        and not findings.od_inferred
    ):
        stamp, evidence = find_stamp(dataset)
        notes.insert(0, evidence)
    return dataset.amended(od_stamp=stamp, notes=tuple(notes))


def _join_counts(findings: Findings, options: ImportOptions) -> tuple[dict[str, pd.DataFrame], dict[str, int]]:
    """Each target's table and interval. A row none of whose counts survive goes into its ledger."""
    tables: dict[str, pd.DataFrame] = {}
    intervals: dict[str, int] = {}
    lines: dict[int, list[tuple[pd.Index, pd.Index]]] = defaultdict(list)
    for target in (target for target in TARGETS if any(counts.target == target for counts in findings.counts)):
        parts = grid.to_one_interval([counts for counts in findings.counts if counts.target == target], options)
        (records, notes), intervals[target] = grid.without_overlap(parts), parts[0].interval
        findings.notes += notes
        tables[target] = (
            grid.od_table(records)
            if target == "od"
            else grid.station_panel(records, intervals[target], options).to_frame()
        )
        for at, part in enumerate(parts):
            lines[id(part.ledger)].append((part.records.index, records.index[records["part"] == at]))
    for ledger in findings.ledgers:
        if any(len(offered) > len(kept) for offered, kept in lines[id(ledger)]):
            offered, kept = (np.concatenate(side) for side in zip(*lines[id(ledger)], strict=True))
            ledger.record(pd.Index(np.setdiff1d(offered, [0, *kept])), "also in another file")
    return tables, intervals

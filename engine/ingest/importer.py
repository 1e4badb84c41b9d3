"""The one path from files to a Dataset, for the browser, the command and Python alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import BadRequest
from engine.data.model import Progress, Update, quiet
from engine.ingest import grid
from engine.ingest.counts import Counts, read_counts
from engine.ingest.layout import find_layout
from engine.ingest.ledger import Ledger
from engine.ingest.networks import NETWORK_ROLES, read_network
from engine.ingest.options import ImportOptions
from engine.ingest.roles import WHEN, propose, what_it_holds
from engine.ingest.sources import Source, as_file, frame_table, open_tables
from engine.ingest.stamp import find_stamp
from engine.ingest.table import Table
from engine.ingest.vocabulary import RIDERSHIP_ROLES


@dataclass
class Findings:
    """What the tables held, before it is joined."""

    counts: list[Counts] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    ledgers: list[Ledger] = field(default_factory=list)


def read_files(
    sources: Sequence[Source],
    options: ImportOptions,
    *,
    network: Source | None = None,
    progress: Progress = quiet,
) -> Dataset:
    """Nothing is stored, and no copy of a file outlives the call."""
    findings = Findings()
    with opened([*sources, *([] if network is None else [network])], options) as groups:
        _check_mapped_columns([table for group in groups for table in group], options)
        for at, group in enumerate(groups):
            for table in group:
                progress(Update(0.8 * at / len(groups), f"Reading {table.name}"))
                if at == len(sources) or _is_network(table, options):
                    findings.tables["network"], ledger = read_network(table, options)
                else:
                    counts = read_counts(table, find_layout(table, options), options)
                    findings.counts += counts
                    ledger = counts[0].ledger
                findings.ledgers.append(ledger)
    progress(Update(0.8, "Joining the files"))
    return assemble(findings, options)


@contextmanager
def opened(sources: Sequence[Source], options: ImportOptions) -> Iterator[list[list[Table]]]:
    with TemporaryDirectory(prefix="faregate-") as scratch:
        yield [
            [frame_table(source, f"DataFrame {at}")]
            if isinstance(source, pd.DataFrame)
            else open_tables(as_file(source, Path(scratch)), Path(scratch), options.encoding)
            for at, source in enumerate(sources, start=1)
        ]


def assemble(findings: Findings, options: ImportOptions) -> Dataset:
    if not findings.counts:
        raise BadRequest("None of the files holds counts or OD. Add one that does.")
    tables, intervals = dict(findings.tables), {}
    lines_used = defaultdict(list)
    for target in dict.fromkeys(counts.target for counts in findings.counts):
        parts = grid.to_one_interval(
            [counts for counts in findings.counts if counts.target == target], options
        )
        records, intervals[target] = grid.without_overlap(parts), parts[0].interval
        if target == "od":
            tables[target] = grid.od_table(records)
        else:
            tables[target] = grid.station_panel(records, intervals[target], options).to_frame()
        for at, part in enumerate(parts):
            lines_used[id(part.ledger)].append((part.records.index, records.index[records["part"] == at]))
    for ledger in findings.ledgers:
        if any(len(offered) > len(kept) for offered, kept in lines_used[id(ledger)]):
            offered, kept = (np.concatenate(lines) for lines in zip(*lines_used[id(ledger)], strict=True))
            ledger.record(pd.Index(np.setdiff1d(offered, kept)), "also in another file")

    details = {
        "day_start": options.day_start,
        "timezone": options.timezone,
        "simulated": options.simulated
        or any("simulated" in ledger.table.name.lower() for ledger in findings.ledgers),
        "readings": [ledger.reading() for ledger in findings.ledgers],
    }
    dataset = Dataset.from_tables(tables, intervals, **details)
    notes = _off_the_network(dataset)
    if dataset.has("od"):
        stamp, evidence = (options.od_stamp, "") if options.od_stamp else find_stamp(dataset)
        return dataset.amended(
            od_stamp=stamp, notes=(evidence or f"OD is stamped by {stamp} time, as you said.", *notes)
        )
    return dataset.amended(notes=tuple(notes))


def _is_network(table: Table, options: ImportOptions) -> bool:
    roles = propose(table, NETWORK_ROLES, options)
    has_dates = any(
        what_it_holds(table.sample[column]) & WHEN for column in table.columns if column not in roles.values()
    )
    return (
        {"line", "station"} <= set(roles)
        and not has_dates
        and ("seq" in roles or len(roles) == len(table.columns))
    )


def _check_mapped_columns(tables: list[Table], options: ImportOptions) -> None:
    known_roles = [*RIDERSHIP_ROLES, *NETWORK_ROLES]
    columns = {column.casefold() for table in tables for column in table.columns}
    for role, column in options.columns.items():
        if role not in known_roles:
            raise BadRequest(
                f"--map has no role '{role}'. Choose from {', '.join(dict.fromkeys(known_roles))}."
            )
        if " ".join(column.split()).casefold() not in columns:
            raise tables[0].error(f"there is no column '{column}' for --map {role}. Check its spelling.")


def _off_the_network(dataset: Dataset) -> list[str]:
    if dataset.network is None:
        return []
    counted = {name for target in dataset.station_targets for name in dataset.panel(target).names}
    strays = sorted(counted - set(dataset.network.stations))
    return [f"Not on the network, and so not on the map: {words.listing(strays)}."] if strays else []

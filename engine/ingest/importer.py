"""The one path from files to a Dataset, for the browser, the command and Python alike."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from engine.data.dataset import Dataset
from engine.data.errors import BadRequest
from engine.data.model import Progress, Update, quiet, share_of
from engine.data.scratch import scratch_folder
from engine.ingest.assembly.dataset import assemble
from engine.ingest.assembly.findings import Findings
from engine.ingest.assembly.identity import identified
from engine.ingest.assembly.stored import findings_of
from engine.ingest.columns.date_parts import with_parts_joined
from engine.ingest.columns.kinds import ROLES, is_cover_page, kind_of
from engine.ingest.context import read_context
from engine.ingest.counts.reader import read_counts
from engine.ingest.formats.sources import Source, as_file, frame_table, open_tables
from engine.ingest.formats.table import Table
from engine.ingest.layouts import nested_rows
from engine.ingest.memory import Memory
from engine.ingest.networks.gtfs.feed import is_gtfs
from engine.ingest.networks.gtfs.network import read_gtfs
from engine.ingest.networks.links import read_links
from engine.ingest.networks.stops import read_network
from engine.ingest.options import ImportOptions
from engine.ingest.taps.columns import tap_roles


@dataclass(frozen=True)
class Opened:
    name: str
    tables: list[Table]
    said: str | None
    """What the user said that it is: `network`, `weather` and so on."""

    @property
    def is_gtfs(self) -> bool:
        return is_gtfs([table.name for table in self.tables])


def read_files(
    sources: Sequence[Source],
    options: ImportOptions,
    *,
    named: Mapping[str, Source | None] | None = None,
    memory: Memory | None = None,
    onto: Dataset | None = None,
    progress: Progress = quiet,
) -> Dataset:
    """Nothing is stored, and no copy of a file outlives the call.

    `named` are the files whose kind the user gave, and `onto` is a dataset to add them all to.
    """
    with opened(sources, options, named) as files:
        tables = [table for file in files for table in file.tables]
        _check_mapped_columns(tables, options)
        options, recalled = (memory or Memory()).recall(tables, options, is_adding=onto is not None)
        earlier = [findings_of(onto)] if onto else []
        new = _read(files, options, share_of(progress, 0, 0.85))
    progress(Update(0.85, "Joining the files"))
    findings = identified([*earlier, *new], matched_by_user=options.same_stations)
    findings.notes += recalled
    return assemble(findings, options)


@contextmanager
def opened(
    sources: Sequence[Source], options: ImportOptions, named: Mapping[str, Source | None] | None = None
) -> Iterator[list[Opened]]:
    given = [(source, None) for source in sources] + [
        (source, kind) for kind, source in (named or {}).items() if source is not None
    ]
    with scratch_folder() as scratch:
        files = []
        for number, (source, said) in enumerate(given, start=1):
            if isinstance(source, pd.DataFrame):
                name = f"DataFrame {number}"
                tables = [frame_table(source, name)]
            else:
                file = as_file(source, scratch)
                name, tables = file.name, open_tables(file, scratch, options.encoding)
            files.append(Opened(name, [with_parts_joined(table) for table in tables], said))
        yield files


def _read(files: list[Opened], options: ImportOptions, progress: Progress) -> list[Findings]:
    """What each table holds, under its own labels for stations."""
    found, taps = [], []
    for at, file in enumerate(files):
        progress(Update(at / len(files), f"Reading {file.name}"))
        if file.is_gtfs:
            network, ledger = read_gtfs(file.name, file.tables, options)
            found.append(Findings(tables={"network": network}, ledgers=[ledger]))
            continue
        for table in file.tables:
            if len(file.tables) > 1 and is_cover_page(table):
                found.append(Findings(notes=[f"{table.name} has no counts, and was left out."]))
            elif (kind := kind_of(table, options, file.said)) == "taps":
                taps.append((table, tap_roles(table, options) or {}))
            else:
                found.append(_read_table(table, kind, options))
    if taps:
        from engine.ingest.taps.results import read_taps  # DuckDB is slow to import.

        found.append(read_taps(taps, options, progress))
    return found


def _read_table(table: Table, kind: str, options: ImportOptions) -> Findings:
    if kind == "counts":
        return read_counts(table, options)
    if kind in ("network", "links"):
        stops, ledger = (read_network if kind == "network" else read_links)(table, options)
        return Findings(tables={"network": stops}, ledgers=[ledger])
    part, ledger = read_context(kind, table, options)
    return Findings(tables={kind: part}, ledgers=[ledger])


def _check_mapped_columns(tables: list[Table], options: ImportOptions) -> None:
    known_roles = list(dict.fromkeys(role for roles in ROLES.values() for role in roles))
    if unknown := [role for role in options.columns if role not in known_roles]:
        raise BadRequest(f"`--map` has no role '{unknown[0]}'. Choose from {', '.join(known_roles)}.")
    known = (
        {"", *(column.casefold() for table in tables for column in nested_rows.read(table).columns)}
        if options.columns or options.skip
        else set()
    )
    for column in [*options.skip, *(column for columns in options.columns.values() for column in columns)]:
        if tables and " ".join(column.split()).casefold() not in known:
            raise tables[0].error(f"there is no column '{column}'. Check its spelling.")

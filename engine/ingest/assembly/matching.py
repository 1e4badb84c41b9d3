"""Applies the user's word on which station names are one, and says what is left in doubt."""

from collections import defaultdict

import pandas as pd

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import Ambiguous
from engine.ingest.assembly import names
from engine.ingest.assembly.findings import Findings
from engine.ingest.counts.intervals import sum_cells
from engine.ingest.options import ImportOptions
from engine.ingest.rows import has_repeats


def match_names(findings: Findings, options: ImportOptions) -> tuple[ImportOptions, dict[str, str]]:
    """Renames the stations that the user confirmed. Returns the options with those, and the lookalikes left."""
    _rename(findings, options.same_stations)
    network = [findings.tables["network"]] if "network" in findings.tables else []
    others = [table for part, table in findings.tables.items() if part in ("attributes", "events", "incidents")]
    proposals = names.lookalikes(
        [names.names_in(table) for table in (*network, *(counts.records for counts in findings.counts), *others)]
    )
    proposals |= {
        name: other
        for name, other in findings.earlier_lookalikes.items()
        if not {name, other} & set(options.same_stations) and name not in (*proposals, *proposals.values())
    }
    if options.match_names:
        _rename(findings, proposals)
        return options.model_copy(update={"same_stations": options.same_stations | proposals}), {}
    if options.match_names is None:
        _check_not_counted_twice(findings, proposals)
    return options, proposals if options.match_names is None else {}


def _rename(findings: Findings, same: dict[str, str]) -> None:
    if not same:
        return
    same = {name: same.get(other, other) for name, other in same.items()}
    for counts in findings.counts:
        counts.records = names.renamed(counts.records, same)
        if has_repeats(counts.records[["time", *counts.series]]):  # One file had both names.
            counts.records = sum_cells(counts.records, needs_every_term=False)
    findings.tables = {part: names.renamed(table, same) for part, table in findings.tables.items()}


def _check_not_counted_twice(findings: Findings, proposals: dict[str, str]) -> None:
    """Two files that give the same times under lookalike names would double the riders if kept apart."""
    earlier: dict[tuple[str, str], list[pd.Index]] = defaultdict(list)
    for counts in findings.counts if proposals else ():
        station = counts.records[counts.series[0]]
        involved = counts.records[station.isin([*proposals, *proposals.values()])]
        times = {name: pd.Index(group.unique()) for name, group in involved["time"].groupby(involved[counts.series[0]])}
        for name, when in times.items():
            twins = [
                other
                for other in (*proposals, *proposals.values())
                if other != name and proposals.get(other, other) == proposals.get(name, name)
            ]
            if twin := next(
                (other for other in twins if any(when.isin(before).any() for before in earlier[counts.target, other])),
                None,
            ):
                problem = (
                    f"'{name}' may be the station that an earlier file calls '{twin}', and both have counts for the "
                    f"same times. Accept all {len(proposals)} such matches with --match-names, name them one by one "
                    "with --same 'NAME=OTHER', or keep them apart with --no-match-names."
                )
                raise Ambiguous(
                    counts.ledger.table.name,
                    problem,
                    option="match_names",
                    choices=[f"{a} = {b}" for a, b in proposals.items()],
                )
        for name, when in times.items():
            earlier[counts.target, name].append(when)


def notes_on_names(dataset: Dataset) -> list[str]:
    notes = []
    if lookalikes := dataset.manifest.lookalikes:
        notes.append(
            f"{words.plural(len(lookalikes), 'pair')} of similar station names stayed apart. "
            "Accept them all with --match-names, or name them one by one with --same 'NAME=OTHER'."
        )
    if strays := names.unplaced(dataset)[0]:
        notes.append(f"Not on the network, and so not on the map: {words.listing(strays)}.")
    return notes

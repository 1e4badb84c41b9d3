"""What an import's tables held, before it is joined into a Dataset."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from engine.data.manifest import Reading
from engine.ingest.assembly.names import renamed
from engine.ingest.counts.records import Counts
from engine.ingest.counts.summing import sum_parts
from engine.ingest.ledger import Ledger
from engine.ingest.networks.directory import NO_STATIONS, as_directory
from engine.ingest.rows import has_repeats


@dataclass
class Findings:
    counts: list[Counts] = field(default_factory=list)
    """Earliest first."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The parts that are not counts."""
    ledgers: list[Ledger] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    od_inferred: bool = False
    is_simulated: bool = False
    earlier_readings: tuple[Reading, ...] = ()
    earlier_lookalikes: dict[str, str] = field(default_factory=dict)
    """Still undecided. Once stored they share a table, and would pass for two stations."""
    directory: pd.DataFrame = field(default_factory=NO_STATIONS.copy)
    """Its stations' names, codes and places, beside what each of `counts` says of them."""
    is_stored: bool = False
    """It is the version that the new files are added to."""
    earlier_stations: frozenset[str] = frozenset()
    replaces_network: bool = False

    @property
    def all_tables(self) -> list[pd.DataFrame]:
        return [*(counts.records for counts in self.counts), *self.tables.values()]

    @property
    def source(self) -> str:
        """Where it came from, for a message."""
        return self.ledgers[0].table.name.removesuffix("/routes.txt") if self.ledgers else "the earlier version"

    def drop_network(self) -> None:
        """To make way for a new one. Its stations' places stay in the directory."""
        self.replaces_network = "network" in self.tables
        self.tables = {part: table for part, table in self.tables.items() if part not in ("network", "timetable")}

    def rename(self, labels: Mapping[str, str], *, are_platforms: bool = False) -> None:
        """Gives stations other labels. The counts of stations that come to share one are summed.

        A sum of platforms is no whole count if one is blank. Under two names of a station, one often is.
        """
        if not (labels := {old: new for old, new in labels.items() if old != new}):
            return
        for counts in self.counts:
            platforms = counts.records[counts.series]
            counts.records = renamed(counts.records, labels)
            if has_repeats(counts.records.drop(columns=["value", "state"])):
                counts.records = sum_parts(counts.records, platforms if are_platforms else platforms[[]], counts.ledger)
        self.tables = {part: renamed(table, labels) for part, table in self.tables.items()}
        if "attributes" in self.tables:
            self.tables["attributes"] = self.tables["attributes"].groupby("station", sort=False).mean().reset_index()
        self.directory = as_directory(renamed(self.directory, labels))
        undecided = {name: labels.get(other, other) for name, other in self.earlier_lookalikes.items()}
        self.earlier_lookalikes = {name: other for name, other in undecided.items() if name not in (other, *labels)}

    def add_table(self, part: str, table: pd.DataFrame) -> None:
        """A later row replaces an earlier one about the same thing, unless that counted more taps."""
        if part not in self.tables:
            self.tables[part] = table
            return
        earlier = self.tables[part]
        if part == "attributes":
            joined = table.set_index("station").combine_first(earlier.set_index("station")).reset_index()
        elif part == "tickets" and not (earlier[["entries", "exits"]].any() & table[["entries", "exits"]].any()).any():
            both = pd.concat([earlier, table]).astype({"station": "category", "ticket": "category"})
            joined = both.groupby(["time", "station", "ticket"]).sum().reset_index()  # A table for each direction.
        else:
            keys = [name for name in ROW_KEYS[part] if name in table]
            if amounts := TAPS_COUNTED.get(part):
                later, before = (
                    rows[amounts].sum(axis=1).groupby([rows[key] for key in keys]).sum() for rows in (table, earlier)
                )
                table = table[
                    ~pd.MultiIndex.from_frame(table[keys]).isin(later.index[later < before.reindex(later.index)])
                ]
            replaced = pd.MultiIndex.from_frame(earlier[keys]).isin(pd.MultiIndex.from_frame(table[keys]))
            joined = pd.concat([earlier[~replaced], table], ignore_index=True)
            joined = joined.astype(dict.fromkeys(table.select_dtypes("category"), "category"))
        self.tables[part] = (
            joined if part == "network" else joined.sort_values(joined.columns[0], kind="stable", ignore_index=True)
        )

    def extend(self, later: "Findings") -> None:
        self.counts += later.counts
        for part, table in later.tables.items():
            self.add_table(part, table)
        self.ledgers += later.ledgers
        self.notes += later.notes
        self.od_inferred |= later.od_inferred
        self.is_simulated |= later.is_simulated
        self.earlier_readings += later.earlier_readings
        self.earlier_lookalikes = self.earlier_lookalikes | later.earlier_lookalikes
        self.replaces_network |= later.replaces_network
        if len(later.directory):
            self.directory = as_directory(self.directory, later.directory)
            if later.is_stored:
                self.earlier_stations = frozenset(later.directory["station"])


ROW_KEYS = {
    "network": ["line"],
    "timetable": ["line"],
    "weather": ["time"],
    "holidays": ["date"],
    "events": ["start", "station", "name"],
    "incidents": ["start", "line", "from", "to"],
    "tickets": ["time", "station"],
    "od_tickets": ["time", "origin", "destination"],
    "travel_times": ["time", "origin", "destination", "minutes"],
}
TAPS_COUNTED = {"tickets": ["entries", "exits"], "od_tickets": ["value"], "travel_times": ["trips"]}

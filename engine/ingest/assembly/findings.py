"""What an import's tables held, before it is joined into a Dataset."""

from dataclasses import dataclass, field

import pandas as pd

from engine.data.manifest import Reading
from engine.ingest.counts.reader import Counts
from engine.ingest.ledger import Ledger


@dataclass
class Findings:
    counts: list[Counts] = field(default_factory=list)
    """Earliest first."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """The parts that are not counts."""
    ledgers: list[Ledger] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    od_inferred: bool = False
    earlier_readings: tuple[Reading, ...] = ()
    earlier_lookalikes: dict[str, str] = field(default_factory=dict)
    """Still undecided. Once stored they share a table, and would pass for two stations."""

    def add_table(self, part: str, table: pd.DataFrame) -> None:
        """A later row replaces an earlier one about the same thing, unless that counted more taps."""
        if part not in self.tables:
            self.tables[part] = table
            return
        earlier = self.tables[part]
        if part == "attributes":
            joined = table.set_index("station").combine_first(earlier.set_index("station")).reset_index()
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


ROW_KEYS = {
    "network": ["line"],
    "weather": ["time"],
    "holidays": ["date"],
    "events": ["start", "station", "name"],
    "incidents": ["start", "line", "from", "to"],
    "tickets": ["time", "station"],
    "od_tickets": ["time", "origin", "destination"],
    "travel_times": ["time", "origin", "destination", "minutes"],
}
TAPS_COUNTED = {"tickets": ["entries", "exits"], "od_tickets": ["value"], "travel_times": ["trips"]}

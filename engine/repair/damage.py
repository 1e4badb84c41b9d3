"""What is wrong with a count, cell by cell, and what is left to go by."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.alignment import on_grid_of
from engine.data.arrays import Mask
from engine.data.dataset import RELATED, Dataset
from engine.data.errors import NotEnoughData
from engine.data.manifest import Target
from engine.data.panel import Panel
from engine.data.quality import is_open
from engine.data.verdicts import Cause, Verdict
from engine.repair.evidence import Evidence
from engine.repair.gaps import Gaps
from engine.repair.scenarios import Scenario


@dataclass(frozen=True, eq=False)
class Damage:
    """One count, and what is known to be wrong with it. Masks are (S, D, T)."""

    dataset: Dataset
    target: Target
    panel: Panel
    suspect: Mask
    """Recorded during an outage."""
    confirmed: Mask
    """Of those, the ones that the user has called an outage."""
    closed: Mask

    @classmethod
    def of(cls, dataset: Dataset, target: Target, verdicts: Sequence[Verdict] = ()) -> "Damage":
        panel, gaps = dataset.panel(target), Gaps.of(dataset, target, verdicts)
        end = "destination" if target == "od" and dataset.manifest.od_stamp == "exit" else panel.series.columns[0]
        rows = gaps.panel.names.get_indexer(panel.series[end])
        suspect = (gaps.cells[Cause.OUTAGE] & gaps.panel.observed)[rows]
        return cls(
            dataset,
            target,
            panel,
            suspect,
            suspect & gaps.confirmed[Cause.OUTAGE][rows],
            gaps.cells[Cause.CLOSURE][rows],
        )

    @cached_property
    def sound(self) -> Panel:
        """With only the counts that can be learned from, or scored against."""
        was_open = True if self.target == "od" else is_open(self.panel)[:, :, None]
        return self.panel.hide(self.panel.observed & (self.suspect | self.closed | ~np.array(was_open)))

    @property
    def uncounted(self) -> Mask:
        """Riders came, and the gates did not count them all."""
        return (self.panel.missing | self.suspect) & ~self.closed

    def hidden_by(self, scenario: Scenario) -> Mask:
        return scenario.mask(self.sound, self.uncounted)

    def evidence(self, gaps: Mask) -> Evidence:
        """A series with no count at all is not wanted: there is nothing to say how busy it is."""
        dataset, panel = self.dataset, self.panel
        counts = np.where(gaps, np.nan, self.sound.measured()).astype(np.float32)
        if np.isnan(counts).all():
            raise NotEnoughData("There is no count left to learn from. Import more data, or hide less of it.")
        wanted = gaps & np.isfinite(counts).any(axis=(1, 2), keepdims=True)
        stations = dataset.od.station_sums(by_origin=True) if self.target == "od" else panel
        axes = (len(stations.names),) * len(panel.series.columns)
        evidence = Evidence(counts, wanted, wanted, panel.timeline, dataset.calendar, axes)
        if dataset.network and self.target != "od":
            evidence = replace(evidence, adjacency=dataset.network.adjacency(panel.names))
        if dataset.has(RELATED[self.target]):
            other = Damage.of(dataset, RELATED[self.target]).sound
            related = on_grid_of(stations, other, other.measured(), dataset.manifest.day_start)
            rows = stations.names.get_indexer(panel.series.iloc[:, 0])
            evidence = replace(evidence, related=related, related_rows=rows)
        return evidence

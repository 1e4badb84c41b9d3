"""Finds the gaps in a count, and says of each whether riders went uncounted or never came."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from engine.data.arrays import Floats, Mask, paint, stretches
from engine.data.dataset import Dataset
from engine.data.manifest import Target
from engine.data.panel import Panel, State
from engine.data.quality import ordinary_counts
from engine.data.timeline import minutes
from engine.data.verdicts import Cause, Verdict
from engine.repair.expected import Expected
from engine.repair.lows import low_stretches
from engine.repair.reasons import Stretches, explain

PARTS = ("entries", "exits", "network", "holidays", "incidents")
"""The parts of a dataset that gaps are judged by, beside the count itself."""


@dataclass(frozen=True, eq=False)
class Gaps:
    panel: Panel
    """Of stations: for OD, its trips summed by the end that gives them their time."""
    expected: Floats
    """(S, D, T)"""
    found: pd.DataFrame
    """A row for each gap, most riders first: `station, start, end, shows, recorded, expected, cause, reason`."""
    verdicts: tuple[Verdict, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, target: Target, verdicts: Sequence[Verdict] = ()) -> "Gaps":
        read = dataset.only([target, *PARTS])
        search = _Search(read.fingerprint, target, read)
        verdicts = tuple(verdict for verdict in verdicts if verdict.target == target)
        return replace(_find(search), verdicts=verdicts) if verdicts else _find(search)

    @cached_property
    def table(self) -> pd.DataFrame:
        """`found` as the user has decided, with a column `confirmed`."""
        keys = ["station", "start", "end"]
        decided = self.found[keys].merge(self._decided, on=keys, how="left")["cause"]
        return self.found.assign(cause=decided.fillna(self.found["cause"]), confirmed=decided.notna())

    @property
    def is_suspect(self) -> pd.Series:
        """For each row of `table`: an outage whose recorded counts stand until someone confirms it."""
        return (self.table["cause"] == Cause.OUTAGE) & (self.table["shows"] != "missing") & ~self.table["confirmed"]

    def riders_lost(self, cause: Cause) -> float:
        gaps = self.table[self.table["cause"] == cause]
        return float((gaps["expected"] - gaps["recorded"]).clip(0).sum())

    def outages_first(self) -> pd.DataFrame:
        """`table` in an order that verdicts do not change."""
        return self.table.take(np.argsort(self.found["cause"] != Cause.OUTAGE, kind="stable"))

    def around(self, station: str, start: datetime, end: datetime) -> pd.DataFrame:
        """The station's `time, value, state, expected`, from a little before those hours to a little after."""
        timeline = self.panel.timeline
        margin = np.timedelta64(14, "D") if timeline.is_daily else np.timedelta64(12, "h")
        is_near = (timeline.times >= np.datetime64(start) - margin) & (timeline.times < np.datetime64(end) + margin)
        keep = (self.panel.names == station)[:, None, None] & is_near.reshape(timeline.shape)
        return self.panel.to_frame(keep).assign(expected=self.expected[keep & (self.panel.state != State.ABSENT)])

    @cached_property
    def confirmed(self) -> dict[Cause, Mask]:
        """(S, D, T) the cells to which the user has given each cause."""
        return {cause: self._paint(self._decided[self._decided["cause"] == cause]) for cause in Cause}

    @cached_property
    def cells(self) -> dict[Cause, Mask]:
        """(S, D, T) those of each cause, whether confirmed or not."""
        is_undecided = ~self._paint(self._decided)
        found = {cause: self._paint(self.found[self.found["cause"] == cause]) for cause in Cause}
        return {cause: (found[cause] & is_undecided) | self.confirmed[cause] for cause in Cause}

    @cached_property
    def _decided(self) -> pd.DataFrame:
        table = pd.DataFrame([verdict.model_dump() for verdict in self.verdicts], columns=list(Verdict.model_fields))
        return table.astype({"station": "str", "start": "M8[us]", "end": "M8[us]", "cause": "str"})

    def _paint(self, spans: pd.DataFrame) -> Mask:
        rows, times = self.panel.names.get_indexer(spans["station"]), self.panel.timeline.times
        starts, ends = (np.searchsorted(times, spans[edge].to_numpy())[rows >= 0] for edge in ("start", "end"))
        return paint((len(self.panel.names), len(times)), rows[rows >= 0], starts, ends).reshape(self.expected.shape)


@dataclass(frozen=True)
class _Search:
    fingerprint: str
    target: Target
    dataset: Dataset = field(compare=False)


@lru_cache(maxsize=4)
def _find(search: _Search) -> Gaps:
    dataset, target = search.dataset, search.target
    by_origin = dataset.manifest.od_stamp == "entry"
    panel = dataset.od.station_sums(by_origin=by_origin) if target == "od" else dataset.panel(target)
    timeline, flat = panel.timeline, (len(panel.names), -1)
    expected = Expected.of(panel, dataset.calendar)
    # A fragment's last interval may be cut short, and stray riders before an opening are no yardstick.
    counts = ordinary_counts(panel)
    is_low = low_stretches(counts.reshape(flat), expected.modest.reshape(flat))
    spans = Stretches(panel, expected.usual, *stretches(is_low | panel.missing.reshape(flat)))
    table = pd.DataFrame(
        {
            "station": panel.names[spans.rows],
            "start": timeline.times[spans.starts].astype("M8[us]"),
            "end": (timeline.times[spans.ends - 1] + minutes(timeline.interval)).astype("M8[us]"),
            "shows": spans.shows,
            "recorded": spans.sums(panel.measured()).round(2),
            "expected": spans.sums(expected.usual).round(),
        }
    ).join(explain(spans, dataset, target))
    order = np.argsort(table["recorded"] - table["expected"], kind="stable")
    return Gaps(panel, expected.usual, table.take(order).reset_index(drop=True))

"""Who goes where on an average day."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.data.arrays import Mask, Times, or_all
from engine.data.dataset import Dataset
from engine.data.errors import NotEnoughData
from engine.data.network import Network
from engine.data.od import OD
from engine.explore.days import Days, typical_day_beside
from engine.od.traffic import traffic_of


def days_with_trips(dataset: Dataset, days: Days) -> tuple[Days, Mask]:
    """Those days, or if they have no OD then the last week that has some; and which of the OD's days they are."""
    od = traffic_of(dataset).demand
    dates, usable = od.timeline.days, or_all(od.whole_days)
    if dataset.is_undated and not days.spans(dates).any():
        days = Days.typical(dataset, dataset.calendar.latest_typical(dates, like=days.first))
    elif not (days.spans(dates) & usable).any():
        days = Days(first=(dates[usable][-1] - 6).item(), last=dates[usable][-1].item(), kind=days.kind)
    chosen = days.whole(dates, od.whole_days, dataset.calendar)
    if not chosen.any():
        raise NotEnoughData(f"There are no {days.kind} with trips in this period. Choose other days.")
    return days, chosen


def period_beside(dataset: Dataset, days: Days) -> Days:
    """One to compare with, among the days that have trips."""
    od = traffic_of(dataset).demand
    if dataset.is_undated:
        return typical_day_beside(dataset, days_with_trips(dataset, days)[0], od.timeline.days)
    return days_with_trips(dataset, days)[0].beside(od.timeline.days[od.whole_days])


@dataclass(frozen=True, eq=False)
class Flows:
    matrix: pd.DataFrame
    """Trips a day from each origin (row) to each destination (column), both in line order."""
    dates: Times
    """The days averaged."""
    is_other_period: bool
    """The period asked for has no OD, so the last week that has some was used."""

    @classmethod
    def of(cls, dataset: Dataset, days: Days, start: int, end: int) -> "Flows":
        """Over the slots from minute `start` up to minute `end`."""
        od, (used, chosen) = traffic_of(dataset).demand, days_with_trips(dataset, days)
        trips = od.matrix(chosen, od.timeline.slots_between(start, end)) / chosen.sum()
        order = dataset.in_line_order(od.stations)
        matrix = pd.DataFrame(trips, od.stations, od.stations).loc[order, order]
        return cls(matrix, od.timeline.days[chosen], used != days)

    def by_line(self, network: Network) -> "Flows":
        lines = self.matrix.index.map(network.line_of).to_numpy()
        sums = self.matrix.groupby(lines, sort=False).sum().T.groupby(lines, sort=False).sum().T
        return replace(self, matrix=sums)

    def pairs(self) -> pd.DataFrame:
        """`origin, destination, trips` for the pairs with any, busiest first."""
        return self._listed(self.matrix.to_numpy(), trips=self.matrix)

    def changes_from(self, other: "Flows") -> pd.DataFrame:
        """`origin, destination, trips, compared, change` for the pairs that differ, the largest change first."""
        change = self.matrix - other.matrix
        return self._listed(change.abs().to_numpy(), trips=self.matrix, compared=other.matrix, change=change)

    def partners(self, station: str, *, leaving: bool) -> pd.Series:
        """Trips from (or to) the station by the other end, busiest first, less those back to itself."""
        if station not in self.matrix:
            raise NotEnoughData(f"The OD has no trips from or to {station}. Choose another station.")
        trips = (self.matrix.loc[station] if leaving else self.matrix[station]).drop(station)
        return trips[trips > 0].sort_values(ascending=False)

    def without_path(self, dataset: Dataset) -> pd.DataFrame:
        """Like `pairs`, for those that the network does not join."""
        paths = traffic_of(dataset).paths
        order = paths.stations.get_indexer(self.matrix.index)
        is_joined = paths.is_joined.reshape(len(order), -1)[np.ix_(order, order)]
        return self._listed(self.matrix.to_numpy() * ~is_joined, trips=self.matrix)

    def _listed(self, size: np.ndarray, **columns: pd.DataFrame) -> pd.DataFrame:
        cells = np.flatnonzero(size)
        ends = np.divmod(cells[np.argsort(-size.ravel()[cells], kind="stable")], len(size))
        names = {"origin": self.matrix.index[ends[0]], "destination": self.matrix.index[ends[1]]}
        return pd.DataFrame(names | {name: matrix.to_numpy()[ends] for name, matrix in columns.items()})


def comparable(dataset: Dataset, first: Flows, second: Flows, start: int, end: int) -> tuple[Flows, Flows, int]:
    """Both, less the pairs with a missing count in either, so that an outage is not a fall; and how many those are."""
    od = traffic_of(dataset).demand
    if not isinstance(od, OD):
        return first, second, 0
    cells = np.outer(np.isin(od.timeline.days, [*first.dates, *second.dates]), od.timeline.slots_between(start, end))
    has_gap = od.missing[np.flatnonzero(cells)].sum(axis=0).reshape(first.matrix.shape) > 0
    first, second = (
        replace(flows, matrix=flows.matrix.mask(pd.DataFrame(has_gap, od.stations, od.stations), 0))
        for flows in (first, second)
    )
    return first, second, int(has_gap.sum())


def pair_history(dataset: Dataset, origin: str, destination: str, dates: Times) -> pd.DataFrame:
    """`time, value, state` on those service days."""
    panel = traffic_of(dataset).demand.pair(origin, destination)
    return panel.to_frame(np.isin(panel.timeline.days, dates)[:, None])[["time", "value", "state"]]


def pair_by_typical_day(dataset: Dataset, origin: str, destination: str) -> pd.Series:
    """Its trips on each average day, by that day's name."""
    panel = traffic_of(dataset).demand.pair(origin, destination)
    totals = dict(zip(panel.timeline.days.tolist(), panel.daily_totals[0], strict=True))
    return pd.Series(
        {day.name: totals[date] for date, day in dataset.calendar.typical_among(panel.timeline.days).items()}
    )


def travel_times(dataset: Dataset, origin: str, destination: str, dates: Times) -> pd.DataFrame:
    """`time, minutes, trips` from gate to gate on those service days. Empty unless the dataset came from taps."""
    if (table := traffic_of(dataset).travel_times) is None:
        return pd.DataFrame(columns=["time", "minutes", "trips"])
    table = table[(table["origin"] == origin) & (table["destination"] == destination)]
    return table[table["time"].isin(dates)][["time", "minutes", "trips"]]

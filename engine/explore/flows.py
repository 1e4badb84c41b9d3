"""Who goes where on an average day."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.arrays import Times
from engine.data.dataset import Dataset
from engine.data.errors import NotEnoughData
from engine.explore.days import Days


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
        od, dates = dataset.od, dataset.od.timeline.days
        is_other_period = not (days.spans(dates) & od.whole_days).any()
        if is_other_period:
            last = dates[od.whole_days | ~od.whole_days.any()][-1]
            days = Days(first=(last - 6).item(), last=last.item(), kind=days.kind)
        chosen = days.whole(dates, od.whole_days, dataset.calendar)
        if not chosen.any():
            raise NotEnoughData(f"There are no {days.kind} with trips in this period. Choose other days.")
        trips = od.matrix(chosen, od.timeline.slots_between(start, end)) / chosen.sum()
        order = dataset.in_line_order(od.stations)
        return cls(pd.DataFrame(trips, od.stations, od.stations).loc[order, order], dates[chosen], is_other_period)

    def pairs(self) -> pd.DataFrame:
        """`origin, destination, trips` for the pairs with any, busiest first."""
        trips = self.matrix.to_numpy()
        origin, destination = np.nonzero(trips)
        names = self.matrix.index
        pairs = pd.DataFrame(
            {"origin": names[origin], "destination": names[destination], "trips": trips[origin, destination]}
        )
        return pairs.sort_values("trips", ascending=False, ignore_index=True)

    def partners(self, station: str, *, leaving: bool) -> pd.Series:
        """Trips from (or to) the station by the other end, busiest first, less those back to itself."""
        trips = (self.matrix.loc[station] if leaving else self.matrix[station]).drop(station)
        return trips[trips > 0].sort_values(ascending=False)

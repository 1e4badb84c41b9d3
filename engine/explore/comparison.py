"""An average day of one period beside that of another, over the stations and times that both have."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from engine.data.arrays import Floats, Times, divide, mean_of_known
from engine.data.dataset import Dataset
from engine.data.errors import NotEnoughData
from engine.data.manifest import Target
from engine.explore.days import Days
from engine.explore.ridership import Ridership

TREND_WEEKS = 4


@dataclass(frozen=True, eq=False)
class Comparison:
    riders: pd.DataFrame
    """Stations by slots; NaN where either period has no count."""
    compared: pd.DataFrame
    dates: Times
    compared_dates: Times

    @classmethod
    def of(cls, dataset: Dataset, target: Target, days: Days, other: Days | None = None) -> "Comparison":
        """Without `other`, each day is set against its comparable days."""
        this = Ridership.of(dataset, target, days)
        timeline = this.panel.timeline
        if other is None:
            dataset.check_dated("Comparing a day with its normal weekday")
            sides = this.trusted, this.usual
            both = np.isfinite(sides[0] + sides[1])
            has_peers = both.any(axis=(0, 2))
            if not has_peers.any():
                raise NotEnoughData(
                    "No ordinary day of the same weekday, with the same stations open, lies within eight weeks. "
                    "Choose other days, or compare two periods."
                )
            day_count = np.where(both.any(axis=1), has_peers.sum(), 0)
            means = [divide(counts.sum(axis=1, where=both), day_count) for counts in sides]
            peers = this.comparable[has_peers]
            dates = this.dates[has_peers], timeline.days[np.unique(peers[peers >= 0])]
        else:
            that = Ridership.of(dataset, target, other)
            if np.array_equal(this.dates, that.dates):
                raise NotEnoughData("Choose another period to compare with.")
            check_comparable(days, other)
            means, dates = [mean_of_known(each.trusted, axis=1) for each in (this, that)], (this.dates, that.dates)
        is_shared = np.isfinite(means).all(axis=0)

        def table(mean: Floats) -> pd.DataFrame:
            return pd.DataFrame(np.where(is_shared, mean, np.nan), this.panel.names, timeline.slots)

        return cls(table(means[0]), table(means[1]), *dates)

    @property
    def left_out(self) -> list[str]:
        """Stations that lack counts in one period or both."""
        return list(self.riders.index[self.riders.isna().all(axis=1)])

    def by_station(self) -> pd.DataFrame:
        """`riders, compared, change` in a day, the largest change first."""
        table = _with_change(*(side.sum(axis=1, min_count=1) for side in (self.riders, self.compared))).dropna()
        return table.sort_values("change", key=np.abs, ascending=False, kind="stable")

    def by_time(self, station: str | None = None) -> pd.DataFrame:
        """`riders, compared, change` for each slot, at a station or in the whole network."""
        rows = slice(None) if station is None else [station]
        table = _with_change(*(side.loc[rows].sum(min_count=1) for side in (self.riders, self.compared))).dropna()
        if table.empty:
            raise NotEnoughData(f"{station or 'The network'} lacks counts on one side. Choose other days.")
        return table


def check_comparable(days: Days, other: Days) -> None:
    """A total over an unknown number of days is no match for one day."""
    if (days.kind == "periods") != (other.kind == "periods"):
        raise NotEnoughData(
            "One of these is a day, and the other a total of an unknown number of days. Choose another."
        )


def latest_weeks(dates: Times, until: date) -> tuple[Days, Days]:
    """Up to four weeks that end then, and as many before them, so that both fit within `dates`."""
    weeks = np.clip(((np.datetime64(until) - dates[0]).astype(int) + 1) // 14, 1, TREND_WEEKS)
    recent = Days(first=until - timedelta(days=7 * int(weeks) - 1), last=until)
    return recent, recent.beside(dates[dates <= np.datetime64(until)])


def _with_change(riders: pd.Series, compared: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"riders": riders, "compared": compared, "change": riders - compared})

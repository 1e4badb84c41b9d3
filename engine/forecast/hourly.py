"""One day of a forecast by station and hour, beside what was counted on the latest day like it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.dataset import Dataset
from engine.data.manifest import Target
from engine.data.panel import State
from engine.data.timeline import Timeline
from engine.explore.peaks import peak_minutes
from engine.explore.ridership import clock_hours
from engine.forecast.review import minutes_of_day, service_days
from engine.forecast.totals import at_level, station_panel


@dataclass(frozen=True)
class DayAhead:
    by_hour: pd.DataFrame
    """`forecast, measured` by `station` and `hour`, over the same intervals. For OD, the station is the origin."""
    like_day: np.datetime64
    hour_length: int

    @classmethod
    def of(cls, dataset: Dataset, target: Target, result: pd.DataFrame, day: np.datetime64) -> "DayAhead":
        panel, rows = station_panel(dataset, target), at_level(result, "station")
        timeline, calendar = panel.timeline, dataset.calendar
        rows = rows[service_days(rows, timeline) == day]
        ahead = rows["forecast"].groupby([rows.iloc[:, 1], minutes_of_day(rows, timeline)], observed=True).sum()
        stations, minute = (ahead.index.get_level_values(level) for level in range(2))
        likeness = [same(timeline.days) == same(np.array([day])) for same in (calendar.weekdays, calendar.day_types)]
        like = np.lexsort([*likeness, panel.whole_days])[-1]
        cells = panel.names.get_indexer(stations), like, np.searchsorted(timeline.slots, minute)
        measured = np.where(panel.state[cells] == State.CLOSED, 0, panel.values[cells])
        table = pd.DataFrame(
            {"forecast": ahead.to_numpy(), "measured": np.where(panel.missing[cells], np.nan, measured)}
        )
        by_hour = table.groupby([stations.astype(str), hour_of(minute.to_numpy(), timeline)]).sum(skipna=False)
        return cls(by_hour.rename_axis(["station", "hour"]), timeline.days[like], peak_minutes(timeline.interval))

    def at(self, hour: int | None) -> pd.DataFrame:
        """By station, in the hour that begins at that minute; or with None, all day."""
        rows = self.by_hour if hour is None else self.by_hour[self.by_hour.index.get_level_values("hour") == hour]
        return rows.groupby("station").sum(skipna=False)


def hours_by_day(result: pd.DataFrame, timeline: Timeline) -> dict[str, list[int]]:
    """The service dates that a forecast covers, each with the first minutes of its hours."""
    rows = at_level(result, "network")
    hours = pd.Series(hour_of(minutes_of_day(rows, timeline), timeline))
    return {day: within.unique().tolist() for day, within in hours.groupby(service_days(rows, timeline).astype(str))}


def hour_of(minute: np.ndarray, timeline: Timeline) -> np.ndarray:
    """The first minute of the hour that each falls in."""
    starts = np.array(clock_hours(timeline))
    return starts[np.searchsorted(starts, minute, side="right") - 1]

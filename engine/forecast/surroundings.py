"""What is known about a panel's cells and series apart from their counts: weather, events, holidays and places."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from engine.data.arrays import Floats, Ints, Times, divide, first_known
from engine.data.dataset import Dataset
from engine.data.panel import Panel
from engine.data.timeline import DAY, minutes

PARTS = ("weather", "events", "attributes", "network")
"""The parts of a dataset that are read here, beside the holidays."""
WEATHER = ("rain", "temperature")
KM_PER_DEGREE = 111.2
USUAL_EVENT_MINUTES = 150
USUAL_ATTENDANCE = 10_000
ARRIVING_MINUTES, LEAVING_MINUTES = 120, 90


class Surroundings:
    def __init__(self, dataset: Dataset, panel: Panel) -> None:
        self._dataset, self._timeline = dataset, panel.timeline
        self.station, self._stations = pd.factorize(panel.series.iloc[:, 0].astype(str))
        """(S,) each series' station, the origin for OD, as a row of `crowds`."""
        self._is_of_stations = len(panel.series.columns) == 1

    def conditions(self, series: Ints, cell: Ints) -> dict[str, Floats]:
        day = cell // len(self._timeline.slots)
        return (
            {name: values[cell] for name, values in self.weather.items()}
            | {name: values[self.station[series], cell] for name, values in self.crowds.items()}
            | {name: values[day] for name, values in self.holidays.items()}
        )

    @cached_property
    def weather(self) -> dict[str, Floats]:
        """(D * T,) the mean of the readings in each cell, else the reading whose period the cell begins in."""
        if not self._dataset.has("weather"):
            return {}
        table, starts = self._dataset.table("weather"), self._timeline.times
        times = table["time"].to_numpy().astype("M8[m]")
        period = np.median(np.diff(times)) if len(times) > 1 else minutes(DAY)
        first, end = np.searchsorted(times, [starts, starts + minutes(self._timeline.interval)])
        before = np.searchsorted(times, starts, side="right") - 1
        is_current = (before >= 0) & (starts - times[before] < period)

        def by_cell(column: str) -> Floats:
            values = table[column].to_numpy(float)
            total, known = (np.r_[0, np.nancumsum(part)] for part in (values, np.isfinite(values)))
            within = divide(total[end] - total[first], known[end] - known[first])
            return first_known(within, np.where(is_current, values[before], np.nan)).astype(np.float32)

        weather = {}
        if "rain_mm" in table:
            weather["rain"] = np.log1p(by_cell("rain_mm").clip(0))
        if "temperature_c" in table:
            weather["temperature"] = (by_cell("temperature_c") - 15) / 10
        return weather

    @cached_property
    def crowds(self) -> dict[str, Floats]:
        """(stations, D * T) the size of the events that each cell leads up to, falls in and follows."""
        if not self._dataset.has("events"):
            return {}
        events, starts = self._dataset.table("events"), self._timeline.times
        start = events["start"].to_numpy().astype("M8[m]")
        end = events["end"].fillna(events["start"] + minutes(USUAL_EVENT_MINUTES)).to_numpy().astype("M8[m]")
        size = np.log1p(events["attendance"].fillna(USUAL_ATTENDANCE).to_numpy(float).clip(0) / USUAL_ATTENDANCE)
        # An event at no station is the whole city's.
        is_at = events["station"].isna().to_numpy() | (
            self._stations.to_numpy()[:, None] == events["station"].to_numpy()
        )
        length = minutes(self._timeline.interval)

        def during(opens: Times, closes: Times) -> Floats:
            crowd = np.zeros((len(self._stations), len(starts)), np.float32)
            spans = np.searchsorted(starts + length, opens, side="right"), np.searchsorted(starts, closes)
            for event, cells in enumerate(map(slice, *spans)):
                overlap = np.minimum(starts[cells] + length, closes[event]) - np.maximum(starts[cells], opens[event])
                crowd[is_at[:, event], cells] += size[event] * (overlap / min(length, closes[event] - opens[event]))
            return crowd

        return {
            "event ahead": during(start - minutes(ARRIVING_MINUTES), start),
            "event under way": during(start, np.maximum(end, start + minutes(1))),
            "event over": during(end, end + minutes(LEAVING_MINUTES)),
        }

    @cached_property
    def holidays(self) -> dict[str, Floats]:
        """(D,)"""
        calendar, days = self._dataset.calendar, self._timeline.days
        if not calendar.holidays:
            return {}
        shifts = {"holiday": 0, "day before a holiday": 1, "day after a holiday": -1}
        return {name: calendar.is_holiday(days + shift).astype(np.float32) for name, shift in shifts.items()}

    @cached_property
    def attributes(self) -> dict[str, Floats]:
        """(S,) in standard deviations from the mean of all the stations that have one."""
        if not self._dataset.has("attributes"):
            return {}
        table = self._dataset.table("attributes").set_index("station").drop(columns=["lat", "lon"], errors="ignore")
        scores = ((table - table.mean()) / table.std(ddof=0).replace(0, 1)).reindex(self._stations)
        return {str(name): scores[name].to_numpy(np.float32)[self.station] for name in scores}

    @cached_property
    def places(self) -> Floats | None:
        """(S, 2) km east and north of the network's centre; NaN for a station without coordinates."""
        if not self._dataset.network:
            return None
        degrees = self._dataset.network.stops.groupby("station")[["lon", "lat"]].first().astype(float)
        scale = KM_PER_DEGREE * np.array([np.cos(np.radians(degrees["lat"].mean())), 1])
        places = ((degrees - degrees.mean()) * scale).reindex(self._stations).to_numpy()[self.station]
        return places if np.isfinite(places).any() else None

    @cached_property
    def neighbours(self) -> sparse.csr_array:
        """(S, S) each row shares one among the next stations along; a series with none is its own neighbour."""
        network, count = self._dataset.network, len(self.station)
        links = network.links + network.walks if network and self._is_of_stations else []
        pairs = self._stations.get_indexer([station for link in links for station in link]).reshape(-1, 2)
        pairs = pairs[(pairs >= 0).all(axis=1)]
        alone = np.setdiff1d(np.arange(count), pairs)
        rows, columns = np.unique(np.concatenate([pairs, pairs[:, ::-1], np.c_[alone, alone]]), axis=0).T
        return sparse.csr_array((1 / np.bincount(rows)[rows], (rows, columns)), shape=(count, count), dtype=np.float32)

"""Station groups from entries alone, and how long the Overview's and Stations' views take to work out."""

import time

import numpy as np
import pandas as pd

from benchmarks import grid_city
from benchmarks.flows import BENGALURU
from benchmarks.measure import data_folder, row
from dashboard.views.explore.calendar import RidershipCalendar
from dashboard.views.explore.comparison import PeriodChange, StationChanges
from dashboard.views.explore.groups import StationGroups
from dashboard.views.explore.network_day import NetworkDay
from dashboard.views.explore.peaks import PeakHour
from dashboard.views.explore.ridership import NetworkSummary, StationHeatmap
from dashboard.views.explore.stations import BusiestStations, StationDay, StationProfile, StationTrend
from dashboard.views.view import Subject
from engine.data.dataset import Dataset
from engine.data.panel import STATE_NAMES
from engine.explore.days import Days
from engine.explore.patterns import Patterns
from tests.helpers import read


def large_city():
    """Simulated: 300 stations for a year, by 15 minutes."""
    network, random = grid_city.network(), np.random.default_rng(0)
    slots, count = np.arange(5 * 60, 24 * 60, 15), len(network.stations)
    times = (pd.date_range("2026-01-01", periods=365).to_numpy()[:, None] + slots.astype("m8[m]")).ravel()
    peaks = np.array([0.15 + np.exp(-(((slots - peak) / 75) ** 2)) for peak in (8 * 60, 18 * 60)]).T
    sizes, tables = random.lognormal(4, 0.6, (2, count)), {"network": network.stops}
    for target, step in (("entries", 1), ("exits", -1)):
        tables[target] = pd.DataFrame(
            {
                "time": times.repeat(count),
                "station": pd.Categorical.from_codes(np.tile(np.arange(count), len(times)), network.stations),
                "value": random.poisson(np.tile(peaks @ sizes[::step], (365, 1))).ravel().astype(float),
                "state": pd.Categorical.from_codes(np.zeros(len(times) * count, np.int8), STATE_NAMES),
            }
        )
    return Dataset.from_tables(tables, {"entries": 15, "exits": 15}, simulated=True)


def tabs(days, station):
    about, day = {"target": "entries", "days": days}, Days(first=days.last, last=days.last)
    return {
        "Busiest stations": [NetworkSummary(**about), NetworkDay(**about), BusiestStations(**about)],
        "Time of day": [PeakHour(**about), StationHeatmap(**about)],
        "Calendar": [
            RidershipCalendar(target="entries", selected=days.last),
            *(kind(target="entries", days=day) for kind in (PeriodChange, StationChanges)),
        ],
        "Profile": [kind(**about, station=station) for kind in (StationProfile, StationDay, StationTrend)],
        "Groups": [StationGroups(days=days)],
    }


def cpu_seconds(dataset):
    """For each tab: its first showing, and then that of an earlier week."""
    subject, latest, week = Subject(dataset, None), Days.latest(dataset), pd.Timedelta(days=7)
    seconds = {}
    for turn, days in enumerate([latest, Days(first=latest.first - week, last=latest.last - week)]):
        for name, views in tabs(days, dataset.busiest_first("entries")[turn]).items():
            start = time.process_time()
            for view in views:
                view.render(subject)
            seconds.setdefault(name, []).append(time.process_time() - start)
    return seconds


def main(data):
    bengaluru = read(*(data / "bengaluru" / file for file in BENGALURU))
    beijing = read(data / "beijing" / "counts-30min.parquet")
    row("City", "Stations", "In the same group from entries alone, %")
    for name, dataset in {"Bengaluru": bengaluru, "Beijing": beijing}.items():
        both, alone = (Patterns.of(each, Days.latest(dataset)).table for each in (dataset, dataset.only(["entries"])))
        row(name, len(both), 100 * (both["group"] == alone["group"]).mean())
    small, large = cpu_seconds(bengaluru), cpu_seconds(large_city())
    row("Tab, CPU seconds", "Bengaluru, first", "Bengaluru, next", "Large, first", "Large, next")
    for name in small:
        row(name, *small[name], *large[name])


if __name__ == "__main__":
    main(data_folder(__doc__).data)

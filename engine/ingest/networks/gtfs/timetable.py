"""What a feed's timetable says of its service: the busiest weekday, run times and headways."""

from datetime import MAXYEAR

import numpy as np
import pandas as pd

from engine.ingest.formats.limits import check_limit
from engine.ingest.networks.gtfs.feed import WEEKDAYS, Feed

MAX_DEPARTURES = 5_000_000
ADDED, REMOVED = "1", "2"


def on_busiest_weekday(trips: pd.DataFrame, feed: Feed) -> pd.DataFrame:
    """A route that does not run on that day keeps all its trips."""
    calendar, exceptions = feed.read("calendar"), feed.read("calendar_dates")

    def running(date: pd.Timestamp) -> set[str]:
        text = f"{date:%Y%m%d}"
        in_force = calendar[(calendar["start_date"] <= text) & (calendar["end_date"] >= text)]
        regular = in_force["service_id"][in_force[WEEKDAYS[date.weekday()]] == "1"]
        changes = exceptions[exceptions["date"] == text]
        added, removed = (changes["service_id"][changes["exception_type"] == kind] for kind in (ADDED, REMOVED))
        return {*regular, *added} - {*removed}

    starts = pd.to_datetime(pd.concat([calendar["start_date"], exceptions["date"]]), format="%Y%m%d", errors="coerce")
    dates = sorted({start + pd.Timedelta(days=later) for start in starts.dropna().unique() for later in range(7)})
    trip_counts = trips["service_id"].value_counts()
    busiest = max(
        (running(date) for date in dates if date.weekday() < 5 and date.year <= MAXYEAR),
        key=lambda services: trip_counts[trip_counts.index.isin(services)].sum(),
        default=set(),
    )
    runs = trips["service_id"].isin(busiest)
    return trips[runs | ~trips["route_id"].isin(trips["route_id"][runs])]


def run_minutes(calls: pd.DataFrame) -> dict[frozenset[str], float]:
    before = calls.groupby("trip_id").shift()
    minutes = (calls["minute"] - before["minute"]).groupby([before["station"], calls["station"]]).median()
    return {frozenset(section): round(float(run), 1) for section, run in minutes.items() if run >= 0}


def departures_of(calls: pd.DataFrame, feed: Feed) -> pd.DataFrame:
    """`trip_id, station, next, minute` for every train, those that run by frequency included."""
    calls = calls.assign(next=calls.groupby("trip_id")["station"].shift(-1)).dropna(subset="next")
    periods = feed.read("frequencies")
    periods = periods[periods["trip_id"].isin(calls["trip_id"])]
    start, end = (feed.minutes("frequencies", periods[f"{edge}_time"]) for edge in ("start", "end"))
    gap = feed.numbers("frequencies", periods["headway_secs"]) / 60
    trains = np.ceil(((end - start) / gap.where(gap > 0)).round(6)).clip(lower=0).fillna(0).astype(int)
    count = int(trains.groupby(periods["trip_id"]).sum().mul(calls["trip_id"].value_counts()).sum())
    check_limit(feed.name, count, MAX_DEPARTURES, "departures a day", "Check headway_secs in frequencies.txt.")
    each = periods[["trip_id"]].assign(start=start, gap=gap).loc[periods.index.repeat(trains)]
    each["start"] += each.pop("gap") * each.groupby(level=0).cumcount()
    since_start = (calls["minute"] - calls.groupby("trip_id")["minute"].transform("first")).fillna(0)
    repeated = calls.assign(minute=since_start).merge(each)
    repeated["minute"] += repeated.pop("start")
    return pd.concat([calls[~calls["trip_id"].isin(periods["trip_id"])], repeated]).dropna(subset="minute")


def headway(departures: pd.DataFrame, sections: list[tuple[str, str]]) -> float:
    """Minutes between trains in the busiest two hours, on the line's middling section."""
    headways = []
    for start, end in sections:
        for way in ((start, end), (end, start)):
            times = np.unique(departures["minute"][(departures["station"] == way[0]) & (departures["next"] == way[1])])
            if len(times) > 1:
                within = np.searchsorted(times, times + 120 - 1e-6) - np.arange(len(times))
                first = within.argmax()
                headways.append(np.diff(times[first : first + max(within[first], 2)]).mean())
    return round(float(np.median(headways)), 1) if headways else np.nan

"""A GTFS feed as a network: its rail routes on its busiest weekday, one line for both directions."""

import os
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.errors import BadFile
from engine.ingest.ledger import Ledger
from engine.ingest.networks import as_stops, describe
from engine.ingest.options import ImportOptions
from engine.ingest.spelling import parse_clock
from engine.ingest.table import Table

REQUIRED = {
    "stops": ["stop_id", "stop_name", "stop_lat", "stop_lon"],
    "routes": ["route_id", "route_type"],
    "trips": ["route_id", "service_id", "trip_id"],
    "stop_times": ["trip_id", "stop_id", "stop_sequence"],
}
OPTIONAL = {
    "stops": ["parent_station"],
    "routes": ["route_short_name", "route_long_name", "route_color"],
    "trips": ["shape_id"],
    "stop_times": ["arrival_time", "departure_time"],
    "frequencies": ["trip_id", "start_time", "end_time", "headway_secs"],
    "calendar": ["service_id", "monday", "tuesday", "wednesday", "thursday", "friday", "start_date", "end_date"],
    "calendar_dates": ["service_id", "date", "exception_type"],
    "shapes": ["shape_id", "shape_pt_lat", "shape_pt_lon", "shape_pt_sequence"],
}
GTFS_FILES = tuple(OPTIONAL)
# Tram, metro, rail, cable tram, funicular and monorail; and the extended types for the same.
RAIL_TYPES = {0, 1, 2, 5, 7, 12, *range(100, 118), *range(400, 406), *range(900, 907), 1400}
ON_THE_SHAPE_DEGREES = 0.0005


@dataclass(frozen=True)
class Pattern:
    """Stations in the order in which some of a route's trips call at them."""

    route: str
    stations: tuple[str, ...]
    trips: pd.Index


def is_gtfs(names: list[str]) -> bool:
    return {"stops.txt", "stop_times.txt"} <= {PurePosixPath(name).name for name in names}


def read_gtfs(name: str, tables: list[Table], options: ImportOptions) -> tuple[pd.DataFrame, Ledger]:
    """The ledger counts the feed's routes."""
    feed = _Feed(name, tables)
    routes = feed.read("routes").drop_duplicates("route_id").set_index("route_id")
    ledger = Ledger(feed.tables["routes"], {}, len(routes))
    is_rail = pd.to_numeric(routes["route_type"], errors="coerce").isin(RAIL_TYPES) | options.all_routes
    ledger.record(pd.Index(np.flatnonzero(~is_rail) + 2), "not a rail route")
    if not is_rail.any():
        raise BadFile(name, "it has no rail route. To take its buses and ferries, add --all-routes.")

    trips = feed.read("trips").drop_duplicates("trip_id").set_index("trip_id")
    trips = _on_busiest_weekday(trips[trips["route_id"].isin(routes.index[is_rail])], feed)
    stations = _stations(feed.read("stops"))
    calls = _calls(feed, trips.index, stations)
    calls = _with_stops_along_shapes(calls, trips, stations, feed, ledger)
    sequences = calls.groupby("trip_id")["station"].agg(tuple)
    patterns = [
        Pattern(route, stops, group.index)
        for (route, stops), group in sequences.groupby([trips["route_id"], sequences])
        if len(stops) > 1
    ]
    if not patterns:
        raise BadFile(name, "none of its trips calls at two of its stops. Check trips.txt and stop_times.txt.")

    departures, places = (
        _departures(calls, feed.read("frequencies")),
        stations.groupby("station")[["lat", "lon"]].first(),
    )
    run_minutes = _run_minutes(calls)
    lines: dict[str, pd.DataFrame] = {}
    for group in _same_line(patterns, routes):
        route = routes.loc[group[0].route]
        served = departures[departures["trip_id"].isin(np.concatenate([pattern.trips for pattern in group]))]
        for at, branch in enumerate(_branches(group)):
            line = _line_name(routes.loc[list(dict.fromkeys(pattern.route for pattern in group))])
            line = f"{line} ({branch[0]} – {branch[-1]})" if at or line in lines else line
            sections = list(pairwise(branch))
            stops = places.loc[list(branch)].reset_index().assign(line=line, seq=range(len(branch)))
            stops["minutes"] = [np.nan, *(run_minutes.get(frozenset(section), np.nan) for section in sections)]
            stops["headway_min"] = _headway(served, sections)
            stops["color"] = (
                f"#{route['route_color'].lower()}" if re.fullmatch("[0-9A-Fa-f]{6}", route["route_color"]) else None
            )
            lines[line] = stops
    unused = is_rail & ~routes.index.isin([pattern.route for pattern in patterns])
    ledger.record(pd.Index(np.flatnonzero(unused) + 2), "route with no usable trip")
    stops = as_stops(pd.concat(lines.values()))
    ledger.holds = f"GTFS, {describe(stops)}"
    return stops, ledger


class _Feed:
    def __init__(self, name: str, tables: list[Table]) -> None:
        self.name, self.tables = name, {table.captions[0]: table for table in tables if table.captions}

    def read(self, file: str, where: tuple[str, pd.Index] | None = None) -> pd.DataFrame:
        """As text, with an empty column for each optional one that it lacks."""
        table, required = self.tables.get(file), REQUIRED.get(file, [])
        if lacking := [column for column in required if table is None or column not in table.columns]:
            raise BadFile(
                self.name, f"GTFS needs {words.listing(lacking)} in {file}.txt. Download the whole feed again."
            )
        columns = required + OPTIONAL[file]
        present = [column for column in columns if table and column in table.columns]
        chunks = (
            [rows[rows[where[0]].isin(where[1])] if where else rows for rows in table.chunks(present)]
            if table and present
            else []
        )
        rows = pd.concat([chunk.astype("str") for chunk in chunks]) if chunks else pd.DataFrame()
        rows = rows.reindex(columns=columns, fill_value="").astype("str")
        return rows[(rows != "").any(axis=1)]


def _on_busiest_weekday(trips: pd.DataFrame, feed: _Feed) -> pd.DataFrame:
    """A route that does not run on that day keeps all its trips."""
    calendar, exceptions = feed.read("calendar"), feed.read("calendar_dates")
    starts = pd.to_datetime(
        pd.concat([calendar["start_date"], exceptions["date"]]), format="%Y%m%d", errors="coerce"
    ).dropna()
    per_service, best = trips["service_id"].value_counts(), pd.Index([])
    for date in sorted({start + pd.Timedelta(days=later) for start in starts.unique() for later in range(7)}):
        if date.weekday() < 5:
            text = f"{date:%Y%m%d}"
            regular = calendar[
                (calendar[OPTIONAL["calendar"][1 + date.weekday()]] == "1")
                & (calendar["start_date"] <= text)
                & (calendar["end_date"] >= text)
            ]
            changes = exceptions[exceptions["date"] == text]
            running = (set(regular["service_id"]) | set(changes["service_id"])) - set(
                changes["service_id"][changes["exception_type"] == "2"]
            )
            best = max(
                best, per_service.index.intersection(list(running)), key=lambda services: per_service[services].sum()
            )
    runs = trips["service_id"].isin(best)
    return trips[runs | ~trips["route_id"].isin(trips["route_id"][runs])]


def _stations(stops: pd.DataFrame) -> pd.DataFrame:
    """`station, lat, lon` by stop: its parent's, if it has one. Stops of one name are one station."""
    stops = stops.drop_duplicates("stop_id").set_index("stop_id")
    parents = stops.loc[stops["parent_station"].where(stops["parent_station"].isin(stops.index), stops.index)]
    places = {name: pd.to_numeric(parents[f"stop_{name}"], errors="coerce").to_numpy() for name in ("lat", "lon")}
    return pd.DataFrame({"station": parents["stop_name"].to_numpy()} | places, stops.index)


def _calls(feed: _Feed, trips: pd.Index, stations: pd.DataFrame) -> pd.DataFrame:
    """`trip_id, station, minute`, in order."""
    calls = feed.read("stop_times", ("trip_id", trips))
    clocks = calls["departure_time"].mask(calls["departure_time"] == "", calls["arrival_time"])
    calls = calls.assign(
        station=calls["stop_id"].map(stations["station"]),
        order=pd.to_numeric(calls["stop_sequence"], errors="coerce"),
        minute=clocks.map({text: parse_clock(text) for text in clocks.unique()}).astype(float) / 60,
    )
    calls = calls.dropna(subset="station").sort_values(["trip_id", "order"])[["trip_id", "station", "minute"]]
    return calls[calls["station"] != calls.groupby("trip_id")["station"].shift()]


def _with_stops_along_shapes(
    calls: pd.DataFrame, trips: pd.DataFrame, stations: pd.DataFrame, feed: _Feed, ledger: Ledger
) -> pd.DataFrame:
    """Some feeds list only each trip's two ends. Then the stops between are those on its shape."""
    if (
        calls.empty
        or calls.groupby("trip_id").size().max() > 2
        or calls["station"].nunique() > stations["station"].nunique() / 2
    ):
        return calls
    places, shapes = stations.groupby("station")[["lat", "lon"]].first().dropna(), feed.read("shapes")
    points = (
        shapes[["shape_pt_sequence", "shape_pt_lat", "shape_pt_lon"]].apply(pd.to_numeric, errors="coerce").dropna()
    )
    stops_on = {}
    for shape, line in points.sort_values("shape_pt_sequence").groupby(shapes["shape_id"]):
        apart = np.linalg.norm(places.to_numpy()[:, None] - line.to_numpy()[:, 1:], axis=2)
        near = apart.min(axis=1) < ON_THE_SHAPE_DEGREES
        stops_on[shape] = list(places.index[near][np.argsort(apart.argmin(axis=1)[near])])
    rows = []
    for trip, ends in calls.groupby("trip_id"):
        along, (first, last) = stops_on.get(trips.at[trip, "shape_id"], []), ends["station"].iloc[[0, -1]]
        if first in along and last in along:
            step = 1 if along.index(first) < along.index(last) else -1
            rows += [(trip, along[at], np.nan) for at in range(along.index(first), along.index(last) + step, step)]
    if not rows:
        return calls
    ledger.notes.append(
        "Its trips list only their two ends, so stops were read off the shapes, and run times are unknown."
    )
    return pd.DataFrame(rows, columns=calls.columns)


def _same_line(patterns: list[Pattern], routes: pd.DataFrame) -> list[list[Pattern]]:
    """Routes are one line's two directions if one mostly runs the other's sections backwards."""
    sections = {route: set[tuple[str, str]]() for route in routes.index}
    for pattern in patterns:
        sections[pattern.route].update(pairwise(pattern.stations))
    groups: list[list[str]] = []
    for route in (route for route in routes.index if sections[route]):
        backwards = {(end, start) for start, end in sections[route]}
        is_one_way = len(backwards & sections[route]) < len(backwards) / 2
        overlaps = [
            len(backwards & sections[group[0]]) / len(backwards | sections[group[0]]) * (len(group) == 1)
            for group in groups
        ]
        if is_one_way and max(overlaps, default=0) > 0.7:
            groups[int(np.argmax(overlaps))].append(route)
        else:
            groups.append([route])
    return [[pattern for route in group for pattern in patterns if pattern.route == route] for group in groups]


def _branches(patterns: list[Pattern]) -> list[tuple[str, ...]]:
    """The longest pattern, and each other that reaches a further station. Short turns and expresses do not."""
    branches: list[tuple[str, ...]] = []
    for pattern in sorted(patterns, key=lambda pattern: (-len(pattern.stations), -len(pattern.trips))):
        if not set(pattern.stations) <= {station for branch in branches for station in branch}:
            branches.append(pattern.stations)
    return branches


def _line_name(routes: pd.DataFrame) -> str:
    """`Yellow` from `Yellow-N` and `Yellow-S`."""
    names = [route.route_short_name or route.route_long_name or route.Index for route in routes.itertuples()]
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
    return names[0] if shared in names else re.sub(r"[\W_]*[^\W_]*$", "", shared) or names[0]


def _run_minutes(calls: pd.DataFrame) -> dict[frozenset[str], float]:
    before = calls.groupby("trip_id").shift()
    minutes = (calls["minute"] - before["minute"]).groupby([before["station"], calls["station"]]).median()
    return {frozenset(section): round(float(run), 1) for section, run in minutes.items() if run >= 0}


def _departures(calls: pd.DataFrame, frequencies: pd.DataFrame) -> pd.DataFrame:
    """`trip_id, station, next, minute` for every train, those that run by frequency included."""
    calls = calls.assign(next=calls.groupby("trip_id")["station"].shift(-1)).dropna(subset="next")
    starts = [
        (row.trip_id, second / 60)
        for row in frequencies.itertuples()
        if row.headway_secs.isdigit() and int(row.headway_secs) > 0
        for second in range(parse_clock(row.start_time) or 0, parse_clock(row.end_time) or 0, int(row.headway_secs))
    ]
    repeated = calls.assign(minute=(calls["minute"] - calls.groupby("trip_id")["minute"].transform("first")).fillna(0))
    repeated = repeated.merge(
        pd.DataFrame(starts, columns=["trip_id", "start"]).astype({"trip_id": "str", "start": float})
    )
    repeated["minute"] += repeated.pop("start")
    return pd.concat([calls[~calls["trip_id"].isin(frequencies["trip_id"])], repeated]).dropna(subset="minute")


def _headway(departures: pd.DataFrame, sections: list[tuple[str, str]]) -> float:
    """Minutes between trains in the busiest two hours, on the line's middling section."""
    headways = []
    for start, end in sections:
        for way in ((start, end), (end, start)):
            times = np.unique(departures["minute"][(departures["station"] == way[0]) & (departures["next"] == way[1])])
            if len(times) > 1:
                within = np.searchsorted(times, times + 120) - np.arange(len(times))
                first = within.argmax()
                headways.append(np.diff(times[first : first + max(within[first], 2)]).mean())
    return round(float(np.median(headways)), 1) if headways else np.nan

"""A GTFS feed as a network: its rail routes on its busiest weekday."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.errors import BadFile
from engine.ingest.cells.stations import station_names
from engine.ingest.formats.table import Table
from engine.ingest.ledger import Ledger
from engine.ingest.networks.gtfs.feed import Feed
from engine.ingest.networks.gtfs.lines import Pattern, branches_of, by_line, line_name, patterns_of
from engine.ingest.networks.gtfs.shapes import with_stops_along_shapes
from engine.ingest.networks.gtfs.timetable import departures_of, headway, on_busiest_weekday, run_minutes
from engine.ingest.networks.stops import as_stops, describe
from engine.ingest.options import ImportOptions

# Tram, metro, rail, cable tram, funicular and monorail; and the extended types for the same.
RAIL_TYPES = {0, 1, 2, 5, 7, 12, *range(100, 118), *range(400, 406), *range(900, 907), 1400}
ONE_STATION_DEGREES = 0.005
"""About 500 m."""


def read_gtfs(name: str, tables: list[Table], options: ImportOptions) -> tuple[pd.DataFrame, Ledger]:
    """The ledger counts the feed's routes."""
    feed = Feed(name, tables)
    routes = feed.read("routes").drop_duplicates("route_id")
    ledger = Ledger(feed.tables["routes"], {}, len(routes))
    is_wanted = feed.numbers("routes", routes["route_type"]).isin(RAIL_TYPES) | options.all_routes
    routes = ledger.set_aside(routes, ~is_wanted, "not a rail route")
    if routes.empty:
        raise BadFile(name, "it has no rail route. To take its buses and ferries, add --all-routes.")

    trips = feed.read("trips").drop_duplicates("trip_id").set_index("trip_id")
    trips = on_busiest_weekday(trips[trips["route_id"].isin(routes["route_id"])], feed)
    stations = feed.stations()
    calls = with_stops_along_shapes(feed.calls(trips.index, stations), trips, stations, feed, ledger)
    if not (patterns := patterns_of(calls, trips)):
        raise BadFile(name, "none of its trips calls at two of its stops. Check trips.txt and stop_times.txt.")
    is_used = routes["route_id"].isin([pattern.route for pattern in patterns])
    routes = ledger.set_aside(routes, ~is_used, "route with no usable trip").set_index("route_id")

    stops = _lines(patterns, routes, calls, feed).join(_places(stations, calls, ledger), on="station")
    for role in ("line", "station"):
        stops[role] = station_names(feed.tables["stops"], stops[role].astype("category"))
    stops = as_stops(stops)
    ledger.holds = f"GTFS, {describe(stops)}"
    return stops, ledger


def _lines(patterns: list[Pattern], routes: pd.DataFrame, calls: pd.DataFrame, feed: Feed) -> pd.DataFrame:
    """Every line's stops, with their service."""
    departures, minutes = departures_of(calls, feed), run_minutes(calls)
    lines: dict[str, pd.DataFrame] = {}
    for group in by_line(patterns, routes):
        its_routes = routes.loc[list(dict.fromkeys(pattern.route for pattern in group))]
        name, color = line_name(its_routes), its_routes["route_color"].iloc[0].lower()
        served = departures[departures["trip_id"].isin(np.concatenate([pattern.trips for pattern in group]))]
        for at, branch in enumerate(branches_of(group)):
            line = f"{name} ({branch[0]} – {branch[-1]})" if at or name in lines else name
            sections = list(pairwise(branch))
            lines[line] = pd.DataFrame({"line": line, "seq": range(len(branch)), "station": branch}).assign(
                minutes=[np.nan, *(minutes.get(frozenset(section), np.nan) for section in sections)],
                headway_min=headway(served, sections),
                color=f"#{color}" if re.fullmatch("[0-9a-f]{6}", color) else None,
            )
    return pd.concat(lines.values(), ignore_index=True)


def _places(stations: pd.DataFrame, calls: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """`lat, lon` by name. Counts know a station only by its name, so stops that share one are one station."""
    by_name = stations[stations["station"].isin(calls["station"])].groupby("station")[["lat", "lon"]]
    spread = (by_name.max() - by_name.min()).max(axis=1)
    if len(namesakes := spread.index[spread > ONE_STATION_DEGREES]):
        ledger.notes.append(
            f"Stops far apart share a name, and became one station: {words.listing(namesakes)}. "
            "If they are not an interchange, give each its own name in stops.txt."
        )
    return by_name.first()

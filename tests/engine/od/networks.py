"""Small networks and trips, written out or drawn at random."""

import pandas as pd
from hypothesis import strategies as st

from engine.data.network import Network
from engine.data.od import OD
from engine.ingest.networks.stops import as_stops
from engine.od.paths import Paths
from engine.od.sections import Sections

STATIONS = list("ABCDEFGHI")


def stops_of(minutes=2, headway=4, hubs=(), **lines):
    """`stops_of(Red="ABC")`. A setting is one number, or one for each line."""
    rows = [(line, seq, station) for line, stations in lines.items() for seq, station in enumerate(stations)]
    stops = pd.DataFrame(rows, columns=["line", "seq", "station"])
    for column, value in (("minutes", minutes), ("headway_min", headway)):
        stops[column] = stops["line"].map(value) if isinstance(value, dict) else value
    return stops.assign(hub=stops["station"].map({station: hub for hub in hubs for station in hub}))


def paths_of(stops, stations=None, **options):
    network = Network(as_stops(stops))
    return Paths.of(Sections.of(network), stations or sorted(network.stations), **options)


def trips_of(*rows):
    """Each row is `time, origin, destination, trips`."""
    table = pd.DataFrame(rows, columns=["time", "origin", "destination", "trips"])
    return table.assign(time=pd.to_datetime(table["time"]))


def od_of(trips, stations, interval=15):
    table = trips.rename(columns={"trips": "value"})
    table = table.astype(dict.fromkeys(["origin", "destination"], pd.CategoricalDtype(stations)))
    return OD.from_frame(table, interval=interval, day_start=180)


@st.composite
def random_stops(draw, with_hubs=True):
    """Few stations make branches, shared track and unjoined parts common. Some lines are rings."""
    lines = {}
    for line in range(draw(st.integers(1, 4))):
        stations = draw(st.lists(st.sampled_from(STATIONS), min_size=2, max_size=6, unique=True))
        lines[f"L{line}"] = stations + stations[:1] * (len(stations) > 2 and draw(st.booleans()))
    minutes, headway = ({line: draw(st.integers(1, 12)) for line in lines} for _ in range(2))
    return stops_of(minutes, headway, ["AB"] * (with_hubs and draw(st.booleans())), **lines)

"""A simulated metro of any size, whose lines cross in a grid. That gives most pairs several paths."""

import numpy as np
import pandas as pd

from engine.data.network import Network
from engine.ingest.networks.stops import as_stops

MONDAY = pd.Timestamp("2026-03-02")
SLOTS = np.arange(5 * 60, 24 * 60, 15)


def network(lines=6, stops=28):
    """With that many lines each way. These make 300 stations, and 2 lines of 16 stops make 60."""
    table = pd.DataFrame(
        [
            (f"{way} {line + 1}", seq, *((seq, 4 * line + 3) if way == "East" else (4 * line + 3, seq)))
            for way in ("East", "North")
            for line in range(lines)
            for seq in range(stops)
        ],
        columns=["line", "seq", "x", "y"],
    )
    table = table.assign(station=table.apply("Station {0.x:02d}-{0.y:02d}".format, axis=1))
    return Network(as_stops(table.assign(lon=table["x"] / 100 - 20, lat=table["y"] / 100 - 5)))


def places(network):
    """East and north, in stops."""
    return ((network.stops.groupby("station")[["lon", "lat"]].first() + np.array([20, 5])) * 100).round()


def stops_apart(network):
    where = places(network).to_numpy()
    return np.abs(where[:, None] - where).sum(axis=2)


def commutes(network, random):
    """(T, N * N) the share of a workday's trips. Riders go towards the centre in the morning, and then come back."""
    where = places(network).to_numpy()
    centre = places(network).loc[sorted(network.junctions)].mean().to_numpy()
    homes, jobs = random.lognormal(0, 0.6, len(where)), np.exp(-np.hypot(*(where - centre).T) / 6)
    to_work = np.outer(homes, jobs) * np.exp(-stops_apart(network) / 12)
    np.fill_diagonal(to_work, 0)
    out, back = (0.15 + np.exp(-(((SLOTS - peak) / 75) ** 2)) for peak in (8 * 60, 18 * 60))
    rates = np.outer(out, to_work) + np.outer(back, to_work.T)
    return rates / rates.sum()


def outings(network, random):
    """(T, N * N) the share of a weekend day's trips, to places of their own."""
    homes, sights = random.lognormal(0, [[0.4], [1]], (2, len(network.stations)))
    trips = np.outer(homes, sights) * np.exp(-stops_apart(network) / 8)
    np.fill_diagonal(trips, 0)
    rates = np.outer(0.05 + np.exp(-(((SLOTS - 14 * 60) / 270) ** 2)), trips + trips.T)
    return rates / rates.sum()


def od_table(day, trips, stations):
    """`time, origin, destination, value`, from one day's (T, N * N) trips."""
    slot, pair = np.nonzero(trips)
    origin, destination = (pd.Categorical.from_codes(end, stations) for end in np.divmod(pair, len(stations)))
    time = day + pd.to_timedelta(SLOTS[slot], "min")
    return pd.DataFrame({"time": time, "origin": origin, "destination": destination, "value": 1.0 * trips[slot, pair]})

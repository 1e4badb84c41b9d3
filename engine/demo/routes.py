"""The routes that simulated riders choose among. Kept apart from any estimator, so it can test one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from engine.demo import city

CHOICES = 3
MOST_CHANGES = 2
WALK_MINUTES = 2.5
CHANGE_PENALTY_MINUTES = 2.0
MINUTES_PER_E_FOLD = 4.0
"""A route that feels this much longer is taken about a third as often."""
MOST_EXTRA_MINUTES = 8.0


@dataclass(frozen=True)
class Route:
    stations: tuple[str, ...]
    lines: tuple[str, ...]
    """One for each train boarded."""
    minutes: float
    """On trains and walking between them."""
    headways: float
    """Summed over the trains boarded."""

    @property
    def felt_minutes(self) -> float:
        return self.minutes + self.headways / 2 + CHANGE_PENALTY_MINUTES * (len(self.lines) - 1)


@cache
def routes() -> pd.DataFrame:
    """A row for each choice: `origin, destination, choice, stations, lines, minutes, headways, share`."""
    found = [route for origin in city.stations().index for route in _extend(Route((origin,), (), 0, 0))]
    table = pd.DataFrame([vars(route) | {"felt": route.felt_minutes} for route in found]).sort_values(
        "felt", kind="stable"
    )
    table = table.assign(origin=table["stations"].str[0], destination=table["stations"].str[-1])
    pair = [table["origin"], table["destination"]]
    table["choice"] = table.groupby(pair).cumcount()
    extra = table["felt"] - table.groupby(pair)["felt"].transform("min")
    table["share"] = np.exp(-extra / MINUTES_PER_E_FOLD) * (extra <= MOST_EXTRA_MINUTES) * (table["choice"] < CHOICES)
    table["share"] /= table.groupby(pair)["share"].transform("sum")
    return (
        table[table["share"] > 0]
        .drop(columns="felt")
        .sort_values(["origin", "destination", "choice"], ignore_index=True)
    )


def _extend(route: Route) -> Iterator[Route]:
    """Every way on that visits no station, and boards no line, twice."""
    for neighbour, line, minutes in _rides()[route.stations[-1]]:
        boards = route.lines[-1:] != (line,)
        if neighbour in route.stations or (boards and (line in route.lines or len(route.lines) > MOST_CHANGES)):
            continue
        longer = Route(
            (*route.stations, neighbour),
            (*route.lines, line) if boards else route.lines,
            route.minutes + minutes + WALK_MINUTES * (boards and bool(route.lines)),
            route.headways + city.LINES[line][0] * boards,
        )
        yield longer
        yield from _extend(longer)


@cache
def _rides() -> dict[str, list[tuple[str, str, float]]]:
    rides: dict[str, list[tuple[str, str, float]]] = {station: [] for station in city.stations().index}
    stops = city.network().stops
    for stop in stops.assign(previous=stops.groupby("line")["station"].shift()).dropna(subset="previous").itertuples():
        rides[stop.station].append((stop.previous, stop.line, stop.minutes))
        rides[stop.previous].append((stop.station, stop.line, stop.minutes))
    return rides

"""Lines, their stops in order, and where the stations are."""

import colorsys
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

NO_LINE = "No line"
KM_PER_DEGREE = 111.2
BRANCH_NUMBER = re.compile(r"( \(\d+\))+$")
# Okabe and Ito's colour-blind safe palette, then Tol's muted one.
PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#882255", "#999933"]
NAMED_COLORS = {
    "red": "#d7301f",
    "blue": "#1f6fc4",
    "green": "#1a9850",
    "yellow": "#e6b800",
    "orange": "#ef7d00",
    "purple": "#8e44ad",
    "violet": "#7b5cd6",
    "pink": "#e377c2",
    "magenta": "#c2188b",
    "brown": "#8c564b",
    "grey": "#80868b",
    "gray": "#80868b",
    "silver": "#a0a6ab",
    "aqua": "#17becf",
}


@dataclass(frozen=True, eq=False)
class Network:
    stops: pd.DataFrame
    """One row per stop, in line order: `line, seq, station, lat, lon, minutes, headway_min, train_capacity,
    color, hub`. All but the first three may be empty, and a station on no line has an empty name for it.

    Only some networks have `minutes_back`, to the previous stop, where that differs; `walk_min`, to change trains
    there; and `one_way`, of the line."""

    @cached_property
    def lines(self) -> dict[str, list[str]]:
        """Each line's stations in order. A ring repeats its first."""
        return {line: list(stops["station"]) for line, stops in self.stops.groupby("line", sort=False) if line}

    @cached_property
    def one_way_lines(self) -> set[str]:
        """Those whose trains run only in the order in which the stops are listed."""
        return set(self.stops["line"][self.stops["one_way"]]) if "one_way" in self.stops else set()

    @cached_property
    def walk_minutes(self) -> pd.Series:
        """To change trains, by station, where it is given. What is given for one station of a hub holds for all."""
        stops = self.stops.reindex(columns=["station", "hub", "walk_min"])
        minutes = stops["walk_min"].fillna(stops.groupby("hub")["walk_min"].transform("median"))
        return minutes.groupby(stops["station"]).median().dropna()

    @cached_property
    def stations(self) -> list[str]:
        """In line order, each once."""
        return list(self.stops["station"].unique())

    @cached_property
    def first_line(self) -> dict[str, str]:
        """The line under which each station is listed. A station with only coordinates has none."""
        return {station: line for line, stations in reversed(self.lines.items()) for station in stations}

    @cached_property
    def junctions(self) -> set[str]:
        """Stations where lines meet or part."""
        neighbours = Counter(station for link in self.links + self.walks for station in link)
        return {station for station, count in neighbours.items() if count > 2}

    @cached_property
    def colors(self) -> dict[str, str]:
        """`#rrggbb` for each line: as given, else its trunk's, else from its name (Purple Line), else a palette's."""
        given = self.stops.groupby("line")["color"].first().dropna()
        trunk_of = {line: BRANCH_NUMBER.sub("", line) for line in self.lines}
        trunks = [line for line, trunk in trunk_of.items() if trunk == line or trunk not in self.lines]
        colors = {
            line: given.get(line) or _color_named_in(line) or _palette_color(position)
            for position, line in enumerate(trunks)
        }
        return {line: colors.get(line) or given.get(line) or colors[trunk] for line, trunk in trunk_of.items()}

    @cached_property
    def links(self) -> list[tuple[str, str]]:
        """Neighbouring stations on a line, each pair once."""
        pairs = (pair for stations in self.lines.values() for pair in pairwise(stations))
        return list(dict.fromkeys((min(pair), max(pair)) for pair in pairs))

    @cached_property
    def walks(self) -> list[tuple[str, str]]:
        """Stations that share a hub."""
        hubs = self.stops.groupby("hub")["station"].unique()
        return [(hub[0], other) for hub in hubs for other in hub[1:]]

    def adjacency(self, stations: pd.Index) -> sparse.csr_array:
        """(S, S) one where two of those stations are a stop or a walk apart."""
        pairs = stations.get_indexer([station for link in self.links + self.walks for station in link]).reshape(-1, 2)
        pairs = pairs[(pairs >= 0).all(axis=1)]
        rows, columns = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0).T
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(len(stations),) * 2)

    def line_of(self, station: str) -> str:
        """The one that its riders count under. At an interchange, gates cannot tell which they took."""
        return self.first_line.get(station, NO_LINE)

    def color_at(self, station: str) -> str | None:
        return self.colors.get(self.first_line.get(station, ""))

    def in_line_order(self, stations: Iterable[str]) -> list[str]:
        """Those that are not on the network come last."""
        rank = {station: position for position, station in enumerate(self.stations)}
        return sorted(stations, key=lambda station: rank.get(station, len(rank)))


def km_between(lat: Any, lon: Any, other_lat: Any, other_lon: Any) -> Any:
    """In a straight line, for numbers or arrays of them. NaN where a place is unknown."""
    return KM_PER_DEGREE * np.hypot(lat - other_lat, (lon - other_lon) * np.cos(np.radians(lat)))


def _color_named_in(line: str) -> str | None:
    return next((NAMED_COLORS[word] for word in re.findall(r"\w+", line.lower()) if word in NAMED_COLORS), None)


def _palette_color(position: int) -> str:
    if position < len(PALETTE):
        return PALETTE[position]
    golden_turn = position * 0.618 % 1
    return "#" + bytes(round(255 * part) for part in colorsys.hls_to_rgb(golden_turn, 0.42, 0.6)).hex()

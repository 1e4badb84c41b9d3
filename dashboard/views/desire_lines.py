"""The network as a plain drawing, and its busiest pairs of stations as curves over it."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.views import charts, film
from dashboard.views.flows.common import FlowsView
from dashboard.views.view import Rendered, Subject
from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import NotEnoughData

MOST_CURVES = 30
MOST_NAMES = 9
WIDEST = 11
MAP_SIZE = 620, 470


class DesireLines(FlowsView):
    def render(self, subject: Subject) -> Rendered:
        network, (flows, caption) = subject.dataset.network, self.flows(subject)
        assert network
        places = film.in_pixels(subject.dataset, *MAP_SIZE)
        both_ways = flows.matrix + flows.matrix.T
        pairs = both_ways.where(np.triu(both_ways > 0, 1)).stack().dropna().sort_values(ascending=False)
        pairs = pairs.rename_axis(["between", "and"]).rename(self.unit).reset_index()
        top = pairs[pairs[["between", "and"]].isin(places.index).all(axis=1)][:MOST_CURVES]
        if top.empty:
            raise NotEnoughData("Nobody travels between the network's stations at these times.")
        lines = [line | {"opacity": 0.5} for line in film.lines(subject.dataset, places)]
        curves = [
            self._curve(places, one, other, trips, top.iloc[0, 2]) for _, one, other, trips in top[::-1].itertuples()
        ]
        ends = list(dict.fromkeys(top[["between", "and"]].to_numpy().ravel()))
        dots = _dots(places[ends], size=7) | {"hoverinfo": "text", "hovertext": [charts.text(name) for name in ends]}
        x, y = film.around(places.to_numpy().real, 90), film.around(places.to_numpy().imag, 30)
        names = film.name_tags(places[ends], pd.Series(8.0, ends), ends[:MOST_NAMES], x, y)
        figure = _plan([*lines, *curves, dots], x, y, annotations=names)
        share = words.percent(top[self.unit].sum() / flows.matrix.to_numpy().sum())
        headline = f"The {words.plural(len(top), 'busiest pair')} of stations have {share} of all trips"
        caption += f" A curve's width shows the trips both ways, up to {words.count(top.iloc[0, 2])}."
        return Rendered(headline, top.round(1), figure, caption, legend=network.colors)

    def _curve(self, places: pd.Series, one: str, other: str, trips: float, most: float) -> dict[str, Any]:
        along, step = np.linspace(0, 1, 25), places[other] - places[one]
        path = places[one] + step * along + 1j * step * along * (1 - along)
        line = {"color": charts.MODELLED, "width": max(WIDEST * trips / most, 1)}
        tip = charts.text(f"{one} and {other}") + f"<br>{words.count(trips)} {self.unit}"
        return film.points(path) | {"line": line, "opacity": 0.55, "hovertext": tip, "hoverinfo": "text"}


def emblem(dataset: Dataset) -> go.Figure | None:
    if not (dataset.network and dataset.network.lines):
        return None
    places = film.in_pixels(dataset, *MAP_SIZE)
    x, y = film.around(places.to_numpy().real, 15), film.around(places.to_numpy().imag, 15)
    lines = [trace | {"line": trace["line"] | {"width": 7}} for trace in film.lines(dataset, places)]
    return _plan([*lines, _dots(places, size=5)], x, y)


def _dots(places: pd.Series, size: float) -> dict[str, Any]:
    marker = {"size": size, "color": "white", "line": {"color": charts.INK, "width": 1}}
    return film.points(places.to_numpy()) | {"mode": "markers", "marker": marker}


def _plan(traces: list[dict[str, Any]], x: list[float], y: list[float], **layout: Any) -> go.Figure:
    return charts.figure(
        [{"type": "scatter", "mode": "lines"} | trace for trace in traces],
        height=MAP_SIZE[1] + 70,
        x={"visible": False, "range": x},
        y={"visible": False, "range": y, "scaleanchor": "x"},
        showlegend=False,
        hovermode="closest",
        **layout,
    )

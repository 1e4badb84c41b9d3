"""The busiest pairs of stations, as curves over the network."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.views import charts, film
from dashboard.views.flows.common import FlowsView
from dashboard.views.view import Rendered, Subject
from engine.data import words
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
        lines = [
            film.points(places.reindex(stops).dropna().to_numpy())
            | {"line": {"color": network.colors[line], "width": 2}, "opacity": 0.6, "hoverinfo": "skip"}
            for line, stops in network.lines.items()
        ]
        curves = [self._curve(places, *pair, top.iloc[0, 2]) for pair in top[::-1].itertuples(index=False)]
        ends = list(dict.fromkeys(top[["between", "and"]].to_numpy().ravel()))
        dots = film.points(places[ends].to_numpy()) | {"mode": "markers", "hoverinfo": "text"}
        dots["marker"] = {"size": 7, "color": "white", "line": {"color": charts.INK, "width": 1.2}}
        dots["hovertext"] = [charts.text(name) for name in ends]
        x, y = film.around(places.to_numpy().real, 150), film.around(places.to_numpy().imag, 30)
        figure = charts.figure(
            [{"type": "scatter", "mode": "lines"} | trace for trace in (*lines, *curves, dots)],
            height=MAP_SIZE[1] + 70,
            x={"visible": False, "range": x},
            y={"visible": False, "range": y, "scaleanchor": "x"},
            showlegend=False,
            hovermode="closest",
            annotations=film.name_tags(places[ends], pd.Series(8.0, ends), ends[:MOST_NAMES], x, y),
        )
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

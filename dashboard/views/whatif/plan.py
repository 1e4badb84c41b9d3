"""The network as a plan, which plays a fault through time in the browser and can be clicked."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.views import charts
from dashboard.views.film import around, in_pixels, player, points
from dashboard.views.view import Rendered, Subject
from dashboard.views.whatif import common
from dashboard.views.whatif.common import STRANDED, ScenarioView, about
from engine.data import words
from engine.data.arrays import Mask
from engine.data.dataset import Dataset
from engine.data.timeline import DAY
from engine.disruption import buses
from engine.disruption.places import sections_of
from engine.disruption.result import Result
from engine.disruption.scenario import CLOSED
from engine.disruption.simulator import Simulator
from engine.od.sections import Sections

HEIGHT, WIDTH = 500, 540
"""Pixels: the whole figure's height, and the least width of the network itself."""
MOST_FRAMES = 40
WIDEST_CIRCLE, ALL_CIRCLES = 56, 105
"""Pixels across the longest queue, and across one circle with the area of them all."""
MOST_LABELS = 12
SLOWED = "rgba(232, 170, 30, 0.55)"
GAP = complex(np.nan, np.nan)


class Plan:
    """A click on a track or a station sends its `customdata`: the two ends, or the one name."""

    def __init__(self, dataset: Dataset, sections: Sections) -> None:
        places = in_pixels(dataset)
        east, north = places.to_numpy().real.max(), places.to_numpy().imag.max()
        self.places, self._sections = places / max(east / WIDTH, north / (HEIGHT - 140), 1e-9), sections
        self._start, self._end = (self.places.reindex(sections.table[end]).to_numpy() for end in ("from", "to"))

    def track(self, chosen: Mask) -> dict[str, Any]:
        """The points of those (K,) sections."""
        return points(np.column_stack([self._start, self._end, np.full(len(chosen), GAP)])[chosen].ravel())

    def middles(self, chosen: Mask) -> dict[str, Any]:
        return points((self._start + self._end)[chosen] / 2)

    def lines(self) -> list[dict[str, Any]]:
        table = self._sections.table
        return [
            self.track((table["outward"] & (table["line"] == line)).to_numpy()) | stroke(color, 3.5)
            for line, color in self._sections.network.colors.items()
        ]

    def targets(self) -> list[dict[str, Any]]:
        """What can be clicked."""
        table, names = self._sections.table, self.places.index
        ends = table.loc[table["outward"], ["from", "to"]].to_numpy().tolist()
        is_junction = names.isin(list(self._sections.network.junctions))
        dot = {"size": np.where(is_junction, 8, 5), "color": "white", "line": {"color": "#4a555c", "width": 1}}
        clickable = {"mode": "markers", "hoverinfo": "text"}
        return [
            self.middles(table["outward"].to_numpy())
            | clickable
            | {"marker": {"size": 8, "color": "rgba(0, 0, 0, 0)"}, "customdata": ends}
            | {"hovertext": [charts.text(f"Put the fault at {start} – {end}") for start, end in ends]},
            points(self.places.to_numpy())
            | clickable
            | {"marker": dot, "customdata": [[name] for name in names]}
            | {"hovertext": [charts.text(name) for name in names]},
        ]

    def labelled(self, names: Iterable[str]) -> list[str]:
        """As many of those stations as have room for their names, and then the lines' ends."""
        ends = [stops[end] for stops in self._sections.network.lines.values() for end in (0, -1)]
        kept: list[str] = []
        for name in (name for name in dict.fromkeys([*names, *ends]) if name in self.places.index):
            gaps = self.places[kept].to_numpy() - self.places[name]
            letters = np.array([len(charts.shorten(name)) + len(charts.shorten(other)) for other in kept])
            if ((abs(gaps.real) > 3.4 * letters + 12) | (abs(gaps.imag) > 44)).all():
                kept.append(name)
        return kept[:MOST_LABELS]

    def labels(self, names: list[str]) -> dict[str, Any]:
        """Each stands above a marker that is not seen, and so can be lifted clear of a circle."""
        north = self.places.to_numpy().imag
        sides = np.where(self.places[names].to_numpy().imag < np.quantile(north, 0.25), "bottom center", "top center")
        look = {
            "mode": "markers+text",
            "textposition": sides.tolist(),
            "cliponaxis": False,
            "textfont": {"size": 13, "weight": 600, "shadow": "auto"},
        }
        unseen = {"marker": {"color": "rgba(0, 0, 0, 0)", "line": {"width": 0}, "size": 8}, "hoverinfo": "skip"}
        return points(self.places[names].to_numpy()) | look | unseen | {"text": charts.labels(names)}

    def figure(self, traces: list[dict[str, Any]], **layout: Any) -> go.Figure:
        places = self.places.to_numpy()
        return charts.figure(
            [{"type": "scatter"} | trace for trace in traces],
            height=HEIGHT,
            x={"visible": False, "range": around(places.real, 70)},
            y={"visible": False, "range": around(places.imag, 40), "scaleanchor": "x"},
            showlegend=False,
            hovermode="closest",
            **layout,
        )


class FaultMap(ScenarioView):
    def render(self, subject: Subject) -> Rendered:
        dataset, simulator, result = subject.dataset, self.simulator(subject), self.result(subject)
        plan, (rows, peak) = Plan(dataset, simulator.sections), _frames(result)
        times = [words.clock(row + 1) for row in rows]
        waiting = pd.DataFrame(result.stranded[rows].T, result.faulted.stations, times).loc[plan.places.index]
        queued = [name for name in result.stations["station"] if name in waiting.index]
        sizes, named = (self._pixels(simulator) * np.sqrt(waiting)).round(1), plan.labelled(queued[:4])
        counts, names = waiting.to_numpy().round().astype(np.int32), charts.labels(named)
        of_queued, of_named = (waiting.index.get_indexer(some) for some in (queued[::-1], named))

        def frame(at: int) -> list[dict[str, Any]]:
            size, shown = sizes.to_numpy()[:, at], counts[of_named, at]
            text = [name + f"<br><b>{about(count)}</b>" * bool(count) for name, count in zip(names, shown, strict=True)]
            return [
                plan.track(result.faulted.supply.left[rows[at]] < 1),
                {"marker": {"size": size[of_queued]}},
                {"text": counts[:, at].tolist()},
                {"text": text, "marker": {"size": size[of_named].clip(8)}},
            ]

        slowed, circles, tips, texts = frame(peak)
        circle = {"color": STRANDED, "opacity": 0.8, "line": {"color": "white", "width": 1}} | circles["marker"]
        circles = points(plan.places.to_numpy()[of_queued]) | {"mode": "markers", "marker": circle, "hoverinfo": "skip"}
        (tracks, stations), labels = plan.targets(), plan.labels(named)
        stations |= tips | {"hovertemplate": "%{hovertext}<br>%{text:,} waiting<extra></extra>"}
        labels |= {"text": texts["text"], "marker": labels["marker"] | texts["marker"]}
        under = [slowed | stroke(SLOWED, 13), *plan.lines(), *self._bridges(subject, plan)]
        over = [circles, stations, labels, tracks, self._crosses(plan, simulator.sections)]
        figure = plan.figure([*under, *over], **player(times, peak))
        moving = [0, *range(len(under), len(under) + 3)]
        figure.frames = [{"name": time, "data": frame(at), "traces": moving} for at, time in enumerate(times)]

        caption = "Simulated. Circles show riders waiting, and amber track is short of trains. "
        caption += (
            "Click a track or a station to move the fault." + " This is a schematic." * dataset.geometry.is_schematic
        )
        headline = "The trains that run have room for everyone"
        for name, riders, when in result.stations[["station", "peak_waiting", "peak_at"]][:1].itertuples(index=False):
            headline = f"The worst queue is at {name}: {about(riders)} at {common.clock(when)}"
        return Rendered(headline, waiting.loc[queued].round().rename_axis("station").reset_index(), figure, caption)

    def _pixels(self, simulator: Simulator) -> float:
        """Across the circle of one rider. It is set by level 9, so that dragging the level is seen to change them."""
        closed = simulator.run(self.scenario.at_level(CLOSED)).stranded
        return min(WIDEST_CIRCLE / np.sqrt(closed.max() + 1), ALL_CIRCLES / np.sqrt(closed.sum(axis=1).max() + 1))

    def _crosses(self, plan: Plan, sections: Sections) -> dict[str, Any]:
        broken = np.any([sections_of(sections, fault) for fault in self.scenario.fault], axis=0)
        cross = {"symbol": "x", "size": 13, "color": "#17242b", "line": {"color": "white", "width": 1.2}}
        look = {"mode": "markers", "marker": cross, "hoverinfo": "skip"}
        return plan.middles(broken) | look

    def _bridges(self, subject: Subject, plan: Plan) -> list[dict[str, Any]]:
        """Each bows out from the track, so that both are seen."""
        journeys, along, traces = self.simulator(subject).journeys, np.linspace(0, 1, 13), []
        for bridge in self.scenario.bus_bridge if self.scenario.active_faults else ():
            stops = plan.places.reindex(journeys.stations[buses.route(bridge, self.scenario, journeys)[0]]).to_numpy()
            hops = np.diff(stops)[:, None]
            arcs = stops[:-1, None] + hops * along - 1j * hops * (1 + 30 / (abs(hops) + 1e-9)) * along * (1 - along)
            traces.append(points(arcs.ravel()) | stroke(charts.MEASURED, 3, dash="dot"))
        return traces


def stroke(color: str, width: float, **style: Any) -> dict[str, Any]:
    return {"mode": "lines", "line": {"color": color, "width": width} | style, "hoverinfo": "skip"}


def _frames(result: Result) -> tuple[np.ndarray, int]:
    """The minutes to show, evenly spaced through the peak, and which of them is that. No clock time comes twice."""
    rows = common.shown_minutes(result)[:DAY]
    peak = int(result.held_up[rows].argmax()) if result.outcome.peak_at else min(common.MARGIN_MINUTES, len(rows) - 1)
    step = next(step for step in (2, 5, 10, 15, 30, 60) if len(rows) <= step * MOST_FRAMES)
    return rows[peak % step :: step], peak // step

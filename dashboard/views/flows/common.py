"""What every view of flows is about, and how it says where its figures come from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dashboard.views import charts
from dashboard.views.ridership import DAY_WORDS
from dashboard.views.view import Subject, View, basis
from engine.data import words
from engine.data.arrays import Times
from engine.data.dataset import Dataset
from engine.data.timeline import DAY
from engine.explore.crowding import Crowding
from engine.explore.days import Days
from engine.explore.flows import Flows, days_with_trips
from engine.od.traffic import traffic_of

GRAVITY = "The dataset has no OD, so trips are estimated from entries and exits by a gravity model."
MOST_TICKS = 100


class FlowsView(View):
    days: Days
    start: int = 0
    end: int = 2 * DAY
    """Minutes after the service date's midnight."""

    @property
    def day(self) -> str:
        return DAY_WORDS[self.days.kind]

    @property
    def unit(self) -> str:
        return f"trips per {self.day}"

    def flows(self, subject: Subject) -> tuple[Flows, str]:
        """The figures, and a caption that says what they cover."""
        dataset = subject.dataset
        flows, traffic = Flows.of(dataset, self.days, self.start, self.end), traffic_of(dataset)
        caption = f"{_source(dataset, flows.dates)} {self._period(dataset, flows.dates)}"
        if not (slots := traffic.demand.timeline.slots_between(self.start, self.end)).all():
            caption += f"; trips that {'end' if traffic.stamp == 'exit' else 'start'} at "
            caption += hours_of(traffic.demand.timeline.slots[slots], traffic.demand.timeline.interval)
        return flows, caption + "."

    def crowding(self, subject: Subject) -> tuple[Crowding, str]:
        dataset = subject.dataset
        crowding = Crowding.of(dataset, self.days, self.start, self.end)
        caption = f"{_source(dataset, crowding.dates, 'Modelled')} {self._period(dataset, crowding.dates)}"
        if len(crowding.slots) < len(traffic_of(dataset).loads.timeline.slots):
            caption += f", at {hours_of(crowding.slots, crowding.interval)}"
        return crowding, caption + "."

    def _period(self, dataset: Dataset, dates: Times) -> str:
        is_other = days_with_trips(dataset, self.days)[0] != self.days
        period = f"The mean of {words.plural(len(dates), 'day')}, {words.span(dates[0], dates[-1])}"
        return period + ", since the chosen period has no OD" * is_other


def _source(dataset: Dataset, dates: Times, made: str | None = None) -> str:
    if traffic_of(dataset).is_modelled:
        return f"{basis(dataset, 'Modelled')} {GRAVITY}"
    od = dataset.od
    cells = np.flatnonzero(np.isin(od.timeline.days, dates).repeat(len(od.timeline.slots)))
    source = basis(dataset, made, has_repairs=od.repaired[cells].nnz > 0, target="od")
    return source + " Some counts of trips are missing, and add nothing." * (od.missing[cells].nnz > 0)


def modelled(dataset: Dataset) -> str:
    """For a headline, which may be read without its caption."""
    return " (modelled)" * traffic_of(dataset).is_modelled


def hours_of(slots: np.ndarray, interval: int) -> str:
    return words.clock_range(int(slots[0]), int(slots[-1]) + interval)


def named_axis(names: Sequence[str], **settings: object) -> dict[str, object]:
    """For traces that hold whole names, so that a hover shows them: only the ticks are shortened."""
    ticks = slice(None, None, -(-len(names) // MOST_TICKS))
    # Plotly's hover takes the text of a tick that is within 1/10,000 of the axis, so these sit just further off.
    places = np.arange(len(names)) + len(names) / 5000
    shown = {"tickvals": places[ticks].tolist(), "ticktext": charts.labels(names)[ticks]}
    return charts.station_axis(len(names), tickmode="array", **shown, **settings)


def ranking(
    names: Sequence[str], values: np.ndarray, colors: Sequence[str], unit: str, tips: Sequence[str], **style: Any
) -> go.Figure:
    """Bars from the top down. `names` are Plotly's text already, and may repeat."""
    rows = list(range(len(names)))
    bars = {"type": "bar", "orientation": "h", "x": values, "y": rows, "marker": {"color": list(colors)}}
    bars |= {
        "hovertext": [charts.text(tip) for tip in tips],
        "hovertemplate": f"%{{hovertext}}<br>%{{x:,.0f}} {unit}<extra></extra>",
    }
    x = charts.title(unit.capitalize()) | {"tickformat": ",", "showgrid": True}
    y = {"tickvals": rows, "ticktext": list(names), "autorange": "reversed", "showgrid": False, "zeroline": False}
    return charts.figure([bars | style], height=max(31 * len(rows), 60) + 60, x=x, y=y)


def arrow(start: str, end: str) -> str:
    """A label for a pair or a section."""
    gap = "<br>" if len(start + end) > charts.LABEL_LENGTH + 4 else " "
    return f"{charts.text(charts.shorten(start))}{gap}→ {charts.text(charts.shorten(end))}"

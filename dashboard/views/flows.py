"""Who goes where."""

import numpy as np
import pandas as pd

from dashboard.views import charts, maps
from dashboard.views.ridership import DAY_WORDS
from dashboard.views.view import Rendered, Subject, View, basis
from engine.data import words
from engine.data.timeline import DAY
from engine.explore.days import Days
from engine.explore.flows import Flows

MOST_ARCS = 30
MOST_BARS = 15


class FlowsView(View):
    days: Days
    start: int = 0
    end: int = 2 * DAY
    """Minutes after the service date's midnight."""

    @property
    def unit(self) -> str:
        return f"trips per {DAY_WORDS[self.days.kind]}"

    def flows(self, subject: Subject) -> tuple[Flows, str]:
        """The figures, and a caption that says what they cover."""
        dataset = subject.dataset
        flows = Flows.of(dataset, self.days, self.start, self.end)
        source = basis(dataset, has_repairs=dataset.od.repaired.nnz > 0, target="od")
        caption = (
            f"{source} The mean of {words.plural(len(flows.dates), 'day')}, "
            f"{words.span(flows.dates[0], flows.dates[-1])}"
        )
        caption += ", since the chosen period has no OD" * flows.is_other_period
        if not dataset.od.timeline.slots_between(self.start, self.end).all():
            caption += (
                f"; trips that {'end' if dataset.manifest.od_stamp == 'exit' else 'start'} at "
                f"{words.clock_range(self.start, self.end)}"
            )
        return flows, caption + "."


class ODHeatmap(FlowsView):
    def render(self, subject: Subject) -> Rendered:
        flows, caption = self.flows(subject)
        pairs, stations = flows.pairs(), flows.matrix.index
        headline = f"{words.count(pairs['trips'].sum())} {self.unit}"
        if len(moves := pairs[pairs["origin"] != pairs["destination"]]):
            origin, destination, trips = moves.iloc[0]
            headline += f"; the most, {words.count(trips)}, go from {origin} to {destination}"
        names = charts.labels(stations)
        figure = charts.figure(
            [charts.heatmap(flows.matrix.to_numpy(), names, names, unit=self.unit.capitalize(), hover="%{y} to %{x}")],
            height=int(np.clip(11 * len(stations) + 190, 420, 1150)),
            x=charts.station_axis(len(stations), tickangle=-90, **charts.title("Destination")),
            y=charts.station_axis(len(stations), autorange="reversed", **charts.title("Origin")),
            shapes=charts.line_stripes(subject.dataset.network, stations, "xy"),
        )
        legend = subject.dataset.network.colors if subject.dataset.network else {}
        return Rendered(headline, pairs.round(2).rename(columns={"trips": self.unit}), figure, caption, legend=legend)


class StationFlows(FlowsView):
    station: str
    leaving: bool = True

    def partners(self, subject: Subject) -> tuple[pd.Series, pd.DataFrame, str]:
        flows, caption = self.flows(subject)
        trips = flows.partners(self.station, leaving=self.leaving)
        table = trips.round(2).rename(self.unit).rename_axis("destination" if self.leaving else "origin").reset_index()
        return trips, table, caption


class Arcs(StationFlows):
    def render(self, subject: Subject) -> Rendered:
        dataset = subject.dataset
        trips, table, caption = self.partners(subject)
        way = "from" if self.leaving else "to"
        tips = trips.map(lambda value: f"{words.count(value)} {self.unit} {way} {self.station}")
        tips[self.station] = headline = f"{words.count(trips.sum())} {self.unit} {way} {self.station}"
        layers = [
            maps.arcs(dataset, self.station, trips[:MOST_ARCS], tips.index + "\n" + tips),
            maps.stations(dataset, trips, tips, largest=4 * trips.max() if len(trips) else 1, selected=self.station),
            maps.names(dataset, [self.station, *trips.index[:6]]),
        ]
        caption += (
            f" Arcs are the {min(MOST_ARCS, len(trips))} largest flows, as wide as their trips. Click a station to "
            "see its own."
        )
        assert dataset.network
        return Rendered(
            headline, table, maps.network_map(dataset, layers, muted=True), caption, legend=dataset.network.colors
        )


class TopPartners(StationFlows):
    def render(self, subject: Subject) -> Rendered:
        trips, table, caption = self.partners(subject)
        network, top = subject.dataset.network, trips[:MOST_BARS]
        colors = [(network and network.color_at(name)) or charts.MEASURED for name in top.index]
        bars = {
            "type": "bar",
            "orientation": "h",
            "x": top.to_numpy(),
            "y": charts.labels(top.index),
            "marker": {"color": colors},
        }
        bars["hovertemplate"] = f"%{{y}}<br>%{{x:,.1~f}} {self.unit}<extra></extra>"
        x = charts.title(self.unit.capitalize()) | {"tickformat": ",", "showgrid": True}
        figure = charts.figure([bars], height=maps.HEIGHT, x=x, y=charts.station_axis(len(top), autorange="reversed"))
        headline = "No trips at these times"
        if len(top):
            headline = (
                f"{words.percent(top.iloc[0] / trips.sum())} {'go to' if self.leaving else 'come from'} {top.index[0]}"
            )
        return Rendered(
            headline, table, figure, f"{caption} The top {len(top)} of {words.plural(len(trips), 'station')}."
        )

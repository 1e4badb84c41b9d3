"""What helps, and where a fault would hurt most."""

import numpy as np

from dashboard.views import charts
from dashboard.views.flows.common import ranking
from dashboard.views.view import Rendered, Subject
from dashboard.views.whatif import common
from dashboard.views.whatif.common import REMEDY_NAMES, STRANDED, ScenarioView, about, hours
from dashboard.views.whatif.plan import Plan, stroke
from engine.data import words
from engine.disruption import studies
from engine.disruption.scenario import Scenario
from engine.runs.specs.ranking import Ranking

MOST_BARS = 15
HARM = ["#b9c2c8", "#e8bd3a", "#e2711d", "#b5174b"]


class Remedies(ScenarioView):
    def render(self, subject: Subject) -> Rendered:
        table = studies.by_remedy(self.simulator(subject), self.scenario)
        lost = table.set_index("remedy")["delay_passenger_min"]
        fleet = sum(bridge.fleet for bridge in self.scenario.bus_bridge or studies.USUAL_REMEDIES["bus_bridge"])
        extra = (self.scenario.extra_trains or studies.USUAL_REMEDIES["extra_trains"])[0]
        names = REMEDY_NAMES | {"none": "No remedy", "all": "All together"}
        names["bus_bridge"] = f"Short turns and {fleet:,} bus{'es' * (fleet != 1)}"
        names["extra_trains"] = f"{extra.per_hour:g} extra trains an hour"
        table["remedy"] = table["remedy"].map(names)
        headline = "There is no delay to remedy"
        if lost["none"] >= 60:
            best = lost.drop("none").idxmin()
            plan = "All the remedies together" if best == "all" else names[best]
            saving = f"save {hours(lost['none'] - lost[best])}, or {1 - lost[best] / lost['none']:.0%} of the delay"
            headline = f"{plan} would {saving}" if lost["none"] - lost[best] >= 60 else "No remedy shortens the delay"
        colors = [STRANDED] + [charts.MEASURED] * (len(table) - 1)
        figure = ranking(list(table["remedy"]), lost.to_numpy() / 60, colors, "passenger-hours lost", table["remedy"])
        caption = f"{self.source(subject)} A remedy that is not switched on is tried with its usual settings. What "
        caption += "it costs to run is not counted."
        return Rendered(headline, common.readable(table), figure, caption)


class FewestBuses(ScenarioView):
    limit: int

    def render(self, subject: Subject) -> Rendered:
        search = studies.fewest_buses(self.simulator(subject), self.scenario, self.limit)
        tried, goal = search.tried, f"every stop's queue within {self.limit:,}"
        headline = f"It takes {search.fleet or 0:,} bus{'es' * (search.fleet != 1)} to keep {goal}"
        caption = f"Simulated, with short turns and stops at {words.listing(search.stops)}."
        if search.fleet == 0:
            headline = f"Short turns alone keep {goal}"
        elif search.fleet is None:
            headline = f"No fleet keeps {goal}: the least is {about(tried['longest_queue'].min())}"
            caption += " The queue grows before the first bus comes, and a stop can load only so many."
        dots = {"type": "scatter", "mode": "lines+markers", "line": {"color": charts.MEASURED}}
        dots |= {"x": tried["fleet"].to_numpy(), "y": tried["longest_queue"].to_numpy()}
        is_answer = (tried["fleet"] == search.fleet).to_numpy()
        dots["marker"] = {
            "size": np.where(is_answer, 14, 6),
            "color": np.where(is_answer, STRANDED, charts.MEASURED).tolist(),
        }
        dots["hovertemplate"] = "%{x} buses: %{y:,.0f} waiting<extra></extra>"
        limit = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": self.limit, "y1": self.limit}
        limit["line"] = {"color": charts.REFERENCE, "dash": "dash"}
        y = charts.title("Longest queue at a stop") | {"rangemode": "tozero", "tickformat": ","}
        figure = charts.figure([dots], height=300, x=charts.title("Buses"), y=y, shapes=[limit])
        return Rendered(headline, common.readable(tried.round({"longest_queue": 0})), figure, caption)


class WeakestSections(ScenarioView):
    def render(self, subject: Subject) -> Rendered:
        table, colors = subject.result(Ranking.like(self.scenario)), self.simulator(subject).sections.network.colors
        top = table[:MOST_BARS]
        places = top["from"] + " – " + top["to"]
        names = [" – ".join(charts.labels(ends)) for ends in zip(top["from"], top["to"], strict=True)]
        lost = top["delay_passenger_min"].to_numpy() / 60
        bars = [colors.get(lines, charts.REFERENCE) for lines in top["lines"]]
        figure = ranking(names, lost, bars, "passenger-hours lost", places + ", " + top["lines"])
        headline = f"{places[0]} would do most harm: {hours(60 * lost[0])}"
        caption = f"{self.source(subject)} {_ranked(self.scenario, len(table))}"
        return Rendered(
            headline if lost[0] >= 1 else "No section would do harm", common.readable(table), figure, caption
        )


class HarmMap(ScenarioView):
    def render(self, subject: Subject) -> Rendered:
        table, sections = subject.result(Ranking.like(self.scenario)), self.simulator(subject).sections
        plan, lost = Plan(subject.dataset, sections), table.set_index(["from", "to"])["delay_passenger_min"]
        of_sections = lost.reindex(sections.index.droplevel("line")).to_numpy()
        quarter = np.floor(len(HARM) * of_sections / (lost.max() + 1))
        traces = [plan.track(quarter == at) | stroke(color, 3 + 2.5 * at) for at, color in enumerate(HARM)]
        figure = plan.figure([*traces, *plan.targets(), plan.labels(plan.labelled(table["from"][:4]))])
        caption = "Simulated. Grey, yellow, orange and red are quarters of the worst harm. Click a track to try it."
        return Rendered("Where a fault hurts most", common.readable(table), figure, caption)


def _ranked(scenario: Scenario, count: int) -> str:
    asked = studies.anywhere(scenario)
    fault, after = asked.fault[0], asked.turns[0].after_min
    return (
        f"Each of {words.plural(count, 'section')} fails alone, both ways, at level {fault.level} for "
        f"{words.duration(fault.minutes)} from {fault.start:%H:%M}. Trains turn short "
        f"{f'after {words.duration(after)}' if after else 'at once'}, so the rest of its line runs."
    )

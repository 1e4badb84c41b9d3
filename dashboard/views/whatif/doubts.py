"""How sure the outcome is, and what it rests on."""

import numpy as np
import pandas as pd

from dashboard.views import charts
from dashboard.views.view import Fact, Rendered, Subject
from dashboard.views.whatif import common
from dashboard.views.whatif.common import STRANDED, ScenarioView, about
from engine.disruption.doubts import Range
from engine.disruption.scenario import Riders, Scenario

ASSUMED, YOURS = "Assumed, not measured", "Set by you"
SHOWN_AS = {"patience_min": "{:.0f} min", "give_up_min": "{:.0f} min"}


class OutcomeRange(ScenarioView):
    def render(self, subject: Subject) -> Rendered:
        found, lost = Range.of(self.simulator(subject), self.scenario), self.result(subject).outcome.delay_passenger_min
        limits, swings = common.readable(found.limits), found.swings
        facts = [
            Fact(f"{name}, at worst", about(limits[name]["high"]), note=f"{about(limits[name]['low'])} at best")
            for name in ("Affected", "Peak queue", "Gave up")
        ]
        soonest, latest = limits["Clear at"]
        facts.append(Fact("Clear, at worst", latest or "No queue", note=f"{soonest} at best" if soonest else None))
        headline = f"The delay could be {' to '.join(map(about, limits['Hours lost']))} passenger-hours"
        if swings["most"][0] - swings["least"][0] >= 60:
            headline += f", and {swings['assumption'][0].lower()} matters most"

        table = pd.DataFrame({"Assumption": swings["assumption"]})
        traces = []
        for value, end, color in (("milder", "least", charts.MEASURED), ("worse", "most", STRANDED)):
            said = [
                SHOWN_AS.get(key, "{:.0%}").format(at) for key, at in zip(swings["setting"], swings[value], strict=True)
            ]
            table[value.capitalize()], table[f"Hours lost if {value}"] = said, (swings[end] / 60).round()
            moved = (swings[end] - lost).to_numpy() / 60
            traces.append(
                {"type": "bar", "orientation": "h", "y": list(swings["assumption"]), "x": moved, "base": lost / 60}
                | {"text": np.where(abs(moved) >= 1, said, "").tolist(), "textposition": "outside", "cliponaxis": False}
                | {"marker": {"color": color}, "hovertemplate": "%{y} at %{text}: %{x:,.0f}<extra></extra>"}
            )
        x = charts.title("Passenger-hours lost") | {"tickformat": ",", "showgrid": True}
        least, most = min(swings["least"].min(), lost) / 60, max(swings["most"].max(), lost) / 60
        x["range"] = [least - 0.16 * (most - least) - 1, most + 0.16 * (most - least) + 1]
        figure = charts.figure(
            traces, height=260, x=x, y={"autorange": "reversed"}, barmode="overlay", showlegend=False
        )
        caption = (
            f"{self.source(subject)} Each bar moves one assumption. The range also takes all the milder values at "
            "once, and all the worse; it is a span of cases, not a confidence interval."
        )
        return Rendered(headline, table, figure, caption, facts)


class Assumptions(ScenarioView):
    def render(self, subject: Subject) -> Rendered:
        scenario, riders, table = self.scenario, self.scenario.riders, self.simulator(subject).sections.table
        said = {
            "patience_min": (
                "Patience",
                f"{riders.patience_min:g} minutes on average" if np.isfinite(riders.patience_min) else "Endless",
            ),
            "give_up_min": ("Time lost by giving up", f"{riders.give_up_min:g} minutes more"),
            "reroute_share": ("Take a quicker path", f"{riders.reroute_share:.0%}"),
            "rethink_min": ("Waiting riders choose again", f"Every {riders.rethink_min:g} minutes"),
        }
        rows = [
            (*text, ASSUMED if getattr(riders, key) == getattr(Riders(), key) else YOURS) for key, text in said.items()
        ]
        is_usual = scenario.value_of_time == Scenario().value_of_time
        rows.append(("Value of time", f"{scenario.value_of_time:,g} an hour", ASSUMED if is_usual else YOURS))
        for measure, name, unit, assumed in (
            ("headway_min", "Headway", "minutes", ASSUMED),
            ("train_capacity", "Train size", "riders", "Assumed from each line's peak load"),
            ("minutes", "Run time between stations", "minutes", ASSUMED),
        ):
            values = " to ".join(dict.fromkeys(f"{value:,g}" for value in table[measure].agg(["min", "max"])))
            rows.append((name, f"{values} {unit}", assumed if table[f"assumed_{measure}"].any() else "Your network"))
        count = sum(source.startswith("Assumed") for *_, source in rows)
        caption = (
            "The queues are checked against closed forms. How riders react has not been checked against any real fault."
        )
        shown = pd.DataFrame(rows, columns=["Setting", "Value", "Source"])
        hint = "Correct headways and train sizes on the Flows page, under Service."
        return Rendered(f"{count} of the {len(rows)} settings are assumptions", shown, None, caption, hint=hint)

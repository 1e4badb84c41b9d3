"""What was lost, what it probably was, and how good that guess is."""

import pandas as pd

from dashboard.views import charts
from dashboard.views.series import Series, counts_of, name_of, rows_of
from dashboard.views.view import Rendered, Subject, View, basis
from engine.data import words
from engine.data.metrics import Scores
from engine.explore.days import Days
from engine.runs.specs.repair import RepairTrial

LOSS_WORDS = {"random": "at random", "station-day": "in whole station-days", "blackout": "in network blackouts"}


class Leaderboard(View):
    runs: tuple[RepairTrial, ...]
    """One scenario, by several models."""

    def render(self, subject: Subject) -> Rendered:
        scores = {run.model: Scores.of(*subject.result(run)[["actual", "repaired"]].to_numpy().T) for run in self.runs}
        ranked = sorted(scores.items(), key=lambda item: item[1].mae)
        table = pd.DataFrame(
            [[name, 100 * score.wmape, score.mae, score.rmse, 100 * score.mape] for name, score in ranked],
            columns=["Model", "Typical error, %", "Average miss", "RMSE", "MAPE, %"],
        ).round(1)
        (best, score), scenario = ranked[0], self.runs[0].scenario
        headline = (
            f"With {scenario.rate:.0%} of counts lost {LOSS_WORDS[scenario.shape]}, "
            f"{best} typically gets within {words.percent(score.wmape)} of the truth"
        )
        caption = (
            f"{basis(subject.dataset, 'Repaired')} Scored on {words.plural(score.cells, 'count')} that were hidden on "
            "purpose. Misses are in riders."
        )
        return Rendered(headline, table, None, caption)


class TruthAgainstRepair(View):
    run: RepairTrial
    series: Series
    days: Days

    def render(self, subject: Subject) -> Rendered:
        dataset, timeline = subject.dataset, subject.dataset.timeline(self.run.target)
        hidden = rows_of(subject.result(self.run), self.series)
        table = counts_of(dataset, self.run.target, self.series).merge(hidden[["time", "repaired"]], how="left")
        table = table[self.days.spans(timeline.service_days(table["time"].to_numpy()))]
        filled = table.dropna(subset="repaired")
        traces = [
            charts.line("Truth", table["time"], table["value"], charts.MEASURED, timeline.interval),
            charts.dots(
                f"Hidden, and repaired by {self.run.model}",
                filled["time"],
                filled["repaired"],
                charts.MODELLED,
                "diamond",
            ),
        ]
        headline = f"{name_of(self.series)}: nothing was hidden in this period"
        if len(filled):
            error = words.percent(Scores.of(filled["value"], filled["repaired"]).wmape)
            headline = f"{name_of(self.series)}: typical error {error} on {words.plural(len(filled), 'hidden count')}"
        unit = f"{words.riders(self.run.target).capitalize()} {words.per(timeline.interval)}"
        return Rendered(headline, table, charts.over_time(traces, unit), basis(dataset, "Repaired"))

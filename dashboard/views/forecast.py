"""How many will come, and how far to trust that."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.views import charts
from dashboard.views.series import Series, counts_of, name_of, rows_of
from dashboard.views.view import Fact, Rendered, Subject, View, basis
from engine.data import words
from engine.data.metrics import Scores, coverage
from engine.runs.specs.forecast import Backtest, Forecast

HISTORY_SHOWN = 2
"""Horizons, or days if that is more."""


class ForecastChart(View):
    run: Forecast
    series: Series

    def render(self, subject: Subject) -> Rendered:
        dataset, riders = subject.dataset, words.riders(self.run.target)
        timeline, everything = dataset.timeline(self.run.target), subject.result(self.run)
        ahead, interval = rows_of(everything, self.series), timeline.interval
        shown = HISTORY_SHOWN * max(self.run.horizon, 14 if timeline.is_daily else len(timeline.slots))
        past = counts_of(dataset, self.run.target, self.series).tail(shown)
        traces = [
            charts.line("Counted", past["time"], past["value"], charts.MEASURED, interval),
            charts.line("Forecast", ahead["time"], ahead["forecast"], charts.MODELLED, interval, dash="dash")
            | {"mode": "lines+markers" if len(ahead) < 8 else "lines"},
            charts.band(ahead["time"], ahead["lower"], ahead["upper"], interval),
        ]
        peak = ahead.loc[ahead["forecast"].idxmax()]
        headline = (
            f"{name_of(self.series)}: {'a peak of ' * (len(ahead) > 1)}{words.count(peak['forecast'])} {riders} on "
            f"{words.moment(peak['time'], interval)}, likely {words.count(peak['lower'])} to "
            f"{words.count(peak['upper'])}"
        )
        caption = (
            f"{basis(dataset, 'Modelled', target=self.run.target)} Model: {self.run.model}. Over the whole "
            "network it expects "
            f"{words.count(everything['forecast'].sum())} {riders} in this time."
        )
        return Rendered(
            headline, ahead, charts.over_time(traces, f"{riders.capitalize()} {words.per(interval)}"), caption
        )


class TrackRecord(View):
    run: Backtest

    def render(self, subject: Subject) -> Rendered:
        table = subject.result(self.run)
        scores, riders = Scores.of(table["actual"], table["forecast"]), words.riders(self.run.target)
        last_week = subject.result(self.run.model_copy(update={"model": "last-week", "settings": {}}))
        gain = 1 - scores.mae / (Scores.of(last_week["actual"], last_week["forecast"]).mae or np.nan)
        per = words.per(subject.dataset.timeline(self.run.target).interval)
        facts = [
            Fact("Typical error", words.percent(scores.wmape), note=f"of {riders} (WMAPE)"),
            Fact("Average miss", words.count(scores.mae), note=f"{riders} {per}; RMSE {words.count(scores.rmse)}"),
            Fact(
                "Against last week's counts", words.percent(abs(gain)), note="less error" if gain >= 0 else "more error"
            ),
            Fact(
                "Inside the 90% interval",
                words.percent(coverage(table["actual"], table["lower"], table["upper"])),
                note="of actual counts",
            ),
        ]
        by_step = pd.DataFrame(
            [
                {"step": step} | vars(Scores.of(rows["actual"], rows["forecast"]))
                for step, rows in table[["step", "actual", "forecast"]].groupby("step")
            ]
        )
        headline = (
            f"On the last {words.plural(self.run.test_days, 'day')}, {self.run.model} was typically within "
            f"{words.percent(scores.wmape)}"
        )
        caption = (
            f"{basis(subject.dataset, 'Modelled')} Over every station and step ahead, each forecast using only what "
            "was known when it was made."
        )
        return Rendered(headline, by_step.round(4), None, caption, facts)


class BacktestChart(View):
    run: Backtest
    series: Series
    step: int = 1

    def render(self, subject: Subject) -> Rendered:
        rows, interval = (
            rows_of(subject.result(self.run), self.series),
            subject.dataset.timeline(self.run.target).interval,
        )
        rows = rows[rows["step"] == self.step]
        traces = [
            charts.line("Counted", rows["time"], rows["actual"], charts.MEASURED, interval),
            charts.line("Forecast", rows["time"], rows["forecast"], charts.MODELLED, interval, dash="dash", width=1.5),
            charts.band(rows["time"], rows["lower"], rows["upper"], interval),
        ]
        error = words.percent(Scores.of(rows["actual"], rows["forecast"]).wmape)
        headline = f"{name_of(self.series)}: typical error {error}, {words.duration(self.step * interval)} ahead"
        unit = f"{words.riders(self.run.target).capitalize()} {words.per(interval)}"
        return Rendered(headline, rows, charts.over_time(traces, unit), basis(subject.dataset, "Modelled"))


def loss_curve(losses: tuple[tuple[float, float], ...]) -> go.Figure:
    """Each relative to its first round, since the two sets of days differ in difficulty."""
    relative = 100 * np.array(losses) / (np.array(losses[0]) + 1e-12)
    styles = {"Training days": {"color": charts.MEASURED}, "Held-out days": {"color": charts.MODELLED, "dash": "dash"}}
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x0": 1,
            "y": curve,
            "line": style,
            "hovertemplate": "%{y:.1f}%",
        }
        for (name, style), curve in zip(styles.items(), relative.T, strict=True)
    ]
    return charts.figure(
        traces,
        height=260,
        x=charts.title("Round of training"),
        y=charts.title("Loss, % of the first round's"),
        hovermode="x unified",
    )

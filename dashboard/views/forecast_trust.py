"""How far to trust a forecast, by how the model did on days that it had not seen."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.views import charts
from dashboard.views.forecast import Place
from dashboard.views.view import Fact, Rendered, Subject, View, basis
from engine.data import words
from engine.data.errors import NotEnoughData
from engine.data.metrics import Scores
from engine.data.timeline import Timeline
from engine.forecast import review
from engine.forecast.horizons import step_in_words
from engine.forecast.review import Gain, Standing
from engine.forecast.totals import Level, at_level
from engine.runs.specs.forecast import Backtest


class Review(View):
    run: Backtest

    def timeline(self, subject: Subject) -> Timeline:
        return subject.dataset.timeline(self.run.target)

    def rows(self, subject: Subject, level: Level = "station") -> pd.DataFrame:
        rows = at_level(subject.result(self.run), level)
        if not rows["actual"].sum():
            raise NotEnoughData(f"The test days have no whole count of {self.riders} to check against. Try more days.")
        return rows

    @property
    def riders(self) -> str:
        return words.riders(self.run.target)

    def scope(self, subject: Subject, level: Level = "station") -> str:
        ahead = step_in_words(self.run.horizon, self.timeline(subject))
        series = {"station": f"every {words.series(self.run.target)}", "line": "every line"}
        return (
            f"{basis(subject.dataset, 'Modelled', target=self.run.target)} Over {series.get(level, 'the network')} "
            f"and the last {words.plural(self.run.test_days, 'day')}, {'up to ' * (self.run.horizon > 1)}{ahead} ahead."
        )


class TrackRecord(Review):
    place: Place

    def render(self, subject: Subject) -> Rendered:
        dataset, timeline, level = subject.dataset, self.timeline(subject), self.place.level
        standing = Standing.of(self.rows(subject, level), timeline)
        scores, gain = standing.scores, standing.gain
        over = {"station": f"over all {words.series(self.run.target)}s", "line": "over all lines"}
        comparison = f"likely gain {_range(gain)}" if gain.low < gain.high else None
        change = f"{abs(gain.share):.0%} {'worse' if gain.share < 0 else 'better'}"
        facts = [
            Fact("Typical error", words.percent(scores.wmape), note=over.get(level, "at all times")),
            Fact("Average miss", words.count(scores.mae), note=f"{self.riders} {words.per(timeline.interval)}"),
            Fact("Against last week's counts", change, note=comparison),
            Fact("Inside the 90% interval", words.percent(standing.covered), note="of actual counts"),
        ]
        error, when = review.error_when_busiest(self.place.rows(subject.result(self.run)), timeline, dataset.calendar)
        where = f"for {self.place.name.replace('The whole', 'the whole')} {when}"
        claim = f"{words.percent(scores.wmape)} overall" if np.isnan(error) else f"{words.percent(error)} {where}"
        days = words.plural(self.run.test_days, "day")
        headline = f"On the last {days}, the {self.run.model} model was typically within {claim}"
        caption = f"{self.scope(subject, level)} Each forecast used only the counts that were known when it was made."
        caption += f" {review.WEATHER_NOTE}" * (dataset.has("weather") and not self.run.make_model().is_quick)
        return Rendered(headline.strip(), pd.DataFrame([standing_row(self.run, standing)]), None, caption, facts)


class BacktestChart(Review):
    place: Place
    step: int = 1

    def render(self, subject: Subject) -> Rendered:
        rows, timeline = self.place.rows(subject.result(self.run)), self.timeline(subject)
        rows, interval = rows[rows["step"] == self.step], timeline.interval
        traces = [
            charts.line("Counted", rows["time"], rows["actual"], charts.MEASURED, interval),
            charts.line("Forecast", rows["time"], rows["forecast"], charts.MODELLED, interval, dash="dash", width=1.5),
            charts.band(rows["time"], rows["lower"], rows["upper"], interval),
        ]
        error = words.percent(Scores.of(rows["actual"], rows["forecast"]).wmape)
        headline = f"{self.place.name}: typical error {error}, {step_in_words(self.step, timeline)} ahead"
        unit = f"{self.riders.capitalize()} {words.per(interval)}"
        return Rendered(headline, rows, charts.over_time(traces, unit), basis(subject.dataset, "Modelled"))


def _range(gain: Gain) -> str:
    return f"{100 * gain.low:.0f} to {100 * gain.high:.0f}%".replace("-", "−") if gain.low < gain.high else ""


def standing_row(run: Backtest, standing: Standing) -> dict[str, object]:
    scores, changed = standing.scores, run.make_model().model_dump(exclude_defaults=True)
    return {
        "Model": ", ".join([run.model, *(f"{name.replace('_', ' ')} {value}" for name, value in changed.items())]),
        "MAE": round(scores.mae, 2),
        "RMSE": round(scores.rmse, 2),
        "WMAPE, %": round(100 * scores.wmape, 1),
        "MAPE, %": round(100 * scores.mape, 1),
        "R²": round(scores.r2, 3),
        "Inside interval, %": round(100 * standing.covered, 1),
        "Gain, %": round(100 * standing.gain.share, 1),
        "Gain's interval": _range(standing.gain),
        "Training, s": round(standing.training_seconds, 1),
    }


def two_lines(curves: pd.DataFrame, colors: tuple[str, str], x: dict[str, object], unit: str, **y: str) -> go.Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines" if len(curves) > 1 else "markers",
            "name": name,
            "x": curves.index.tolist(),
            "y": curve.to_numpy(),
            "line": {"color": color, "dash": dash},
            "hovertemplate": "%{y:.1f}%",
        }
        for (name, curve), color, dash in zip(curves.items(), colors, ("solid", "dash"), strict=True)
    ]
    return charts.figure(traces, height=280, x=x, y=charts.title(unit) | y, hovermode="x unified")

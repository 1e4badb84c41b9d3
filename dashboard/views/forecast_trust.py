"""How far to trust a forecast, by how the model did on days that it had not seen."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.views import charts
from dashboard.views.forecast import Place, bars, by_station
from dashboard.views.view import Fact, Rendered, Subject, View, basis
from engine.data import words
from engine.data.errors import NotEnoughData
from engine.data.metrics import Scores
from engine.data.timeline import Timeline
from engine.forecast import review
from engine.forecast.horizons import step_in_words
from engine.forecast.hourly import hour_of
from engine.forecast.review import Gain, Standing
from engine.forecast.totals import Level, at_level
from engine.runs.specs.forecast import Backtest

WORST_DAYS = 10
QUIET_SHARE = 0.1
"""An hour or a station with less than this share of the average's riders is too quiet to headline or set a scale."""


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
        comparison = f"{'more' if gain.share < 0 else 'less'} error" + f"; gain {_range(gain)}" * (gain.low < gain.high)
        facts = [
            Fact("Typical error", words.percent(scores.wmape), note=over.get(level, "at all times") + " (WMAPE)"),
            Fact("Average miss", words.count(scores.mae), note=f"{self.riders} {words.per(timeline.interval)}"),
            Fact("Against last week's counts", words.percent(abs(gain.share)), note=comparison),
            Fact("Inside the 90% interval", words.percent(standing.covered), note="of actual counts"),
        ]
        error, when = review.error_when_busiest(self.place.rows(subject.result(self.run)), timeline, dataset.calendar)
        where = f"for {self.place.name.replace('The whole', 'the whole')} {when}"
        claim = f"{words.percent(scores.wmape)} overall" if np.isnan(error) else f"{words.percent(error)} {where}"
        headline = (
            f"On the last {words.plural(self.run.test_days, 'day')}, {self.run.model} was typically within {claim}"
        )
        caption = f"{self.scope(subject, level)} Each forecast used only the counts that were known when it was made."
        caption += f" {review.WEATHER_NOTE}" * (dataset.has("weather") and not self.run.make_model().is_quick)
        return Rendered(headline.strip(), pd.DataFrame([_line(self.run, standing)]), None, caption, facts)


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


class ErrorMap(Review):
    selected: str | None = None

    def render(self, subject: Subject) -> Rendered:
        rows = self.rows(subject)
        errors = review.errors_by(rows, rows.iloc[:, 1]).sort_values("error", ascending=False).rename(index=str)
        busy = _busy(errors)
        tips = {
            station: f"Typical error {words.percent(error)}\nLast week's counts: {words.percent(last_week)}"
            for station, error, last_week in errors[["error", "last_week_error"]].itertuples()
        }
        largest = 100 * busy.max()
        values = (100 * errors["error"]).clip(upper=largest)[[*busy.index, *errors.index.difference(busy.index)]]
        figure, note = by_station(
            subject.dataset, values, tips, "Typical error in percent", largest=largest, selected=self.selected
        )
        network = subject.dataset.network
        table, caption = _in_words(errors, "Station"), f"{self.scope(subject)} {note}"
        return Rendered(_from_to(busy), table, figure, caption, legend=network.colors if network else {})


class ErrorsByHour(Review):
    level: Level

    def render(self, subject: Subject) -> Rendered:
        rows, timeline = self.rows(subject, self.level), self.timeline(subject)
        errors = review.errors_by(rows, hour_of(review.minutes_of_day(rows, timeline), timeline))
        errors = errors.rename(index=words.clock)
        busy = _busy(errors)
        figure = _error_lines(errors.loc[busy.index], self.run.model, "Hour")
        caption = self.scope(subject, self.level) + " Hours with hardly any riders are left off." * (
            len(busy) < len(errors)
        )
        return Rendered(_from_to(busy), _in_words(errors, "Hour"), figure, caption)


class ErrorsByStep(Review):
    level: Level

    def render(self, subject: Subject) -> Rendered:
        rows, timeline = self.rows(subject, self.level), self.timeline(subject)
        errors = review.errors_by(rows, rows["step"]).rename(index=lambda step: step_in_words(step, timeline))
        near, far = (f"{words.percent(errors['error'].iloc[at])} at {errors.index[at]}" for at in (0, -1))
        figure = _error_lines(errors, self.run.model, "Time in service ahead")
        headline = f"Typical error is {near} ahead, and {far}"
        return Rendered(headline, _in_words(errors, "Ahead"), figure, self.scope(subject, self.level))


class WorstDays(Review):
    level: Level

    def render(self, subject: Subject) -> Rendered:
        rows, timeline = self.rows(subject, self.level), self.timeline(subject)
        errors = review.errors_by(rows, review.service_days(rows, timeline)).nlargest(WORST_DAYS, "error")
        table = _in_words(errors.rename(index=lambda day: words.day(day, year=True)), "Day")
        notes = review.what_happened(subject.dataset, errors.index.to_numpy().astype("M8[D]"))
        if any(notes):
            table["On that day"] = notes
        worst = errors.iloc[0]
        surplus = worst["actual"] / (worst["forecast"] or np.nan) - 1
        headline = (
            f"The worst day was {table['Day'].iloc[0]}: typical error {words.percent(worst['error'])}, with "
            f"{words.percent(abs(surplus))} {'fewer' if surplus < 0 else 'more'} {self.riders} than forecast"
        )
        return Rendered(headline, table, None, self.scope(subject, self.level))


class Influence(Review):
    def render(self, subject: Subject) -> Rendered:
        shares = pd.Series(subject.result(self.run).attrs["influence"], dtype=float).sort_values(ascending=False)
        if shares.empty:
            raise NotEnoughData(f"The {self.run.model} model does not say which inputs mattered. Auto and boosted do.")
        headline = f"What mattered most, beyond the typical day: {shares.index[0].lower()}"
        caption = (
            f"{basis(subject.dataset, 'Modelled')} The model starts from the typical day, moved by the latest counts "
            "and by events. This is each kind of input's share of the error that its trees then removed in training. "
            "It does not show what causes ridership."
        )
        figure = bars(100 * shares, list(shares.map(words.percent)), "Share of what the trees learned, %")
        table = (100 * shares).round(1).rename_axis("Input").rename("Share, %").reset_index()
        return Rendered(headline, table, figure, caption)


class ForecastLeaderboard(Review):
    """`run` and its `rivals`, which differ only in their model and its settings."""

    rivals: tuple[Backtest, ...]
    level: Level

    def render(self, subject: Subject) -> Rendered:
        runs, timeline = (self.run, *self.rivals), self.timeline(subject)
        standings = [Standing.of(at_level(subject.result(run), self.level), timeline) for run in runs]
        ranked = sorted(zip(runs, standings, strict=True), key=lambda entry: entry[1].scores.mae)
        table, gain = pd.DataFrame([_line(*entry) for entry in ranked]), ranked[0][1].gain
        headline = f"Of {words.plural(len(table), 'model')}, {table['Model'].iloc[0]} did best"
        headline += f", with {words.percent(gain.share)} less error than last week's counts" * (gain.share > 0)
        caption = (
            f"{self.scope(subject, self.level)} The gain is in MAE over last week's counts. Its 90% interval comes "
            "from resampling blocks of test days, so it needs at least three."
        )
        return Rendered(headline, table, None, caption)


def loss_curve(losses: tuple[tuple[float, float], ...]) -> go.Figure:
    """Each relative to its first round, since the two sets of days differ in difficulty."""
    relative = 100 * np.array(losses) / (np.array(losses[0]) + 1e-12)
    curves = pd.DataFrame(relative, np.arange(len(losses)) + 1, ["Training days", "Held-out days"])
    return _two_lines(
        curves, (charts.MEASURED, charts.MODELLED), charts.title("Round of training"), "Loss, % of the first round's"
    )


def _error_lines(errors: pd.DataFrame, model: str, across: str) -> go.Figure:
    curves = 100 * errors[["error", "last_week_error"]].set_axis([model, "Last week's counts"], axis=1)
    x = charts.title(across) | {"type": "category", "nticks": 6, "tickangle": 0}
    return _two_lines(curves, (charts.MODELLED, charts.REFERENCE), x, "Typical error, %", rangemode="tozero")


def _two_lines(curves: pd.DataFrame, colors: tuple[str, str], x: dict[str, object], unit: str, **y: str) -> go.Figure:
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


def _busy(errors: pd.DataFrame) -> pd.Series:
    return errors["error"][errors["actual"] >= QUIET_SHARE * errors["actual"].mean()]


def _from_to(errors: pd.Series) -> str:
    low, high = (f"{words.percent(errors[at])} at {at}" for at in (errors.idxmin(), errors.idxmax()))
    return f"Typical error runs from {low} to {high}" if len(errors) > 1 else f"Typical error is {low}"


def _in_words(errors: pd.DataFrame, name: str) -> pd.DataFrame:
    columns = {
        "Typical error, %": 100 * errors["error"],
        "Last week's counts' error, %": 100 * errors["last_week_error"],
        "Forecast above actual, %": 100 * (errors["forecast"] / errors["actual"] - 1),
    }
    return pd.DataFrame(columns).round(1).rename_axis(name).reset_index()


def _range(gain: Gain) -> str:
    return f"{100 * gain.low:.0f} to {100 * gain.high:.0f}%".replace("-", "−") if gain.low < gain.high else ""


def _line(run: Backtest, standing: Standing) -> dict[str, object]:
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

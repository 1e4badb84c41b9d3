"""The monthly report: ridership against last month and last year, the data's state, and the last forecast."""

from datetime import date

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dashboard.views import charts
from dashboard.views.series import Place
from dashboard.views.view import BY_FIRST_LINE, Fact, Rendered, Subject, View, basis
from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import MissingPart, NotEnoughData
from engine.data.manifest import Target
from engine.data.metrics import Scores
from engine.data.panel import State
from engine.data.timeline import DAY
from engine.explore.days import DayKind
from engine.explore.monthly import KINDS, MONTHS_BACK, Month, counts_by_state, month_of
from engine.explore.ridership import Ridership
from engine.runs.specs.forecast import Hindsight

DAY_NAMES = {"workdays": "weekday", "days off": "weekend day"}
COLORS = {"this month": charts.MEASURED, "last month": charts.REFERENCE, "last year": "#c9b27c"}
PATTERNS = {"this month": "", "last month": "", "last year": "/"}
MOST_BARS = 10
MOST_MISSING = 0.01
"""A station that lacks more of its counts than this is not named as the one that changed most."""


class _OfMonth(View):
    target: Target
    month: date
    """Any day in it."""

    @property
    def riders(self) -> str:
        return words.riders(self.target)

    def name_of(self, which: str = "this month") -> str:
        return f"{month_of(self.month, MONTHS_BACK[which]).first:%B %Y}"

    def figures(self, subject: Subject) -> tuple[Month, str]:
        """With a caption that says what they cover."""
        month = Month.of(subject.dataset, self.target, self.month)
        has_repairs = any(period.share(State.REPAIRED) > 0 for period in month.periods.values())
        days = pd.Series({key: period.chosen.sum() for key, period in month.periods.items()})
        counted = days.groupby(level=1, sort=False).sum()
        covered = words.listing(f"{words.plural(count, 'day')} of {self.name_of(at)}" for at, count in counted.items())
        caption = f"{basis(subject.dataset, has_repairs=has_repairs)} From {covered}."
        has_holidays = subject.dataset.has("holidays")
        caption += (
            " Holidays count as weekend days." if has_holidays else " No holidays are listed, so none is set apart."
        )
        if lacking := [self.name_of(which) for which in MONTHS_BACK if which not in counted]:
            caption += f" The data has too little of {' or '.join(lacking)} to compare with."
        if (missing := max(period.share(State.MISSING) for period in month.periods.values())) >= 0.0005:
            caption += f" Up to {words.percent(missing)} of counts are missing, and add nothing."
        return month, caption

    def table(self, riders: pd.DataFrame, by: str) -> pd.DataFrame:
        table = pd.DataFrame({by: riders.index})
        for kind, which in riders:
            table[f"Average {DAY_NAMES[kind]}, {self.name_of(which)}"] = riders[kind, which].to_numpy().round(1)
            if which != "this month":
                change = 100 * _change(riders[kind], which).to_numpy()
                table[f"Change of {DAY_NAMES[kind]} on {which}, %"] = change.round(1)
        return table

    def bars(self, dataset: Dataset, riders: pd.DataFrame, kind: DayKind) -> go.Figure:
        shown = riders[kind][:MOST_BARS]
        traces = [
            {
                "type": "bar",
                "orientation": "h",
                "name": self.name_of(which),
                "y": charts.labels(shown.index, dataset.short_name),
            }
            | {"x": values.to_numpy().round(), "hovertemplate": "%{y}: %{x:,.0f}"}
            | {"marker": {"color": COLORS[which], "pattern": {"shape": PATTERNS[which], "fillmode": "overlay"}}}
            for which, values in shown.items()
        ]
        x = charts.title(f"{self.riders.capitalize()} on an average {DAY_NAMES[kind]}") | {"tickformat": ","}
        y = charts.station_axis(len(shown), autorange="reversed")
        return charts.figure(traces, height=max(40 * len(shown), 160) + 80, x=x, y=y, showlegend=True)


class MonthInAll(_OfMonth):
    def render(self, subject: Subject) -> Rendered:
        month, caption = self.figures(subject)
        network = month.network()
        kinds = [kind for kind in KINDS if kind in network]
        facts = []
        for kind in kinds:
            facts.append(Fact(f"Average {DAY_NAMES[kind]}", words.count(network[kind, "this month"]), note=self.riders))
            for which in network[kind].index[1:]:
                before, change = network[kind, which], network[kind, "this month"] / (network[kind, which] or np.nan)
                if np.isfinite(change):
                    facts.append(Fact(f"Against {which}", f"{change - 1:+.1%}", note=f"from {words.count(before)}"))
        main = network[kinds[0]]
        headline = f"{self.name_of()}: {words.count(main.iloc[0])} {self.riders} on an average {DAY_NAMES[kinds[0]]}"
        if len(main) > 1 and main.iloc[1]:
            headline += f", {words.more_by(main.iloc[0] / main.iloc[1] - 1)} than {main.index[1]}"
        daily = Ridership.of(subject.dataset, self.target, month_of(self.month)).by_day().sum()
        is_workday = month_of(self.month, kind="workdays").among(
            daily.index.to_numpy().astype("M8[D]"), subject.dataset.calendar
        )
        traces = [
            _daily_bars(name, daily[chosen], color)
            for name, chosen, color in (
                ("Weekdays", is_workday, charts.MEASURED),
                ("Weekend days", ~is_workday, "#9fd0d6"),
            )
        ]
        figure = charts.over_time(traces, f"{self.riders.capitalize()} per day").update_layout(barmode="stack")
        table = self.table(network.to_frame("The whole network").T, "Where")
        return Rendered(headline, table, figure, caption, facts)


class MonthByLine(_OfMonth):
    kind: DayKind = "workdays"

    def render(self, subject: Subject) -> Rendered:
        if not (subject.dataset.network and subject.dataset.network.lines):
            raise MissingPart("Ridership by line needs a network with lines.")
        month, caption = self.figures(subject)
        lines = month.by_line()
        shown = _of_kind(lines, self.kind).sort_values("this month", ascending=False)
        top = shown.iloc[0]
        line = Place(level="line", series=(top.name,)).name
        headline = f"{line} carries most: {words.count(top.iloc[0])} {self.riders} per {DAY_NAMES[self.kind]}"
        if len(top) > 1 and top.iloc[1]:
            headline += f", {words.more_by(top.iloc[0] / top.iloc[1] - 1)} than {top.index[1]}"
        caption += f" {BY_FIRST_LINE}"
        return Rendered(
            headline, self.table(lines, "Line"), self.bars(subject.dataset, lines.loc[shown.index], self.kind), caption
        )


class MonthByStation(_OfMonth):
    kind: DayKind = "workdays"

    def render(self, subject: Subject) -> Rendered:
        month, caption = self.figures(subject)
        stations, missing = month.by_station(), month.missing_by_station()
        shown, unit = _of_kind(stations, self.kind).sort_values("this month", ascending=False), DAY_NAMES[self.kind]
        headline = f"{shown.index[0]} is busiest, with {words.count(shown.iloc[0, 0])} {self.riders} per {unit}"
        for which in shown.columns[1:2]:
            is_whole = (missing[self.kind][["this month", which]] <= MOST_MISSING).all(axis=1)
            if len(moved := (shown["this month"] - shown[which])[is_whole[shown.index] & (shown[which] > 0)].dropna()):
                name = moved.abs().idxmax()
                headline = f"{name} changed most, with {words.more(moved[name])} "
                headline += f"{self.riders} per {unit} than {which}"
                caption += f" The picture shows the {min(MOST_BARS, len(moved))} stations that changed most."
                shown = shown.loc[moved.abs().sort_values(ascending=False).index]
        table = self.table(stations, "Station")
        table["Counts missing, at most, %"] = 100 * missing.max(axis=1)[stations.index].to_numpy().round(3)
        return Rendered(headline, table, self.bars(subject.dataset, stations.loc[shown.index], self.kind), caption)


class MonthRepaired(_OfMonth):
    def render(self, subject: Subject) -> Rendered:
        ridership = Ridership.of(subject.dataset, self.target, month_of(self.month))
        table, shares = counts_by_state(ridership), {state: ridership.share(state) for state in State}
        facts = [
            Fact(name, words.percent(shares[state]), note=words.plural(table[state.name.lower()].sum(), "count"))
            for name, state in (("Measured", State.OBSERVED), ("Repaired", State.REPAIRED), ("Missing", State.MISSING))
        ]
        caption = basis(subject.dataset, has_repairs=shares[State.REPAIRED] > 0)
        whose = "the" if subject.dataset.is_one_total else "one station's"
        caption += f" A count is {whose} {self.riders} {words.per(ridership.panel.timeline.interval)}."
        if not table[["repaired", "missing"]].any(axis=None):
            headline = f"No count of {self.name_of()} is missing, and none was repaired"
            traces = [_daily_bars("Measured", table.set_index("date")["observed"], charts.MEASURED)]
        else:
            headline = f"In {self.name_of()}, {facts[1].value} of counts were repaired and {facts[2].value} are missing"
            traces = [
                _daily_bars(state.capitalize(), table.set_index("date")[state], color)
                for state, color in (("repaired", charts.MODELLED), ("missing", charts.REFERENCE))
            ]
        return Rendered(
            headline, table, charts.over_time(traces, "Counts").update_layout(barmode="stack"), caption, facts
        )


class ForecastInHindsight(View):
    run: Hindsight

    def render(self, subject: Subject) -> Rendered:
        rows, riders = subject.result(self.run), words.riders(self.run.target)
        if not rows["actual"].sum():
            raise NotEnoughData(f"No {riders} were counted on the days that were forecast.")
        days = rows.groupby("date", as_index=False)[["forecast", "actual"]].sum()
        forecast, actual = days["forecast"].sum(), days["actual"].sum()
        errors = [words.percent(Scores.of(each["actual"], each["forecast"]).wmape) for each in (days, rows)]
        facts = [
            Fact("Forecast", words.count(round(forecast)), note=f"{words.more_by(forecast / actual - 1)} than counted"),
            Fact("Counted", words.count(actual), note=riders),
            Fact("Typical error of a day", errors[0], note="over the network"),
        ]
        if not subject.dataset.is_one_total:
            facts.append(Fact("Of a station's day", errors[1], note="over all stations"))
        traces = [
            charts.line("Counted", days["date"], days["actual"], charts.MEASURED, DAY) | {"mode": "lines+markers"},
            charts.line("Forecast", days["date"], days["forecast"], charts.MODELLED, DAY, dash="dash"),
        ]
        headline = f"The last forecast was typically within {errors[0]} of a day's {riders}"
        caption = (
            f"{basis(subject.dataset, 'Modelled')} Model: {self.run.model}, given only what was known before "
            f"{words.day(self.run.first, year=True)}. It leaves out missing counts"
        )
        caption += "." if subject.dataset.is_one_total else ", and stations that opened since."
        figure = charts.over_time(traces, f"{riders.capitalize()} per day")
        return Rendered(headline, rows.round({"forecast": 1}), figure, caption, facts)


def _of_kind(riders: pd.DataFrame, kind: DayKind) -> pd.DataFrame:
    if kind not in riders:
        raise NotEnoughData(f"The month has no {DAY_NAMES[kind]} with counts.")
    return riders[kind]


def _change(riders: pd.DataFrame, which: str) -> pd.Series:
    return riders["this month"] / riders[which].replace(0, np.nan) - 1


def _daily_bars(name: str, values: pd.Series, color: str) -> dict[str, object]:
    bars = {"type": "bar", "name": name, "marker": {"color": color}, "hovertemplate": "%{y:,.0f}"}
    return bars | {"x": values.index.strftime("%Y-%m-%d").tolist(), "y": values.to_numpy()}

"""The steps that Faregate can tell of any dataset. Each picks its views from the data.

The first view gives the headline and the figures, and the last gives the picture.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from dashboard.story.occasion import Occasion
from dashboard.views import monthly
from dashboard.views.data import MissingCounts
from dashboard.views.explore.network_day import NetworkDay
from dashboard.views.explore.ridership import NetworkSummary, StationHeatmap
from dashboard.views.flows.desire_lines import DesireLines
from dashboard.views.flows.loads import LoadMap
from dashboard.views.flows.matrix import ODHeatmap
from dashboard.views.flows.summary import LoadsSummary
from dashboard.views.forecast.ahead import ForecastChart
from dashboard.views.forecast.record import BacktestChart, TrackRecord
from dashboard.views.repair.gaps import GapDetail, GapSummary
from dashboard.views.repair.trials import BestRepair, TruthAgainstRepair
from dashboard.views.series import Place
from dashboard.views.view import View
from dashboard.views.whatif.fault_map import FaultMap
from dashboard.views.whatif.outcome import FaultSummary
from dashboard.views.whatif.remedies import Remedies
from engine.data.errors import MissingPart, NotEnoughData
from engine.data.manifest import Target
from engine.explore.days import DayKind
from engine.explore.monthly import month_to_report
from engine.forecast import horizons
from engine.forecast.training import LEAST_DAYS
from engine.od.traffic import NO_LINES, traffic_of
from engine.repair.gaps import Gaps
from engine.repair.reasons import Cause
from engine.repair.scenarios import Scenario as Loss
from engine.runs.repairing import verdicts_on
from engine.runs.simulating import opening_scenario
from engine.runs.specs.forecast import Backtest, Forecast, Hindsight
from engine.runs.specs.repair import Repair, RepairTrial

Views = tuple[View, ...]
NETWORK = Place(level="network")
REPAIR_SHOWN = timedelta(days=2)
"""After the first day of the period. More would crowd the picture."""


@dataclass(frozen=True)
class Topic:
    title: str
    views: Callable[[Occasion], Views]
    """It raises a `FaregateError` if the data for it is absent."""


def _day(here: Occasion) -> Views:
    picture = NetworkDay if here.dataset.network else StationHeatmap
    return NetworkSummary(target=_target(here), days=here.days), picture(target=_target(here), days=here.days)


def _travel(here: Occasion) -> Views:
    matrix = ODHeatmap(days=here.days)
    return (matrix, DesireLines(days=here.days)) if traffic_of(here.dataset).has_lines else (matrix,)


def _loads(here: Occasion) -> Views:
    if not traffic_of(here.dataset).has_lines:
        raise MissingPart(NO_LINES)
    return LoadsSummary(days=here.days), LoadMap(days=here.days)


def _quality(here: Occasion) -> Views:
    """With the worst outage and its repair, if there is one."""
    target = _target(here)
    verdicts = verdicts_on(here.workspace, here.version, target)
    summary, gaps = GapSummary(target=target, verdicts=verdicts), Gaps.of(here.dataset, target, verdicts)
    outages = gaps.table.assign(is_suspect=gaps.is_suspect)[gaps.table["cause"] == Cause.OUTAGE]
    for gap in outages.sort_values("is_suspect", kind="stable")[:1].itertuples():
        repair = None if gap.is_suspect else Repair(target=target, verdicts=verdicts)
        where = {"station": gap.station, "start": gap.start, "end": gap.end}
        return summary, GapDetail(target=target, verdicts=verdicts, repair=repair, **where)
    return (MissingCounts(target=target, verdicts=verdicts),)


def _repair(here: Occasion) -> Views:
    target = _with_history(here)
    trial, days = RepairTrial(target=target, scenario=Loss()), here.days
    if not here.dataset.timeline(target).is_daily:
        days = days.model_copy(update={"last": min(days.last, days.first + REPAIR_SHOWN)})
    busiest = here.dataset.busiest_first(target)[0]
    return BestRepair(runs=(trial,)), TruthAgainstRepair(run=trial, series=(busiest,), days=days)


def _forecast(here: Occasion) -> Views:
    target = _with_history(here)
    return (ForecastChart(run=Forecast(target=target, horizon=_horizon(here, target)), place=NETWORK),)


def _track_record(here: Occasion) -> Views:
    target = _with_history(here)
    test_days = horizons.usual_test_days(here.dataset, target)
    reach, most_steps = horizons.testable(here.dataset, target, _horizon(here, target), test_days)
    run = Backtest(target=target, horizon=reach, most_steps=most_steps, test_days=test_days)
    return TrackRecord(run=run, place=NETWORK), BacktestChart(run=run, place=NETWORK, step=reach)


def _fault(here: Occasion) -> Views:
    scenario = opening_scenario(here.dataset)
    return FaultSummary(scenario=scenario), FaultMap(scenario=scenario)


def _remedy(here: Occasion) -> Views:
    return (Remedies(scenario=opening_scenario(here.dataset)),)


def _of_month(view: type[View], **about: DayKind) -> Callable[[Occasion], Views]:
    def views(here: Occasion) -> Views:
        month = month_to_report(here.dataset, here.days.last).first
        return (view.model_validate({"target": _target(here), "month": month} | about),)

    return views


def _last_forecast(here: Occasion) -> Views:
    month, days = month_to_report(here.dataset, here.days.last), here.dataset.whole_days
    if (days < np.datetime64(month.first)).sum() < 7:
        raise NotEnoughData(f"The data has less than a week before {month.first:%B %Y}, to forecast it from.")
    run = Hindsight(target=_target(here), first=month.first, last=min(month.last, days[-1].item()))
    return (monthly.ForecastInHindsight(run=run),)


def _target(here: Occasion) -> Target:
    return here.dataset.station_targets[0]


def _with_history(here: Occasion) -> Target:
    if len(here.dataset.whole_days) <= LEAST_DAYS:
        raise NotEnoughData(f"Its model needs more than {LEAST_DAYS} whole days to learn from.")
    return _target(here)


def _horizon(here: Occasion, target: Target) -> int:
    return horizons.horizon_named(
        "week" if here.dataset.timeline(target).is_daily else "tomorrow", here.dataset, target
    )


# Saved stories hold these keys.
BRIEFING = {
    "day": Topic("The network’s day", _day),
    "travel": Topic("Where people travel", _travel),
    "loads": Topic("The fullest sections", _loads),
    "quality": Topic("What the gates missed", _quality),
    "repair": Topic("How good a repair is", _repair),
    "forecast": Topic("The forecast", _forecast),
    "track-record": Topic("Its track record", _track_record),
    "fault": Topic("If the busiest section fails", _fault),
    "remedy": Topic("What a remedy saves", _remedy),
}
MONTHLY = {
    "month": Topic("The month", _of_month(monthly.MonthInAll)),
    "month-lines": Topic("Weekdays, by line", _of_month(monthly.MonthByLine)),
    "month-lines-off": Topic("Weekends, by line", _of_month(monthly.MonthByLine, kind="days off")),
    "month-stations": Topic("Weekdays, by station", _of_month(monthly.MonthByStation)),
    "month-stations-off": Topic("Weekends, by station", _of_month(monthly.MonthByStation, kind="days off")),
    "month-repaired": Topic("The share repaired", _of_month(monthly.MonthRepaired)),
    "last-forecast": Topic("The last forecast", _last_forecast),
}
TOPICS = BRIEFING | MONTHLY

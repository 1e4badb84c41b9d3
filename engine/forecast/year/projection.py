"""Each station's riders on each of the next 365 days, and on the last 365 for comparison."""

from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats, Mask, Times, divide, first_known
from engine.data.calendar import Calendar
from engine.data.panel import Panel
from engine.forecast.year.daily import YEAR_DAYS, DailyCounts
from engine.forecast.year.holidays import holiday_effects
from engine.forecast.year.trend import Trend, interpolated, running_median
from engine.forecast.year.weeks import Weeks


@dataclass(frozen=True, eq=False)
class Projection:
    days: Times
    """(365,)"""
    riders: Floats
    """(S, 365) if no station is closed but by its opening hours."""
    is_served: Mask
    """(365,) False on weekdays that the data never has."""
    last_year: Floats
    """(S, 365) as counted; or as estimated, where a count is missing or the station was closed or not yet open."""
    counted: Floats
    """(S, 365) the last year's counts, NaN where they are estimated."""
    fitted: Floats
    """(S, 365) the last year's, from each week's own level."""
    trend: Trend

    @classmethod
    def of(cls, panel: Panel, calendar: Calendar) -> "Projection":
        daily = DailyCounts.of(panel, calendar)
        weeks = Weeks.of(daily, calendar)
        trend = Trend.of(weeks)
        days = daily.days[-1] + np.arange(1, YEAR_DAYS + 1)
        counted = np.where(_in_service(weeks), daily.counts, np.nan)
        expected = _past_levels(weeks, trend) * weeks.factors[:, calendar.weekdays(daily.days)]
        ratios = divide(np.nansum(counted, axis=0), expected.sum(axis=0, where=np.isfinite(counted)))

        last = slice(-YEAR_DAYS, None)
        effects = holiday_effects(calendar, daily.days, ratios, np.concatenate([daily.days[last], days]))
        counted, fitted = counted[:, last], expected[:, last] * effects[:YEAR_DAYS]
        # Medians leave out strikes and storms, yet a year has its share of them.
        allowance = 1 + float(divide(np.nansum(counted - fitted), fitted.sum(), 0))
        riders = allowance * trend.ahead(YEAR_DAYS) * weeks.factors[:, calendar.weekdays(days)] * effects[YEAR_DAYS:]

        is_served = _is_served(panel, calendar, days)
        was_served = np.isfinite(counted).any(axis=0) | np.roll(is_served[:7], 1)[np.arange(YEAR_DAYS) % 7]
        last_year = first_known(counted, fitted) * was_served
        return cls(days, riders * is_served, is_served, last_year, counted, fitted, trend)


def _in_service(weeks: Weeks) -> Mask:
    """(S, D) False in a week when the station was closed or uncounted, and the rest of the network was not."""
    return (np.isfinite(weeks.deviations) | np.isnan(weeks.index)).repeat(7, axis=1)


def _past_levels(weeks: Weeks, trend: Trend) -> Floats:
    """(S, D) smoothed, in riders. Before the data begins, the level is today's."""
    index = interpolated(running_median(weeks.index[None], 3)[0])
    deviations = np.array([interpolated(row) for row in running_median(weeks.deviations, 3)])
    levels = index + deviations
    levels[:, : np.isfinite(weeks.index).argmax()] = trend.levels[:, None]
    return np.where(np.isfinite(trend.levels)[:, None], np.exp(levels), 0).repeat(7, axis=1)


def _is_served(panel: Panel, calendar: Calendar, days: Times) -> Mask:
    return np.isin(days, calendar.extended(panel.timeline, YEAR_DAYS).days)

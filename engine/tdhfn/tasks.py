"""Trains TDHFN on the earlier days, and tests it on the later ones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.data import words
from engine.data.arrays import Floats, Ints, divide
from engine.data.calendar import DayType
from engine.data.dataset import Dataset
from engine.data.errors import BadRequest, NotEnoughData
from engine.data.model import Progress, Update, quiet, share_of
from engine.data.timeline import Timeline
from engine.od.learned import route_keys
from engine.od.paths import Paths
from engine.od.traffic import traffic_of
from engine.tdhfn.arrivals import arrival_timeline, arrive, lag_shares
from engine.tdhfn.model import TDHFN
from engine.tdhfn.names import route_names
from engine.tdhfn.records import Moments, counted_on, trips_on
from engine.tdhfn.stamps import delay_to_stamp
from engine.tdhfn.study import FORMS, METHODS, Study, departures
from engine.tdhfn.timing import GATE_MINUTES, Timetable, TravelTimes

MOST_TEST_DAYS = 5
SETTLED_SHARE = 0.99
"""Exits are compared with arrivals once this share of the riders from before the period must have left."""
Arrays = dict[str, Any]


def study(
    dataset: Dataset, model: TDHFN, *, test_days: int | None = None, seed: int = 0, progress: Progress = quiet
) -> Study:
    """With no `test_days`, the last fifth of the days, up to five."""
    period = _Period.of(dataset, model, test_days)
    progress(Update(0, "Loading TensorFlow"))
    from engine.tdhfn import baseline, upper

    entries, shape = period.entries[:, period.training], (len(dataset.od.stations), len(period.slots))
    trips = dataset.od.station_sums(by_origin=True).values[:, period.training][..., period.slots]
    traced = divide(np.nansum(trips * np.isfinite(entries), (1, 2)), np.nansum(entries, (1, 2)), 1)

    def moments(riders: Floats) -> Moments:
        days = enumerate(period.training)
        return Moments.of(((riders[:, at] * traced[:, None], period.trips(day)) for at, day in days), shape)

    whole, by_interval = moments(entries.sum(axis=2, keepdims=True)), moments(entries)
    intervals, published = upper.as_published(whole, steps=model.iterations, progress=share_of(progress, 0.1, 0.3))
    variant = upper.by_interval(by_interval, steps=model.iterations, progress=share_of(progress, 0.3, 0.5))
    mean = divide(by_interval.y, np.isfinite(entries).sum(axis=1)[..., None], 0)
    clock = period.timeline.slots
    by_network = baseline.trips_by_network(mean, clock, period.paths, seed=seed, progress=share_of(progress, 0.5, 0.6))
    lower = _lower_layers(dataset, model, period, share_of(progress, 0.6, 0.95))

    progress(Update(0.95, "Testing on the later days"))
    upper_layers = {
        "traced": traced,
        "interval_shares": intervals,
        "destination_shares": np.array([published, variant]),
    }
    return Study(
        stations=dataset.od.stations.to_numpy(str),
        slots=clock,
        training_days=dataset.od.timeline.days[period.training],
        test_days=period.timeline.days,
        entries=period.entries[:, period.test],
        **upper_layers,
        **lower,
        **_errors(period, upper_layers, by_network, by_interval.historical_shares),
        **_arrivals(period, upper_layers, lower),
    )


@dataclass(frozen=True)
class _Period:
    dataset: Dataset
    paths: Paths | None
    training: Ints
    test: Ints
    """Days of the OD."""
    slots: Ints
    entries: Floats
    """(N, days of the OD, T) NaN where they, or their trips, were not measured."""

    @classmethod
    def of(cls, dataset: Dataset, model: TDHFN, test_days: int | None) -> "_Period":
        od, traffic = dataset.od, traffic_of(dataset)
        timeline, paths = od.timeline, traffic.paths if traffic.has_lines else None
        is_workday = dataset.calendar.day_types(timeline.days) == DayType.WORKDAY
        entries = counted_on(
            timeline,
            od.stations,
            dataset.panel("entries"),
            dataset.manifest.day_start,
            delay_to_stamp(dataset, "entries"),
        )
        entries[~od.station_sums(by_origin=True).observed] = np.nan
        is_measured = np.isfinite(entries).sum(axis=0) > 0
        days = np.flatnonzero(od.whole_days & is_measured.any(axis=1) & (is_workday == (model.days == "workdays")))
        test_days = test_days or int(np.clip(len(days) // 5, 1, MOST_TEST_DAYS))
        if len(days) <= test_days:
            raise NotEnoughData(
                f"Testing on {words.plural(test_days, 'day')} needs {test_days + 1} whole {model.days} with both "
                f"entries and OD, and the dataset has {len(days)}. Ask for fewer test days, or import more."
            )
        is_asked = timeline.slots_between(60 * model.first_hour, 60 * model.last_hour) | timeline.is_daily
        slots = np.flatnonzero(is_asked & is_measured[days].any(axis=0))
        if not len(slots):
            hours = words.clock_range(timeline.slots[0], timeline.slots[-1] + timeline.interval)
            raise BadRequest(f"There are no trips in that period. Choose hours within {hours}.")
        # The first and last day of the data may lack a quiet interval or two, in which next to nobody entered.
        entries[:, ~od.covered] = 0
        return cls(dataset, paths, days[:-test_days], days[-test_days:], slots, entries[..., slots].astype(np.float32))

    @property
    def timeline(self) -> Timeline:
        """Of the test."""
        whole = self.dataset.od.timeline
        return replace(whole, days=whole.days[self.test], slots=whole.slots[self.slots])

    def trips(self, day: int) -> Floats:
        return trips_on(self.dataset.od, day, self.slots)


def _lower_layers(dataset: Dataset, model: TDHFN, period: _Period, progress: Progress) -> Arrays:
    if period.paths is None or not dataset.has("travel_times"):
        return {}
    from engine.tdhfn.lower import learn_choices

    records, routes = dataset.table("travel_times"), Timetable.of(period.paths)
    records = records[records["time"] < period.timeline.days[0]]
    times = TravelTimes.of(records, period.paths.stations, routes, model.prune_below)
    choices, names = learn_choices(routes, times, steps=model.iterations, progress=progress), route_names(period.paths)
    return {
        "route_pair": routes.pair,
        "route_key": route_keys(period.paths),
        "route_name": names.codes,
        "names": names.categories.to_numpy(str),
        "route_share": choices.share,
        "assumed_share": routes.share,
        "route_minutes": choices.minutes,
        "recorded_trips": times.pair_trips[routes.pair],
        "edge_route": times.edge_route,
        "edge_minutes": times.minutes[times.edge_node].astype(np.int16),
        "edge_share": choices.edge_share.astype(np.float32),
        "pruned": np.array([times.pruned]),
    }


def _flows(entries: Floats, layers: Arrays) -> list[Floats]:
    """(N, T, N) riders for each form, from one day's entries."""
    return [
        departures(form, entries, layers["interval_shares"])[..., None] * shares
        for form, shares in zip(FORMS, layers["destination_shares"], strict=True)
    ]


def _errors(period: _Period, layers: Arrays, by_network: Floats, historical: Floats) -> Arrays:
    errors, measured = np.zeros((len(METHODS), *historical.shape), np.float32), np.zeros_like(historical)
    for day in period.test:
        entries, trips = period.entries[:, day] * layers["traced"][:, None].astype(np.float32), period.trips(day)
        origins = np.isfinite(entries).all(axis=1)
        for sums, estimate in zip(
            errors, [*_flows(entries, layers), by_network, entries[..., None] * historical], strict=True
        ):
            sums[origins] += (estimate - trips)[origins] ** 2
        measured[origins] += trips[origins]
    return {
        "pair_errors": errors.sum(axis=2, dtype=float),
        "interval_errors": errors.sum(axis=(1, 3), dtype=float),
        "pair_trips": measured.sum(axis=1, dtype=float),
        "interval_trips": measured.sum(axis=(0, 2), dtype=float),
    }


def _arrivals(period: _Period, layers: Arrays, lower: Arrays) -> Arrays:
    """By the learned travel times, or else by the timetable's."""
    dataset, paths, timeline, count = period.dataset, period.paths, period.timeline, len(period.entries)
    if dataset.manifest.od_stamp == "exit" or timeline.is_daily:
        lags = np.ones((1, count, count), np.float32)
    elif lower:
        route = lower["edge_route"]
        share = lower["route_share"][route] * lower["edge_share"]
        lags = lag_shares(lower["route_pair"][route], lower["edge_minutes"], share, count, timeline.interval)
    elif paths:
        lags = lag_shares(paths.pair, paths.minutes + GATE_MINUTES, paths.share, count, timeline.interval)
    else:
        return {}

    entries, later = period.entries[:, period.test], arrival_timeline(timeline, len(lags))
    # Riders whose entries were not counted still come out, so the usual number stands in for them.
    usual = divide(
        np.nansum(period.entries[:, period.training], 1), np.isfinite(period.entries[:, period.training]).sum(1), 0
    )
    days = [_flows(np.where(np.isnan(day), usual, day), layers) for day in entries.transpose(1, 0, 2)]
    arrivals = np.array([[arrive(flows, lags, timeline) for flows in day] for day in days]).transpose(1, 2, 0, 3)
    exits = np.full(arrivals.shape[1:], np.nan)
    if dataset.has("exits"):
        exits = counted_on(later, dataset.od.stations, dataset.panel("exits"), dataset.manifest.day_start)
        # Near the ends of a period within the day, some of those who leave entered outside it.
        whole, gone = dataset.od.timeline.slots, (lags * days[0][1].sum(axis=1)).sum(axis=(1, 2)).cumsum()
        exits[..., : np.searchsorted(gone, SETTLED_SHARE * gone[-1]) * (timeline.slots[0] > whole[0] + 60)] = np.nan
        exits[..., (later.slots > timeline.slots[-1]) & (timeline.slots[-1] < whole[-1])] = np.nan
    return {"arrival_slots": later.slots, "arrivals": arrivals.astype(np.float32), "exits": exits}

"""How each station's riders usually split among the others, and how they have split lately.

No entry depends on a later cell. A pair's *expected* trips are its usual share of its station's actual trips, so what
is left over says where riders went, not how many there were.
"""

from collections import defaultdict

import numpy as np

from engine.data.arrays import Floats
from engine.forecast.signal import Signal

SLOW, FAST, WEEKLY = 0.86, 0.4, 0.8
"""How much of the earlier days of its kind each new one keeps."""
NEAR_MINUTES, WIDE_MINUTES = 40, 150
DOUBTS = (10.0, 10.0, 25.0, 40.0)
"""Riders' worth of belief that a pair's share is as in the coarser view before, from all days to one interval."""
CUSHION = 25.0


def lift(counted: Floats, expected: Floats) -> Floats:
    """Zero where trips are as expected, and about one for an ordinary departure from that."""
    return np.arcsinh(5 * np.log((counted + CUSHION) / (expected + CUSHION)))


class Habits:
    """Arrays are (S, D * T), as `Recent` reads them; but stored by cell, since all pairs are read together."""

    def __init__(self, signal: Signal, axis: int) -> None:
        timeline, self._axis, count = signal.timeline, axis, round(len(signal.counts) ** 0.5)
        shape, kinds = (*timeline.shape, count, count), signal.typical.by_type.groups
        apart = np.subtract.outer(timeline.slots, timeline.slots)
        near, wide = (np.exp(-np.abs(apart) / span, dtype=np.float32) for span in (NEAR_MINUTES, WIDE_MINUTES))
        self._views = {"now": np.eye(len(near), dtype=np.float32), "near": near, "day": np.ones_like(near[:1])}

        usual, counted, expected = (np.zeros(shape, np.float32) for _ in range(3))
        lifts: dict[str, Floats] = defaultdict(lambda: np.zeros(shape, np.float16))
        pools: dict[tuple[str, int], Floats] = defaultdict(lambda: np.zeros(shape[1:], np.float32))
        for day, (kind, weekday) in enumerate(zip(kinds, signal.weekdays, strict=True)):
            measured = signal.counts.reshape(count**2, *timeline.shape)[:, day].T.reshape(shape[1:])
            # A station's shares are unknown if one of its pairs is.
            trips = np.ascontiguousarray(np.where(np.isfinite(measured.sum(axis, keepdims=True)), measured, 0))
            before = self._latest(signal, day)
            expected[day] = self._split(trips, usual[before]) if before >= 0 else trips
            counted[day] = trips
            memories = {("any", 0): SLOW, ("slow", kind): SLOW, ("fast", kind): FAST, ("weekly", weekday): WEEKLY}
            for key, memory in memories.items():
                pools[key] = memory * pools[key] + trips
            like = pools["slow", kind]
            usual[day] = self._usual([pools["any", 0].sum(axis=0), _over(wide, like), _over(near, like), like])
            for pool, group in list(memories)[1:]:
                due = self._split(pools[pool, group], usual[day])
                for view, weights in self._views.items():
                    lifts[f"{pool}, {view}"][day] = lift(_over(weights, pools[pool, group]), _over(weights, due))

        self.usual = _by_pair(usual)
        """The share, on days of each day's kind, once that day is in."""
        self.lifts = {name: _by_pair(values) for name, values in lifts.items()}
        """How the days of that kind, the latest of them, and those of that weekday departed from it."""
        self.partners = [_by_pair(each.sum(-3 - axis).cumsum(axis=1)) for each in (counted, expected)]
        """(N, D * T) each: like `so_far`, for all trips with the same other end."""
        self.so_far = [_by_pair(np.cumsum(each, axis=1, out=each)) for each in (counted, expected)]
        """Trips counted since the service day began, and expected."""

    @staticmethod
    def _latest(signal: Signal, day: int) -> int:
        by_type = signal.typical.by_type
        like = by_type.latest[day, by_type.groups[day]]
        return int(like if like >= 0 else day - 1)

    def _split(self, trips: Floats, shares: Floats) -> Floats:
        return shares * trips.sum(self._axis, keepdims=True)

    def _usual(self, views: list[Floats]) -> Floats:
        """Each view corrects the last as far as its riders warrant: a busy pair's own interval, a quiet pair's day."""
        shares = np.full(1, 1 / len(views[0]), np.float32)
        for trips, doubt in zip(views, DOUBTS, strict=True):
            due = self._split(trips, shares)
            doubt = doubt if trips.ndim == 3 else 0.1
            shares = shares * (trips + doubt) / (due + doubt)
            shares /= shares.sum(self._axis, keepdims=True)
        return shares


def _over(weights: Floats, trips: Floats) -> Floats:
    """Weighted sums over the intervals of a day."""
    return np.tensordot(weights, trips, 1)


def _by_pair(array: Floats) -> Floats:
    return array.reshape(array.shape[0] * array.shape[1], -1).T

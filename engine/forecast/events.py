"""How many riders an event brings to a station, as its earlier events showed."""

import numpy as np

from engine.data.arrays import Floats, Ints, median_of_known
from engine.forecast.signal import Signal
from engine.forecast.surroundings import Surroundings

DAYS_COMPARED = 5
DOUBT = 0.05
"""Shrinks an effect that rests on little towards none."""


class EventEffects:
    """For each series, a regression of its surplus riders on its crowds, brought up to date each day."""

    def __init__(self, signal: Signal, surroundings: Surroundings) -> None:
        day_count, slot_count = signal.timeline.shape
        shape = (len(surroundings.crowds), surroundings.station.max() + 1, day_count, slot_count)
        crowds = np.array(list(surroundings.crowds.values()), np.float32).reshape(shape)
        is_venue = crowds.any(axis=(0, 2, 3))
        crowds = np.moveaxis(crowds[:, is_venue], 0, -1)
        self._venue = np.where(is_venue, is_venue.cumsum() - 1, -1)[surroundings.station]
        """(S,) each series' row of `_unusual`, or -1."""
        series = np.flatnonzero(self._venue >= 0)
        self._row = (self._venue >= 0).cumsum() - 1
        self._unusual = crowds.copy()
        """(venues, D, T, kinds) the crowds beyond those that the typical day already holds."""
        self._effects = np.zeros((len(series), day_count + 1, len(surroundings.crowds)))
        """(series at venues, D + 1, kinds) riders for each unit of crowd, from the first so many days."""
        if not len(series):
            return

        types, surplus = signal.typical.by_type.groups, (signal.counts - signal.expected)[series]
        squares = np.tile(DOUBT * np.eye(crowds.shape[-1]), (len(series), 1, 1))
        products = np.zeros((len(series), crowds.shape[-1], 1))
        for day, riders in enumerate(surplus.reshape(-1, day_count, slot_count, 1).swapaxes(0, 1)):
            if len(like_days := np.flatnonzero(types[:day] == types[day])[-DAYS_COMPARED:]) > 2:
                self._unusual[:, day] -= median_of_known(crowds[:, like_days], axis=1)
            crowd = (self._unusual[self._venue[series], day] * np.isfinite(riders)).mT
            squares += crowd @ crowd.mT
            products += crowd @ np.nan_to_num(riders)
            self._effects[:, day + 1] = np.linalg.solve(squares, products)[..., 0]

    def riders(self, series: Ints, cell: Ints, days_known: Ints) -> Floats:
        riders, at = np.zeros(len(series), np.float32), self._venue[series] >= 0
        crowd = self._unusual[self._venue[series[at]], *np.divmod(cell[at], self._unusual.shape[2])]
        riders[at] = (crowd * self._effects[self._row[series[at]], days_known[at]]).sum(axis=1)
        return riders

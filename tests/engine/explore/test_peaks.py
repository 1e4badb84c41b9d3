import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

from engine.explore.peaks import peak_hours


def peak_of(counts, interval, slots=None):
    slots = slots or 420 + interval * np.arange(len(counts))
    return peak_hours(pd.DataFrame([counts], columns=slots, dtype=float), interval).iloc[0]


def test_the_peak_hour_starts_at_any_quarter_and_has_the_standard_factor():
    peak = peak_of([50, 100, 120, 200, 180, 50, 50, 50], 15)
    assert peak.to_dict() == {"start": 435, "riders": 600, "share": 0.75, "factor": 600 / (4 * 200)}


@pytest.mark.parametrize(
    ("interval", "counts", "factor"),
    [(5, [10] * 9 + [20, 30, 10], 150 / (4 * 60)), (10, [10] * 5 + [40], 90 / (6 * 40)), (30, [10, 30], np.nan)],
)
def test_the_factor_rests_on_a_quarter_of_an_hour_or_less(interval, counts, factor):
    assert peak_of(counts, interval)["factor"] == pytest.approx(factor, nan_ok=True)


def test_an_hour_does_not_span_a_break_in_service():
    assert peak_of([40, 60, 60, 10], 30, slots=[420, 450, 1020, 1050])[["start", "riders"]].tolist() == [420, 100]


@given(some.lists(some.integers(1, 500), min_size=4, max_size=40))
def test_no_hour_is_busier_than_the_peak(counts):
    peak = peak_of(counts, 15)
    assert peak["riders"] == pd.Series(counts).rolling(4).sum().max() and 0.25 <= peak["factor"] <= 1

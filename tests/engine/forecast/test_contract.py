"""What every registered forecaster must do."""

import numpy as np
import pandas as pd
import pytest

from engine.forecast.registry import FORECASTERS
from engine.forecast.tasks import backtest, forecast
from tests.helpers import commuters, read

pytestmark = pytest.mark.parametrize("name", FORECASTERS)
BOUNDS = ["forecast", "lower", "upper"]


def model(name):
    return FORECASTERS.create(name, {"epochs": 2} if "epochs" in FORECASTERS[name].model_fields else {})


def untidy():
    """With gaps, a dead gate, a station that opens late and one that never reports."""
    frame = commuters(days=16, stations=6)
    frame.loc[frame.sample(frac=0.1, random_state=0).index, "entries"] = np.nan
    frame.loc[frame["time"].dt.day.eq(9) & frame["station"].eq("A"), "entries"] = 0
    frame.loc[frame["station"].eq("F"), "entries"] = np.nan
    return frame[frame["station"].ne("E") | (frame["time"] >= "2026-03-15")]


def test_a_forecast_has_its_shape_is_sound_and_follows_from_its_seed(name):
    first, again = (forecast(read(untidy()), "entries", model(name), horizon=20, seed=3) for _ in range(2))
    assert list(first) == ["time", "station", "step", *BOUNDS]
    assert len(first) == 6 * 20
    assert first["time"].iloc[[0, -1]].tolist() == [pd.Timestamp("2026-03-18 06:00"), pd.Timestamp("2026-03-19 09:00")]
    assert ((first["lower"] >= 0) & (first["lower"] <= first["forecast"]) & (first["forecast"] <= first["upper"])).all()
    pd.testing.assert_frame_equal(first, again)


def test_it_is_near_the_truth_and_changing_the_future_changes_no_earlier_forecast(name):
    frame, moment = untidy(), pd.Timestamp("2026-03-16 12:00")
    changed = frame.copy()
    changed.loc[frame["time"] >= moment, ["entries", "exits"]] *= 50
    before, after = (backtest(read(data), "entries", model(name), test_days=2, horizon=3) for data in (frame, changed))
    was_made_before = before["time"] - pd.to_timedelta(before["step"] - 1, "h") <= moment
    was_made_before &= before["time"] < "2026-03-17"
    assert was_made_before.sum() == 6 * (7 + 8 + 9)
    pd.testing.assert_frame_equal(before.loc[was_made_before, BOUNDS], after.loc[was_made_before, BOUNDS])
    settled = before[before["station"].isin(list("ABCD"))].dropna()
    assert (settled["forecast"] - settled["actual"]).abs().sum() < 0.12 * settled["actual"].sum()

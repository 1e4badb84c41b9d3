import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import faregate
from dashboard.cli import main
from engine.forecast.year.model import TrendAndSeason, as_published
from tests.helpers import commuters, read

END = pd.Timestamp("2025-12-31")
NETWORK = pd.DataFrame({"line": ["Red", "Red", "Blue", "Blue"], "seq": [1, 2, 1, 2], "station": list("ABBC")})
pytestmark = pytest.mark.filterwarnings("ignore::faregate.FaregateWarning")


def town(years=3, growth=0.0, season=0.15, weekend=(5, 6)):
    """Simulated, to a year past END. Stations have 1,000, 2,000 and 4,000 riders on a workday, and 40% on a day off."""
    days = pd.date_range(END - pd.Timedelta(days=round(365 * years) - 1), END + pd.Timedelta(days=365))
    rows = pd.MultiIndex.from_product([days, list("ABC")], names=["time", "station"]).to_frame(index=False)
    age = (rows["time"] - END).dt.days / 365.25
    level = (1 + growth) ** age * (1 + season * np.sin(2 * np.pi * age))
    size = rows["station"].map({"A": 1000, "B": 2000, "C": 4000})
    return rows.assign(entries=(size * level * np.where(rows["time"].dt.day_of_week.isin(weekend), 0.4, 1)).round())


def past(rows):
    return rows[rows["time"] <= END]


def ahead(*tables, level="network", per="year", growth=None, **options):
    result = TrendAndSeason(growth=growth).forecast(read(*tables, **options), "entries")
    return as_published(result, level, per)


def at(rows, station, first, last=END):
    return rows["station"].eq(station) & rows["time"].between(first, last)


@settings(max_examples=5)
@given(st.sampled_from([-0.08, 0, 0.04, 0.12]), st.sampled_from([(5, 6), (4, 5), (6,)]), st.floats(0, 0.2))
def test_steady_growth_the_season_and_any_weekend_go_on(growth, weekend, season):
    rows = town(growth=growth, weekend=weekend, season=season)
    names = ",".join(["mon", "tue", "wed", "thu", "fri", "sat", "sun"][day] for day in weekend)
    days = ahead(past(rows), level="station", per="day", weekend=names).astype({"station": str}).merge(rows)
    assert len(days) == 3 * 365
    assert days["forecast"].to_numpy() == pytest.approx(days["entries"], rel=0.025)


def test_a_step_of_a_tenth_is_kept_and_mostly_not_repeated():
    rows = town(season=0.1)
    rows.loc[rows["time"] > "2025-08-31", "entries"] *= 0.9
    assert ahead(past(rows))["forecast"][0] == pytest.approx(rows["entries"][rows["time"] > END].sum(), rel=0.04)


def test_a_year_and_a_few_days_show_no_growth_whatever_those_days_had():
    rows = past(town(years=1.02))
    rows.loc[rows["time"] < "2025-01-08", "entries"] *= 0.7
    last_year = rows["entries"][rows["time"] > "2024-12-31"].sum()
    assert ahead(rows)["forecast"][0] == pytest.approx(last_year, rel=0.01)


def test_a_lockdown_is_no_season():
    rows = town(years=4)
    rows.loc[rows["time"].between("2024-03-15", "2024-07-31"), "entries"] *= 0.2
    days = ahead(past(rows), per="day").merge(rows.groupby("time", as_index=False)["entries"].sum())
    assert days["forecast"].to_numpy() == pytest.approx(days["entries"], rel=0.03)


def test_a_moving_holiday_keeps_its_own_effect():
    rows, dates = town(season=0), pd.to_datetime(["2023-04-07", "2024-03-29", "2025-04-18", "2026-04-03"])
    rows.loc[rows["time"].isin(dates), "entries"] *= 0.7
    days = ahead(past(rows), pd.DataFrame({"date": dates, "holiday": "Good Friday"}), per="day").set_index("time")
    assert days["forecast"][["2026-04-03", "2026-04-10", "2026-04-17"]].tolist() == pytest.approx(
        [4900, 7000, 7000], 0.01
    )


def test_gaps_closures_a_strike_and_an_opening_are_neither_growth_nor_season():
    rows = town(season=0)
    rows.loc[at(rows, "C", "2025-11-01", "2025-12-10"), "entries"] = 0
    rows.loc[at(rows, "B", "2025-12-15", "2025-12-24"), "entries"] = np.nan
    rows.loc[rows["time"].between("2025-12-29", END), "entries"] *= 0.1
    days = ahead(past(rows[~at(rows, "A", "2020", "2025-09-30")]), level="station", per="day")
    days = days.astype({"station": str}).merge(rows)
    assert days["forecast"].to_numpy() == pytest.approx(days["entries"], rel=0.02)


def test_closed_stations_have_nobody_whether_for_good_at_weekends_or_by_the_log():
    rows = town(years=0.5, season=0)
    rows.loc[at(rows, "A", "2025-11-20"), "entries"] = 0
    rows = rows[~(rows["station"].eq("B") & rows["time"].dt.day_of_week.gt(4))]
    log = pd.DataFrame({"station": ["C"], "start": "2026-03-02 00:00", "end": "2026-03-09 00:00", "level": 9})
    days = ahead(past(rows), log, level="station", per="day").pivot(index="time", columns="station", values="forecast")
    assert days["A"].sum() == 0
    assert days.loc["2026-03-06":"2026-03-09", "B"].tolist() == pytest.approx([2000, 0, 0, 2000], rel=0.01)
    assert days.loc["2026-03-01":"2026-03-09", "C"].tolist() == pytest.approx([1600, *[0] * 7, 4000], rel=0.01)


def test_parts_add_up_and_a_total_has_a_narrower_interval_than_its_parts():
    result = TrendAndSeason().forecast(read(past(town(growth=0.05)), NETWORK), "entries")
    sums = result.groupby(["level", "per"], observed=True)[["forecast", "lower", "upper"]].sum()
    assert len(sums) == 9 and np.ptp(sums["forecast"]) < 0.01
    widths = (sums["upper"] - sums["lower"]).unstack()
    assert (widths["year"] < widths["month"]).all() and (widths.loc["network"] < widths.loc["station"]).all()
    assert as_published(result, "network", "month")["days"].tolist() == [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]


def test_the_users_growth_is_on_the_last_365_days():
    rows = past(town(growth=0.1))
    last_year = rows["entries"][rows["time"] > "2024-12-31"].sum()
    assert ahead(rows, growth=-4)["forecast"][0] == pytest.approx(0.96 * last_year)


def test_hourly_counts_with_gaps_give_whole_days_and_say_what_is_assumed():
    rows = commuters(days=28, noise=False)
    workday = rows["entries"][rows["time"] < "2026-03-03"].sum()
    rows.loc[rows.sample(frac=0.1, random_state=0).index, "entries"] = np.nan
    with pytest.warns(faregate.FaregateWarning, match="no seasons"):
        days = faregate.forecast(rows, horizon="year", by="network")
    assert days.columns.tolist() == ["time", "step", "forecast", "lower", "upper"]
    assert days["time"].tolist() == pd.date_range("2026-03-30", periods=365).tolist()
    assert days["forecast"][:7].tolist() == pytest.approx([workday] * 5 + [workday / 2] * 2, rel=0.01)


def test_an_extract_of_workdays_has_no_weekends_ahead():
    rows = past(town(years=0.2, season=0)).query("time.dt.day_of_week < 5")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        year = faregate.forecast(rows, horizon="year", by="network", per="year", growth=0)
    assert (year["days"][0], year["forecast"][0]) == (261, pytest.approx(261 * 7000))
    assert any("leaves out Saturdays and Sundays" in str(each.message) for each in caught)


@pytest.mark.parametrize(
    ("days", "request_", "reason"),
    [
        (10, {"horizon": "year"}, "at least 14 whole days"),
        (21, {"horizon": "week", "per": "month"}, "for the year ahead"),
        (21, {"horizon": "year", "model": "profile"}, "model of its own"),
        (21, {"horizon": "year", "per": "week"}, "no totals per 'week'"),
        (21, {"horizon": "year", "growth": -100}, "growth cannot be"),
        (21, {"horizon": "year", "growth": float("nan")}, "growth cannot be"),
    ],
)
def test_what_cannot_be_done_is_refused(days, request_, reason):
    with pytest.raises(faregate.FaregateError, match=reason):
        faregate.forecast(commuters(days=days), **request_)


def test_the_command_writes_months_by_line_and_says_its_growth(tmp_path):
    faregate.import_data(past(town(season=0)), NETWORK, name="metro")
    command = "forecast metro entries --horizon year --per month --by line --growth 10 --out"
    for _ in ("computed", "cached"):
        done = CliRunner().invoke(main, [*command.split(), str(tmp_path / "year.csv")])
        assert "Growth is set to +10.0%" in done.stdout
    february = pd.read_csv(tmp_path / "year.csv").query("step == 2").set_index("line")["forecast"]
    assert february.to_dict() == pytest.approx({"Red": 1.1 * 3000 * 23.2, "Blue": 1.1 * 4000 * 23.2}, rel=0.001)

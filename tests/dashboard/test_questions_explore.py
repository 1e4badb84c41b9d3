"""A planner's first questions, asked in Chromium of the demo city. The answers come from its files, by pandas."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import faregate
from tests.helpers import ROOT, commuters

pytestmark = pytest.mark.slow

MOST_ACTIONS = 4
"""Five, less the one that chooses a dataset of one's own."""


def counts(part):
    return pd.read_parquet(ROOT / "sample_data" / "demo" / f"{part}.parquet")


def last_week(table):
    return table[table["time"] >= counts("entries")["time"].max().normalize() - pd.Timedelta(days=6)]


def weekday_mornings(part):
    return last_week(counts(part)).query("time.dt.day_of_week < 5 and time.dt.hour < 12")


def test_which_station_is_busiest_on_weekday_mornings_and_where_do_its_riders_go(visitor):
    entries = weekday_mornings("entries").groupby("station")["value"].sum() / 5
    busiest = entries.idxmax()
    visitor.arrive()
    visitor.press("Workdays")
    visitor.press("Morning")
    assert visitor.reads("mornings").startswith(f"{busiest} is busiest on workday mornings, with {entries.max():,.0f} ")

    trips = weekday_mornings("od").query("origin == @busiest != destination").groupby("destination")["value"].sum()
    visitor.press("where its riders go")
    assert visitor.reads("go to") == f"{trips.max() / trips.sum():.1%} of trips from {busiest} go to {trips.idxmax()}"
    assert visitor.actions <= MOST_ACTIONS

    visitor.press("Its trips on a map")
    visitor.reads(f"trips per workday from {busiest}")


def test_which_section_is_fullest_and_when(visitor):
    service = counts("network").groupby("line")[["headway_min", "train_capacity"]].first()
    loads = last_week(faregate.export("demo", "sections")).query("time.dt.day_of_week < 5")
    per_hour = loads.groupby(["line", "from", "to", loads["time"].dt.strftime("%H:%M")])["value"].sum() * 4 / 5
    factors = per_hour.div(service.eval("60 / headway_min * train_capacity"), level="line")
    _, start, end, time = fullest = factors.idxmax()
    visitor.arrive()
    visitor.go_to("Flows")
    answer = f"{start} to {end} is the fullest section, with {per_hour[fullest]:,.0f} riders per hour at {time}"
    assert visitor.reads("fullest").startswith(answer) and visitor.actions <= MOST_ACTIONS


def test_how_did_the_holiday_differ_from_a_normal_friday(visitor):
    entries = counts("entries").assign(
        day=lambda table: table["time"].dt.normalize(), clock=lambda table: table["time"].dt.time
    )
    days = entries.pivot(index=["station", "clock"], columns="day", values="value")
    workdays = days.loc[:, days.columns.day_of_week < 5].drop(columns=["2026-05-25", "2026-06-19"])
    # A zero where 20 riders are usual is no part of a normal day.
    trusted = workdays.mask(workdays.eq(0).mul(workdays.median(axis=1) >= 20, axis=0))
    holiday = days["2026-06-19"].sum()
    normal = trusted[["2026-06-05", "2026-06-12", "2026-06-26", "2026-07-03"]].mean(axis=1).sum()
    visitor.arrive()
    visitor.open_tab("Calendar")
    visitor.point_at(visitor.page.locator(".st-key-ridership-calendar text", has_text="25 May"))
    visitor.reads("Spring Holiday")
    visitor.choose("Compare a day with its normal weekday", "Founding Day")
    fall = 1 - holiday / normal
    assert (
        visitor.reads("Friday") == f"Fri 19 Jun 2026 (Founding Day): {fall:.0%} fewer entries than on a normal Friday"
    )
    expect(visitor.page.get_by_text(f"{holiday:,.0f} entries in a day against {normal:,.0f}")).to_be_visible()
    assert visitor.actions <= MOST_ACTIONS


def test_the_day_plays_by_keyboard_and_a_picked_station_is_in_the_link_until_the_dataset_changes(visitor):
    faregate.import_data(commuters(), name="explore")
    page = visitor.page
    visitor.arrive()
    circle = page.locator(".st-key-network-day .point").first
    at_the_peak = circle.get_attribute("d")
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Play").press("Enter")
    expect(circle).not_to_have_attribute("d", at_the_peak)
    page.get_by_role("button", name="Pause").press("Enter")

    second = last_week(counts("entries")).groupby("station")["value"].sum().nlargest(2).index[1]
    visitor.point_at(page.locator(".st-key-busiest-stations .point").nth(1))
    visitor.arrive(page.url.removeprefix(f"{visitor.address}/"))
    visitor.reads(f"{second} ranks 2 of")
    visitor.choose("Dataset", "explore")
    assert list(visitor.query) == ["dataset"] and visitor.query["dataset"].startswith("explore~")

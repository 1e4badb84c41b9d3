"""Totals as their publishers' copies state them."""

import json

import pytest

from benchmarks.layouts import ANSWERED, RIGHT, outcome
from tests.helpers import cells, commuters, left_out, read

pytestmark = pytest.mark.slow

BENGALURU = ["station-hourly.parquet", "station-hourly-exits.parquet", "stationpair-hourly.parquet", "network.csv"]


@pytest.mark.parametrize(
    ("files", "options", "totals"),
    [
        (["bengaluru/station-hourly.csv.zip"], {}, {"entries": 33_837_882}),
        (["bengaluru/august-station-hourly.xlsx"], {}, {"entries": 12_116_611}),
        (["bengaluru/september-station-hourly.xlsx"], {}, {"entries": 21_721_271, "exits": 21_667_826}),
        (["beijing/counts-15min.parquet", "beijing/links.csv"], {}, {"entries": 129_173_554, "exits": 129_173_554}),
        (
            ["hangzhou/entries-10min.parquet", "hangzhou/od-30min.parquet", "hangzhou/network.csv"],
            {},
            {"entries": 29_248_681, "od": 28_897_987},
        ),
        (["boston/daily-entries.csv", "boston/daily-weather.csv"], {}, {"entries": 555_501_710.47}),
        (["new-york/hourly-entries.parquet", "new-york/events.csv"], {}, {"entries": 99_818_554}),
        (
            ["exports/mta-turnstile-counters.csv"],
            {"cumulative": True, "date_order": "mdy"},
            {"entries": 8261, "exits": 2917},
        ),
    ],
)
def test_a_real_file_imports_with_its_total(real, files, options, totals):
    dataset = read(*(real / file for file in files), **options)
    assert {target: round(dataset.export(target)["value"].sum(), 2) for target in dataset.targets} == totals


@pytest.mark.parametrize("folder", ["data/published", "cases/layouts"])
def test_files_as_agencies_publish_them_are_right_at_once_or_after_one_answer(real, folder):
    truths = json.loads((real.parent / folder / "totals.json").read_bytes())
    outcomes = {name: outcome(real.parent / folder / name, truth) for name, truth in truths.items()}
    needs_an_answer = {"london/Journeys_2019.csv", "bengaluru/NammaMetro_Ridership_Dataset.csv"}
    assert outcomes == {name: ANSWERED if name in needs_an_answer else RIGHT for name in truths}


def test_barts_rows_are_exits(real):
    trips = read(real / "published/bay-area/Ridership_March2017.xlsx").export("od")
    [value] = trips.query("day_type == 'Weekday' and origin == 'EN' and destination == 'RM'")["value"]
    assert value == pytest.approx(131.26, abs=0.01)


def test_bengaluru(real):
    dataset = read(*(real / "bengaluru" / file for file in BENGALURU))
    assert [dataset.export(target)["value"].sum() for target in dataset.targets] == [33_837_882, 33_727_301, 12_059_475]
    entries = dataset.export("entries")
    assert not entries["time"].between("2025-08-19", "2025-08-31 23:59").any()
    assert "missing" not in set(entries["state"])
    assert cells(dataset)["2025-08-05 09:00", "Electronic City"] == "closed"
    assert dataset.manifest.od_stamp == "exit"


def test_the_hour_that_never_happened_in_new_york_is_no_gap(real):
    assert cells(read(real / "new-york/hourly-entries.parquet"))["2024-03-10 02:00", "318"] == "closed"


def test_every_shenzhen_tap_is_accounted_for(real):
    dataset = read(real / "exports/shenzhen-taps.csv")
    assert left_out(dataset) == {"entry with no station": 737, "exit with no station": 798, "duplicate": 1}
    assert (dataset.total("entries"), dataset.total("exits")) == (9620 - 737, 9261 - 798)


@pytest.mark.parametrize(("feed", "lines", "stations"), [("bart", 6, 50), ("chennai", 2, 42)])
def test_real_gtfs_feeds(real, feed, lines, stations):
    network = read(commuters(days=1), real / f"exports/{feed}-gtfs.zip").network
    assert (len(network.lines), len(network.stations)) == (lines, stations)

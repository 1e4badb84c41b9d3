"""TIDES fare transactions, and taps that stand for several riders."""

import shutil

import pandas as pd
import pytest

from engine.data.errors import Ambiguous
from tests.helpers import cells, left_out, read

COLUMNS = ["event_timestamp", "token_id", "stop_id", "fare_action", "num_riders", "vehicle_id"]
PARTIES = (
    *("08:00,a,S1,Enter,3,", "08:20,a,S2,Exit,3,", "08:25,a,B7,Enter,3,bus-1", "08:40,a,B9,Exit,3,bus-1"),
    *("08:01,b,S2,Transfer entrance,,", "08:11,b,S1,Transfer exit,NA,"),
    *("08:02,NA,S1,Enter,2,", "08:12,NA,S2,Exit,2,"),
    *("08:03,c,S1,Enter,0,", "08:04,d,S1,Enter,many,"),
)
VOIDS = (
    *("09:00,e,S1,Enter,5,", "09:02,e,S1,Void,0,", "09:04,e,S1,Enter,1,", "09:20,e,S2,Exit,1,"),
    *("09:00,f,S1,Enter,1,", "09:02,f,S1,Add,0,", "09:03,f,S1,Void,0,", "09:20,f,S2,Exit,1,"),
    *("09:00,g,S1,Enter,1,", "09:30,g,S2,Void,0,", "09:00,,S1,Void,0,"),
)


def transactions(*rows):
    frame = pd.DataFrame([row.split(",") for row in rows], columns=COLUMNS)
    return frame.assign(
        event_timestamp="2026-03-03T" + frame["event_timestamp"] + ":00-05:00",
        transaction_id=range(len(frame)),
        service_date="2026-03-03",
        amount="2.5",
        fare_media_id="Smart card or ticket",
    )


def totals(dataset):
    return {target: dataset.total(target) for target in dataset.targets}


def test_a_tap_counts_as_many_riders_as_it_says_and_the_ledger_counts_rows():
    dataset = read(transactions(*PARTIES))
    assert totals(dataset) == {"entries": 6, "exits": 6, "transfers": 3, "od": 4}
    assert cells(dataset, "od") == {("2026-03-03 08:00", "S1", "S2"): 3, ("2026-03-03 08:00", "S2", "S1"): 1}
    assert dataset.table("travel_times")[["minutes", "trips"]].to_numpy().tolist() == [[20, 3], [10, 1]]
    assert left_out(dataset) == {"exit from a bus": 1, "no riders": 1, "unreadable: number of riders": 1}
    assert sum(line.rows for line in dataset.manifest.readings[0].uses) == 7


def test_a_void_undoes_its_cards_last_transaction_at_that_stop():
    dataset = read(transactions(*VOIDS))
    assert totals(dataset) == {"entries": 3, "exits": 2, "od": 2}
    assert left_out(dataset) == {"undone by a void": 1, "other, not travel (Void)": 4, "other, not travel (Add)": 1}


def test_no_other_fare_action_is_travel_even_without_exits():
    others = ["Unknown action type", "Purchase", "Add", "New", "Capture", "Extend", "Combine", "Activate", "Adjust"]
    rows = [f"10:00,a,S1,{action},1," for action in [*others, "Other"]]
    assert totals(read(transactions("08:00,a,S1,Enter,2,", "17:00,a,S2,Enter,4,", *rows))) == {"entries": 6, "od": 6}


def test_where_every_tap_is_on_a_vehicle_its_stops_are_the_stations():
    dataset = read(transactions("08:00,a,S1,Enter,1,tram-1", "08:20,a,S2,Exit,1,tram-1"))
    assert totals(dataset) == {"entries": 1, "exits": 1, "od": 1}


def test_timestamps_in_utc_need_the_zone():
    frame = transactions(*PARTIES[:2]).replace("-05:00", "Z", regex=True)
    with pytest.raises(Ambiguous, match="UTC"):
        read(frame)
    assert cells(read(frame, timezone="Asia/Tokyo"), "od") == {("2026-03-03 17:00", "S1", "S2"): 3}


@pytest.mark.slow
def test_spark_weighs_and_voids_as_duckdb_does():
    pytest.importorskip("pyspark", reason="the spark extra is not installed")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    dataset = read(transactions(*PARTIES, *VOIDS), engine="spark")
    assert totals(dataset) == {"entries": 9, "exits": 8, "transfers": 3, "od": 6}
    assert left_out(dataset)["undone by a void"] == 1

"""What an analyst would write instead: sort the taps by card and time, and compare each with the next."""

import json
import sys

import pandas as pd


def pair(path):
    kinds = {"card": "str", "station": "category", "action": "category", "ticket": "category"}
    taps = pd.read_csv(path, dtype=kinds, parse_dates=["time"]).sort_values(["card", "time"])
    before = taps.shift()
    is_same = (taps[["card", "action", "station"]] == before[["card", "action", "station"]]).all(axis=1)
    taps = taps[~(is_same & (taps["time"] - before["time"] <= pd.Timedelta(minutes=2)))]
    after = taps.shift(-1)
    taps = taps.assign(
        start=taps["time"].dt.floor("15min"), next_station=after["station"], gap=after["time"] - taps["time"]
    )
    is_entry, is_exit, same_card = (taps["action"] == "entry", taps["action"] == "exit", taps["card"] == after["card"])
    trips = taps[is_entry & same_card & (after["action"] == "exit") & (taps["gap"] <= pd.Timedelta(hours=4))]
    transfers = taps[is_exit & same_card & (after["action"] == "bus") & (taps["gap"] <= pd.Timedelta(minutes=30))]
    return {
        "entries": taps[is_entry].groupby(["start", "station"]).size(),
        "exits": taps[is_exit].groupby(["start", "station"]).size(),
        "od": trips.groupby(["start", "station", "next_station"]).size(),
        "transfers": transfers.groupby(["start", "station"]).size(),
        "travel_times": trips.groupby(["station", "next_station", trips["gap"].dt.round("min")]).size(),
    }


if __name__ == "__main__":
    print(json.dumps({name: int(table.sum()) for name, table in pair(sys.argv[1]).items()}))

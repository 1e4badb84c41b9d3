"""The tables of a GTFS feed, checked against what the format requires of them."""

import re
from pathlib import PurePosixPath

import pandas as pd

from engine.data import words
from engine.data.errors import BadFile
from engine.ingest.cells.measures import RANGES
from engine.ingest.formats.table import Table, first_line

WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday"]
REQUIRED = {
    "stops": ["stop_id", "stop_name", "stop_lat", "stop_lon"],
    "routes": ["route_id", "route_type"],
    "trips": ["route_id", "service_id", "trip_id"],
    "stop_times": ["trip_id", "stop_id", "stop_sequence"],
}
OPTIONAL = {
    "stops": ["parent_station"],
    "routes": ["route_short_name", "route_long_name", "route_color"],
    "trips": ["shape_id"],
    "stop_times": ["arrival_time", "departure_time", "pickup_type", "drop_off_type"],
    "frequencies": ["trip_id", "start_time", "end_time", "headway_secs"],
    "calendar": ["service_id", *WEEKDAYS, "start_date", "end_date"],
    "calendar_dates": ["service_id", "date", "exception_type"],
    "shapes": ["shape_id", "shape_pt_lat", "shape_pt_lon", "shape_pt_sequence"],
}
GTFS_FILES = tuple(OPTIONAL)
NOT_OFFERED = "1"
"""Of boarding or alighting, at a call."""


def is_gtfs(names: list[str]) -> bool:
    return {"stops.txt", "stop_times.txt"} <= {PurePosixPath(name).name for name in names}


def _seconds(text: str) -> int | None:
    """GTFS sets no latest hour: a sleeper may run for days."""
    clock = re.fullmatch(r"([0-9]{1,3}):([0-5][0-9])(?::([0-5][0-9]))?", text)
    return int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0) if clock else None


class Feed:
    def __init__(self, name: str, tables: list[Table]) -> None:
        self.name, self.tables = name, {table.captions[0]: table for table in tables if table.captions}
        if len(self.tables) < len(tables):
            raise BadFile(name, "it holds more than one GTFS feed. Zip each feed's files by themselves.")

    def read(self, file: str, where: tuple[str, pd.Index] | None = None) -> pd.DataFrame:
        """As text by line, with an empty column for each optional one that it lacks."""
        table, required = self.tables.get(file), REQUIRED.get(file, [])
        if lacking := [column for column in required if table is None or column not in table.columns]:
            problem = f"GTFS needs {words.listing(lacking)} in {file}.txt. Download the whole feed again."
            raise BadFile(self.name, problem)
        columns = required + OPTIONAL[file]
        present = [column for column in columns if table and column in table.columns]
        chunks = [
            (rows[rows[where[0]].isin(where[1])] if where else rows).astype("str")
            for rows in (table.chunks(present) if table and present else [])
        ]
        rows = (pd.concat(chunks) if chunks else pd.DataFrame()).reindex(columns=columns, fill_value="").astype("str")
        return rows[(rows != "").any(axis=1)]

    def stations(self) -> pd.DataFrame:
        """`station, lat, lon` by stop: its parent's, if it has one."""
        stops = self.read("stops").drop_duplicates("stop_id")
        for axis in ("lat", "lon"):
            stops[axis] = pd.to_numeric(stops[f"stop_{axis}"], errors="coerce").astype(float)
            self.require(
                "stops", stops[f"stop_{axis}"], stops[axis].between(*RANGES[axis]), "in degrees", or_empty=True
            )
        stops = stops.set_index("stop_id")
        parents = stops.loc[stops["parent_station"].where(stops["parent_station"].isin(stops.index), stops.index)]
        return parents[["stop_name", "lat", "lon"]].rename(columns={"stop_name": "station"}).set_axis(stops.index)

    def calls(self, trips: pd.Index, stations: pd.DataFrame) -> pd.DataFrame:
        """`trip_id, station, minute` of those trips, in order. A point that trains only pass is no station."""
        calls = self.read("stop_times", ("trip_id", trips))
        only_passes = (calls["pickup_type"] == NOT_OFFERED) & (calls["drop_off_type"] == NOT_OFFERED)
        calls = calls[~only_passes & (calls["stop_id"] != "")]  # A trip on demand may serve an area instead.
        names = calls["stop_id"].map(stations["station"]).astype("str")
        self.require("stop_times", calls["stop_id"], names.fillna("") != "", "a stop with a name in stops.txt")
        order = self.numbers("stop_times", calls["stop_sequence"])
        departs, arrives = (self.minutes("stop_times", calls[f"{end}_time"]) for end in ("departure", "arrival"))
        calls = calls[["trip_id"]].assign(station=names, order=order, minute=departs.fillna(arrives))
        calls = calls.sort_values(["trip_id", "order"]).drop(columns="order")
        return calls[calls["station"] != calls.groupby("trip_id")["station"].shift()]

    def numbers(self, file: str, column: pd.Series) -> pd.Series:
        self.require(file, column, column.str.fullmatch("[0-9]{1,15}"), "a whole number")
        return column.astype("int64")

    def minutes(self, file: str, column: pd.Series) -> pd.Series:
        """Past the service day's midnight; NaN where it is empty."""
        seconds = column.map({text: _seconds(text) for text in column.unique()}).astype(float)
        self.require(file, column, seconds.notna(), "a time such as 25:35:00", or_empty=True)
        return seconds / 60

    def require(self, file: str, column: pd.Series, fits: pd.Series, what: str, *, or_empty: bool = False) -> None:
        if (wrong := ~(fits | ((column == "") & or_empty))).any():
            line = first_line(wrong)
            raise self.tables[file].error(
                f"line {line}: {column.name} '{column[line][:40]}' is not {what}. Correct it in the feed."
            )

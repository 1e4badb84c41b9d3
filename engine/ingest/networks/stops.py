"""Reads a table of lines and their stops."""

import re

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.network import NAMED_COLORS
from engine.ingest.cells.measures import COORDINATES, read_measures
from engine.ingest.cells.stations import station_names
from engine.ingest.cells.terms import containing
from engine.ingest.columns.common_roles import STATION
from engine.ingest.columns.roles import Holds, Role, propose, require
from engine.ingest.formats.table import Table, first_line
from engine.ingest.ledger import Ledger, open_list
from engine.ingest.networks.directory import known_places
from engine.ingest.options import ImportOptions

NETWORK_ROLES = COORDINATES | {
    "color": Role([containing("colou?r")]),
    "seq": Role([containing("seq|sequence|order|position")], Holds.NUMBER),
    "line": Role([r"(line|route|ligne|linie|l[ií]nea|线路)( name)?", containing("line|route")]),
    "station": STATION,
    "headway_min": Role([containing("headway")], Holds.NUMBER),
    "minutes": Role(["minutes|run (time|minutes|min)"], Holds.NUMBER),
    "train_capacity": Role([containing("capacity")], Holds.NUMBER),
    "hub": Role(["hub|complex"]),
}
NUMBERS = ["seq", "lat", "lon", "minutes", "headway_min", "train_capacity"]
TEXTS = ["line", "station", "color", "hub"]
COLUMNS = ["line", "seq", "station", "lat", "lon", "minutes", "headway_min", "train_capacity", "color", "hub"]


def read_network(table: Table, options: ImportOptions) -> tuple[pd.DataFrame, Ledger]:
    """The stops, as `Network` holds them."""
    roles = propose(table, NETWORK_ROLES, options)
    require(table, roles, "line", "station")
    rows, ledger = open_list(table, roles)
    ledger.note_unused(roles.values())
    if "seq" in roles:
        rows = ledger.set_aside(rows, rows.duplicated(list(roles.values())), "duplicate")
    for role in ("line", "seq", "station"):
        if role in roles and (empty := rows[roles[role]] == "").any():
            raise table.error(f"line {first_line(empty)} has no {role}. Fill it in, or delete the row.")

    stops = read_measures(table, rows, {role: roles[role] for role in NUMBERS if role in roles}, options)
    for role in TEXTS:
        if role in roles:
            stops[role] = station_names(table, rows[roles[role]]).astype("str").replace("", np.nan)
    stops["line"] = stops["line"].groupby(stops["line"].str.casefold()).transform("first")
    if "seq" not in roles:
        stops["seq"] = stops.groupby("line").cumcount() + 1
    if (twice := stops.duplicated(["line", "seq"])).any():
        line = first_line(twice)
        raise table.error(
            f"line {line} repeats stop {stops.at[line, 'seq']:g} of '{stops.at[line, 'line']}'. "
            "Number each line's stops once, and list a branch as a line of its own."
        )
    if "color" in stops:
        stops["color"] = [_color(table, line, text) for line, text in stops["color"].items()]
    stops = as_stops(stops)
    ledger.holds = describe(stops)
    return stops, ledger


def as_stops(stops: pd.DataFrame) -> pd.DataFrame:
    """With every column, in line order."""
    stops = stops.reindex(columns=COLUMNS).astype(dict.fromkeys(NUMBERS, float) | dict.fromkeys(TEXTS, "str"))
    stops[["lat", "lon"]] = known_places(stops)
    stops = stops.iloc[np.lexsort([stops["seq"], pd.factorize(stops["line"])[0]])].reset_index(drop=True)
    return stops.assign(seq=stops.groupby("line").cumcount() + 1)


def describe(stops: pd.DataFrame) -> str:
    sizes = f"{words.plural(stops['line'].nunique(), 'line')} and {words.plural(stops['station'].nunique(), 'station')}"
    return f"a network of {sizes}, {'with' if stops['lat'].notna().any() else 'without'} coordinates"


def _color(table: Table, line: int, text: object) -> str | None:
    if not isinstance(text, str):
        return None
    if match := re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", text.lower()):
        return "#" + (match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1]))
    if text.lower() not in NAMED_COLORS:
        raise table.error(f"line {line}: '{text[:40]}' is not a colour. Write it like #1f6fc4, or leave it empty.")
    return NAMED_COLORS[text.lower()]

"""Reads a table of lines and their stops."""

import re

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.network import NAMED_COLORS
from engine.ingest.ledger import Ledger, open_ledger, open_list
from engine.ingest.numbers import read_numbers
from engine.ingest.options import ImportOptions
from engine.ingest.roles import Holds, Role, containing, propose, require
from engine.ingest.stations import station_names
from engine.ingest.table import Table, first_line
from engine.ingest.vocabulary import STATION

COORDINATES = {
    "lat": Role([containing("lat|latitude"), "y"], Holds.NUMBER),
    "lon": Role([containing("lon|lng|long|longitude"), "x"], Holds.NUMBER),
}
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
LINK_ROLES = {
    "from": Role(["(from|source)( (station|stop)( id| name)?)?"]),
    "to": Role(["(to|target)( (station|stop)( id| name)?)?"]),
    "line": NETWORK_ROLES["line"],
}
NUMBERS = ["seq", "lat", "lon", "minutes", "headway_min", "train_capacity"]
TEXTS = ["line", "station", "color", "hub"]
COLUMNS = ["line", "seq", "station", "lat", "lon", "minutes", "headway_min", "train_capacity", "color", "hub"]
RANGES = {
    "level": (0, 9),
    "score": (0, 9),
    "rain_mm": (0, 2000),
    "lat": (-90, 90),
    "lon": (-180, 180),
    "minutes": (0, 600),
    "headway_min": (0.1, 600),
    "train_capacity": (1, 10**5),
}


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


def read_measures(table: Table, rows: pd.DataFrame, roles: dict[str, str], options: ImportOptions) -> pd.DataFrame:
    """A column of numbers for each role, within that role's range."""
    measures = pd.DataFrame(index=rows.index)
    for role, column in roles.items():
        measures[role] = read_numbers(
            table, rows[[column]], options.decimal, riders=role in ("train_capacity", "attendance")
        )[column]
        low, high = RANGES.get(role, (-np.inf, np.inf))
        if (outside := (measures[role] < low) | (measures[role] > high)).any():
            line = first_line(outside)
            remedy = "Give coordinates in degrees." if role in COORDINATES else "Correct it, or leave it empty."
            raise table.error(
                f"line {line}: {column} is {rows.at[line, column]}, outside {low:,g} to {high:,g}. {remedy}"
            )
    return measures


def as_stops(stops: pd.DataFrame) -> pd.DataFrame:
    """With every column, in line order."""
    stops = stops.reindex(columns=COLUMNS).astype(dict.fromkeys(NUMBERS, float) | dict.fromkeys(TEXTS, "str"))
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


def read_links(table: Table, options: ImportOptions) -> tuple[pd.DataFrame, Ledger]:
    """Pairs of adjacent stations, chained into lines in the order in which they are listed."""
    roles = propose(table, LINK_ROLES, options)
    require(table, roles, "from", "to")
    rows, ledger = open_ledger(table, roles)
    links = pd.DataFrame({role: station_names(table, rows[column]).astype("str") for role, column in roles.items()})
    links = ledger.set_aside(
        links, (links["from"] == "") | (links["to"] == "") | (links["from"] == links["to"]), "not two stations"
    )
    ends = pd.DataFrame(np.sort(links[["from", "to"]].to_numpy(), axis=1), links.index).assign(
        line=links.get("line", "")
    )
    links = ledger.set_aside(links, ends.duplicated(), "duplicate")
    lines: dict[str, list[str]] = {}
    for line, group in links.groupby(ends["line"], sort=False):
        for at, chain in enumerate(_chains(list(zip(group["from"], group["to"], strict=True))), start=1):
            lines[f"{line} ({at})" if line and at > 1 else line or f"Stretch {at}"] = chain
    stops = [(line, seq, station) for line, chain in lines.items() for seq, station in enumerate(chain)]
    if not stops:
        raise table.error("no row links two stations. Fill in both columns.")
    network = as_stops(pd.DataFrame(stops, columns=["line", "seq", "station"]))
    ledger.holds = describe(network)
    if "line" not in roles:
        ledger.notes.append("It names no lines, so its links were chained into stretches.")
    return network, ledger


def _chains(links: list[tuple[str, str]]) -> list[list[str]]:
    """Every link once. A chain goes on by the unused link listed nearest to its last."""
    unused, chains = dict(enumerate(links)), []
    while unused:
        first = min(unused)
        chain = list(unused.pop(first))
        for _ in ("onward", "backward"):
            last = first
            while choices := [
                at for at, link in unused.items() if chain[-1] in link and not set(link) <= set(chain[1:])
            ]:
                last = min(choices, key=lambda at: abs(at - last))
                chain += set(unused.pop(last)) - {chain[-1]}
                if chain[0] == chain[-1]:
                    break
            chain.reverse()
            if chain[0] == chain[-1]:
                break
        chains.append(chain)
    return chains

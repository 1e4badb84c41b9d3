"""Reads a table of adjacent stations, and chains them into lines."""

import numpy as np
import pandas as pd

from engine.ingest.cells.stations import station_names
from engine.ingest.columns.roles import Role, propose, require
from engine.ingest.formats.table import Table
from engine.ingest.ledger import Ledger, open_ledger
from engine.ingest.networks.stops import NETWORK_ROLES, as_stops, describe
from engine.ingest.options import ImportOptions

LINK_ROLES = {
    "from": Role(["(from|source)( (station|stop)( id| name)?)?"]),
    "to": Role(["(to|target)( (station|stop)( id| name)?)?"]),
    "line": NETWORK_ROLES["line"],
}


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

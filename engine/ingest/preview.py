"""The first rows of each uploaded table, with the roles proposed for its columns. Cards are masked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from engine.data.errors import Ambiguous, FaregateError
from engine.ingest.columns.kinds import ROLES, check_header, kind_of
from engine.ingest.columns.roles import WHEN, Holds, Role, correction_of, propose, what_it_holds
from engine.ingest.formats.sources import Source
from engine.ingest.formats.table import Table, texts_in
from engine.ingest.importer import opened
from engine.ingest.layouts.layout import find_layout
from engine.ingest.memory import Memory
from engine.ingest.options import ImportOptions
from engine.ingest.taps.columns import tap_roles

ROWS, MASK = 5, "••••"
FEW_VALUES = 12


@dataclass(frozen=True)
class Preview:
    name: str
    signature: str
    kind: str
    roles: dict[str, str]
    rows: pd.DataFrame


def previews(sources: Sequence[Source], options: ImportOptions, memory: Memory) -> list[Preview]:
    """One for each distinct header. A file that cannot be opened has none; its import says why."""
    found: dict[str, Preview] = {}
    for source in sources:
        with suppress(FaregateError), opened([source], options) as (file,):
            for table in [] if file.is_gtfs else file.tables:
                check_header(table)
                found.setdefault(table.signature, _preview(table, memory.recall([table], options, is_adding=False)[0]))
    return list(found.values())


def _preview(table: Table, options: ImportOptions) -> Preview:
    kind = correction_of(table, options).kind or (
        "taps" if _likeliest(table, "taps", options).get("card") else "counts"
    )
    roles: dict[str, str] | None = None
    try:
        kind = kind_of(table, options)
        if kind in ("counts", "taps"):
            roles = find_layout(table, options).roles if kind == "counts" else tap_roles(table, options)
    except Ambiguous as question:
        roles = question.roles_so_far
    roles = roles or _likeliest(table, kind, options)
    rows = table.sample.head(ROWS).astype("str")
    for column in table.columns:
        if _may_be_cards(table, column, kind, roles):
            rows[column] = MASK
    return Preview(table.name, table.signature, kind, roles, rows)


def _likeliest(table: Table, kind: str, options: ImportOptions) -> dict[str, str]:
    """Where the import would stop to ask, the first candidate."""
    return propose(table, {name: Role(role.names, role.holds) for name, role in ROLES[kind].items()}, options)


def _may_be_cards(table: Table, column: str, kind: str, roles: dict[str, str]) -> bool:
    """A card column may have any name, so a column is shown only if it is plainly something else."""
    texts = texts_in(table.sample[column])
    holds = what_it_holds(table.sample[column])
    if column == roles.get("card"):
        return True
    if holds & (WHEN & ~Holds.SERIAL) or (len(texts) <= FEW_VALUES and len(table.sample) > 10 * FEW_VALUES):
        return False
    if column in roles.values():
        return False
    is_small_numbers = holds & Holds.NUMBER and texts.str.len().max() <= 7
    return len(texts) > 0 and (kind == "taps" or not is_small_numbers)

"""Proposes what each column is, from its name and its values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto

import pandas as pd

from engine.data import words
from engine.data.errors import Ambiguous
from engine.ingest.cells.numbers import is_blank, is_number
from engine.ingest.cells.spelling import parse_clock, parse_moment
from engine.ingest.formats.table import Table, texts_in
from engine.ingest.options import Correction, ImportOptions


class Holds(Flag):
    """What most of a column's cells could be."""

    MOMENT = auto()
    DATE = auto()
    CLOCK = auto()
    NUMBER = auto()
    SERIAL = auto()
    """A number that could be a spreadsheet's date or a Unix time."""
    TEXT = auto()
    ANYTHING = MOMENT | DATE | CLOCK | NUMBER | SERIAL | TEXT


LABEL = Holds.TEXT | Holds.NUMBER
WHEN = Holds.MOMENT | Holds.DATE | Holds.SERIAL


@dataclass(frozen=True)
class Role:
    names: Sequence[str]
    """Patterns for the whole of a column's name, as `plain` gives it, best first."""
    holds: Holds = LABEL
    must_be_sure: bool = False
    """Where two columns fit equally well, ask instead of taking the first."""


Roles = Mapping[str, Role]
TOTAL = re.compile(r"(grand |sub ?)?totals?\b.*|.* totals?|sum|all( stations| lines)?|gesamt|summe|[合总小]计")


def plain(name: str) -> str:
    """`Origin_StationID` as `origin station id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def containing(alternatives: str) -> str:
    """A pattern for names with one of these words."""
    return rf"(.* )?({alternatives})( .*)?"


def is_total(text: str) -> bool:
    return bool(TOTAL.fullmatch(plain(text)))


def is_unnamed(column: str) -> bool:
    return bool(re.fullmatch(r"unnamed \d+|index( level \d)?|row( number| id| no)?|(s[lr]? )?no|id|", plain(column)))


def what_it_holds(column: pd.Series) -> Holds:
    """Mostly, not always: one bad cell should get a message about that cell, not hide the column."""
    texts = [text for text in texts_in(column)[:200] if not is_blank(text) and not is_total(text)]
    texts = [text for text in texts if text != column.name]
    if not texts:
        return LABEL

    def most(results: Sequence[object]) -> bool:
        fitting = [
            text for text, result in zip(texts, results, strict=True) if result is not None and result is not False
        ]
        if 2 * len(fitting) == len(texts):  # As where one value fills the column, and one cell is odd.
            return 2 * column.isin(fitting).sum() >= column.isin(texts).sum()
        return 2 * len(fitting) > len(texts)

    moments = [parse_moment(text, serials=False) for text in texts]
    if most(moments):
        return Holds.MOMENT if any(moment and moment.seconds for moment in moments) else Holds.DATE
    holds = Holds.NUMBER if most([is_number(text) for text in texts]) else Holds.TEXT
    if most([parse_clock(text) for text in texts]):
        holds |= Holds.CLOCK
    if most([parse_moment(text) for text in texts]):
        holds |= Holds.SERIAL
    return holds


def propose(table: Table, roles: Roles, options: ImportOptions, columns: Sequence[str] | None = None) -> dict[str, str]:
    """Role to column, among `columns`. What the user said comes first, and then the order of `roles`."""
    columns = table.columns if columns is None else columns
    found = chosen_by_user(table, roles, options)
    if table.signature in options.corrections:
        return found
    free = {column: what_it_holds(table.sample[column]) for column in columns if column not in found.values()}
    for name, role in roles.items():
        fitting = [column for column, holds in free.items() if holds & role.holds]
        matches = ([column for column in fitting if re.fullmatch(pattern, plain(column))] for pattern in role.names)
        if name in found or not (best := next(filter(None, matches), None)):
            continue
        if role.must_be_sure and len(best) > 1:
            raise which_column(table, name, found, best)
        found[name] = best[0]
        del free[best[0]]
    return found


def correction_of(table: Table, options: ImportOptions) -> Correction:
    return options.corrections.get(table.signature, Correction())


def chosen_by_user(table: Table, roles: Roles, options: ImportOptions) -> dict[str, str]:
    by_name = {column.casefold(): column for column in table.columns}

    def present(wishes: Mapping[str, str]) -> dict[str, str]:
        named = {role: by_name.get(" ".join(column.split()).casefold()) for role, column in wishes.items()}
        return {role: column for role, column in named.items() if column and role in roles}

    said = present(options.columns)
    known = present({role: column for column, role in correction_of(table, options).roles.items()})
    return {role: column for role, column in known.items() if column not in said.values()} | said


def which_column(table: Table, role: str, found: Mapping[str, str], candidates: Sequence[str] = ()) -> Ambiguous:
    if candidates:
        cause = f"{words.listing(map(repr, candidates))} could each be the {role} column"
    else:
        cause = f"it has no {role} column; its columns are {words.listing(map(repr, table.columns), 12)}"
    problem = f"{cause}. Name the right one with --map {role}=COLUMN."
    question = Ambiguous(table.name, problem, option="columns", choices=candidates)
    question.roles_so_far = dict(found)
    return question


def require(table: Table, found: Mapping[str, str], *roles: str) -> None:
    for role in roles:
        if role not in found:
            raise which_column(table, role, found)

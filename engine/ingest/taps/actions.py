"""What the codes in tables of taps mean: entry, exit, bus, or not travel."""

from enum import IntEnum

import numpy as np
import pandas as pd

from engine.data.arrays import Ints
from engine.data.errors import TooLarge
from engine.ingest.columns.actions import known_action, which_action
from engine.ingest.formats.table import convert, texts_in
from engine.ingest.ledger import Ledger
from engine.ingest.options import ImportOptions
from engine.ingest.taps.columns import sole_action

MAX_ACTION_CODES = 100


class Action(IntEnum):
    """In the order in which taps of one second are taken."""

    EXIT = 1
    ALIGHTING = 2
    """The end of a trip that came as one row. It is there only for a bus tap to follow."""
    ENTRY = 3
    BUS = 4


NUMBERS: dict[str | None, int] = {"entry": Action.ENTRY, "exit": Action.EXIT, "bus": Action.BUS}


class ActionCodes:
    """Once entry and exit are both known, any other code is not travel. Until then it is asked about."""

    def __init__(self, options: ImportOptions) -> None:
        self._options = options
        self._meanings: dict[str, str | None] = {}
        self._first_seen_in: dict[str, Ledger] = {}

    def __contains__(self, action: str) -> bool:
        return action in self._meanings.values()

    def read(self, ledger: Ledger, rows: pd.DataFrame) -> Ints:
        """Each row's Action; or 0 if it is not travel, which goes into the ledger."""
        if "action" not in ledger.columns:
            return np.full(len(rows), NUMBERS[sole_action(ledger.table)], np.int8)
        self.learn(ledger, rows)
        codes = rows[ledger.columns["action"]]
        actions = convert(codes, lambda code: NUMBERS.get(self._meanings.get(code), 0), "int8", 0).to_numpy()
        others = codes[actions == 0].astype("str")
        for code, lines in others.index.groupby(others).items():
            ledger.record(lines, f"other, not travel ({code or 'no action'})")
        return actions

    def learn(self, ledger: Ledger, rows: pd.DataFrame) -> None:
        """If no code so far is understood, it asks at once rather than after a long read."""
        if not (column := ledger.columns.get("action")):
            return
        codes = [code for code in texts_in(rows[column]) if code not in self._meanings and code != column]
        if len(self._meanings) + len(codes) > MAX_ACTION_CODES:
            raise TooLarge(
                f"{ledger.table.name}: column '{column}' has more than {MAX_ACTION_CODES} values, too many to be the "
                "action. Name that with --map action=COLUMN."
            )
        for code in codes:
            self._meanings[code], self._first_seen_in[code] = known_action(code, self._options), ledger
        if not self._options.values and not any(self._meanings.values()):
            self.ask_if_unclear()

    def ask_if_unclear(self) -> None:
        unknown = [code for code, meaning in self._meanings.items() if not meaning]
        if unknown and not {"entry", "exit"} <= {*self._meanings.values(), *self._options.values}:
            source = self._first_seen_in[unknown[0]]
            raise which_action(source.table, source.columns["action"], sorted(unknown))

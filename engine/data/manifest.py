"""What a dataset holds and where it came from, as stored in its `manifest.json`."""

import hashlib
import json
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

FORMAT = 1

Target = Literal["entries", "exits", "od", "transfers"]
Stamp = Literal["entry", "exit"]


class Record(BaseModel):
    """An immutable, validated value that round-trips through JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Part(Record):
    hash: str
    """Of the content, whatever bytes the Parquet writer made of it."""
    rows: int
    interval: int | None = None
    """Minutes, for a part that is counted over time."""


class LedgerLine(Record):
    """Rows of one file that were not used, for one reason."""

    reason: str
    rows: int
    examples: tuple[int, ...] = ()
    """Line numbers of the first few."""


class Reading(Record):
    """How one table was read. Rows read = rows used + the rows of every ledger line."""

    file: str
    holds: str
    """In words, such as "entries every 15 minutes"."""
    columns: dict[str, str]
    """The column that played each role."""
    rows_read: int
    rows_used: int
    ledger: tuple[LedgerLine, ...] = ()
    notes: tuple[str, ...] = ()


class Manifest(Record):
    format: int = FORMAT
    created: datetime
    parts: dict[str, Part]
    day_start: int = 180
    """Minutes after midnight."""
    timezone: str | None = None
    od_stamp: Stamp = "entry"
    simulated: bool = False
    readings: tuple[Reading, ...] = ()
    notes: tuple[str, ...] = ()


def digest(content: object) -> str:
    """A short, stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]

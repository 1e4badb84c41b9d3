"""Finds a table's header among a file's first rows: under titles, over several rows, or not there at all."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from engine.ingest.cells.dates import parse_moment
from engine.ingest.formats.table import column_names, numbered_columns

HEADER_SEARCH_ROWS = 60
LONGEST_HEADING = 36
"""Characters. A longer cell above a header is a title."""
Row = list[str]


def find_header(rows: Sequence[Sequence[str]]) -> tuple[int, list[str]] | None:
    """The position of the header's last row, and the columns' names.

    A table with no header has numbered columns, and the position is that of the row before its first: -1 at the top.
    """
    top = [[cell.strip() for cell in row] for row in rows[:HEADER_SEARCH_ROWS]]
    if (first := _below_titles(top)) is None:
        return None
    if _is_data(top[first], top[first + 1 : first + 6]):
        return first - 1, numbered_columns(len(top[first]))
    last, names = first, top[first]
    if first + 1 < len(top) and _is_subheading(top[first], top[first + 1], top[first + 2 :]):
        last, names = first + 1, _joined(top[first], top[first + 1])
    for above in reversed(top[max(first - 2, 0) : first]):
        is_needed = len(_repeated(names)) > 1 or _is_subheading(above, names, top[last + 1 :])
        if not is_needed or sum(map(bool, above)) < 2 or max(map(len, above)) > LONGEST_HEADING:
            break
        names = _joined(above, names)
    return last, column_names(names)


def titles_above(header: int, rows: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The text of each row above the header's last."""
    return tuple(title for row in rows[: max(header, 0)] if (title := " ".join(" ".join(row).split())))


def _below_titles(rows: list[Row]) -> int | None:
    filled = [[at for at, cell in enumerate(row) if cell] for row in rows]
    widths = [cells[-1] for cells in filled if len(cells) > 1]
    if not widths:
        return None
    # Titles stop short of the table's right edge; a header reaches it, even if its first cell is empty.
    edge = sorted(widths)[len(widths) // 2]
    fullest = max(map(len, filled))
    full = [at for at, cells in enumerate(filled) if len(cells) > max(1, fullest / 2) and cells[-1] >= edge]
    if not full:
        return None
    is_words = [not any(re.match(r"[-+]?\d", cell) for cell in rows[at]) for at in full]
    # A title with commas in it can be as wide as the header under it. A row of units has gaps.
    is_title = is_words[1:3] == [True, False] and len(filled[full[0]]) <= len(filled[full[1]])
    is_title = is_title and rows[full[0]] != rows[full[1]] and not _is_translation(rows[full[0]], rows[full[1]])
    return full[1] if is_title else full[0]


def _is_translation(upper: Row, lower: Row) -> bool:
    """The same header again in another script."""
    return len(upper) == len(lower) and "".join(upper).isascii() and not any(cell.isascii() for cell in lower[1:-1])


def _is_data(row: Row, below: list[Row]) -> bool:
    """A name is never a date with more dates under it."""

    def is_date(cell: str) -> bool:
        return bool(parse_moment(cell, serials=len(cell) > 9))

    dated = [at for at, cell in enumerate(row) if is_date(cell)]
    return any(at < len(other) and is_date(other[at]) for at in dated for other in below)


def _is_subheading(upper: Row, lower: Row, below: list[Row]) -> bool:
    """Whether `lower` divides names that are merged over it, as In and Out divide each hour."""
    pairs = [(over, "" if under == over else under) for over, under in zip_longest(upper, lower, fillvalue="")]
    own_words = [under for _, under in pairs if under]
    if re.search(r"\d", "".join(own_words)) or sum(map(bool, upper)) < 2:
        return False
    interlock = any(over and not under for over, under in pairs) and any(under and not over for over, under in pairs)
    is_matrix = len({cell for row in below for cell in row[:3]} & set(own_words)) > 1
    return len(_repeated(own_words)) > 1 or (interlock and not is_matrix)


def _joined(upper: Row, lower: Row) -> Row:
    """A name in `upper` holds until the next."""
    names, group = [], ""
    for over, under in zip_longest(upper, lower, fillvalue=""):
        group = over or group
        is_merged_down = under == group or not under
        names.append((under or over) if is_merged_down else f"{group} {under}")
    return names


def _repeated(row: Row) -> list[str]:
    return [text for text, count in Counter(filter(None, row)).items() if count > 1]

"""Spreadsheets, with a table on each sheet."""

import zipfile
from collections.abc import Iterator
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook

from engine.ingest.formats import limits
from engine.ingest.formats.archives import check_unpacked_size
from engine.ingest.formats.file import File
from engine.ingest.table import SAMPLE_ROWS, Table, as_text, cell_text, find_header, titles_in

ENDINGS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


def open_sheets(file: File) -> Iterator[Table]:
    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            check_unpacked_size(file, archive.infolist(), limits.MAX_UNPACKED_WORKBOOK_BYTES)
    with CalamineWorkbook.from_path(file.path) as workbook:
        for sheet in workbook.sheet_names:
            rows = _rows(file, workbook, sheet)
            top = [[cell_text(cell) for cell in row] for row in rows[:SAMPLE_ROWS]]
            if (found := find_header(top)) is None:
                continue
            header, names = found
            body = pd.DataFrame(rows[header + 1 :], columns=range(len(names)), dtype=object)
            cells = as_text(body, names, first_line=header + 2)
            name = f"{file.name}, sheet {sheet}" if len(workbook.sheet_names) > 1 else file.name
            # Of a sheet, unlike a file, "In" or "Out" says what it holds.
            captions = (
                {"in": "entries", "out": "exits"}.get(sheet.strip().lower(), sheet),
                file.stem,
                *titles_in(top[:header]),
            )
            yield Table(name, cells.head(SAMPLE_ROWS), cells.copy, captions)


def _rows(file: File, workbook: CalamineWorkbook, name: str) -> list[list[Any]]:
    """A date or a name that is merged down over several rows is on each. A number is on the first alone."""
    has_merges = file.ending != ".ods"
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    limits.check_limit(f"{file.name}, sheet {name}", height * width, limits.MAX_SHEET_CELLS, "cells", "Save it as CSV.")
    limits.check_width(f"{file.name}, sheet {name}", width)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        if top < len(rows) and column < len(rows[top]) and not isinstance(rows[top][column], int | float):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    return rows

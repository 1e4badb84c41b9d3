"""Spreadsheets, with a table on each sheet."""

import re
import zipfile
from collections.abc import Iterator
from math import prod
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook
from xlsxwriter.utility import xl_cell_to_rowcol

from engine.ingest.formats import limits
from engine.ingest.formats.archives import check_unpacked_size
from engine.ingest.formats.file import File
from engine.ingest.formats.table import SAMPLE_ROWS, Table, as_text, cell_text, find_header, titles_in

ENDINGS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
SHEET_XML = re.compile(r"xl/worksheets/[^/]+\.xml")
STATED_CORNER = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]{1,3})([0-9]{1,7})"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})([0-9]{1,7})"[^/>]*>')


def open_sheets(file: File) -> Iterator[Table]:
    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            check_unpacked_size(file, archive.infolist(), limits.MAX_UNPACKED_WORKBOOK_BYTES)
            for sheet in filter(SHEET_XML.fullmatch, archive.namelist()):
                _check_span(file.name, _cells_spanned(archive, sheet))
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


def _cells_spanned(archive: zipfile.ZipFile, sheet: str) -> int:
    """Calamine reserves memory for the whole span, so one stray cell far away could end the process."""

    def span(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
        width = max((xl_cell_to_rowcol(f"{column.decode()}1")[1] for column in dict(cells)), default=0) + 1
        return max((int(row) for _, row in cells), default=0), width

    with archive.open(sheet) as xml:
        if 0 < (stated := prod(span(STATED_CORNER.findall(xml.read(4096))))) <= limits.MAX_SHEET_CELLS:
            return stated
        xml.seek(0)
        # What a sheet states includes cells that have only a colour.
        spans = [span(FILLED_CELL.findall(block)) for block in iter(lambda: xml.read(2**24), b"")]
    return prod(map(max, zip(*spans, strict=True)))


def _check_span(name: str, cells: int) -> None:
    remedy = "Delete any stray cells far below or beside the table, or save it as CSV."
    limits.check_limit(name, cells, limits.MAX_SHEET_CELLS, "cells", remedy)


def _rows(file: File, workbook: CalamineWorkbook, name: str) -> list[list[Any]]:
    """A date or a name that is merged down over several rows is on each. A number is on the first alone."""
    has_merges = file.ending != ".ods"
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    _check_span(f"{file.name}, sheet {name}", height * width)
    limits.check_width(f"{file.name}, sheet {name}", width)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        if top < len(rows) and column < len(rows[top]) and not isinstance(rows[top][column], int | float):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    return rows

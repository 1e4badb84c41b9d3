"""Opens what a user gives, be it a path, an upload or a DataFrame, as Tables."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp
from typing import IO

import pandas as pd

from engine.data.errors import BadFile
from engine.ingest.formats import archives, parquet, places, records, text, workbooks
from engine.ingest.formats.file import File, reading
from engine.ingest.formats.table import SAMPLE_ROWS, Table, as_text, column_names
from engine.ingest.networks.gtfs.feed import GTFS_FILES, is_gtfs

TABLE_ENDINGS = text.ENDINGS + parquet.ENDINGS + workbooks.ENDINGS + places.ENDINGS + records.ENDINGS


@dataclass(frozen=True)
class Upload:
    """A file that arrived over the browser."""

    name: str
    content: IO[bytes]


Source = str | Path | Upload | pd.DataFrame


def as_file(source: str | Path | Upload, scratch: Path) -> File:
    if isinstance(source, Upload):
        file = File.within(Path(mkdtemp(dir=scratch)), source.name)
        source.content.seek(0)
        with file.path.open("wb") as copy:
            shutil.copyfileobj(source.content, copy)
        return file
    path = Path(source)
    if path.is_dir():
        raise BadFile(str(source), f"it is a folder. Name the files in it, as in {path / '*.csv'}.")
    if not path.is_file():
        raise BadFile(str(source), "there is no such file. Check its name and folder.")
    return File(path.name, path)


def open_tables(file: File, scratch: Path, encoding: str | None) -> list[Table]:
    """Archives are unpacked into `scratch`, which must outlive the tables."""
    if file.size == 0:
        raise BadFile(file.name, "the file is empty. Export it again.")
    with reading(file.name):
        if file.ending == ".zip":
            tables = [table for member in _members(file, scratch) for table in open_tables(member, scratch, encoding)]
        elif file.ending == ".gz":
            tables = open_tables(archives.gunzip(file, scratch), scratch, encoding)
        elif file.ending in workbooks.ENDINGS:
            tables = workbooks.open_sheets(file)
        elif file.ending in parquet.ENDINGS:
            tables = [parquet.open_parquet(file, encoding)]
        elif file.ending in records.ENDINGS and (frame := records.read_records(file)) is not None:
            tables = [replace(frame_table(frame, file.name), captions=(file.stem,))]
        elif file.ending in places.ENDINGS:
            tables = [frame_table(places.read_places(file, encoding), file.name)]
        elif file.ending in text.ENDINGS:
            tables = [text.open_text(file, encoding)]
        else:
            raise BadFile(
                file.name, "this kind of file cannot be read. Save it as CSV, Parquet, xlsx, JSON, zip or gz."
            )
    if not tables:
        raise BadFile(file.name, "it holds no table. Give a header row with at least one row of data under it.")
    return tables


def frame_table(frame: pd.DataFrame, name: str) -> Table:
    frame = _with_index_as_columns(frame)
    cells = as_text(frame, column_names(frame.columns), first_line=1)
    return Table(name, cells.head(SAMPLE_ROWS), lambda: cells)


def _members(archive: File, scratch: Path) -> list[File]:
    """Those that hold a table. A GTFS feed has many that a network does not need, and may leave some empty."""
    members = [member for member in archives.unzip(archive, scratch) if member.ending in TABLE_ENDINGS]
    if is_gtfs([member.name for member in members]):
        return [member for member in members if member.stem in GTFS_FILES and member.size]
    return members


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    is_data = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
    return frame.reset_index(allow_duplicates=True) if is_data else frame

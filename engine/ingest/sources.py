"""Opens CSV, Parquet, workbooks, zip and gzip archives and DataFrames as Tables."""

import csv
import gzip
import re
import shutil
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import IO, Any

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from engine.data.errors import Ambiguous, BadFile, TooLarge
from engine.ingest.gtfs import GTFS_FILES, is_gtfs
from engine.ingest.places import read_places
from engine.ingest.streams import parquet_chunks, text_chunks
from engine.ingest.table import SAMPLE_ROWS, Dialect, Stream, Table, as_text, cell_text, column_names, find_header

GB = 10**9
MAX_UNPACKED_BYTES = 50 * GB
MAX_UNPACKED_WORKBOOK_BYTES = 1 * GB
MAX_PACKING_RATIO = 200
"""Ridership packs 5 to 30 times; only an archive built to fill a disk packs more than this."""
MAX_MEMBERS = 5000
MAX_LOADED_TEXT_BYTES = 5 * GB
MAX_LOADED_ROWS = 150_000_000
MAX_SHEET_CELLS = 60_000_000
MAX_COLUMNS = 5000

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
TEXTS = (".csv", ".tsv", ".txt", ".dat", "")
PARQUET = (".parquet", ".pq")
SHAPEFILE_PART = re.compile(r"\.(shp|shx|dbf|prj|cpg)$", re.I)
PLACES = (".geojson", ".json", ".shp")
SEPARATORS = ",;\t|"
# What spreadsheets save. A few station names are too little text to choose among every encoding.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1251", "gb18030", "cp932", "cp949"]
ENCODING_SAMPLE_BYTES = 20_000_000


@dataclass(frozen=True)
class Upload:
    """A file that arrived over the browser."""

    name: str
    content: IO[bytes]


Source = str | Path | Upload | pd.DataFrame


@dataclass(frozen=True)
class File:
    name: str
    """As the user knows it."""
    path: Path

    @property
    def ending(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def as_file(source: str | Path | Upload, scratch: Path) -> File:
    if isinstance(source, Upload):
        source.content.seek(0)
        return _copy(source.name, source.content, Path(mkdtemp(dir=scratch)))
    path = Path(source)
    if path.is_dir():
        raise BadFile(str(source), f"it is a folder. Name the files in it, as in {path / '*.csv'}.")
    if not path.is_file():
        raise BadFile(str(source), "there is no such file. Check its name and folder.")
    return File(path.name, path)


def open_tables(file: File, scratch: Path, encoding: str | None) -> list[Table]:
    """Archives are unpacked into `scratch`, which must outlive the tables."""
    if file.path.stat().st_size == 0:
        raise BadFile(file.name, "the file is empty. Export it again.")
    with reading(file.name):
        if file.ending == ".zip":
            members = [
                member for member in unpack(file, scratch) if member.ending in TEXTS + PARQUET + WORKBOOKS + PLACES
            ]
            if is_gtfs([member.name for member in members]):
                members = [member for member in members if _stem(member) in GTFS_FILES and member.path.stat().st_size]
            tables = [table for member in members for table in open_tables(member, scratch, encoding)]
        elif file.ending == ".gz":
            tables = open_tables(_gunzipped(file, scratch), scratch, encoding)
        elif file.ending in WORKBOOKS:
            tables = list(_sheets(file))
        elif file.ending in PARQUET:
            tables = [_parquet(file)]
        elif file.ending in PLACES:
            tables = [frame_table(read_places(file.name, file.path), file.name)]
        elif file.ending in TEXTS:
            tables = [_text(file, encoding)]
        else:
            raise BadFile(file.name, "this kind of file cannot be read. Save it as CSV, Parquet, xlsx, zip or gz.")
    if not tables:
        raise BadFile(file.name, "it holds no table. Give a header row with at least one row of data under it.")
    return tables


def frame_table(frame: pd.DataFrame, name: str) -> Table:
    frame = _with_index_as_columns(frame)
    cells = as_text(frame, column_names(frame.columns), first_line=1)
    return Table(name, cells.head(SAMPLE_ROWS), lambda: cells)


def unpack(file: File, scratch: Path) -> list[File]:
    with zipfile.ZipFile(file.path) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir()
            and not re.search(r"(^|/)(\.[^./]|__MACOSX|readme|licen[cs]e)", member.filename, re.I)
        ]
        _check_unpacked_size(file, members, MAX_UNPACKED_BYTES)
        if any(member.flag_bits & 1 for member in members):
            raise BadFile(file.name, "it has a password. Unpack it, and import the files inside.")
        files = []
        folders: dict[object, Path] = defaultdict(lambda: Path(mkdtemp(dir=scratch)))
        for member in sorted(members, key=lambda member: member.filename):
            with archive.open(member) as content:
                # A shapefile's parts must lie side by side.
                folder = folders[
                    member.filename.rpartition(".")[0] if SHAPEFILE_PART.search(member.filename) else member
                ]
                files.append(_copy(f"{file.name}/{member.filename}", content, folder))
        return files


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns the readers' failures into sentences. Their own texts can quote a row, and with it a card."""
    try:
        yield
    except UnicodeError:
        problem = "some of its text cannot be decoded. Save it as UTF-8, or name its encoding with --encoding."
        raise Ambiguous(name, problem, option="encoding") from None
    except (pd.errors.ParserError, csv.Error) as error:
        where = re.search(r"in (line \d+)", str(error))
        cause = f"{where[1]} has more cells than the header" if where else "a quotation mark is never closed"
        raise BadFile(name, f"{cause}. Put quotes around each text that holds the separator.") from None
    except (
        zipfile.BadZipFile,
        gzip.BadGzipFile,
        zlib.error,
        NotImplementedError,
        CalamineError,
        pa.ArrowException,
        EOFError,
    ):
        raise BadFile(name, "it is damaged, or is not what its ending says. Export it again.") from None


def _copy(name: str, content: IO[bytes], folder: Path) -> File:
    """Under a name of our own: the user's never becomes a path."""
    ending = PurePosixPath(name).suffix.lower()
    path = Path(folder, "file" + (ending if ending[1:].isalnum() else ""))
    with path.open("wb") as copy:
        shutil.copyfileobj(content, copy)
    return File(name, path)


def _gunzipped(file: File, scratch: Path) -> File:
    """Its size is not known until it is unpacked."""
    path, limit = Path(mkdtemp(dir=scratch), "file"), _unpacked_limit(file, MAX_UNPACKED_BYTES)
    with gzip.open(file.path) as content, path.open("wb") as copy:
        while copy.write(content.read(2**24)):
            if copy.tell() > limit:
                raise TooLarge(f"{file.name}: it unpacks to over {limit / GB:.1f} GB, its limit. Import it unpacked.")
    return File(file.name[: -len(".gz")], path)


def _unpacked_limit(file: File, most: int) -> int:
    return min(most, max(GB // 4, MAX_PACKING_RATIO * file.path.stat().st_size))


def _check_unpacked_size(file: File, members: list[zipfile.ZipInfo], most: int) -> None:
    size, limit = sum(member.file_size for member in members), _unpacked_limit(file, most)
    if size > limit or len(members) > MAX_MEMBERS:
        raise TooLarge(
            f"{file.name}: it unpacks to {size / GB:.1f} GB in {len(members):,} files, and the limit for it is "
            f"{limit / GB:.1f} GB in {MAX_MEMBERS:,}. Import its content as plain CSV or Parquet files."
        )


def _too_much_to_load(file: File) -> TooLarge:
    return TooLarge(
        f"{file.name}: a table of counts may have {MAX_LOADED_ROWS:,} rows, {MAX_COLUMNS:,} columns and "
        f"{MAX_LOADED_TEXT_BYTES // GB} GB of text, and this one has more. Import a shorter period."
    )


def _stem(file: File) -> str:
    return PurePosixPath(file.name).stem


def _titles(rows: list[list[str]]) -> list[str]:
    return [title for row in rows if (title := " ".join(row).strip())]


def _with_index_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    is_data = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
    return frame.reset_index(allow_duplicates=True) if is_data else frame


def _stream(file: File, chunks: Stream) -> Stream:
    def stream(columns: Sequence[str], unique: str | None) -> Iterator[pd.DataFrame]:
        with reading(file.name):
            yield from chunks(columns, unique)

    return stream


def _parquet(file: File) -> Table:
    with pq.ParquetFile(file.path) as parquet:
        names, row_count = column_names(parquet.schema_arrow.names), parquet.metadata.num_rows
        if any(pa.types.is_nested(kind) for kind in parquet.schema_arrow.types):
            raise BadFile(file.name, "it has a column of lists or records. Export plain columns only.")
        head = next(parquet.iter_batches(SAMPLE_ROWS), parquet.schema_arrow.empty_table())

    def load() -> pd.DataFrame:
        if row_count > MAX_LOADED_ROWS:
            raise _too_much_to_load(file)
        with reading(file.name):
            whole = pq.read_table(file.path, read_dictionary=head.schema.names)
            return as_text(whole.to_pandas(ignore_metadata=True), names, first_line=1)

    sample = as_text(head.to_pandas(ignore_metadata=True), names, first_line=1)
    return Table(
        file.name, sample, load, (_stem(file),), stream=_stream(file, partial(parquet_chunks, file.path, names))
    )


def _sheets(file: File) -> Iterator[Table]:
    if zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            _check_unpacked_size(file, archive.infolist(), MAX_UNPACKED_WORKBOOK_BYTES)
    with CalamineWorkbook.from_path(file.path) as workbook:
        for sheet in workbook.sheet_names:
            rows = _sheet_rows(workbook, sheet, has_merges=file.ending != ".ods")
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
                _stem(file),
                *_titles(top[:header]),
            )
            yield Table(name, cells.head(SAMPLE_ROWS), cells.copy, captions)


def _sheet_rows(workbook: CalamineWorkbook, name: str, *, has_merges: bool) -> list[list[Any]]:
    """A date or a name that is merged down over several rows is on each. A number is on the first alone."""
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    if sheet.end and (sheet.end[0] + 1) * (sheet.end[1] + 1) > MAX_SHEET_CELLS:
        raise TooLarge(f"Sheet {name} spans more than {MAX_SHEET_CELLS:,} cells. Save it as CSV.")
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        if top < len(rows) and column < len(rows[top]) and not isinstance(rows[top][column], int | float):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]
    return rows


def _text(file: File, encoding: str | None) -> Table:
    encoding = encoding or _encoding_of(file)
    with file.path.open(encoding=encoding, newline="") as text:
        lines = list(islice(iter(lambda: text.readline(200_000), ""), 200))
    separator = max(SEPARATORS, key=lambda candidate: _evenness(lines, candidate))
    top = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    if (found := find_header(top)) is None:
        raise BadFile(file.name, "it has no header with columns. Separate them by commas, semicolons or tabs.")
    header, names = found
    # Some exports end every row of data, but not the header, with a separator.
    width = len(names) + any(len(row) == len(names) + 1 and not row[-1].strip() for row in top[header:])

    def load(row_count: int | None = None) -> pd.DataFrame:
        if width > MAX_COLUMNS or (row_count is None and file.path.stat().st_size > MAX_LOADED_TEXT_BYTES):
            raise _too_much_to_load(file)
        # The header is read as a row, so that a longer row is an error and never becomes an index.
        with reading(file.name):
            rows = pd.read_csv(
                file.path,
                sep=separator,
                encoding=encoding,
                compression=None,
                skiprows=header,
                nrows=row_count,
                header=None,
                names=range(width),
                dtype="category",
                na_filter=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        return as_text(rows.iloc[1:], names, first_line=header + 2)

    captions = (_stem(file), *_titles(top[:header]))
    dialect = Dialect(encoding, separator, header + 1)
    stream = _stream(file, partial(text_chunks, file.path, dialect, [*names, ""][:width]))
    ends_lines_usually = lines[0].endswith("\n")
    return Table(file.name, load(SAMPLE_ROWS), load, captions, dialect, stream if ends_lines_usually else None)


def _encoding_of(file: File) -> str:
    with file.path.open("rb") as binary:
        start = binary.read(ENCODING_SAMPLE_BYTES)
    found = chardet.detect(start, max_bytes=len(start), include_encodings=ENCODINGS)["encoding"]
    if found is None:
        raise BadFile(file.name, "it is not a text file, though its ending says so. Export it again as CSV.")
    return "utf-8" if found == "ascii" else found


def _evenness(lines: list[str], separator: str) -> tuple[int, bool, int]:
    """How many lines split into one same number of cells. A comma loses a tie: it may be a decimal mark."""
    widths = Counter(len(row) for row in csv.reader(lines, delimiter=separator) if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return count, separator != ",", width

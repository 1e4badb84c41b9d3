"""Parquet files, whole or a chunk of rows at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from engine.data.errors import BadFile
from engine.ingest.formats import limits
from engine.ingest.formats.file import File, guarded, reading
from engine.ingest.formats.table import SAMPLE_ROWS, Table, as_cells, as_text, column_names

ENDINGS = (".parquet", ".pq")
CHUNK_ROWS = 500_000


def open_parquet(file: File) -> Table:
    with pq.ParquetFile(file.path) as parquet:
        names, row_count = column_names(parquet.schema_arrow.names), parquet.metadata.num_rows
        limits.check_width(file.name, len(names))
        if any(pa.types.is_nested(kind) for kind in parquet.schema_arrow.types):
            raise BadFile(file.name, "it has a column of lists or records. Export plain columns only.")
        head = next(parquet.iter_batches(SAMPLE_ROWS), parquet.schema_arrow.empty_table())

    def load() -> pd.DataFrame:
        limits.check_limit(file.name, row_count, limits.MAX_LOADED_ROWS, "rows")
        limits.check_limit(file.name, row_count * len(names), limits.MAX_LOADED_CELLS, "cells")
        with reading(file.name):
            whole = pq.read_table(file.path, read_dictionary=head.schema.names, page_checksum_verification=True)
            cells = as_text(whole.replace_schema_metadata().to_pandas(date_as_object=False), names, first_line=1)
        del whole
        pa.default_memory_pool().release_unused()  # NumPy cannot reuse what reading has left there.
        return cells

    sample = as_text(head.replace_schema_metadata().to_pandas(date_as_object=False), names, first_line=1)
    return Table(file.name, sample, load, (file.stem,), stream=guarded(file, partial(_chunks, file.path, names)))


def _chunks(path: Path, names: list[str], columns: Sequence[str], unique: str | None) -> Iterator[pd.DataFrame]:
    stored = dict(zip(names, pq.read_schema(path).names, strict=True))
    coded = [stored[name] for name in columns if name != unique]
    with pq.ParquetFile(path, read_dictionary=coded, page_checksum_verification=True) as parquet:
        line = 1
        for batch in parquet.iter_batches(CHUNK_ROWS, columns=[stored[name] for name in columns]):
            yield as_cells(pa.table([batch[stored[name]] for name in columns], list(columns)), unique, line)
            line += len(batch)

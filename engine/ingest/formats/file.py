"""A file that is being read, and the sentences for when it cannot be."""

import csv
import errno
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import ParseError

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, PasswordError

from engine.data.errors import Ambiguous, BadFile
from engine.ingest.formats.table import Stream

DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    NotImplementedError,
    CalamineError,
    pa.ArrowException,
    EOFError,
    ParseError,
)


@dataclass(frozen=True)
class File:
    name: str
    """As the user knows it."""
    path: Path

    @property
    def ending(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    @classmethod
    def within(cls, folder: Path, name: str) -> "File":
        """A place for a copy, under a name of our own: the user's never becomes a path."""
        ending = PurePosixPath(name).suffix.lower()
        return cls(name, folder / f"file{ending if re.fullmatch('[.][a-z]{1,8}', ending) else ''}")


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns the readers' failures into sentences. Their own texts can quote a row, and with it a card."""
    try:
        yield
    except UnicodeError:
        problem = "some of its text cannot be decoded. Save it as UTF-8, or name its encoding with `--encoding NAME`."
        raise Ambiguous(name, problem, option="encoding") from None
    except (pd.errors.ParserError, csv.Error) as error:
        if where := re.search(r"in (line \d+)", str(error)):
            raise too_many_cells(name, where[1]) from None
        raise BadFile(name, "a quotation mark is never closed. Delete it, or put a pair around its text.") from None
    except PasswordError:
        raise BadFile(name, "it has a password. Save it without one.") from None
    except DAMAGE:
        raise damaged(name) from None
    except OSError as error:
        # Arrow reports damage with no error number, and a damaged zip asks for a place before its own start.
        raise (damaged(name) if error.errno in (None, errno.EINVAL) else error) from None


def too_many_cells(name: str, where: str) -> BadFile:
    return BadFile(
        name, f"{where} has more cells than the header. Put quotes around each text that holds the separator."
    )


def damaged(name: str) -> BadFile:
    return BadFile(name, "it is damaged, or is not what its ending says. Export it again.")


def guarded(file: File, chunks: Stream) -> Stream:
    def stream(columns: Sequence[str], unique: str | None) -> Iterator[pd.DataFrame]:
        with reading(file.name):
            yield from chunks(columns, unique)

    return stream

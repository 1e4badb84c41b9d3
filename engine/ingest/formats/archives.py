"""Unpacks zip and gzip archives into a scratch folder."""

import gzip
import re
import shutil
import zipfile
from collections import defaultdict
from pathlib import Path
from tempfile import mkdtemp

from engine.data.errors import BadFile, TooLarge
from engine.data.words import GB
from engine.ingest.formats import limits
from engine.ingest.formats.file import File

ENDINGS = (".zip", ".gz")
CLUTTER = re.compile(r"(^|/)(\.[^./]|__MACOSX|(readme|licen[cs]e)[^/]*$)", re.I)
SHAPEFILE_PART = re.compile(r"\.(shp|shx|dbf|prj|cpg)$", re.I)


def unzip(file: File, scratch: Path) -> list[File]:
    with zipfile.ZipFile(file.path) as archive:
        members = [
            one for one in archive.infolist() if not (one.filename.endswith("/") or CLUTTER.search(one.filename))
        ]
        check_unpacked_size(file, members, limits.MAX_UNPACKED_BYTES)
        if any(member.flag_bits & 1 for member in members):
            raise BadFile(file.name, "it has a password. Unpack it, and import the files inside.")
        files = []
        folders: dict[object, Path] = defaultdict(lambda: Path(mkdtemp(dir=scratch)))
        for member in sorted(members, key=lambda member: member.filename):
            # A shapefile's parts must lie side by side.
            group = member.filename.rpartition(".")[0] if SHAPEFILE_PART.search(member.filename) else member
            files.append(_inside(folders[group], f"{file.name}/{member.filename}"))
            with archive.open(member) as content, files[-1].path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        return files


def gunzip(file: File, scratch: Path) -> File:
    """Its size is not known until it is unpacked."""
    inner = _inside(Path(mkdtemp(dir=scratch)), file.name[: -len(".gz")])
    limit = _unpacked_limit(file, limits.MAX_UNPACKED_BYTES)
    with gzip.open(file.path) as content, inner.path.open("wb") as copy:
        while copy.write(content.read(2**24)):
            if copy.tell() > limit:
                raise TooLarge(f"{file.name}: it unpacks to over {limit / GB:.2f} GB, its limit. Import it unpacked.")
    return inner


def check_unpacked_size(file: File, members: list[zipfile.ZipInfo], most: int) -> None:
    remedy = "Import its content as plain CSV or Parquet files."
    limits.check_limit(file.name, len(members), limits.MAX_MEMBERS, "files", remedy)
    size, limit = sum(member.file_size for member in members), _unpacked_limit(file, most)
    if size > limit:
        raise TooLarge(f"{file.name}: it unpacks to {size / GB:.2f} GB, and its limit is {limit / GB:.2f} GB. {remedy}")


def _unpacked_limit(file: File, most: int) -> int:
    return min(most, max(GB // 4, limits.MAX_PACKING_RATIO * file.size))


def _inside(folder: Path, name: str) -> File:
    """An archive in an archive would multiply the limit, and to pass it over would lose its riders."""
    file = File.within(folder, name)
    if file.ending in ENDINGS:
        raise BadFile(name, "it is an archive inside an archive. Unpack the outer one, and import its files.")
    return file

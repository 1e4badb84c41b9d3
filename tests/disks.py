"""Disks that fill up and files that rot, within this process alone."""

import errno
import os
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

_disks = []


@dataclass
class Disk:
    folder: Path
    writes_left: float
    stays_full: bool
    has_refused: bool = False


@contextmanager
def filling(folder, after, stays_full=True):
    """Refuses the write into `folder` that follows `after` others.

    If it stays full, it goes on refusing what needs room: files with content, and folders. Otherwise it refuses that
    one alone, which may also be a lock or a rename.
    """
    _disks.append(disk := Disk(folder, after, stays_full))
    try:
        yield disk
    finally:
        _disks.clear()


@contextmanager
def no_file_beyond(size):
    """The system itself then refuses, part of the way through a file, and to compiled libraries too."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def flip_a_bit(path, where=0.5):
    content = bytearray(path.read_bytes())
    content[min(int(where * len(content)), len(content) - 1)] ^= 1
    path.write_bytes(content)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _audit(event, arguments):
    if not _disks or event not in ("open", "os.mkdir", "os.rename"):
        return
    disk, path = _disks[0], str(arguments[0])
    is_write = arguments[2] & (os.O_WRONLY | os.O_RDWR) if event == "open" else True
    needs_room = event != "os.rename" and not path.endswith(".lock") and not os.path.isdir(path)  # noqa: PTH112
    if path.startswith(str(disk.folder)) and is_write and (needs_room or not disk.stays_full):
        disk.writes_left -= 1
        if disk.writes_left == -1 or (disk.writes_left < 0 and disk.stays_full):
            disk.has_refused = True
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)


sys.addaudithook(_audit)

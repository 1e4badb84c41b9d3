"""Temporary folders that do not outlast a killed process for long, since they may hold card numbers."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir
from uuid import uuid4

from filelock import FileLock

PREFIX = ".faregate_"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder, by default among the system's temporary files."""
    with scratch_place(parent) as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def scratch_place(parent: Path | None = None) -> Iterator[Path]:
    """The same, before the folder is made."""
    sweep(parent)
    folder = (parent or Path(gettempdir())) / f"{PREFIX}{uuid4().hex[:12]}"
    with _claimed(folder, timeout=-1):
        yield folder


def sweep(parent: Path | None = None) -> None:
    """Removes the scratch folders whose process has died."""
    for folder in {path.with_suffix("") for path in (parent or Path(gettempdir())).glob(f"{PREFIX}*")}:
        with suppress(OSError), _claimed(folder, timeout=0):  # It fails on one in use, and on another user's.
            pass


@contextmanager
def _claimed(folder: Path, timeout: float) -> Iterator[None]:
    """The lock lies beside the folder, because Windows cannot rename a folder that holds an open file."""
    lock = folder.with_suffix(".lock")
    with FileLock(lock, timeout=timeout):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # On Windows it is the release that removes it.
                lock.unlink()

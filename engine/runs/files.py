"""Writing that a crash cannot leave half done."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4


def replace_text(path: Path, text: str) -> None:
    draft = path.with_name(f".{uuid4().hex}")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder to fill and then rename. It is removed unless it was renamed."""
    draft = parent / f".{uuid4().hex}"
    draft.mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_folder(folder: Path) -> None:
    """At once, as far as any reader can tell."""
    with draft_folder(folder.parent) as bin_, suppress(FileNotFoundError):
        folder.rename(bin_ / "removed")


def visible_folders(parent: Path) -> list[Path]:
    return [folder for folder in parent.glob("[!.]*") if folder.is_dir()]

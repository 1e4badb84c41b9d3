"""What users write themselves, such as judgements and verdicts. Unlike the cache, it is never thrown away."""

import json
import warnings
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar
from uuid import uuid4

from engine.data.errors import FaregateWarning
from engine.data.manifest import digest
from engine.data.record import Record
from engine.runs.files import Drafts, writing

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Documents(Generic[R]):
    """Records of one kind, by title. A file is named by its title's hash, so that no title becomes a path."""

    folder: Path
    kind: type[R]
    drafts: Drafts

    def all(self) -> dict[str, R]:
        """One that cannot be read is set aside with a warning, where no later save can overwrite it."""
        records = {}
        for file in self.folder.glob("*.json"):
            try:
                title, content = _parse(file.read_bytes())
                records[title] = self.kind.model_validate(content)
            except FileNotFoundError:
                continue  # Someone has just deleted it.
            except ValueError:
                with suppress(OSError):
                    file = file.rename(file.with_suffix(f".{uuid4().hex[:6]}.damaged"))
                warnings.warn(notice(file), FaregateWarning, stacklevel=2)
        return dict(sorted(records.items()))

    def save(self, title: str, record: R) -> None:
        content = record.model_dump(mode="json")
        stored = {"title": title, "content": content, "checksum": digest([title, content])}
        self.drafts.write(self._file(title), json.dumps(stored))

    def delete(self, title: str) -> None:
        discard(self._file(title))

    def _file(self, title: str) -> Path:
        return self.folder / f"{digest(title)}.json"


def discard(file: Path) -> None:
    with writing():
        file.unlink(missing_ok=True)


def _parse(stored: bytes) -> tuple[str, Any]:
    """A file's title and content, or a ValueError. One that is mended by hand goes without its checksum."""
    with suppress(RecursionError):
        match json.loads(stored):
            case {"title": str(title), "content": content, **rest}:
                if rest.get("checksum") in (None, digest([title, content])):
                    return title, content
    raise ValueError("it is not a whole document")


def set_aside(shelves: Path) -> list[Path]:
    """A dataset's documents that were found damaged."""
    return sorted(shelves.glob("*/*.damaged"))


def notice(file: Path) -> str:
    return (
        f"Something saved under '{file.parent.name}' is damaged, and is being left out. What remains of it is in the "
        f"workspace as {'/'.join(file.parts[-4:])}."
    )

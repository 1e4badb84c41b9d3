"""What users write themselves, such as judgements and verdicts. Unlike the cache, it is never thrown away."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from engine.data.manifest import Record, digest
from engine.runs.files import replace_text

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Documents(Generic[R]):
    """Records of one kind, by title. A file is named by its title's hash, so that no title becomes a path."""

    folder: Path
    kind: type[R]

    def all(self) -> dict[str, R]:
        stored = (json.loads(file.read_bytes()) for file in self.folder.glob("*.json"))
        return dict(sorted((each["title"], self.kind.model_validate(each["content"])) for each in stored))

    def save(self, title: str, record: R) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        replace_text(self._file(title), json.dumps({"title": title, "content": record.model_dump(mode="json")}))

    def delete(self, title: str) -> None:
        self._file(title).unlink(missing_ok=True)

    def _file(self, title: str) -> Path:
        return self.folder / f"{digest(title)}.json"

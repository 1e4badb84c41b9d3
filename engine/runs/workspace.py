"""The folder that holds a user's datasets, apart from the cache that can be thrown away."""

import json
import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from filelock import FileLock
from platformdirs import user_data_path

from engine.data import words
from engine.data.bundled import bundled
from engine.data.dataset import Dataset
from engine.data.errors import BadFile, BadRequest, FaregateError
from engine.data.manifest import Manifest, Record
from engine.data.tickets import for_tickets
from engine.od.service import AS_IMPORTED, Service
from engine.od.traffic import WithSections
from engine.runs.documents import Documents, R
from engine.runs.files import draft_folder, remove_folder, replace_text, visible_folders

FORMAT = 1
DEMO = "demo"
MAX_NAME_LENGTH = 80
DATASETS_KEPT_OPEN = 3
SERVICE = "service"


class Version(Record):
    """One version of a stored dataset."""

    name: str
    number: int
    tickets: tuple[str, ...] = ()
    """Only these tickets' riders; or everyone, if empty."""

    def __str__(self) -> str:
        return (
            self.name if self.name == DEMO else f"{self.name} ({', '.join([f'version {self.number}', *self.tickets])})"
        )


class Workspace:
    """A dataset's folder has a random name, so that the user's name for it never becomes a path."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = (home or Path(os.environ.get("FAREGATE_HOME") or user_data_path("faregate", False))).absolute()
        self._datasets = self.home / "datasets"
        marker = self.home / "workspace.json"
        if not marker.exists():
            self.home.mkdir(parents=True, exist_ok=True)
            replace_text(marker, json.dumps({"format": FORMAT}))
        if json.loads(marker.read_bytes())["format"] > FORMAT:
            raise BadFile(str(self.home), "a newer Faregate made this workspace. Upgrade Faregate to open it.")

    def names(self) -> list[str]:
        return [DEMO, *sorted(self._folders(), key=str.casefold)]

    def versions(self, name: str) -> list[Version]:
        """Oldest first."""
        numbers = [1] if name == DEMO else sorted(int(folder.name) for folder in self._folder(name).glob("[0-9]*"))
        return [Version(name=name, number=number) for number in numbers]

    def find(self, name: str) -> Version:
        """The latest version; or, for `name@2`, that one."""
        if name in self.names() or not (match := re.fullmatch(r"(.+)@(\d+)", name)):
            return self.versions(name)[-1]
        version = Version(name=match[1], number=int(match[2]))
        if version not in (versions := self.versions(version.name)):
            raise BadRequest(f"'{version.name}' has no version {version.number}; its latest is {versions[-1].number}.")
        return version

    def open(self, version: Version) -> Dataset:
        """With section loads, under the service as the user has edited it."""
        if version.name == DEMO:
            counts = _open(bundled("sample_data/demo"), ())
        else:
            counts = _open(self._folder(version.name) / str(version.number), version.tickets)
        return _with_sections(counts, self.documents(version.name, SERVICE, Service).all().get(SERVICE, AS_IMPORTED))

    def save_service(self, name: str, service: Service) -> None:
        self.documents(name, SERVICE, Service).save(SERVICE, service)

    def manifest(self, version: Version) -> Manifest:
        return Dataset.open(self._folder(version.name) / str(version.number)).manifest

    def manifests(self) -> dict[str, Manifest]:
        """Of each stored dataset's latest version. One that cannot be read does not hide the others."""
        manifests = {}
        for name in self._folders():
            with suppress(FaregateError):
                manifests[name] = self.manifest(self.versions(name)[-1])
        return manifests

    def store(self, name: str, dataset: Dataset) -> Version:
        """As the next version of that name."""
        name = check_name(name)
        with draft_folder(self._datasets) as draft:
            (draft / "1").mkdir()
            dataset.save(draft / "1")
            with self.lock("datasets"):
                if name in self._folders():
                    (draft / "1").rename(self._folder(name) / str(self.versions(name)[-1].number + 1))
                else:
                    replace_text(draft / "name.txt", name)
                    draft.rename(self._datasets / uuid4().hex[:12])
                return self.versions(name)[-1]

    def rename(self, name: str, new_name: str) -> str:
        """Returns the new name as it is stored."""
        with self.lock("datasets"):
            if (new_name := check_name(new_name)) in self._folders():
                raise BadRequest(f"There is already a dataset called '{new_name}'. Choose another name.")
            replace_text(self._folder(check_name(name)) / "name.txt", new_name)
        return new_name

    def delete(self, name: str) -> None:
        """With all its versions."""
        with self.lock("datasets"):
            remove_folder(self._folder(check_name(name)))

    def documents(self, name: str, shelf: str, kind: type[R]) -> Documents[R]:
        """They belong to every version of a dataset, follow it through a rename, and are deleted with it."""
        owner = self.home / DEMO if name == DEMO else self._folder(name)
        return Documents(owner / "documents" / shelf, kind)

    def lock(self, name: str, timeout: float = -1) -> FileLock:
        """The system releases it when its holder dies."""
        (self.home / "locks").mkdir(exist_ok=True)
        return FileLock(self.home / "locks" / f"{name}.lock", timeout=timeout)

    def _folders(self) -> dict[str, Path]:
        return {(folder / "name.txt").read_text("utf-8"): folder for folder in visible_folders(self._datasets)}

    def _folder(self, name: str) -> Path:
        if name not in (folders := self._folders()):
            raise BadRequest(
                f"There is no dataset called '{name}'. Import it, or choose {words.listing(self.names(), 12)}."
            )
        return folders[name]


def check_name(name: str) -> str:
    """The name as it is stored."""
    name = " ".join(name.split())
    if name == DEMO:
        raise BadRequest("The demo city cannot be changed. Choose another name.")
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise BadRequest(f"A dataset's name has 1 to {MAX_NAME_LENGTH} printable characters. Choose another.")
    return name


@lru_cache(maxsize=DATASETS_KEPT_OPEN)
def _open(folder: Path, tickets: tuple[str, ...]) -> Dataset:
    return for_tickets(_open(folder, ()), tickets) if tickets else Dataset.open(folder)


_with_sections = lru_cache(maxsize=DATASETS_KEPT_OPEN)(WithSections)

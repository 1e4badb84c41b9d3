"""A Run is a spec on a stored dataset. It is queued, running, failed, or a folder in the cache.

    jobs/KEY/run.json         queued
    jobs/KEY/progress.json    started: running while its lock is held, and dead once it is not
    jobs/KEY/error.txt        failed
    cache/KEY/result.parquet  done

Removing a job's folder cancels it. A run may build on another, as a forecast does on a trained model: it does
that one first, unless it is cached.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd
import pyarrow as pa
from filelock import Timeout
from pydantic import ValidationError

from engine.data.dataset import Dataset
from engine.data.errors import Cancelled
from engine.data.manifest import Record, digest
from engine.data.model import Progress, Update, quiet, share_of
from engine.runs.files import draft_folder, remove_folder, replace_text, visible_folders
from engine.runs.specs.every import AnySpec
from engine.runs.workspace import Version, Workspace

REPORT_EVERY_SECONDS = 0.2
DIED = "The process that was running this stopped before it finished. Start it again."

Stage = Literal["new", "queued", "running", "failed", "done"]


class Request(Record):
    dataset: Version
    spec: AnySpec
    asked: datetime


class Report(Record):
    fraction: float = 0
    message: str = "Starting"
    seconds: float = 0
    losses: tuple[tuple[float, float], ...] = ()
    """On the training and the validation days, after each round."""


class Status(Record):
    stage: Stage
    report: Report = Report()
    error: str = ""

    @property
    def is_active(self) -> bool:
        return self.stage in ("queued", "running")


@dataclass(frozen=True)
class Run:
    workspace: Workspace
    request: Request
    key: str

    @classmethod
    def of(cls, workspace: Workspace, dataset: Version, spec: AnySpec) -> "Run":
        request = Request(dataset=dataset, spec=spec, asked=datetime.now())
        key, source = spec.key(opened := workspace.open(dataset)), source_of(spec, opened, workspace, dataset)
        return cls(workspace, request, digest([key, source.key]) if source else key)

    @cached_property
    def job(self) -> Path:
        return self.workspace.home / "jobs" / self.key

    @cached_property
    def cache(self) -> Path:
        return self.workspace.home / "cache" / self.key

    def status(self) -> Status:
        # A job's folder goes only after its result has come, so the job is looked at first.
        error, report = _read(self.job / "error.txt"), _read(self.job / "progress.json")
        is_alive = report is not None and is_held(self.workspace, self.key)
        is_asked = self.job.exists()
        if self.cache.exists():
            return Status(stage="done", report=_parse_report(_read(self.cache / "progress.json")))
        if not is_asked:
            return Status(stage="new")
        if error is None and (report is None or is_alive):
            return Status(stage="running" if is_alive else "queued", report=_parse_report(report))
        return Status(stage="failed", error=error or _read(self.job / "error.txt") or DIED)

    def result(self) -> pd.DataFrame | None:
        """None unless it is done. A damaged result is dropped, so that it is computed again."""
        if not self.cache.exists():
            return None
        try:
            return pd.read_parquet(self.cache / "result.parquet", page_checksum_verification=True)
        except (OSError, pa.ArrowException):
            remove_folder(self.cache)
            return None

    def enqueue(self) -> None:
        """Unless it is under way or done."""
        with self.workspace.lock("queue"):
            if self.status().stage in ("new", "failed"):
                self.cancel()
                with draft_folder(self.job.parent) as draft:
                    replace_text(draft / "run.json", self.request.model_dump_json())
                    draft.rename(self.job)

    def cancel(self) -> None:
        remove_folder(self.job)

    def delete(self) -> None:
        self.cancel()
        remove_folder(self.cache)

    def execute(self, progress: Progress = quiet) -> pd.DataFrame:
        """In this process, unless the result is cached or another process is already making it."""
        with self.workspace.lock(self.key):
            if (result := self.result()) is None:
                self.cancel()
                self.enqueue()
                try:
                    result = self.work(progress)
                finally:
                    self.cancel()
            return result

    def work(self, progress: Progress) -> pd.DataFrame:
        """The caller holds the run's lock."""
        reporter = _Reporter(self.job / "progress.json", progress)
        result = self._compute(reporter)
        with draft_folder(self.cache.parent) as draft:
            result.to_parquet(draft / "result.parquet", index=False, write_page_checksum=True)
            replace_text(draft / "run.json", self.request.model_dump_json())
            replace_text(draft / "progress.json", reporter.report(Update(1, "Done")).model_dump_json())
            reporter.check_wanted()
            draft.rename(self.cache)
        self.cancel()
        return result

    def size(self) -> int:
        """Bytes in the cache."""
        with suppress(FileNotFoundError):
            return sum(file.stat().st_size for file in self.cache.iterdir())
        return 0

    def _compute(self, progress: Progress) -> pd.DataFrame:
        spec, dataset = self.request.spec, self.workspace.open(self.request.dataset)
        if (source := source_of(spec, dataset, self.workspace, self.request.dataset)) is None:
            return spec.compute(dataset, progress)
        try:
            given = source.execute(share_of(progress, 0, 0.9))
        except Cancelled:
            self.cancel()
            raise
        return spec.compute_from(given, dataset, share_of(progress, 0.9, 1))


def source_of(spec: AnySpec, dataset: Dataset, workspace: Workspace, version: Version) -> Run | None:
    """The run that `spec` builds on. It is on `version`, unless the spec names another."""
    source = spec.source(dataset)
    return Run.of(workspace, source[1] or version, source[0]) if source else None


def list_runs(workspace: Workspace, *folders: Literal["jobs", "cache"]) -> list[Run]:
    """Oldest first. One that this release cannot read is left out."""
    runs = {}
    for folder in (folder for name in folders for folder in visible_folders(workspace.home / name)):
        with suppress(ValidationError):
            runs[folder.name] = Run(
                workspace, Request.model_validate_json(_read(folder / "run.json") or ""), folder.name
            )
    return sorted(runs.values(), key=lambda run: run.request.asked)


def is_held(workspace: Workspace, lock: str) -> bool:
    try:
        with workspace.lock(lock, timeout=0):
            return False
    except Timeout:
        return True


class _Reporter:
    """Progress that other processes can watch, and stop."""

    def __init__(self, path: Path, onward: Progress) -> None:
        self._path, self._onward = path, onward
        self._started = self._written = time.monotonic()
        self._losses: list[tuple[float, float]] = []
        self._write(Report())

    def __call__(self, update: Update) -> None:
        self._onward(update)
        if update.training_loss is not None and update.validation_loss is not None:
            self._losses.append((update.training_loss, update.validation_loss))
        # An update with no loss may come before a long silence, so it is never held back.
        if update.training_loss is None or time.monotonic() - self._written > REPORT_EVERY_SECONDS:
            self.check_wanted()
            self._write(self.report(update))
            self._written = time.monotonic()

    def report(self, update: Update) -> Report:
        seconds = time.monotonic() - self._started
        return Report(fraction=update.fraction, message=update.message, seconds=seconds, losses=tuple(self._losses))

    def check_wanted(self) -> None:
        if not self._path.exists():
            raise Cancelled("The run was cancelled.")

    def _write(self, report: Report) -> None:
        # The folder may just have been removed; and Windows refuses while a page is reading the file.
        with suppress(FileNotFoundError, PermissionError):
            replace_text(self._path, report.model_dump_json())


def _read(path: Path) -> str | None:
    with suppress(FileNotFoundError, PermissionError):
        return path.read_text("utf-8", errors="replace")
    return None


def _parse_report(text: str | None) -> Report:
    with suppress(ValidationError):
        return Report.model_validate_json(text or "{}")
    return Report()

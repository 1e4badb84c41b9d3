"""How commands speak: results to standard output; progress, warnings and errors to standard error."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from engine.data.errors import FaregateError, FaregateWarning

if TYPE_CHECKING:
    from engine.data.manifest import Manifest
    from engine.data.model import Progress, Update


class Commands(click.Group):
    """Ends a user's mistake with a sentence, never a traceback."""

    def invoke(self, context: click.Context) -> Any:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", FaregateWarning)
            try:
                return super().invoke(context)
            except FaregateError as error:
                raise click.ClickException(str(error)) from None
            except OSError as error:
                where = f"{error.filename}: " if error.filename else ""
                remedy = "Check that the file can be opened and that the disk has room."
                raise click.ClickException(f"{where}{error.strerror or error}. {remedy}") from None
            finally:
                for warning in caught:
                    if warning.category is FaregateWarning:
                        click.echo(f"Warning: {warning.message}", err=True)


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """It appears once the work has taken half a second."""
    from tqdm import tqdm

    with tqdm(
        total=1, leave=False, delay=0.5, miniters=0, bar_format="{percentage:3.0f}% |{bar:30}| {elapsed} {desc}"
    ) as bar:
        bar.mininterval = 0.1 if bar.fp.isatty() else 2

        def show(update: "Update") -> None:
            bar.set_description_str(update.message, refresh=False)
            bar.update(update.fraction - bar.n)

        yield show


def summarise_import(name: str, manifest: "Manifest") -> str:
    from engine.data import words
    from engine.runs.workspace import Workspace, check_name

    lines = []
    for reading in manifest.readings:
        lines.append(f"{reading.file}: {reading.holds}")
        if reading.columns:
            lines.append("  columns: " + ", ".join(f"{role} = {column}" for role, column in reading.columns.items()))
        lines.append(f"  rows: {reading.rows_read:,} read, {reading.rows_used:,} used")
        lines += [f"    used: {line.rows:,} {line.reason}" for line in reading.uses]
        for line in reading.ledger:
            lines.append(
                f"    left out: {line.rows:,} {line.reason}"
                + f" (line {words.listing(line.examples, 5)})" * bool(line.examples)
            )
        lines += [f"  {note}" for note in reading.notes]
    workspace = Workspace()
    version = workspace.find(check_name(name))
    dataset = workspace.open(version)
    totals = [f"{words.count(dataset.total(target))} {words.riders(target)}" for target in dataset.targets]
    days = words.span(dataset.whole_days[0], dataset.whole_days[-1])
    stored = f"Stored {version}{', simulated' * manifest.simulated}: {words.listing(totals)}, {days}."
    return "\n".join([*lines, *manifest.notes, stored])

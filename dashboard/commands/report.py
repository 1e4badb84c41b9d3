"""Writing a brief."""

from datetime import datetime
from pathlib import Path

import click

from dashboard.terminal import progress_bar

DATE = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.argument("name")
@click.option("--out", required=True, type=Path, metavar="FILE", help="Ends in .html, .pptx or .xlsx.")
@click.option("--story", default="Briefing", show_default=True, help='Or "Monthly report", or one that you saved.')
@click.option("--from", "first", type=DATE, metavar="DATE", help="The period's first day, as 2026-03-02.")
@click.option("--to", "last", type=DATE, metavar="DATE", help="Its last day.  [default: the data's last]")
def report(name: str, out: Path, story: str, first: datetime | None, last: datetime | None) -> None:
    """Write a story as a brief, slides or a workbook, and print its headlines."""
    import faregate

    period = {key: day.date() for key, day in (("first", first), ("last", last)) if day}
    with progress_bar() as progress:
        headlines = faregate.report(name, out, story=story, progress=progress, **period)
    click.echo("\n".join(headlines))
    click.echo(f"Wrote {out}.", err=True)


COMMANDS = [report]

"""Finding gaps and filling them."""

from pathlib import Path
from typing import Any

import click

from dashboard.commands.common import model_options, result_command, write_result


@result_command
def gaps(name: str, target: str, out: Path) -> None:
    """Write the gaps in a dataset's counts, each with its likely cause."""
    write_result("gaps", out, name, target)


@result_command
@model_options
@click.option("--accept-gaps", is_flag=True, help="Repair suspect counts too, such as a zero at rush hour.")
@click.option("--save-as", metavar="NAME", help="Also store the result as the next version of this dataset.")
def repair(name: str, target: str, out: Path, **request: Any) -> None:
    """Write a dataset's counts with the gaps filled."""
    table = write_result("repair", out, name, target, **request)
    click.echo(f"Repaired {table['lower'].notna().sum():,} of them.")


COMMANDS = [gaps, repair]

"""Finding gaps and filling them."""

from pathlib import Path
from typing import Any

import click

from dashboard.commands.common import model_options, result_command, write_result


@result_command
@model_options
@click.option("--accept-gaps", is_flag=True, help="Repair suspect counts too, such as a zero at rush hour.")
def repair(name: str, target: str, out: Path, **request: Any) -> None:
    """Write a dataset's counts with the gaps filled."""
    table = write_result("repair", out, name, target, **request)
    click.echo(f"Repaired {(table['state'] == 'repaired').sum():,} of them.")


COMMANDS = [repair]

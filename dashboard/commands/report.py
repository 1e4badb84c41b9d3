"""The command that writes a brief."""

import click

COMMANDS: list[click.Command] = []

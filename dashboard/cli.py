"""The `faregate` command."""

import click

from dashboard.commands import data, forecast, od, repair, report, scenario
from dashboard.terminal import Commands


@click.group(
    cls=Commands,
    commands=[command for module in (data, repair, forecast, od, scenario, report) for command in module.COMMANDS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option("--port", type=click.IntRange(1, 65535), help="The dashboard's port.  [default: 8501]")
@click.option("--no-browser", is_flag=True, help="Do not open a browser tab.")
@click.version_option(package_name="faregate")
@click.pass_context
def main(context: click.Context, port: int | None, no_browser: bool) -> None:
    """With no command, opens the dashboard.

    NAME is a dataset (NAME@2 for an earlier version), and TARGET is entries, exits, od or transfers.
    """
    if context.invoked_subcommand is None:
        from dashboard.server import serve

        serve(port, open_browser=not no_browser)


@main.command()
def models() -> None:
    """List the models and their settings."""
    from engine.forecast.registry import FORECASTERS
    from engine.repair.imputer import IMPUTERS

    for title, registry in (("To repair:", IMPUTERS), ("To backtest and forecast:", FORECASTERS)):
        click.echo(title)
        for name, model in registry.items():
            click.echo(f"  {name:<11}{model.summary()}")
            for setting, field in model.model_fields.items():
                click.echo(f"{'':<13}--set {setting}={field.default}  {field.description}")

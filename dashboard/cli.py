"""The command line. The engine is imported inside each command, so that `--help` answers at once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from dashboard.terminal import Commands, progress_bar, summarise_import

Command = Callable[..., None]


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]]:
    if bad := [pair for pair in given if "=" not in pair]:
        raise click.BadParameter(f"'{bad[0]}' should look like {option.metavar}.")
    return [(name.strip(), value) for name, value in (pair.split("=", 1) for pair in given)]


def _pair_option(flag: str, name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    return click.option(flag, name, metavar=metavar, multiple=True, callback=_pairs, help=text)


def _file_option(flag: str, text: str) -> Callable[[Command], Command]:
    return click.option(flag, type=Path, metavar="FILE", help=text)


def result_command(command: Command) -> Command:
    """NAME TARGET --out FILE"""
    command = click.option("--out", required=True, type=Path, metavar="FILE", help="Ends in .csv, .parquet or .xlsx.")(
        command
    )
    return main.command()(click.argument("name")(click.argument("target")(command)))


def model_options(command: Command) -> Command:
    command = click.option("--seed", default=0, help="The same seed gives the same result.")(command)
    command = _pair_option("--set", "settings", "SETTING=VALUE", "A setting of the model.")(command)
    return click.option("--model", default="auto", show_default=True, help="See `faregate models`.")(command)


@click.group(cls=Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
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


@main.command("import")
@click.argument("files", nargs=-1, type=Path)
@click.option("--name", required=True, help="A name that exists gets a new version.")
@click.option("--add", is_flag=True, help="Keep all that the last version has, and add these files to it.")
@_file_option("--network", "Lines and their stops: a table, GTFS, GeoJSON or a shapefile.")
@_file_option("--weather", "Temperature and rain.")
@_file_option("--events", "Matches, concerts and the like.")
@_file_option("--incidents", "A log of faults.")
@_file_option("--holidays", "Public holidays of your own.")
@_file_option("--attributes", "Numbers about each station.")
@click.option("--country", metavar="CODE", help="For public holidays: IN, or a region such as US-MA.")
@click.option("--interval", metavar="15min", help="Sum finer counts to this interval.")
@_pair_option("--map", "columns", "ROLE=COLUMN", "Which column is the time, date, hour, station, entries, ...")
@_pair_option("--value", "values", "ACTION=TEXT", "The code for entry, exit, bus or other in the action column.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="For dates such as 03/04/2026.")
@click.option("--decimal", type=click.Choice([".", ","]), help="For numbers such as 1.234.")
@click.option("--encoding", metavar="NAME", help="Of text files, such as cp1250.")
@click.option("--cumulative/--no-cumulative", default=None, help="Counts are readings of running counters.")
@click.option("--timezone", metavar="ZONE", help="The metro's, such as America/New_York.")
@click.option("--day-start", metavar="03:00", help="When one service day ends and the next begins.")
@click.option("--od-stamp", type=click.Choice(["entry", "exit"]), help="Which end of a trip gives OD its time.")
@_pair_option("--same", "same_stations", "NAME=OTHER", "Two names for one station; the second is kept.")
@click.option("--match-names/--no-match-names", default=None, help="Accept every proposed match of names.")
@click.option("--transfer-window", type=int, metavar="30", help="Minutes from an exit to a bus tap.")
@click.option("--longest-trip", type=int, metavar="240", help="Minutes from an entry to its exit.")
@click.option("--all-routes", is_flag=True, default=None, help="Take a GTFS feed's buses and ferries too.")
@click.option("--simulated", is_flag=True, default=None, help="Label the dataset as simulated.")
@click.option("--engine", type=click.Choice(["duckdb", "spark"]), help="What pairs taps.  [default: duckdb]")
@click.option("--master", metavar="URL", help="Spark's master.  [default: local[*]]")
def import_(
    files: tuple[Path, ...], name: str, columns: list[tuple[str, str]], values: list[tuple[str, str]], **options: Any
) -> None:
    """Read FILES, and store them as a dataset."""
    from engine.runs import verbs

    codes = {action: [code for named, code in values if named == action] for action, _ in values}
    options["same_stations"] = dict(options["same_stations"])
    with progress_bar() as progress:
        manifest = verbs.import_data(
            *files,
            name=name,
            columns={role.lower(): column for role, column in columns},
            values=codes,
            progress=progress,
            **options,
        )
    click.echo(summarise_import(name, manifest))


@result_command
def export(name: str, target: str, out: Path) -> None:
    """Write a dataset's counts, each with its state."""
    _write("export", out, name, target)


@result_command
@model_options
@click.option("--accept-gaps", is_flag=True, help="Repair suspect counts too, such as a zero at rush hour.")
def repair(name: str, target: str, out: Path, **request: Any) -> None:
    """Write a dataset's counts with the gaps filled."""
    table = _write("repair", out, name, target, **request)
    click.echo(f"Repaired {(table['state'] == 'repaired').sum():,} of them.")


@result_command
@model_options
@click.option("--test-days", required=True, type=int, help="How many of the last service days to forecast.")
@click.option("--horizon", default=1, show_default=True, help="Intervals ahead.")
def backtest(name: str, target: str, out: Path, **request: Any) -> None:
    """Forecast the last days from what was known before, and score that."""
    from engine.data import words
    from engine.data.metrics import Scores, coverage

    table = _write("backtest", out, name, target, **request)
    scores, covered = (
        Scores.of(table["actual"], table["forecast"]),
        coverage(table["actual"], table["lower"], table["upper"]),
    )
    click.echo(
        f"RMSE {scores.rmse:.2f}, MAE {scores.mae:.2f}, WMAPE {words.percent(scores.wmape)}. "
        f"The 90% intervals held {words.percent(covered)} of the counts."
    )


@result_command
@model_options
@click.option("--horizon", required=True, type=int, help="Intervals in service to forecast.")
def forecast(name: str, target: str, out: Path, **request: Any) -> None:
    """Forecast what comes after the data ends."""
    _write("forecast", out, name, target, **request)


@main.command()
def datasets() -> None:
    """List the stored datasets."""
    from engine.runs.verbs import datasets

    click.echo("\n".join(datasets()))


@main.command()
def models() -> None:
    """List the models and their settings."""
    from engine.forecast.forecaster import FORECASTERS
    from engine.repair.imputer import IMPUTERS

    for title, registry in (("To repair:", IMPUTERS), ("To backtest and forecast:", FORECASTERS)):
        click.echo(title)
        for name, model in registry.items():
            click.echo(f"  {name:<11}{model.summary()}")
            for setting, field in model.model_fields.items():
                click.echo(f"{'':<13}--set {setting}={field.default}  {field.description}")


def _write(verb: str, out: Path, name: str, target: str, **request: Any) -> Any:
    from engine.data.output import check_destination, write_table
    from engine.runs import verbs

    check_destination(out)
    with progress_bar() as progress:
        if request:
            request |= {"settings": dict(request["settings"]), "progress": progress}
        table = getattr(verbs, verb)(name, target, **request)
    write_table(table, out)
    click.echo(f"Wrote {len(table):,} {'simulated ' * verbs.describe(name).simulated}rows to {out}.")
    return table

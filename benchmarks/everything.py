"""Every feature through each of its interfaces, at the usual size and at ten times it, each in a fresh process."""

import argparse
import os
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from subprocess import CalledProcessError, run
from tempfile import TemporaryDirectory

from benchmarks.measure import cost_of, row
from engine.runs.runs import trim_cache
from engine.runs.workspace import DEMO, Workspace

SIZES = ("usual", "tenfold")


@dataclass(frozen=True)
class Feature:
    python: str | None
    """A call of a function of `faregate`."""
    command: str | None
    page: str | None
    """The arguments of `benchmarks.visit.visit`."""
    trains: bool = False
    """The first interface pays for the model, and the others read its cached result."""
    after: str | None = None
    """A feature whose output it reads."""

    def ways(self):
        """Each interface that it has, with its command line."""
        if self.python:
            yield "Python", [sys.executable, "-c", f"import faregate; faregate.{self.python}"]
        cached = ", cached" * self.trains
        if self.command:
            yield f"Command{cached}", [shutil.which("faregate"), *shlex.split(self.command)]
        if self.page:
            yield f"Page{cached}", [sys.executable, "-c", f"from benchmarks.visit import visit; visit({self.page})"]


def importing(file):
    page = f"'data', upload='{file}', shows='Stored'"
    return Feature(f"import_data('{file}', name='new')", f"import {file} --name new", page)


def forecasting(target):
    return Feature(
        f"forecast('city', '{target}', horizon='tomorrow')",
        f"forecast city {target} --horizon tomorrow --out out.parquet",
        f"'forecast', count={PAGE_COUNTS[target]!r}, shows='Model: auto'",
        trains=True,
    )


PAGE_COUNTS = {"entries": "Entries", "sections": "Section loads", "od": "OD trips"}
FEATURES = {
    "start": Feature("datasets()", "datasets", "'overview', shows='entries'"),
    "import-counts": importing("counts.csv"),
    "import-od": importing("od.parquet"),
    "import-taps": importing("taps.parquet"),
    "export": Feature("export('city')", "export city entries --out out.csv", None),
    "gaps": Feature("gaps('city')", "gaps city entries --out out.csv", "'repair', shows='outage'"),
    "repair": Feature(
        "repair('city')", "repair city entries --out out.parquet", "'repair', shows='Model: auto'", trains=True
    ),
    "backtest": Feature(
        "backtest('city', test_days=7)",
        "backtest city entries --test-days 7 --out out.parquet",
        "'forecast', horizon='Next 15 minutes', about='Models', shows='auto'",
        trains=True,
    ),
    "forecast": forecasting("entries"),
    "forecast-sections": forecasting("sections"),
    "forecast-od": forecasting("od"),
    "drivers": Feature(None, None, "'drivers', shows='ain'"),
    "flows": Feature(
        "export('city', 'sections')", "export city sections --out out.parquet", "'flows', shows='Station'"
    ),
    "tdhfn": Feature(
        "tdhfn('city')", "tdhfn city --out out.csv", "'flows', about='From entries (TDHFN)', shows='RMSE'", trains=True
    ),
    "scenario": Feature("scenario('city', 'fault.toml')", "scenario city fault.toml", "'what-if', shows='strands'"),
    "ranking": Feature(
        "scenario('city', 'fault.toml', rank=True)",
        "scenario city fault.toml --rank",
        "'what-if', about='Weakest sections', shows='harm'",
        trains=True,
    ),
    "incidents": Feature(None, None, "'incidents', shows='incident'"),
    "transfer-lstm": Feature(
        "transfer('city')", "transfer city --out out.csv", "'what-if', about='LSTM', shows='LSTM expects'", trains=True
    ),
    "report": Feature(
        "report('city', 'out.html')",
        "report city --out out.pptx",
        "'present', download='Brief', shows='ready to present'",
        trains=True,
    ),
    "pack": Feature("pack('city', 'city.faregate')", "pack city --out city.faregate", None),
    "unpack": Feature(
        "unpack('city.faregate')",
        "unpack city.faregate",
        "'data', upload='city.faregate', shows='Stored'",
        after="pack",
    ),
}


def inside(folder):
    """Where a process runs: beside one size's files, and in its workspace."""
    environment = {"FAREGATE_HOME": str(folder / "home"), "PYTHONPATH": str(Path(__file__).parents[1])}
    return {"cwd": folder, "env": os.environ | environment}


def prepare(folder):
    if not (folder / "fault.toml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        run([sys.executable, "-m", "benchmarks.inputs", folder.name], check=True, **inside(folder))
    workspace = Workspace(folder / "home")
    trim_cache(workspace, to_bytes=0)
    for name in set(workspace.names()) - {"city", DEMO}:
        workspace.delete(name)


def cells(costs):
    """Each size's figures, and how many times the usual size's the larger one's are."""
    figures = [(cost.seconds, cost.cpu_seconds, cost.megabytes) for cost in costs]
    for seconds, cpu_seconds, megabytes in figures:
        yield from (f"{seconds:.1f}", f"{cpu_seconds:.1f}", f"{megabytes:,.0f}")
    for usual, tenfold in zip(*figures, strict=True) if len(figures) > 1 else ():
        yield f"{tenfold / usual:.1f}"


def main(names, folders):
    for folder in folders:
        prepare(folder)
    groups = [folder.name.capitalize() for folder in folders] + ["Ratio"] * (len(folders) > 1)
    titles = [title for group in groups for title in (f"{group}: seconds", "CPU", "MB")]
    row("Feature", "Through", *titles)
    row("---", "---", *["--:"] * len(titles))
    failures = 0
    for name, feature in FEATURES.items():
        for way, command in feature.ways() if name in names else ():
            try:
                row(name, way, *cells([cost_of(command, **inside(folder)) for folder in folders]))
            except CalledProcessError as error:
                row(name, way, "failed")
                print(error.stderr[-1500:], file=sys.stderr)
                failures += 1
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", metavar="feature", help=f"of {', '.join(FEATURES)}; all, if left out")
    parser.add_argument("--size", choices=SIZES, help="only this one")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the simulated files for next time")
    arguments = parser.parse_args()
    if unknown := set(arguments.features) - set(FEATURES):
        parser.error(f"there is no feature called {', '.join(unknown)}")
    chosen = {name for asked in arguments.features or FEATURES for name in (asked, FEATURES[asked].after)}
    with TemporaryDirectory() as scratch:
        root = (arguments.keep or Path(scratch)).resolve()
        sys.exit(main(chosen, [root / size for size in SIZES if arguments.size in (None, size)]))

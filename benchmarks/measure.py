"""What the benchmarks share."""

import argparse
import os
import time
from dataclasses import dataclass
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryFile

import psutil


def data_folder(description, **flags):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of real ridership, with a folder for each city")
    for flag, text in flags.items():
        parser.add_argument(f"--{flag}", action="store_true", help=text)
    return parser.parse_args()


def timed(work, *arguments, **keywords):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    return work(*arguments, **keywords), time.perf_counter() - start


@dataclass(frozen=True)
class Cost:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float
    """At the peak."""


def cost_of(command, **popen):
    """It raises `CalledProcessError` if the command fails."""
    before, start, peak = os.times(), time.perf_counter(), 0
    # Files, since a pipe that nobody reads would fill and stop the command.
    with TemporaryFile("w+", encoding="utf-8") as stdout, TemporaryFile("w+", encoding="utf-8") as stderr:
        with psutil.Popen([str(word) for word in command], stdout=stdout, stderr=stderr, **popen) as process:
            while process.poll() is None:
                peak = max(peak, process.memory_info().rss)
                time.sleep(0.02)
        seconds, after = time.perf_counter() - start, os.times()
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise CalledProcessError(process.returncode, command, stdout.read(), stderr.read())
        cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
        return Cost(stdout.read(), seconds, cpu_seconds, peak / 1e6)


def watched(command, **popen):
    """A command's output, its seconds, and its peak memory in MB."""
    cost = cost_of(command, **popen)
    return cost.output, cost.seconds, cost.megabytes


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )

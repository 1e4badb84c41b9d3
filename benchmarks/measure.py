"""What the benchmarks share."""

import argparse
import subprocess
import time
from pathlib import Path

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


def watched(command, **popen):
    """A command's output, its seconds, and its peak memory in MB."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, **popen
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        assert process.returncode == 0, command
        return process.stdout.read(), time.perf_counter() - start, peak / 1e6


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )

"""Imports a file just past each stated limit, in a process with a cap on its memory and time. It needs Linux."""

import os
import re
import resource
import shutil
import subprocess
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import row
from tests.engine.ingest.oversized import OVERSIZED

MEMORY_CAP_BYTES = 2 * 10**9
CAP_CPU_SECONDS = 20


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_BYTES, MEMORY_CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CAP_CPU_SECONDS, CAP_CPU_SECONDS))


def main(folder):
    row("Past the limit on", "File, kB", "Refused", "CPU seconds", "Peak MB")
    for limit, (name, make, message) in OVERSIZED.items():
        path = folder / name
        # Made elsewhere, since a command's peak memory is never below its parent's.
        maker = get_context("fork").Process(target=make, args=[path])
        maker.start()
        maker.join()
        command = [shutil.which("faregate"), "import", path, "--name", "large"] + ["--cumulative"] * ("counter" in name)
        variables = os.environ | {"FAREGATE_HOME": str(folder / "home")}
        with subprocess.Popen(command, env=variables, preexec_fn=cap, stderr=subprocess.PIPE, text=True) as process:
            said, (_, _, usage) = process.stderr.read(), os.wait4(process.pid, 0)
        verdict = "yes" if re.search(f"Error: .*{message}", said) else f"NO: {said[-200:]!r}"
        row(
            limit, f"{path.stat().st_size // 1000:,}", verdict, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1000
        )
        path.unlink()


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))

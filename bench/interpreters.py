"""What it costs to see Python's functions, beside py-spy."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from common import EAVES, ROOT, Bench, Figure
from measure import estimate

SCRIPT = ["/usr/bin/python3", f"{ROOT}/bench/interpreted.py"]
PY_SPY = [str(Path(sys.executable).with_name("py-spy")), "record", "--native", "--rate", "250"]
PY_SPY += ["--output", "spied.svg", "--"]


def interpreters(bench: Bench) -> Iterator[Figure]:
    def seconds(*command: str) -> float:
        """py-spy may fail as it reaps a program that has ended well."""
        began = time.monotonic()
        subprocess.run(command, cwd=bench.folder, capture_output=True, check=False)
        return time.monotonic() - began

    def import_time(front: list[str]) -> float:
        timed = "import time; t = time.time(); import numpy, asyncio; print(time.time() - t)"
        return 1000 * float(bench.output(*front, "/usr/bin/python3", "-c", timed))

    long, deep = [*SCRIPT, "5"], [*SCRIPT, "5", "50"]
    yield Figure("Pure Python", bench.slowdown(EAVES, long), "%", 1.5)
    yield Figure("The same, 50 functions deep", bench.slowdown(EAVES, deep), "%", 1.5)
    # It stops the program for each sample, so the two cannot take turns.
    spied = [100 * (seconds(*PY_SPY, *long) / seconds(*long) - 1) for _ in range(bench.pairs)]
    yield Figure("Pure Python, under py-spy --native", estimate(spied), "%", None)
    yield Figure(
        "Importing numpy and asyncio", bench.difference(import_time, 3 * bench.pairs), "ms", None
    )

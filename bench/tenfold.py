"""Whether eaves's time and memory grow any faster than the job does."""

import os
import subprocess
import time
from collections.abc import Iterator

from common import MPIRUN, ROOT, Bench, Figure
from measure import estimate

PLENTY = [*MPIRUN, "/usr/bin/python3", f"{ROOT}/bench/plenty.py"]
USUAL = {
    "locks": (["./crowd"], 9000),
    "files": ([*PLENTY, "files"], 5000),
    "communicators": ([*PLENTY, "communicators"], 1000),
    "messages": ([*PLENTY, "messages"], 200_000),
    "Python functions": ([*PLENTY, "functions"], 1000),
    "seconds": ([*PLENTY, "seconds"], 1),
}


def cost_of(bench: Bench, command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak memory of its largest process, which may be the merge."""
    began = time.monotonic()
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=bench.folder, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.monotonic() - began, usage.ru_maxrss


def growth(bench: Bench, name: str, command: list[str], count: int) -> Iterator[Figure]:
    memory: list[float] = []

    def sample() -> float:
        small, large, plain_small, plain_large = (
            cost_of(bench, [*front, *command, str(size)])
            for front in (["eaves", "run", "--"], [])
            for size in (count, 10 * count)
        )
        memory.append(large[1] / small[1])
        return large[0] / small[0] / (plain_large[0] / plain_small[0])

    yield bench.figure(f"10 times the {name}: time, over the job's growth", sample, "x", 1)
    yield Figure("  memory", estimate(memory), "x", 10)


def tenfold(bench: Bench) -> Iterator[Figure]:
    for name, (command, count) in USUAL.items():
        yield from growth(bench, name, command, count)

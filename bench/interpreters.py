"""What it costs to see Python's functions."""

from collections.abc import Iterator

from common import EAVES, ROOT, Bench, Figure

SCRIPT = ["/usr/bin/python3", f"{ROOT}/bench/interpreted.py"]


def interpreters(bench: Bench) -> Iterator[Figure]:
    def import_time(front: list[str]) -> float:
        timed = "import time; t = time.time(); import numpy, asyncio; print(time.time() - t)"
        return 1000 * float(bench.output(*front, "/usr/bin/python3", "-c", timed))

    yield bench.slowdown("Pure Python", EAVES, [*SCRIPT, "5"], 1.5)
    yield bench.slowdown("The same, 50 functions deep", EAVES, [*SCRIPT, "5", "50"], 1.5)
    yield bench.difference("Importing numpy and asyncio", import_time, "ms", None)

"""Whether eaves's time and memory grow any faster than the job does."""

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
    seconds = bench.seconds("time", "--format", "%M", "--output", "peak", *command)
    return seconds, float((bench.folder / "peak").read_text())


def growth(bench: Bench, name: str, command: list[str], count: int) -> Iterator[Figure]:
    """Each figure is that of the larger job, over that of the usual one."""
    memory: list[float] = []

    def sample() -> float:
        small, large, plain_small, plain_large = (
            cost_of(bench, [*front, *command, str(size)])
            for front in (["eaves", "run", "--"], [])
            for size in (count, 10 * count)
        )
        memory.append(large[1] / small[1])
        return large[0] / small[0] / (plain_large[0] / plain_small[0])

    yield bench.figure(f"10x the {name}: slowdown", sample, "x", 1)
    yield Figure("  peak memory", estimate(memory), "x", 10)


def tenfold(bench: Bench) -> Iterator[Figure]:
    for name, (command, count) in USUAL.items():
        yield from growth(bench, name, command, count)

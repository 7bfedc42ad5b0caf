"""eaves beside other profilers, each on the job that it is for."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import MPIRUN, ROOT, Bench, Figure
from interpreters import SCRIPT
from measure import estimate

PERF = ["perf", "record", "--quiet", "--call-graph", "dwarf", "--output", "perf.data"]
PY_SPY = [str(Path(sys.executable).with_name("py-spy")), "record", "--native", "--rate", "250"]
ALLOCATING = ["env", "PYTHONMALLOC=malloc", *SCRIPT]
READING = ["sh", "-c", "for i in 1 2 3 4 5 6 7 8; do grep -rc eaves /usr/include; done; true"]


def seconds(bench: Bench, command: list[str], product: str) -> float:
    """Judged by what it leaves, since py-spy may fail as it reaps a program that has ended well."""
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        began = time.monotonic()
        finished = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        taken = time.monotonic() - began
        if not any(Path(folder).glob(product)) if product else finished.returncode:
            raise RuntimeError(f"{command} failed:\n{finished.stderr!r}")
    return taken


def beside(
    bench: Bench, name: str, job: list[str], theirs: list[str], product: str
) -> Iterator[Figure]:
    """Some stop the program themselves, so the runs follow each other and take no turns."""
    runs = [(job, ""), (["eaves", "run", "--", *job], "*.eaves"), (theirs, product)]
    times: list[list[float]] = []

    def sample() -> float:
        times.append([seconds(bench, *run) for run in runs])
        return times[-1][1] / times[-1][2]

    yield bench.figure(f"eaves over {name}", sample, "x", 1)
    for column, who in enumerate(["eaves", "the peer"], 1):
        ratios = [each[column] / each[0] for each in times]
        yield Figure(f"  {who}, over the plain job", estimate(ratios), "x", None)


def peers(bench: Bench) -> Iterator[Figure]:
    lammps = bench.lasting("LAMMPS", 5)
    lammps[lammps.index("argon.lmp")] = f"{ROOT}/tests/inputs/argon.lmp"
    traced = [*MPIRUN, "eztrace", "-t", "openmpi", *lammps[len(MPIRUN) :]]
    python, tracked = [*SCRIPT, "5"], [*ALLOCATING[:2], "heaptrack", *ALLOCATING[2:]]
    yield from beside(bench, "perf record", lammps, [*PERF, *lammps], "perf.data")
    yield from beside(bench, "EZTrace", lammps, traced, "lmp_trace")
    yield from beside(bench, "heaptrack", ALLOCATING, tracked, "heaptrack.*")
    yield from beside(bench, "py-spy", python, [*PY_SPY, "-o", "spied", "--", *python], "spied")
    yield from beside(bench, "strace -c", READING, ["strace", "-fco", "calls", *READING], "calls")

"""What counting costs."""

import re
import sys
from collections.abc import Iterator

from common import EAVES, GROMACS, LAMMPS, MPIRUN, ROOT, Bench, Figure
from measure import estimate

COUNT = ["eaves", "run", "--quiet", "--count", "--"]
VALGRIND = ["valgrind", "--quiet", "--tool=none", "--trace-children=yes"]
DGEMM = "import numpy\na = numpy.ones((2500, 2500))\nfor _ in range(16): a @ a"


def compile_loops(bench: Bench) -> None:
    source = f"{ROOT}/bench/loops.c"
    wide = ["-O3", "-march=native", "-mprefer-vector-width=512"]
    bench.output("gcc", "-g", *wide, source, "-o", "wide")
    bench.output("gcc", "-O2", source, "-o", "usual")
    bench.output("gcc", "-O1", source, "-o", "plain")


def counting(bench: Bench) -> Iterator[Figure]:
    compile_loops(bench)
    cases = {
        "triad in L1": (["./wide", "l1", "25000000"], 1.05),
        "Jacobi": (["./wide", "jacobi", "60000"], 1.05),
        "dgemm": (["/usr/bin/python3", "-c", DGEMM], 1.05),
        "LAMMPS": ([*LAMMPS, "-var", "steps", "600"], 1.05),
        "GROMACS": ([*GROMACS, "-nsteps", "1500"], 1.05),
        "Fibonacci, -O2": (["./usual", "fibonacci", "43"], 1.15),
        "Fibonacci, -O1": (["./plain", "fibonacci", "41"], 1.15),
        "pure Python": (["/usr/bin/python3", f"{ROOT}/bench/interpreted.py"], 1.4),
    }
    for name, (command, target) in cases.items():
        yield bench.times(f"Counted: {name}", COUNT, command, target)
    # It cannot run AVX-512.
    for name, size in {"jacobi": "6000", "fibonacci": "40"}.items():
        yield bench.times(f"valgrind: {name}", VALGRIND, ["./usual", name, size], None)


def fixed_costs(bench: Bench) -> Iterator[Figure]:
    script = """import os, sys, time
began = time.monotonic()
usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2]
sys.stdout.write(f"@ {time.monotonic() - began} {usage.ru_maxrss * 1024 / 1e6}\\n")"""

    def cost(front: list[str], command: list[str]) -> list[float]:
        rank = [sys.executable, "-c", script, *command[len(MPIRUN) :]]
        found = re.findall(r"@ (\S+) (\S+)", bench.output(*front, *MPIRUN, *rank))
        return [max(float(row[column]) for row in found) for column in range(2)]

    shortest = {
        "LAMMPS": [*MPIRUN, "lmp", "-in", "argon.lmp", "-var", "cells", "6", "-var", "steps", "1"],
        "GROMACS": [*GROMACS, "-nsteps", "1"],
    }
    for name, command in shortest.items():
        pairs = [(cost(EAVES, command), cost(COUNT, command)) for _ in range(bench.pairs)]
        for column, (unit, target) in enumerate({"s": 0.2, "MB": 100}.items()):
            added = estimate([counted[column] - native[column] for native, counted in pairs])
            yield Figure(f"Counting a rank of {name}", added, unit, target)

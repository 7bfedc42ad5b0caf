"""What counting costs, and whether the roofs are as high as they should be."""

import json
import re
import sys
import time
from collections.abc import Iterator

from common import EAVES, GROMACS, LAMMPS, MPIRUN, ROOT, Bench, Figure
from measure import estimate

COUNT = ["eaves", "run", "--quiet", "--count", "--"]
VALGRIND = ["valgrind", "--quiet", "--tool=none", "--trace-children=yes"]
DGEMM = "import numpy\na = numpy.ones((2500, 2500))\nfor _ in range(16): a @ a"
# For each roof, likwid-bench's kernels without their instruction set, and the bytes for a thread.
PEERS = {
    "dp_fma": (["peakflops_{}_fma"], 16_000),
    "sp_fma": (["peakflops_sp_{}_fma"], 16_000),
    "dp_vector": (["peakflops_{}"], 16_000),
    "l1": (["load_{}", "daxpy_{}_fma"], 24_000),
    "l2": (["load_{}", "daxpy_{}_fma"], 400_000),
    "l3": (["load_{}", "update_{}"], 6_000_000),
    "dram": (["load_{}", "update_{}"], 400_000_000),
}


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


def likwid(bench: Bench, kernel: str, size: int, threads: int) -> float:
    """About a tenth of a second of it."""
    work = ["-W", f"N:{size * threads // 1000}kB:{threads}"]
    rounds = max(3, int(2e9 / size / (1 if size < 1e6 else 2)))
    output = bench.output("likwid-bench", "-t", kernel, *work, "-i", str(rounds))
    (rate,) = re.findall(rf"{'MFlops' if 'peak' in kernel else 'MByte'}/s:\s+(\S+)", output)
    return float(rate) * 1e6


def roofs(bench: Bench) -> Iterator[Figure]:
    compile_loops(bench)
    seconds: list[float] = []
    peers: dict[str, list[float]] = {}
    for _ in range(6):
        began = time.monotonic()
        machine = json.loads(bench.output("eaves", "machine", "--measure", "--format", "json"))
        seconds.append(time.monotonic() - began)
        suffix = {"avx512": "avx512", "avx2": "avx"}[machine["instruction_set"]]
        for roof in (roof for roof in machine["roofs"] if roof["name"] in PEERS):
            kernels, size = PEERS[roof["name"]]
            best = max(likwid(bench, k.format(suffix), size, roof["threads"]) for k in kernels)
            name = f"likwid-bench over {roof['name']} on {roof['threads']}"
            peers.setdefault(name, []).append(best / roof["per_s"])
    yield Figure("eaves machine", estimate(seconds), "s", 10)
    for name, ratios in peers.items():
        yield Figure(name, estimate(ratios), "x", 1 / 0.97)
    for level, repeats in {"l1": "5000000", "dram": "20"}.items():
        shares = [share_of_roof(bench, level, repeats) for _ in range(6)]
        yield Figure(f"A triad in {level}, over that roof", estimate(shares), "x", 1)


def share_of_roof(bench: Bench, level: str, repeats: str) -> float:
    bench.output("eaves", "roofline", "--input", "/dev/null", "./wide", level, repeats)
    report = json.loads(bench.output("eaves", "report", "profile", "--format", "json"))
    triad = next(row for row in report["roofline"] if row["name"].startswith("triad: loop"))
    roof = next(roof for roof in report["machine"]["roofs"] if roof["name"] == level)
    return float(triad["gbytes_per_s"] * 1e9 / roof["per_s"])

"""Whether the advice pays as it says, and what it costs."""

import gzip
import json
import re
import shutil
import sys
from collections.abc import Iterator
from typing import Any

from common import GROMACS, LAMMPS, MPIRUN, ROOT, Bench, Figure
from measure import estimate

ANALYSE = ["eaves", "run", "--quiet", "--analyse-rank", "0", "--"]
CORPUS = f"{ROOT}/tests/programs/advice.c"
BUILD = ["gcc", "-O2", "-g", "-mavx2", "-mfma", CORPUS, "-lm"]
# The verdict that -DADVISED applies to each kernel.
APPLIED = dict.fromkeys(
    [
        "axpy",
        "may_alias",
        "dot",
        "largest",
        "polynomial",
        "reads_ahead",
        "far_recurrence",
        "whole_numbers",
    ],
    "vectorize",
) | {"rows": "thread", "columns": "thread", "across": "improve_locality"}
REMARK_BYTES = 100e6


def advise(bench: Bench, *command: str) -> Any:
    bench.output("eaves", "advise", "--input", "/dev/null", *command)
    return json.loads(bench.output("eaves", "report", "profile", "--format", "json"))


def seconds_of(bench: Bench, program: str, name: str) -> float:
    output = bench.output("env", "-u", "OMP_NUM_THREADS", program, "2", name)
    return float(output.split()[1])


def gains(bench: Bench) -> Iterator[Figure]:
    bench.output(*BUILD, "-fno-tree-vectorize", "-o", "plain")
    bench.output(*BUILD, "-fno-tree-vectorize", "-DADVISED", "-fopenmp", "-o", "advised")
    rows = advise(bench, "./plain", "4", *APPLIED)["advice"]
    outside, errors = 0, []
    for name, verdict in APPLIED.items():
        found = [row for row in rows if (row["function"], row["verdict"]) == (name, verdict)]
        told, low, high = (
            found[0][f"speedup{end}"] if found else 1 for end in ["", "_low", "_high"]
        )
        gain = estimate(
            [
                seconds_of(bench, "./plain", name) / seconds_of(bench, "./advised", name)
                for _ in range(bench.pairs)
            ]
        )
        outside += not low <= gain.value <= high
        errors.append(max(told / gain.value, gain.value / told))
        yield Figure(f"{name}, told {told:.1f}", gain, "x", None)
    yield Figure("Error of the estimate", estimate(errors), "x", 1.3)
    yield Figure("Gains outside their range", estimate([outside]), "", 0.2 * len(APPLIED))


def peak_megabytes(bench: Bench, front: list[str], command: list[str]) -> float:
    script = """import os, sys
usage = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2]
sys.stdout.write(f"@ {usage.ru_maxrss * 1024 / 1e6}\\n")"""
    output = bench.output(*front, *MPIRUN, sys.executable, "-c", script, *command[len(MPIRUN) :])
    return max(map(float, re.findall(r"@ (\S+)", output)))


def analysing(bench: Bench) -> Iterator[Figure]:
    bench.size_hpcc()
    cases = {
        "LAMMPS": ([*LAMMPS, "-var", "steps", "400"], 1.5),
        "GROMACS": ([*GROMACS, "-nsteps", "1500"], 2.0),
        "HPCC": ([*MPIRUN, "hpcc"], 2.0),
    }
    for name, (command, target) in cases.items():
        yield bench.times(f"Analysed: {name}", ANALYSE, command, target)
    longer = {"LAMMPS, 10 times as long": ([*LAMMPS, "-var", "steps", "4000"], 0.0)}
    for name, (command, _) in (cases | longer).items():
        added = peak_megabytes(bench, ANALYSE, command) - peak_megabytes(bench, [], command)
        yield Figure(name, estimate([added]), "MB", 256)


def remarks(bench: Bench) -> Iterator[Figure]:
    """Copies of the records of a file with hot loops, so that all of them must be parsed."""
    for compiler, ending in {"gcc": "*.json.gz", "clang": "*.yaml"}.items():
        bench.output(
            compiler, *BUILD[1:], "-w", "-O3", "-fsave-optimization-record", "-o", "advice"
        )
        advise(bench, "./advice", "1", "dot", "recurrence")
        (record,) = bench.folder.glob(ending)
        text = gzip.decompress(record.read_bytes()) if compiler == "gcc" else record.read_bytes()
        folder = bench.folder / compiler
        folder.mkdir()
        copies = round(REMARK_BYTES / len(text) + 0.5)
        for copy in range(copies):
            shutil.copy(record, folder / f"{copy}-{record.name}")
        seconds = []
        for _ in range(6):
            taken = bench.seconds("eaves", "join", "profile", "--remarks", compiler, "-o", "joined")
            seconds.append(taken * REMARK_BYTES / (copies * len(text)))
        yield Figure(f"100 MB of {compiler}'s remarks", estimate(seconds), "s", 5)

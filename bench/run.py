"""Measures what eaves costs, against its targets. docs/performance.md explains the methods."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from advice import analysing, gains, remarks
from annotated import annotated
from common import EAVES, GROMACS, LAMMPS, MPIRUN, ROOT, Bench, Figure
from counting import counting, fixed_costs, roofs
from gpus import gpus
from interpreters import interpreters
from jobs import jobs
from measure import Estimate, estimate
from messages import messages
from pages import pages
from planted_gains import planted_gains
from rates import one_run, whole_commands
from scale import scale
from timers import timers

TARGET_CLOCK_NS = 27  # what clock_gettime takes on the machine for which the targets were set
OPENMP_TARGETS = {"region": 120, "barrier": 40, "task": 80}
CROWD = 50_000


def calls(bench: Bench) -> Iterator[Figure]:
    for case, target in OPENMP_TARGETS.items():
        yield Figure(f"libgomp {case}", bench.added(case), "ns", target)


def causes(bench: Bench) -> Iterator[Figure]:
    def megabytes(front: list[str]) -> float:
        return float(bench.output(*front, "./crowd", str(CROWD)))

    yield Figure("A free mutex, lock and unlock", bench.added("mutex"), "ns", 5)
    yield Figure("read", bench.added("read"), "ns", 60)
    yield Figure("write", bench.added("write"), "ns", 60)
    yield Figure("malloc, which is not wrapped", bench.added("malloc"), "ns", 1)
    yield Figure(f"{CROWD:,} files and locks, memory", bench.difference(megabytes, 6), "MB", 5)


def ompt(bench: Bench) -> Iterator[Figure]:
    for case, target in OPENMP_TARGETS.items():

        def measure(front: list[str], case: str = case) -> float:
            return float(bench.output(*front, "./constructs", case))

        yield Figure(f"OMPT {case}", bench.difference(measure, 5 * bench.pairs), "ns", target)


def regions(bench: Bench) -> Iterator[Figure]:
    def each_run(case: str, front: list[str] = EAVES) -> list[list[float]]:
        runs = [bench.output(*front, "./regions", case) for _ in range(bench.pairs)]
        return [[float(word) for word in run.split()] for run in runs]

    def first(case: str, front: list[str] = EAVES) -> Estimate:
        return estimate([run[0] for run in each_run(case, front)])

    many = each_run("many")
    yield Figure("Region pair, by handle", first("handle"), "ns", 45)
    yield Figure("Region pair, by name", first("name"), "ns", 60)
    yield Figure("The same, with 100 open", first("nested"), "x", 1.5)
    yield Figure("Region pair, outside eaves run", first("name", []), "ns", 3)
    yield Figure("100,000 regions, per visit", estimate([run[0] for run in many]), "x", 2)
    yield Figure("100,000 regions, memory", estimate([run[1] for run in many]), "MB", 100)


def footprint(bench: Bench) -> Iterator[Figure]:
    def milliseconds_per_process(front: list[str]) -> float:
        loop = (
            "for _ in range(50): os.waitpid(os.posix_spawn('/bin/true', ['true'], os.environ), 0)"
        )
        script = f"import os, time\nt = time.monotonic()\n{loop}\nprint(time.monotonic() - t)"
        return float(bench.output(*front, sys.executable, "-c", script)) / 50 * 1000

    def megabytes_per_rank(front: list[str]) -> float:
        script = """import os, resource, sys
os.spawnvp(os.P_WAIT, "lmp", ["lmp", "-screen", "none", *sys.argv[1:]])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
        arguments = [*LAMMPS[len(MPIRUN) + 1 :], "-var", "steps", "100"]
        peaks = bench.output(*front, *MPIRUN, sys.executable, "-c", script, *arguments).split()
        return max(map(float, peaks)) * 1024 / 1e6

    def milliseconds_per_job(front: list[str]) -> float:
        script = ["sh", "-c", '"$@" >&2; date +%s.%N', "sh"]
        began = time.time()
        return 1000 * (float(bench.output(*front, *script, *MPIRUN, "true")) - began)

    yield Figure(
        "Start-up of a job", bench.difference(milliseconds_per_job, 3 * bench.pairs), "ms", None
    )
    yield Figure(
        "Start-up per process", bench.difference(milliseconds_per_process, bench.pairs), "ms", 5
    )
    yield Figure(
        "Resident memory per LAMMPS rank",
        bench.difference(megabytes_per_rank, bench.pairs),
        "MB",
        5,
    )


def results(bench: Bench) -> Iterator[Figure]:
    def seconds_to_summary() -> float:
        script = ["sh", "-c", '"$@" >&2; date +%s.%N', "sh"]
        ended = float(bench.output("eaves", "run", "--", *script, *GROMACS))
        return time.time() - ended

    def size(steps: int) -> int:
        bench.output(*EAVES, *LAMMPS, "-var", "steps", str(steps))
        return (bench.folder / "profile.eaves").stat().st_size

    yield Figure(
        "Exit to summary, GROMACS", estimate([seconds_to_summary() for _ in range(6)]), "s", 2
    )
    yield Figure("Result size, run 10 times longer", estimate([size(3000) / size(300)]), "x", 2)


def applications(bench: Bench) -> Iterator[Figure]:
    lammps = [*LAMMPS, "-var", "steps", "600"]
    gromacs = [*GROMACS, "-nsteps", "1000"]
    seldom = ["eaves", "run", "--quiet", "--rate", "50", "--"]
    stencil = [*MPIRUN, "/usr/bin/python3", "stencil.py", "3000"]
    yield Figure("Whole run, LAMMPS", bench.slowdown(EAVES, lammps), "%", 1)
    yield Figure("Whole run, GROMACS", bench.slowdown(EAVES, gromacs), "%", 1)
    yield Figure("The same at --rate 50", bench.slowdown(seldom, gromacs), "%", None)
    yield Figure("Whole run, mpi4py stencil", bench.slowdown(EAVES, stencil), "%", 3)
    yield Figure("Control: LAMMPS against itself", bench.slowdown([], lammps), "%", None)


GROUPS = {
    group.__name__: group
    for group in (
        messages,
        calls,
        causes,
        planted_gains,
        ompt,
        regions,
        annotated,
        interpreters,
        timers,
        footprint,
        results,
        applications,
        counting,
        fixed_costs,
        roofs,
        one_run,
        whole_commands,
        pages,
        gpus,
        gains,
        analysing,
        remarks,
        scale,
        jobs,
    )
}


def verdict(figure: Figure) -> str:
    if figure.target is None:
        return ""
    if figure.found.high <= figure.target:
        return "met"
    return "MISSED" if figure.found.low > figure.target else "unproven"


def show(figure: Figure, clock_ns: float) -> None:
    found = figure.found
    reads = found.value / clock_ns if figure.unit == "ns" else 0
    interval = f"[{found.low:.2f}, {found.high:.2f}]" if found.low != found.high else ""
    in_reads = f"{reads:.3g} reads" if reads else ""
    best = f"best {found.best:.1f}" if figure.unit == "ns" else ""
    value = f"{found.value:8.2f} {figure.unit:2}"
    target = f"{figure.target:.3g}" if figure.target is not None else ""
    if figure.target and figure.unit == "ns":
        target += f" ({figure.target / TARGET_CLOCK_NS:.2g} reads)"
    spread = f"{interval:19}{best:11}{in_reads:>14}"
    print(f"{figure.name:34}{value} {spread}  {verdict(figure):9}{target}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--pairs", type=int, default=11, help="runs for each figure; at least 6")
    parser.add_argument("--only", choices=GROUPS, action="append")
    options = parser.parse_args()
    if options.pairs < 6:
        parser.error("a 95% interval needs at least 6 pairs")
    os.environ["PATH"] = f"{options.build.resolve()}/bin:{os.environ['PATH']}"
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "GMX_MAXBACKUP": "-1"}
    os.environ["OCL_ICD_VENDORS"] = "/nonexistent"  # or each rank loads PoCL
    has_missed = False
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        bench = Bench(Path(folder), options.pairs)
        bench.prepare()
        clock_ns = estimate([plain for plain, _ in bench.batches("clock")]).value
        print(f"clock_gettime takes {clock_ns:.1f} ns. Added cost: median [95% interval]; target.")
        for name in options.only or GROUPS:
            for figure in GROUPS[name](bench):
                show(figure, clock_ns)
                has_missed |= verdict(figure).startswith("MISSED")
    return int(has_missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure}\n{failure.stderr}")

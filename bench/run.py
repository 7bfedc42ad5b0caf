"""Measures what eaves costs, against its targets. docs/performance.md explains the methods."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from advice import analysing, gains, remarks
from annotated import annotated
from common import APPLICATIONS, EAVES, GROMACS, LAMMPS, MPIRUN, ROOT, Bench, Figure
from counting import counting, fixed_costs
from gpus import gpus
from interpreters import interpreters
from jobs import jobs
from measure import FEWEST_SAMPLES, estimate
from messages import messages
from pages import pages
from peers import peers
from planted_gains import planted_gains
from rates import one_run, whole_commands
from roofs import first_use, roofs
from scale import scale
from tenfold import tenfold
from timers import timers

TARGET_CLOCK_NS = 27  # what clock_gettime takes on the machine for which the targets were set
OPENMP_TARGETS = {"region": 120, "barrier": 40, "task": 80}
CAUSES = {
    "mutex": ("A free mutex, lock and unlock", 5),
    "read": ("read", 60),
    "write": ("write", 60),
    "malloc": ("malloc, which is not wrapped", 1),
}
CROWD = 50_000


def calls(bench: Bench) -> Iterator[Figure]:
    for case, target in OPENMP_TARGETS.items():
        yield bench.figure(f"libgomp {case}", partial(bench.added, case), "ns", target)


def causes(bench: Bench) -> Iterator[Figure]:
    def megabytes(front: list[str]) -> float:
        return float(bench.output(*front, "./crowd", str(CROWD)))

    for case, (name, target) in CAUSES.items():
        yield bench.figure(name, partial(bench.added, case), "ns", target)
    yield bench.difference(f"{CROWD:,} files and locks, memory", megabytes, "MB", 5)


def ompt(bench: Bench) -> Iterator[Figure]:
    """A runtime does more for any tool, and no tool can spare that."""

    def over(case: str, front: list[str], base: list[str]) -> float:
        ours, theirs = (float(bench.output(*each, "./constructs", case)) for each in (front, base))
        return ours - theirs

    bench.output("clang", "-O2", "-shared", "-fPIC", f"{ROOT}/bench/empty_tool.c", "-o", "empty.so")
    empty = ["env", "OMP_TOOL_LIBRARIES=./empty.so"]
    yield bench.figure("OMPT region, an empty tool", partial(over, "region", empty, []), "ns")
    for case, target in OPENMP_TARGETS.items():
        name, base = ("region, above that", empty) if case == "region" else (case, [])
        yield bench.figure(f"OMPT {name}", partial(over, case, EAVES, base), "ns", target)


def regions(bench: Bench) -> Iterator[Figure]:
    def sample(case: str, column: int = 0, front: list[str] = EAVES) -> Callable[[], float]:
        return lambda: float(bench.output(*front, "./regions", case).split()[column])

    yield bench.figure("Region pair, by handle", sample("handle"), "ns", 45)
    yield bench.figure("Region pair, by name", sample("name"), "ns", 60)
    yield bench.figure("The same, with 100 open", sample("nested"), "x", 1.5)
    yield bench.figure("Region pair, outside eaves run", sample("name", front=[]), "ns", 3)
    yield bench.figure("100,000 regions, per visit", sample("many"), "x", 2)
    yield bench.figure("100,000 regions, memory", sample("many", 1), "MB", 100)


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

    yield bench.difference("Start-up of a job", milliseconds_per_job, "ms", None)
    yield bench.difference("Start-up per process", milliseconds_per_process, "ms", 5)
    yield bench.difference("Resident memory per LAMMPS rank", megabytes_per_rank, "MB", 5)


def results(bench: Bench) -> Iterator[Figure]:
    def seconds_to_summary() -> float:
        script = ["sh", "-c", '"$@" >&2; date +%s.%N', "sh"]
        ended = float(bench.output("eaves", "run", "--", *script, *GROMACS))
        return time.time() - ended

    def size(steps: int) -> int:
        bench.output(*EAVES, *LAMMPS, "-var", "steps", str(steps))
        return (bench.folder / "profile.eaves").stat().st_size

    yield bench.figure("Exit to summary, GROMACS", seconds_to_summary, "s", 2)
    yield Figure("Result size, run 10 times longer", estimate([size(3000) / size(300)]), "x", 2)


def whole_runs(bench: Bench, seconds: int, target: float) -> Iterator[Figure]:
    for name in APPLICATIONS:
        yield bench.slowdown(f"{seconds} s of {name}", EAVES, bench.lasting(name, seconds), target)


def short_runs(bench: Bench) -> Iterator[Figure]:
    yield from whole_runs(bench, 5, 1)
    yield bench.slowdown("Control: LAMMPS against itself", [], bench.lasting("LAMMPS", 5), None)


def long_runs(bench: Bench) -> Iterator[Figure]:
    yield from whole_runs(bench, 60, 0.5)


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
        short_runs,
        long_runs,
        peers,
        counting,
        fixed_costs,
        roofs,
        first_use,
        one_run,
        whole_commands,
        pages,
        gpus,
        gains,
        analysing,
        remarks,
        tenfold,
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
    spread = f"{interval:19}{f'of {found.count}':8}{best:11}{in_reads:>14}"
    print(f"{figure.name:34}{value} {spread}  {verdict(figure):9}{target}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--pairs", type=int, default=11, help="runs that each figure starts with")
    parser.add_argument("--minutes", type=float, default=20, help="the most for one figure")
    parser.add_argument("--only", choices=GROUPS, action="append")
    options = parser.parse_args()
    if options.pairs < FEWEST_SAMPLES:
        parser.error(f"a 95% interval needs at least {FEWEST_SAMPLES} pairs")
    os.environ["PATH"] = f"{options.build.resolve()}/bin:{os.environ['PATH']}"
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "GMX_MAXBACKUP": "-1"}
    os.environ["OCL_ICD_VENDORS"] = "/nonexistent"  # or each rank loads PoCL
    has_missed = False
    folder = os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="eaves-bench-")
    bench = Bench(Path(folder), options.pairs, 60 * options.minutes)
    bench.prepare()
    clock_ns = estimate([plain for plain, _ in bench.batches("clock")]).value
    print(f"clock_gettime takes {clock_ns:.1f} ns. Added cost: median [95% interval]; target.")
    for name in options.only or GROUPS:
        for figure in GROUPS[name](bench):
            show(figure, clock_ns)
            has_missed |= verdict(figure).startswith("MISSED")
    shutil.rmtree(folder)  # A failure leaves it, with the output of the job that failed.
    return int(has_missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure}\n{failure.stderr}")

"""What following and logging MPI calls costs, beside the last release and a tracer."""

import shutil
from collections.abc import Iterator
from functools import partial

from common import EAVES, LAMMPS, MPIRUN, ROOT, Bench, Figure
from measure import estimate

RELEASE = "fb2d3ce"
# For each case: its name, its ranks, and how much more than the release it may cost.
CASES = {
    "allreduce": ("MPI_Allreduce", "2", 15),
    "exchange": ("Irecv, Isend, Waitall", "1", 15),
    "probe": ("MPI_Iprobe", "1", 0),
    "test": ("MPI_Test", "1", 0),
}
# Each rank's segment is in /dev/shm until just after its program has ended.
LARGEST_SEGMENT = """"$@" >&2 &
while kill -0 $!; do du -k /dev/shm/eaves-*/segment-$!-*; sleep 0.1; done 2>/dev/null; true"""


def build_release(bench: Bench) -> str:
    source, build = ROOT / "build" / RELEASE, str(ROOT / "build" / RELEASE / "build")
    if not (source / "build/bin/eaves").exists():
        source.mkdir(parents=True, exist_ok=True)
        bench.output("git", "-C", str(ROOT), "archive", "-o", f"{source}.tar", RELEASE)
        bench.output("tar", "-C", str(source), "-xf", f"{source}.tar")
        bench.output("cmake", "-S", str(source), "-B", build, "-G", "Ninja")
        bench.output("cmake", "--build", build)
    return f"{build}/bin/eaves"


def traced(bench: Bench, launcher: list[str], case: str) -> float:
    cost = bench.added(case, [*launcher, "eztrace", "-t", "openmpi"])
    shutil.rmtree(bench.folder / "calls_trace")
    return cost


def log_megabytes(bench: Bench) -> float:
    """By how much a full log makes a rank's segment larger than the smallest log does."""

    def largest(*options: str) -> float:
        program = [*LAMMPS[len(MPIRUN) :], "-var", "steps", "12000"]
        program[program.index("cells") + 1] = "6"
        job = [*MPIRUN, "sh", "-c", LARGEST_SEGMENT, "sh", *program]
        sizes = bench.output("eaves", "run", "--quiet", *options, "--", *job).splitlines()
        return max(int(line.split()[0]) for line in sizes) * 1024 / 1e6

    return largest() - largest("--log-size", "12")


def messages(bench: Bench) -> Iterator[Figure]:
    release = [build_release(bench), *EAVES[1:]]

    def over_release(case: str, launcher: list[str]) -> float:
        return bench.added(case, [*EAVES, *launcher]) - bench.added(case, [*release, *launcher])

    for case, (name, ranks, target) in CASES.items():
        launcher = [*MPIRUN[:-1], ranks]
        yield bench.figure(name, partial(bench.added, case, [*EAVES, *launcher]), "ns")
        yield bench.figure(f"  over {RELEASE}", partial(over_release, case, launcher), "ns", target)
        yield bench.figure("  EZTrace", partial(traced, bench, launcher, case), "ns")
    yield Figure("A rank's full log", estimate([log_megabytes(bench)]), "MB", 4)

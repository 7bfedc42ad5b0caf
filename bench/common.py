"""What the groups of benchmarks share."""

import re
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Estimate, SlicedJob, decide, estimate, output_of, take_turns

ROOT = Path(__file__).resolve().parent.parent
EAVES = ["eaves", "run", "--quiet", "--"]
MPIRUN = ["mpirun.openmpi", "--oversubscribe", "-n", "2"]
LAMMPS = [*MPIRUN, "lmp", "-in", "argon.lmp", "-log", "none", "-var", "cells", "20"]
GROMACS = [*MPIRUN, "gmx_mpi", "mdrun", "-ntomp", "1", "-nb", "cpu", "-notunepme", "-reprod"]
STENCIL = [*MPIRUN, "/usr/bin/python3", "stencil.py"]
# Each is followed by its number of steps.
APPLICATIONS = {
    "LAMMPS": [*LAMMPS, "-var", "steps"],
    "GROMACS": [*GROMACS, "-nsteps"],
    "mpi4py stencil": STENCIL,
}


@dataclass
class Figure:
    name: str
    found: Estimate
    unit: str
    target: float | None


@dataclass
class Bench:
    folder: Path
    pairs: int
    row_seconds: float

    def figure(
        self, name: str, sample: Callable[[], float], unit: str, target: float | None = None
    ) -> Figure:
        return Figure(name, decide(sample, target, self.pairs, self.row_seconds), unit, target)

    def output(self, *command: str) -> str:
        return output_of(command, self.folder)

    def prepare(self) -> None:
        shutil.copytree(ROOT / "tests/inputs", self.folder, dirs_exist_ok=True)
        flags = ["-O2", "-fopenmp", f"-I{ROOT}/tests/programs"]
        self.output("mpicc.openmpi", *flags, f"{ROOT}/bench/calls.c", "-o", "calls")
        self.output("gcc", *flags, f"{ROOT}/bench/crowd.c", "-o", "crowd")
        self.output("clang", *flags, f"{ROOT}/bench/constructs.c", "-o", "constructs")
        prefix = self.output("eaves", "config", "--prefix").strip()
        library = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-leaves"]
        self.output("gcc", *flags, f"{ROOT}/bench/regions.c", "-o", "regions", *library)
        box = ["-box", "4", "4", "4"]
        self.output(
            "gmx", "solvate", "-cs", "spc216.gro", *box, "-o", "water.gro", "-p", "water.top"
        )
        self.output("gmx", "grompp", "-f", "water.mdp", "-c", "water.gro", "-p", "water.top")

    def size_hpcc(self) -> None:
        size = re.sub(r"(?m)^\d+( +size)$", r"3500\1", (self.folder / "hpcc.txt").read_text())
        (self.folder / "hpccinf.txt").write_text(size)

    def batches(self, case: str, front: list[str] = EAVES) -> list[tuple[float, float]]:
        lines = self.output(*front, "./calls", case).splitlines()
        return [(float(plain), float(wrapped)) for plain, wrapped in map(str.split, lines)]

    def added(self, case: str, front: list[str] = EAVES) -> float:
        """One value for a process, because placement moves the cost more than time does."""
        return estimate([wrapped - plain for plain, wrapped in self.batches(case, front)]).value

    def difference(
        self, name: str, measure: Callable[[list[str]], float], unit: str, target: float | None
    ) -> Figure:
        return self.figure(name, lambda: measure(EAVES) - measure([]), unit, target)

    def seconds(self, *command: str) -> float:
        began = time.monotonic()
        self.output(*command)
        return time.monotonic() - began

    def lasting(self, application: str, seconds: float) -> list[str]:
        """Its command, with the steps that take about so long on this machine."""
        command, steps = APPLICATIONS[application], 100
        idle = self.seconds(*command, "1")
        while (taken := self.seconds(*command, str(steps)) - idle) < 1:
            steps *= 3
        return [*command, str(round(steps * (seconds - idle) / taken))]

    def ratio(self, front: list[str], command: list[str], is_whole: bool = False) -> float:
        """The job's time under `front`, over its plain time. `is_whole` adds the summary."""
        plain, profiled = (SlicedJob(each, command, self.folder) for each in ([], front))
        take_turns([plain, profiled])
        return (profiled.seconds + is_whole * profiled.afterwards) / plain.seconds

    def times(
        self, name: str, front: list[str], command: list[str], target: float | None
    ) -> Figure:
        return self.figure(name, lambda: self.ratio(front, command), "x", target)

    def slowdown(
        self, name: str, front: list[str], command: list[str], target: float | None
    ) -> Figure:
        return self.figure(name, lambda: 100 * (self.ratio(front, command) - 1), "%", target)

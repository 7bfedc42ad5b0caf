"""What the groups of benchmarks share."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import Estimate, estimate, output_of, sliced_slowdown

ROOT = Path(__file__).resolve().parent.parent
EAVES = ["eaves", "run", "--quiet", "--"]
MPIRUN = ["mpirun.openmpi", "--oversubscribe", "-n", "2"]
LAMMPS = [*MPIRUN, "lmp", "-in", "argon.lmp", "-log", "none", "-var", "cells", "20"]
GROMACS = [*MPIRUN, "gmx_mpi", "mdrun", "-ntomp", "1", "-nb", "cpu", "-notunepme", "-reprod"]
GROMACS += ["-noconfout"]  # Two runs in one folder would race to rename their last checkpoints.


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

    def added_once(self, case: str, front: list[str] = EAVES) -> float:
        return estimate([wrapped - plain for plain, wrapped in self.batches(case, front)]).value

    def added(self, case: str) -> Estimate:
        """One value for each process, because placement moves the cost more than time does."""
        return estimate([self.added_once(case) for _ in range(self.pairs)])

    def difference(self, measure: Callable[[list[str]], float], pairs: int) -> Estimate:
        return estimate([measure(EAVES) - measure([]) for _ in range(pairs)])

    def slowdown(self, front: list[str], command: list[str]) -> Estimate:
        flips = [pair % 2 == 1 for pair in range(self.pairs)]
        return estimate([sliced_slowdown(front, command, self.folder, flip) for flip in flips])

"""The programs with a planted loss, for the tests and for `make bench`."""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "tests/programs/planted"
COMPILERS = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}


@dataclass
class Planted:
    source: Path
    kind: str
    function: str | None

    @property
    def has_ranks(self) -> bool:
        return "<mpi.h>" in self.source.read_text()

    @property
    def compiler(self) -> list[str]:
        name = "mpicc.mpich" if self.has_ranks else COMPILERS[self.source.suffix]
        has_teams = "#pragma omp" in self.source.read_text()
        return [name, "-fno-inline-functions", *(["-fopenmp"] if has_teams else [])]

    @property
    def launcher(self) -> list[str]:
        return ["mpirun.mpich", "-n", "2"] if self.has_ranks else []


def read_planted(source: Path) -> Planted:
    heading = re.match(r"\S+ (\w+) ?(\w+)?:", source.read_text())
    assert heading, source
    return Planted(source, heading[1], heading[2])


PLANTED = [read_planted(path) for path in sorted(FOLDER.iterdir()) if path.suffix in COMPILERS]

"""What only the newest MPIs have."""

import os
import re
from pathlib import Path

import pytest
from harness import MPIS, mpirun, total
from test_messages import assert_every_message_is_seen

STACKS = Path(os.environ["EAVES_BUILD"], "stacks")


@pytest.mark.parametrize("mpi", MPIS)
def test_the_stack_is_the_one_in_use(work, build, mpi):
    assert re.search(r"\b([5-9]|\d\d)\.\d+\.\d", work.run(f"mpirun.{mpi}", "--version").stdout)
    program = build("bindings.c", f"mpicc.{mpi}")
    assert f"{STACKS}/{mpi}/lib/libmpi.so" in work.run("ldd", program).stdout


def test_the_standard_abi(work, build):
    folder = STACKS / "mpich"
    flags = ["-DMPI_ABI", f"-I{folder}/include", f"-L{folder}/lib", f"-Wl,-rpath,{folder}/lib"]
    program = build("bindings.c", "gcc", *flags, "-lmpi_abi")
    _, report = work.profile(*mpirun("mpich", 2), program)
    assert not [text for text in report["warnings"] if "MPI" in text]
    expected = {"Send": 5600, "Bcast": 128, "Gatherv": 64, "Alltoallv": 128}
    assert {name: total(report["mpi"], "bytes", f"MPI_{name}") for name in expected} == expected
    _, report = work.profile(*mpirun("mpich", 2), program, "line")
    assert total(report["mpi"], "bytes", "MPI_Neighbor_alltoall") == 2 * 24
    program = build("messages.c", "gcc", "-w", *flags, "-lmpi_abi")
    assert_every_message_is_seen(work, "mpich", program)

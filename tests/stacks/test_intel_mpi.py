"""What only Intel's MPI has."""

import pytest
from harness import mpirun
from test_mpi import assert_wide_integers_are_read


def test_the_launcher_is_intels(work):
    assert "I_MPI_HYDRA_UUID=" in work.run(*mpirun("mpich", 1), "env").stdout


@pytest.mark.parametrize("preloads", [False, True], ids=["linked", "preloaded"])
def test_ilp64(work, build, preloads):
    program = build("wide_integers.F90", "mpifort.mpich", "-i8", "-ilp64", "-DELEMENT=MPI_INTEGER")
    assert_wide_integers_are_read(work, *mpirun("mpich", 2, *["-ilp64"] * preloads), program)

"""Real applications give the same numbers when they are counted."""

import json
import re

import pytest
from harness import named, needs_counting
from test_workloads import MPIRUN, prepare_water, thermodynamics

pytestmark = [needs_counting, pytest.mark.untimed]


@pytest.fixture
def inputs(inputs):
    inputs.environment["OMPI_MCA_mpi_yield_when_idle"] = "1"
    return inputs


def counted(work, *command, **options):
    finished = work.run("eaves", "run", "--count", "--", *command, **options)
    report = work.report()
    assert (report["run"]["complete"], report["run"]["counts_complete"]) == (True, True)
    return finished.stdout, report


def test_lammps(inputs):
    command = [*MPIRUN, "lmp", "-in", "argon.lmp", "-log", "none", "-var", "steps", 100]
    output, report = counted(inputs, *command)
    assert thermodynamics(output) == thermodynamics(inputs.run(*command).stdout)
    assert named(report["functions"], "LAMMPS_NS::PairLJCut::compute")["calls"] == 2 * 101


def test_gromacs_against_its_own_count(inputs):
    prepare_water(inputs)
    # It counts the pairs in its list before pruning, and picks its kernel by the CPU.
    inputs.environment |= {"GMX_DISABLE_DYNAMICPRUNING": "1", "GMX_NBNXN_EWALD_TABLE": "1"}
    command = [*MPIRUN, "gmx_mpi", "mdrun", "-ntomp", 1, "-nb", "cpu", "-notunepme", "-reprod"]
    inputs.run(*command, "-nsteps", 100, "-c", "plain.gro", "-g", "plain.log")
    _, report = counted(inputs, *command, "-nsteps", 100)
    assert (inputs / "confout.gro").read_text() == (inputs / "plain.gro").read_text()
    own = re.search(r"^ Total +([\d.]+) +100.0$", (inputs / "md.log").read_text(), re.M)
    assert report["run"]["flops"] == pytest.approx(float(own[1]) * 1e6, rel=0.03)


def test_mpi4py_stencil(inputs):
    command = [*MPIRUN, "/usr/bin/python3", "stencil.py", 50]
    outputs = [counted(inputs, *command)[0], inputs.run(*command).stdout]
    ours, plain = ([rank["heat"] for rank in json.loads(output)] for output in outputs)
    assert ours == plain


def test_hpcc(inputs):
    (inputs / "hpccinf.txt").write_text((inputs / "hpcc.txt").read_text().replace("1400", "500 "))
    counted(inputs, *MPIRUN, "hpcc")
    assert "Success=1" in (inputs / "hpccoutf.txt").read_text()

"""Debian's builds of real applications, against their own timers, with unchanged output."""

import json
import re
import shutil

import pytest
from harness import kinds, named

MPIRUN = ["mpirun.openmpi", "--oversubscribe", "-n", 2]


def thermodynamics(output):
    return re.search(r"^ *Step .*?(?=^Loop time)", output, re.S | re.M)[0]


def sections(output):
    """LAMMPS's own table: the least, mean and most seconds of a rank, by section."""
    rows = re.findall(r"^(Pair|Neigh|Comm|Modify) *\|([^|]+)\|([^|]+)\|([^|]+)\|", output, re.M)
    return {name: [float(time) for time in times] for name, *times in rows}


def assert_agrees(report, sampled, timed):
    """Their timers count wall time, and samples CPU time. Most preemption is in the start-up."""
    preempted = sum(t["preempted_s"] for t in report["threads"] if t["role"] == "main")
    error = 0.06 * report["run"]["cpu_s"]
    assert timed - preempted - error < sampled < timed + error


def test_lammps_hotspots(inputs):
    command = [*MPIRUN, "lmp", "-in", "argon.lmp", "-log", "none", "-var", "steps", 800]
    finished, report = inputs.profile(*command)
    assert thermodynamics(finished.stdout) == thermodynamics(inputs.run(*command).stdout)
    own = sections(finished.stdout)
    for section, name in {"Pair": "PairLJCut::compute", "Neigh": "Neighbor::build"}.items():
        function = named(report["functions"], f"LAMMPS_NS::{name}")
        assert_agrees(report, function["total_s"], 2 * own[section][1])
    assert report["functions"][0]["name"] == "LAMMPS_NS::PairLJCut::compute"


def test_lammps_with_a_starved_rank(inputs):
    variables = ["-var", "share", 0.5, "-var", "steps", 800]
    finished, report = inputs.profile(
        *MPIRUN, "lmp", "-in", "argon.lmp", "-log", "none", *variables
    )
    work = [times for name, times in sections(finished.stdout).items() if name != "Comm"]
    expected = sum(times[1] for times in work) / sum(times[2] for times in work)
    # LAMMPS counts packing as communication and leaves its set-up out; both are useful time here.
    assert report["regions"][0]["efficiency"]["mpi_load_balance"] == pytest.approx(
        expected, abs=0.05
    )
    assert kinds(report)[0] == "rank_imbalance"
    assert "rank 0" in report["findings"][0]["title"]
    assert report["findings"][0]["function"] == "LAMMPS_NS::PairLJCut::compute"


def test_lammps_without_a_launcher(inputs):
    script = (inputs / "argon.lmp").read_text().replace("processors 2 1 1", "")
    _, report = inputs.profile("lmp", "-log", "none", "-var", "steps", 50, stdin=script)
    assert (report["run"]["ranks"], report["run"]["complete"]) == (1, True)


def test_mpi4py_stencil(inputs):
    finished, report = inputs.profile(*MPIRUN, "/usr/bin/python3", "stencil.py", 600)
    plain = json.loads(inputs.run(*MPIRUN, "/usr/bin/python3", "stencil.py", 600).stdout)
    ranks = json.loads(finished.stdout)
    assert [rank["heat"] for rank in ranks] == [rank["heat"] for rank in plain]
    waits = sorted(rank["elapsed"] - rank["computing"] for rank in ranks)
    site = named(report["mpi"], "MPI_Sendrecv")
    assert site["max_s"] == pytest.approx(waits[1], abs=0.04 * ranks[0]["elapsed"])
    assert (site["calls"], site["bytes"]) == (1200, 1200 * 6400)
    assert "rank 1" in report["findings"][kinds(report).index("rank_imbalance")]["title"]


def prepare_water(inputs, side=3):
    box = ["-box", side, side, side]
    inputs.run("gmx", "solvate", "-cs", "spc216.gro", *box, "-o", "water.gro", "-p", "water.top")
    inputs.run("gmx", "grompp", "-f", "water.mdp", "-c", "water.gro", "-p", "water.top")


def test_gromacs(inputs):
    prepare_water(inputs, 5)  # A smaller box's steps, of about 2 ms, can keep step with the tick.
    command = [*MPIRUN, "gmx_mpi", "mdrun", "-ntomp", 1, "-nb", "cpu", "-notunepme", "-reprod"]
    command += ["-nsteps", 160]
    inputs.run(*command, "-c", "plain.gro", "-g", "plain.log")
    _, report = inputs.profile(*command)
    assert (inputs / "confout.gro").read_text() == (inputs / "plain.gro").read_text()
    force = re.search(r"^ Force +2 +1 +\d+ +([\d.]+)", (inputs / "md.log").read_text(), re.M)
    kernels = [row for row in report["functions"] if row["name"].startswith("nbnxm_kernel_")]
    assert_agrees(report, sum(row["self_s"] for row in kernels), 2 * float(force[1]))
    assert next(row for row in report["functions"] if row["kind"] == "code") is kernels[0]


def test_hpcc_has_a_row_for_each_function(inputs):
    shutil.move(inputs / "hpcc.txt", inputs / "hpccinf.txt")
    _, report = inputs.profile(*MPIRUN, "hpcc")
    assert "Success=1" in (inputs / "hpccoutf.txt").read_text()
    frames = inputs.run("readelf", "--debug-dump=frames", "/usr/bin/hpcc", check=False).stdout
    starts = {f"hpcc+0x{int(start, 16):x}" for start in re.findall(r" pc=([0-9a-f]+)\.\.", frames)}
    rows = {row["name"] for row in report["functions"] if row["name"].startswith("hpcc+")}
    assert 10 < len(rows) < 150
    assert rows <= starts
    (finding,) = (x for x in report["findings"] if x["kind"] == "communication")
    site = next(x for x in report["mpi"] if x["function"] == finding["function"])
    assert finding["evidence"].startswith(site["name"] + " here")

"""Exact counts and bytes in every binding, under both MPIs."""

import collections
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import MPIS, PROGRAMS, kinds, line_of, losses, mpirun, named, total

pytestmark = pytest.mark.untimed


def calls_in(report):
    calls = collections.Counter()
    for site in report["mpi"]:
        calls[site["name"].removeprefix("MPI_")] += site["calls"]
    return dict(calls)


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("binding", ["-DUSE_MPIF_H", "-DUSE_MPI", "-DUSE_F08"])
def test_fortran(work, build, mpi, binding):
    program = build("bindings.F90", f"mpifort.{mpi}", binding, "-fallow-argument-mismatch", "-w")
    finished, report = work.profile(*mpirun(mpi, 2), program)
    assert sorted(finished.stdout.splitlines()) == [
        "0 30 100 101 everyone",
        "1 30 100 100 everyone",
    ]
    twice = """Init Comm_rank Allreduce Get_address Type_create_hindexed Type_commit Irecv Isend
               Waitall Comm_set_name Comm_get_name Ibarrier Wait Finalize"""
    assert calls_in(report) == dict.fromkeys(twice.split(), 2) | {
        "Send": 1,
        "Recv": 1,
        "Barrier": 2000,
    }
    sizes = [
        total(report["mpi"], "bytes", f"MPI_{name}") for name in ("Allreduce", "Send", "Isend")
    ]
    assert sizes == [8, 4, 8]
    barrier = named(report["mpi"], "MPI_Barrier")
    assert (barrier["function"], barrier["line"]) == (
        "bindings",
        line_of("bindings.F90", "BARRIERS"),
    )


def assert_wide_integers_are_read(work, *job):
    finished, report = work.profile(*job)
    assert sorted(finished.stdout.split()) == ["4200", "4800"]
    elements = {"Alltoallv": 10, "Alltoallw": 10, "Allgatherv": 8, "Isend": 2000, "Irecv": 2000}
    elements |= {"Waitall": 1600, "Waitsome": 2400}
    assert {name: total(report["mpi"], "bytes", f"MPI_{name}") / 8 for name in elements} == elements
    assert set(calls_in(report)) == {*elements, "Init", "Comm_rank", "Finalize"}
    assert [(row["messages"], row["bytes"]) for row in report["messages"]] == [(400, 8000)] * 2
    assert "unknown" not in [row["kind"] for row in report["waits"]]
    assert not losses(report)


def test_fortran_with_wide_integers(work, build):
    binding = build("wide_binding.c", "mpicc.openmpi", "-shared", "-fPIC")
    flags = ["-fdefault-integer-8", "-fallow-argument-mismatch", "-w", "-DELEMENT=MPI_INTEGER8"]
    program = build("wide_integers.F90", "mpifort.openmpi", *flags, binding)
    assert_wide_integers_are_read(work, *mpirun("openmpi", 2), program)


def test_a_launcher_that_sets_its_own_preload(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    launcher = mpirun("mpich", 2, "-genv", "LD_PRELOAD", "libm.so.6")
    _, report = work.profile(*launcher, program, 0, 0, 0, 0)
    assert (calls_in(report)["Barrier"], losses(report)) == (10, [])


@pytest.mark.parametrize("mpi", MPIS)
def test_stop_without_finalize(work, build, mpi):
    program = build(
        "bindings.F90", f"mpifort.{mpi}", "-DUSE_MPI", "-fallow-argument-mismatch", "-w"
    )
    _, report = work.profile(*mpirun(mpi, 2), program, "stop", check=False)
    assert calls_in(report)["Barrier"] == 2000
    assert any("closed at exit" in warning for warning in report["warnings"])
    assert named(report["regions"], "Global")["efficiency"]["mpi_parallel"] is not None


@pytest.mark.parametrize("mpi", MPIS)
def test_c_calls_and_bytes(work, build, mpi):
    _, report = work.profile(*mpirun(mpi, 2), build("bindings.c", f"mpicc.{mpi}"))
    twice = """Init_thread Comm_rank Bcast Allgather Gatherv Alltoallv File_open File_write_at_all
               File_close Finalize"""
    types = dict.fromkeys(["Type_contiguous", "Type_commit", "Type_free"], 6)
    others = {"Send": 9, "Recv": 7, "Bcast": 8}
    assert calls_in(report) == dict.fromkeys(twice.split(), 2) | types | others
    sends = {site["line"]: site["bytes"] for site in report["mpi"] if site["name"] == "MPI_Send"}
    assert sends == {
        line_of("bindings.c", "SEVEN SENDS"): 5600,
        line_of("bindings.c", "NO PEER"): 0,
    }
    expected = {
        "Bcast": 128,
        "Allgather": 64,
        "Gatherv": 64,
        "Alltoallv": 128,
        "File_write_at_all": 160,
    }
    assert {name: total(report["mpi"], "bytes", f"MPI_{name}") for name in expected} == expected


@pytest.mark.parametrize("mpi", MPIS)
def test_thread_multiple(work, build, mpi):
    _, report = work.profile(*mpirun(mpi, 2), build("bindings.c", f"mpicc.{mpi}"), "threads")
    site = named(report["mpi"], "MPI_Sendrecv")
    assert (site["calls"], site["bytes"], site["function"]) == (300, 1200, "exchange")


@pytest.mark.parametrize("mpi", MPIS)
def test_nothing_is_sent_past_the_edge_of_a_grid(work, build, mpi):
    _, report = work.profile(*mpirun(mpi, 2), build("bindings.c", f"mpicc.{mpi}"), "line")
    assert total(report["mpi"], "bytes", "MPI_Neighbor_alltoall") == 2 * 24
    assert total(report["mpi"], "bytes", "MPI_Neighbor_allgather") == 2 * 16


def test_spawned_ranks_get_a_warning(work, build):
    _, report = work.profile(*mpirun("openmpi", 1), build("bindings.c", "mpicc.openmpi"), "spawn")
    assert calls_in(report)["Comm_disconnect"] == 2
    assert any("spawned" in warning for warning in report["warnings"])


def test_global_ends_with_the_last_session(work, build):
    _, report = work.profile(*mpirun("mpich", 2), build("bindings.c", "mpicc.mpich"), "session")
    assert 0.05 <= named(report["regions"], "Global")["elapsed_s"] < 0.9
    assert not losses(report)


def test_mpi4py(work):
    shutil.copy(PROGRAMS / "bindings.py", work.folder)
    finished, report = work.profile(*mpirun("openmpi", 2), "/usr/bin/python3", "bindings.py")
    assert finished.stdout == "30.0\n"
    assert calls_in(report)["Barrier"] == 2000
    assert total(report["mpi"], "bytes", "MPI_Allreduce") == 64
    assert report["run"]["ranks"] == 2


def test_ten_million_probes(work, build):
    _, report = work.profile(*mpirun("mpich", 2), build("bindings.c", "mpicc.mpich"), "probes")
    assert calls_in(report)["Iprobe"] == 20_000_000
    assert (work / "profile.eaves").stat().st_size < 300_000
    assert report["run"]["overhead_s"] > 0
    finding = report["findings"][kinds(report).index("communication")]
    assert "MPI_Iprobe" in finding["evidence"]


@pytest.mark.parametrize("mpi", MPIS)
def test_without_a_launcher(work, build, mpi):
    _, report = work.profile(build("imbalance.c", f"mpicc.{mpi}", "-DWITH_MPI"), 0, 0.01, 0, 0)
    assert (report["run"]["ranks"], report["run"]["complete"]) == (1, True)
    assert [process["name"] for process in report["ranks"] if process["rank"] == 0] == ["imbalance"]


@pytest.mark.parametrize("mpi", MPIS)
def test_only_one_rank_under_eaves(work, build, mpi):
    """eaves adds no collective, so the job ends; and it says what it lacks."""
    program = build("bindings.c", f"mpicc.{mpi}")
    finished = work.run(*mpirun(mpi, 1), "eaves", "run", program, ":", "-n", 1, program)
    assert "No data came from 1 rank" in finished.stderr
    assert not work.report()["run"]["complete"]


def exported(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


@pytest.mark.parametrize("library", ["libmpi.so.40", "libmpich.so.12"])
def test_every_call_of_the_library_is_wrapped(prefix, library):
    (path,) = Path("/usr/lib").glob(f"*-linux-gnu/{library}")
    left_out = re.compile(r"MPI_(T_|Wti|Pcontrol|Aint_|.*_(f2c|c2f|f082\w|\w2f08)$|[A-Z0-9_]+$)")
    theirs = {
        name for name in exported(path) if name.startswith("MPI_") and not left_out.match(name)
    }
    assert len(theirs) > 350
    assert theirs - exported(prefix / "lib/eaves/libeaves-runtime.so") == set()

"""The matrix and the bytes at each site, against what the program says that it sent."""

import collections

import pytest
from harness import MPIS, line_of, losses, mpirun, total

pytestmark = pytest.mark.untimed


def at_line(rows, marker, source="messages.c"):
    return [row for row in rows if row["line"] == line_of(source, marker)]


def matrix_of(report):
    return {(x["from"], x["to"]): [x["messages"], x["bytes"]] for x in report["messages"]}


def assert_every_message_is_seen(work, mpi, program):
    finished, report = work.profile(*mpirun(mpi, 4), "sh", "-c", f"exec {program} >> sent")
    sent = collections.defaultdict(lambda: [0, 0])
    for sender, receiver, size in (map(int, x.split()) for x in (work / "sent").open()):
        sent[sender, receiver][0] += 1
        sent[sender, receiver][1] += size
    assert matrix_of(report) == sent
    assert not losses(report), finished.stderr
    (nodes,) = report["node_messages"]
    assert [nodes["messages"], nodes["bytes"]] == [sum(x) for x in zip(*sent.values(), strict=True)]

    repeats = 1 if any(site["name"] == "MPI_Psend_init" for site in report["mpi"]) else 2
    each = {"WILD": 10 * repeats, "BOTH": 20 * repeats, "MANY": 2100, "STARTS": 2400}
    each |= {"MATCHED": 33, "PROBED": 44, "CANCELLED": 0} | ({"PARTS": 208} if repeats == 1 else {})
    found = {mark: sum(site["bytes"] for site in at_line(report["mpi"], mark)) for mark in each}
    assert found == {mark: 4 * size for mark, size in each.items()}
    (sizes,) = at_line(report["sizes"], "MANY")
    assert (sizes["under_16"], sizes["under_256"], sizes["messages"]) == (600, 200, 800)

    failed = {line_of("messages.c", mark) for mark in ("NO COUNT", "NO RANK")}
    assert {row["line"] for row in report["waits"] if row["kind"] == "unknown"} == failed
    (late,) = (row for row in at_line(report["waits"], "LATE") if row["kind"] == "late_sender")
    assert late["time_s"] > 0.04


@pytest.mark.parametrize("mpi", MPIS)
def test_every_way_to_send(work, build, mpi):
    assert_every_message_is_seen(work, mpi, build("messages.c", f"mpicc.{mpi}", "-w"))


def test_threads_that_get_each_others_handles(work, build):
    _, report = work.profile(
        *mpirun("mpich", 1), build("messages.c", "mpicc.mpich", "-w"), "threads"
    )
    assert matrix_of(report) == {(0, 0): [6000, 222_000]}
    assert (
        total(report["mpi"], "bytes", "MPI_Irecv")
        == total(report["mpi"], "bytes", "MPI_Wait")
        == 222_000
    )


def test_the_matrix_of_lammps_is_open_mpis_own(inputs):
    settings = {"enable": 2, "enable_output": 3, "filename": "seen"}
    options = [
        x for name, value in settings.items() for x in ("--mca", f"pml_monitoring_{name}", value)
    ]
    lammps = ["lmp", "-in", "argon.lmp", "-log", "none", "-var", "cells", 8, "-var", "steps", 40]
    _, report = inputs.profile(*mpirun("openmpi", 2, *options), *lammps)
    lines = [x.split() for path in inputs.folder.glob("seen.*.prof") for x in path.open()]
    theirs = {(int(x[1]), int(x[2])): [int(x[5]), int(x[3])] for x in lines if x[:1] == ["E"]}
    assert len(theirs) == 2
    assert matrix_of(report) == theirs

"""Jobs that hang, and jobs that only seem to."""

import json
import os
import signal

import pytest
from harness import MPIS, kinds, line_of, mpirun, named, one_line_error, processes_with, wait_until

pytestmark = pytest.mark.untimed

HANGS = {
    "cycle": ("deadlock", "ranks 0-1 wait for each other", "for rank 1; rank 1 waits in MPI_Recv"),
    "requests": (
        "deadlock",
        "ranks 0-2 wait for each other",
        "for rank 2; rank 2 waits in MPI_Waitall",
    ),
    "left_early": ("deadlock", "rank 1 never arrived", "has entered MPI_Finalize"),
    "anyone": ("deadlock", "wait for each other", "for any rank"),
    "endless": ("no progress", "rank 2 has not arrived", "outside MPI, in converge"),
    "polls": ("no progress", "ranks 0-2 wait for each other", "polls in MPI_Iprobe"),
}


def job(build, mpi, mode):
    return [*mpirun(mpi, 3), build("hangs.c", f"mpicc.{mpi}", "-w"), mode]


@pytest.mark.parametrize(("mode", "mpi"), [*zip(HANGS, MPIS * 3, strict=True), ("cycle", "mpich")])
def test_a_hang_is_named_and_ended_if_asked(work, build, mode, mpi):
    finished = work.run("eaves", "run", "--end-hang", 1, "--", *job(build, mpi, mode), check=False)
    sort, summary, evidence = HANGS[mode]
    report = work.report()
    assert kinds(report) == ["hang"]
    (hang,) = report["findings"]
    assert sort in hang["title"]
    assert summary in hang["title"]
    assert evidence in hang["evidence"]
    assert summary in report["run"]["verdict"]
    assert f"eaves: {sort} for" in finished.stderr
    assert "ending the job" in finished.stderr
    assert finished.returncode == report["run"]["exit_code"] == 124


def test_a_running_job_is_told_of_once_and_left_alone(work, build):
    command = ["sh", "-c", 'exec "$@" 2>errors', "sh", "eaves", "run", "--"]
    process = work.start(*command, *job(build, "mpich", "cycle"))
    wait_until(
        lambda: (work / "errors").exists() and "deadlock" in (work / "errors").read_text(), 60
    )

    (ours,) = (
        job
        for job in json.loads(work.run("eaves", "top", "--format", "json").stdout)["jobs"]
        if job["ranks"][0]["pid"] in children_of(process.pid)
    )
    assert "ranks 0-1 wait for each other" in ours["hang"]
    report = work.report()
    assert (kinds(report), report["findings"][0]["line"]) == (
        ["hang"],
        line_of("hangs.c", "RECEIVE"),
    )
    for groups in (ours["whereabouts"], report["whereabouts"]):
        assert [(x["ranks"], x["where"].split()[0]) for x in groups] == [
            ("2", "MPI_Barrier"),
            ("0-1", "MPI_Recv"),
        ]
    assert process.poll() is None
    assert (work / "errors").read_text().count("deadlock") == 1

    os.killpg(process.pid, signal.SIGKILL)
    wait_until((work / "profile.eaves").exists)
    assert kinds(work.report()) == ["hang"]


def test_a_checkpoint_has_logs_only_if_the_job_is_being_ended(work, build):
    def report():
        finished = work.run("eaves", "report", "profile", "--format", "json", check=False)
        return json.loads(finished.stdout or "{}")

    process = work.start("eaves", "run", "--", *job(build, "mpich", "requests"))
    wait_until(lambda: any(row["kind"] == "hang" for row in report().get("findings", [])), 60)
    running = report()
    assert named(running["mpi"], "MPI_Send")["calls"] == 3
    assert not running["waits"]
    assert not running["calls"]
    assert "Checkpoints" in work.run("eaves", "report", "profile", "waits").stdout
    (folder,) = work.shared_memory()
    (collector,) = processes_with(folder)
    os.kill(collector, signal.SIGTERM)
    wait_until(lambda: report()["calls"])
    assert "MPI_Send" in {row["name"] for row in report()["waits"]}
    os.killpg(process.pid, signal.SIGKILL)
    wait_until((work / "profile.eaves").exists)


def children_of(pid):
    """And theirs."""
    with open(f"/proc/{pid}/task/{pid}/children") as listing:
        own = list(map(int, listing.read().split()))
    return own + [child for each in own for child in children_of(each)]


@pytest.mark.parametrize("mode", ["slow", "other_thread", "overlap"])
def test_a_slow_job_is_no_deadlock(work, build, mode):
    limit = ["--end-hang", 1] if mode == "overlap" else []
    finished = work.run("eaves", "run", *limit, "--", *job(build, "mpich", mode))
    assert "deadlock" not in finished.stderr.lower()
    assert "hang" not in kinds(work.report())


@pytest.mark.parametrize("mode", ["slow", "other_thread"])
def test_a_slow_job_that_is_killed_is_no_deadlock(work, build, mode):
    work.run("eaves", "run", "--end-hang", 1, "--", *job(build, "mpich", mode), check=False)
    assert "deadlock" not in work.report()["run"]["verdict"].lower()


@pytest.mark.parametrize("option", ["--end-hang", "--log-size"])
def test_a_bad_number(work, option):
    one_line_error(work.run("eaves", "run", option, "0", "true", check=False), 2, option)

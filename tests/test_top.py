"""The live view."""

import json
import time

import pytest
from harness import mpirun, named, needs_counting, wait_until


@pytest.fixture
def job(work, build, prefix):
    flags = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-leaves"]
    program = build("regions.c", "mpicc.mpich", "-fopenmp", "-DWITH_MPI", *flags)
    process = work.start("eaves", "run", *mpirun("mpich", 2), program, "forever")
    wait_until((work / "ready").exists)
    return process


def jobs(work):
    found = json.loads(work.run("eaves", "top", "--once", "--format", "json").stdout)["jobs"]
    return [job for job in found if job["name"] == "regions"]


def test_json(work, job):
    (seen,) = jobs(work)
    ranks = seen["ranks"]
    assert [rank["rank"] for rank in ranks] == [0, 1]
    assert 1 <= seen["window_s"] < seen["elapsed_s"]
    assert ranks[0]["mpi"] > ranks[1]["mpi"]
    useful = [rank["useful"] for rank in ranks]
    assert seen["efficiency"]["mpi_load_balance"] == pytest.approx(sum(useful) / 2 / max(useful))
    for rank in ranks:
        assert rank["open_regions"].startswith("around MPI, outer")
        assert rank["state"] in ("useful", "MPI_Barrier")
    assert named(seen["functions"], "by_ranks")["share"] > 0.4
    assert sum(row["self_s"] for row in seen["functions"]) < 2.1 * seen["window_s"]

    job.terminate()
    work.finish(job)
    assert jobs(work) == []
    whole = named(work.report()["regions"], "step")["efficiency"]["parallel"]
    assert seen["efficiency"]["parallel"] == pytest.approx(whole, abs=0.1)


def test_in_tmux(work, job):
    def tmux(*words):
        return work.run("tmux", "-S", work / "socket", *words, SHELL="/bin/sh").stdout

    def screen():
        return tmux("capture-pane", "-p")

    tmux(
        "new-session",
        "-d",
        "-x",
        100,
        "-y",
        24,
        "stty -g >before; eaves top --interval 1; stty -g >after; echo back; sleep 60",
    )
    try:
        wait_until(lambda: "by_ranks" in screen())
        first = screen()
        assert "around MPI, outer" in first
        assert "MPI balance" in first.splitlines()[0]
        wait_until(lambda: screen() != first)
        tmux("resize-window", "-x", 50, "-y", 10)
        time.sleep(0.3)
        wait_until(lambda: screen().startswith("Job") and "q quits" in screen())
        job.terminate()
        wait_until(lambda: "No job" in screen())
        tmux("send-keys", "q")
        wait_until(lambda: screen().startswith("back"))
        assert (work / "before").read_text() == (work / "after").read_text()
    finally:
        tmux("kill-server")


@needs_counting
@pytest.mark.parametrize("options", [["--count"], ["--analyse-rank", 0]])
def test_a_job_that_has_published_counts(work, build, options):
    """The counter first publishes them after a second."""
    work.start("eaves", "run", *options, "--", build("guest.c"), "forever")
    wait_until((work / "ready").exists)
    time.sleep(1.5)
    assert "compute" in work.run("eaves", "top").stdout

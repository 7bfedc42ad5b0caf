"""However a job ends, there is a truthful report, and nothing stays in shared memory."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import MPIS, STACK, line_of, mpirun, named, one_line_error, processes_with, wait_until

EAVES = ["eaves", "run", "--"]
PLACES = ["outside", "under"]


def job(build, mpi, place, how):
    launcher = mpirun(mpi, 2)
    front = EAVES + launcher if place == "outside" else launcher + EAVES
    return [*front, build("ending.c", f"mpicc.{mpi}"), how]


def assert_partial(work, how="kill"):
    report = work.report()
    assert not report["run"]["complete"]
    waiting, computing = (row for row in report["ranks"] if row["rank"] is not None)
    assert (
        waiting["where"]
        == f"in MPI_Recv, called from main (ending.c:{line_of('ending.c', 'WAITING')})"
    )
    assert "crunch (ending.c:" in computing["where"]
    assert (how == "abort") == ("in MPI_Abort" in computing["where"])
    assert named(report["functions"], "crunch")["total_s"] > 0.45
    assert named(report["mpi"], "MPI_Recv")["time_s"] > 0.45
    summary = work.run("eaves", "report", "profile.eaves").stdout
    assert summary.startswith("eaves: PARTIAL")
    assert waiting["where"] in summary
    assert not work.shared_memory()
    wait_until(lambda: not (work / "profile.eaves.d").exists())


@pytest.mark.untimed
@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("how", ["abort", "crash", "kill", "quit"])
def test_a_rank_ends_the_job(work, build, mpi, place, how):
    finished = work.run(*job(build, mpi, place, how), check=False)
    assert finished.returncode != 0
    assert place == "under" or "eaves: PARTIAL" in finished.stderr
    assert_partial(work, how)


@pytest.mark.untimed
@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_job_is_signalled(work, build, mpi, place, number):
    process = work.start(*job(build, mpi, place, "forever"))
    wait_until((work / "ready").exists)
    assert work.shared_memory()
    process.send_signal(number)
    work.finish(process)
    if STACK and (mpi, number) == ("openmpi", signal.SIGKILL):
        # Open MPI 5's ranks outlive a killed mpirun.
        for rank in processes_with(build("ending.c", "mpicc.openmpi")):
            with contextlib.suppress(ProcessLookupError):
                os.kill(rank, number)
    wait_until((work / "profile.eaves").exists)  # with no help from `eaves report`
    assert_partial(work)


def start_forever(work, build):
    process = work.start(*EAVES, build("guest.c"), "forever")
    wait_until((work / "ready").exists)
    (folder,) = work.shared_memory()
    (collector,) = processes_with(folder)
    return process, collector


def test_a_dead_collector_is_replaced(work, build):
    process, collector = start_forever(work, build)
    os.kill(collector, signal.SIGKILL)
    process.terminate()
    assert "last sampled in" in work.finish(process).stderr
    assert work.report()["run"]["cpu_s"] > 0.29


@pytest.mark.parametrize("hours_later", [0, 1])
def test_report_recovers_when_everything_was_killed(work, build, hours_later):
    work.profile("true")
    process, collector = start_forever(work, build)
    os.kill(collector, signal.SIGKILL)
    os.killpg(process.pid, signal.SIGKILL)
    work.finish(process)
    (checkpoint,) = work.folder.glob("profile.eaves.d/*/node-*")
    work.run("touch", "-d", f"{hours_later} hours ago", checkpoint)
    report = work.report()
    assert not report["run"]["complete"]
    assert named(report["functions"], "compute")["total_s"] > 0.29
    assert work.report(result="profile.1.eaves")["run"]["command"] == "true"


def test_a_result_that_a_killed_run_should_have_replaced(work, build):
    """Another test's run would revive the collector, so this one needs the machine."""
    work.profile("true")
    gate = ["eaves", "check", "profile", "run.elapsed_s < 60"]
    process, collector = start_forever(work, build)
    (folder,) = work.shared_memory()
    os.kill(collector, signal.SIGKILL)
    os.killpg(process.pid, signal.SIGKILL)
    work.finish(process)
    work.run("sh", "-c", f"rm -r {folder} profile.eaves.d/*/*")
    stale = work.run(*gate, check=False)
    assert (stale.returncode, "earlier result" in stale.stdout) == (1, True)
    assert "earlier result" in work.report()["warnings"][-1]
    work.profile("sleep", 0.1)
    work.run(*gate)


def run_past_the_file_limit(work):
    script = "ulimit -f 256; exec eaves run bash -c 'for i in {1..400}; do /bin/true; done'"
    one_line_error(work.run("bash", "-c", script), 0, "`ulimit -f`", "`eaves report ")


def test_measurements_that_outgrow_the_file_limit(work):
    run_past_the_file_limit(work)
    run = work.report()["run"]
    assert run["complete"]
    assert run["processes"] > 400


def test_unsaved_measurements_outlast_other_runs(work):
    run_past_the_file_limit(work)
    for _ in range(3):
        work.run("bash", "-c", "ulimit -f 256; exec eaves run -o next true")
    run = work.report()["run"]
    assert (run["complete"], run["processes"] > 400) == (True, True)


def test_unsaved_measurements_go_with_their_spool(work):
    run_past_the_file_limit(work)
    work.run("rm", "-r", "profile.eaves.d")
    work.run("eaves", "run", "-o", "next", "true")
    wait_until(lambda: not work.shared_memory(), 10)
    assert not (work / "profile.eaves").exists()


def test_a_running_job_is_not_published_by_a_report(work, build):
    process, collector = start_forever(work, build)
    os.kill(collector, signal.SIGTERM)  # asks for a checkpoint
    preview = work.run("eaves", "report", "profile.eaves")
    assert "last checkpoint" in preview.stderr
    assert "running: last sampled in" in preview.stdout
    assert not (work / "profile.eaves").exists()
    process.terminate()
    work.finish(process)
    assert work.report()["ranks"][0]["fate"] == "killed by signal 15"


@pytest.mark.untimed
@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("place", PLACES)
def test_runs_with_one_name_are_never_mixed_or_lost(work, build, mpi, place):
    program = build("imbalance.c", f"mpicc.{mpi}", "-DWITH_MPI")
    launcher = mpirun(mpi, 2)
    front = EAVES + launcher if place == "outside" else launcher + EAVES
    together = [
        work.start(*front, program, 0, seconds, 0, 0, TMPDIR=str(work / name))
        for name, seconds in jobs(work)
    ]
    # MPICH's launcher dies of SIGPIPE if its input ends just as its job does, so close both now.
    with ThreadPoolExecutor() as pool:
        assert [finished.returncode for finished in pool.map(work.finish, together)] == [0, 0]
    work.run(*front, program, 0, 0.03, 0, 0)
    names = ["profile.1.eaves", "profile.2.eaves", "profile.eaves"]
    assert sorted(path.name for path in work.folder.glob("*.eaves*")) == names
    reports = [work.report(result=name) for name in names]
    works = [report["run"]["command"].split()[-3] for report in reports]
    assert (sorted(works[:2]), works[2]) == (["0.01", "0.02"], "0.03")
    assert [named(report["mpi"], "MPI_Barrier")["calls"] for report in reports] == [10] * 3


def jobs(work):
    """Two Open MPI jobs that start at once race for one session folder, so each gets its own."""
    for name, seconds in (("first", 0.01), ("second", 0.02)):
        work.run("mkdir", name)
        yield name, seconds

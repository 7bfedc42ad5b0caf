"""Each thread's time, and how many cores were busy."""

import json
import os

import pytest
from harness import kinds, mpirun, named


def test_cpu_time_of_unpinned_threads(work, build):
    _, report = work.profile(build("guest.c"), "unequal_threads")
    times = [thread["cpu_s"] for thread in report["threads"] if thread["role"] == "worker"]
    assert times == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=0.01)
    assert "off_cpu" not in kinds(report)


def test_sleep_and_lock_waits_are_off_cpu(work, build):
    finished, report = work.profile(build("guest.c"), "blocked")
    own, thread = json.loads(finished.stdout), report["threads"][1]
    assert thread["cpu_s"] == pytest.approx(own["cpu"], abs=0.01)
    assert thread["off_cpu_s"] == pytest.approx(own["lived"] - own["cpu"], abs=0.03)
    assert thread["lock_s"] == pytest.approx(0.4, abs=0.03)
    assert thread["useful_s"] + thread["lock_s"] == pytest.approx(own["lived"], abs=0.03)

    lane = [row for row in report["timeline"] if row["tid"] == thread["tid"]]
    for key in ("useful_s", "cpu_s"):
        assert sum(row[key] for row in lane) == pytest.approx(thread[key], abs=0.001)
    asleep = [row for row in lane if row["start_s"] > lane[-1]["start_s"] - 0.7]
    assert sum(row["cpu_s"] for row in asleep) < 0.02


def test_a_sleeping_program_is_called_off_cpu(work):
    _, report = work.profile("sleep", "0.5")
    assert kinds(report) == ["off_cpu", "too_short"]
    assert 0.4 < report["findings"][0]["gain_s"] <= report["run"]["elapsed_s"]


def two_cpus():
    return ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))


def test_time_by_utilisation_does_not_count_spinning(work, build):
    program = build("imbalance.c", "gcc", "-fopenmp")
    command = ["taskset", "-c", two_cpus(), program, 0.1, 0.1, 0, 0]
    finished = work.run(*command[:3], "eaves", "run", *command[3:], OMP_WAIT_POLICY="active")
    report, own = work.report(), json.loads(finished.stdout)
    serial, parallel = (named(report["functions"], name) for name in ("prepare", "solve"))
    alone = "poor_s" if report["run"]["cores"] == 2 else "ideal_s"  # or two threads of one core
    assert serial["utilisation"][alone] > 0.9 * serial["self_s"]
    assert parallel["utilisation"]["ideal_s"] > 0.8 * parallel["self_s"] - own["imbalance"]
    assert sum(parallel["utilisation"].values()) == pytest.approx(parallel["self_s"])
    assert report["findings"][kinds(report).index("serial")]["function"] == "prepare"


def test_oversubscription(work, build):
    threads = 3 * os.cpu_count()
    program = build("imbalance.c", "gcc", "-fopenmp")
    _, report = work.profile(program, 0, 0.05, 0, 0, OMP_NUM_THREADS=str(threads))
    assert report["findings"][0]["kind"] == "oversubscription"
    solve = named(report["functions"], "solve")
    assert solve["utilisation"]["over_s"] > solve["self_s"] / 2


def test_threads_pinned_to_one_core(work, build):
    program = build("imbalance.c", "mpicc.openmpi", "-DWITH_MPI", "-fopenmp", "-DPINNED")
    command = [*mpirun("openmpi", 1), "taskset", "-c", min(os.sched_getaffinity(0)), program]
    _, report = work.profile(*command, 0, 0.1, 0, 0)
    assert report["findings"][0]["kind"] == "pinning"
    assert 0 < report["findings"][0]["gain_s"] < report["run"]["elapsed_s"]

"""Every second has a cause: planted losses, known times, locks, and each way to look at them."""

import json
import os
import signal
from pathlib import Path

import pytest
from harness import (
    ROOT,
    kinds,
    mpirun,
    named,
    needs_counting,
    needs_quota,
    total,
    undisturbed,
    wait_until,
)
from planted import PLANTED
from pytest import approx

USEFUL = ["computing_s", "kernel_s", "io_s", "sleep_s", "no_core_s"]
OTHERS = ["lock_s", "idle_s", "mpi_s", "gpu_s", "omp_imbalance_s", "omp_scheduling_s"]
OTHERS += ["omp_serial_s", "idle_during_mpi_s"]
MEMORY_GROUP = Path("/sys/fs/cgroup/memory")


def losses_found(report):
    return [kind for kind in kinds(report) if kind != "too_short"]


def assert_adds_up(region):
    time = region["time"]
    assert sum(time[key] for key in USEFUL) == approx(time["useful_s"], abs=1e-6)
    assert sum(time[key] or 0 for key in USEFUL + OTHERS) == approx(
        region["threads"] * region["elapsed_s"], rel=0.01
    )


@pytest.mark.parametrize("planted", PLANTED, ids=lambda planted: planted.source.stem)
def test_a_planted_loss_comes_first_and_a_healthy_program_has_none(work, build, planted):
    command = [*planted.launcher, build(f"planted/{planted.source.name}", *planted.compiler)]
    if planted.function:
        _, report = undisturbed(lambda: work.profile(*command), 0.04)
        first = report["findings"][0]
        assert (first["kind"], first["function"]) == (planted.kind, planted.function)
        assert Path(first["file"]).name == planted.source.name
        assert "No large loss" not in report["run"]["verdict"]
        assert_adds_up(report["regions"][0])
    _, report = undisturbed(lambda: work.profile(*command, "fixed"), 0.04)
    assert losses_found(report) == []
    assert_adds_up(report["regions"][0])


@pytest.mark.untimed
def test_filling_a_large_array_is_no_growth(work, build):
    _, report = work.profile(build("planted/fills.c", "gcc", "-DPART=1200000"))
    assert "memory_growth" not in kinds(report)


def test_false_sharing_names_the_variable(work, build):
    _, report = work.profile(build("planted/counters.c", "gcc", "-fopenmp"))
    assert report["false_sharing"][0]["variable"] == "counters"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("kind", "words", "name"),
    [
        ("mutex", "mutex", "the_mutex"),
        ("mtx", "mutex", "the_mtx"),
        ("rwlock", "read-write lock", "the_rwlock"),
        ("spin", "spin lock", "the_spin"),
        ("omp", "OpenMP lock", "the_omp"),
        ("nest", "OpenMP lock", "the_nest"),
        ("critical", "critical section", "the_critical"),
        ("ordered", "ordered section", None),
    ],
)
def test_a_lock_has_its_waiter_its_holder_and_its_name(work, build, compiler, kind, words, name):
    finished, report = work.profile(build("locks.c", compiler, "-fopenmp"), kind)
    row, region = report["locks"][0], report["regions"][0]
    assert (row["function"], row["holder"], row["waits"]) == ("want", "hold", 1)
    assert (row["kind"], row["lock"]) == (words, name)
    assert row["wait_s"] == approx(float(finished.stdout), abs=0.005)
    assert region["time"]["lock_s"] == approx(row["wait_s"], abs=0.005)
    efficiency = region["efficiency"]
    assert efficiency["parallel"] == approx(
        efficiency["omp_parallel"] * efficiency["thread_waiting"]
    )
    assert efficiency["thread_waiting"] < 0.7


def test_talp_takes_a_wait_for_a_lock_as_useful(work, build):
    _, report = work.profile(build("locks.c", "gcc", "-fopenmp"), "critical")
    exported = json.loads(work.run("eaves", "export", "profile.eaves", "--to", "talp").stdout)
    time = report["regions"][0]["time"]
    useful = exported["Application"]["Global"]["usefulTime"] / 1e9
    assert useful == approx(time["useful_s"] + time["lock_s"], rel=0.01)


def test_the_timeline_has_sampled_io_where_it_happened(work, build):
    """The program computes for 0.3 s of CPU time, and only then formats its output."""
    _, report = work.profile(build("planted/formatted.f90", "gfortran"))
    early = [row for row in report["timeline"] if row["start_s"] < 0.25]
    whole = report["ranks"][0]["io_s"]
    assert whole > 0.05
    assert sum(row["io_s"] for row in early) < 0.05 * whole
    assert sum(row["io_s"] for row in report["timeline"]) == approx(whole, rel=0.2)


@pytest.mark.untimed
def test_the_locks_of_mpis_own_threads_are_left_out(work, build):
    _, report = work.profile(*mpirun("openmpi", 2), build("bindings.c", "mpicc.openmpi"))
    assert [row for row in report["locks"] if not row["file"]] == []


def test_known_times_show_in_every_view(work, linked):
    finished, report = work.profile(linked("mixed_causes.c"))
    slept, saved, system, peak = map(float, finished.stdout.split())
    whole, inside = (named(report["regions"], name)["time"] for name in ["Global", "inside"])
    for row in [whole, report["ranks"][0], report["causes"][0]]:
        assert row["sleep_s"] == approx(slept, abs=0.02)
        assert row["io_s"] == approx(saved, abs=0.02)
    assert sum(row["sleep_s"] for row in report["timeline"]) == approx(slept, abs=0.02)
    assert inside["sleep_s"] == approx(slept, abs=0.02)
    assert inside["io_s"] == 0
    assert report["run"]["system_s"] == approx(system, rel=0.05)
    assert report["run"]["peak_memory_bytes"] == approx(peak, rel=0.1)
    assert max(report["memory"], key=lambda row: row["page_faults"])["name"] == "touch"

    tree = work.report("top-down", "--wall")["top_down"]
    assert named(tree, "nap")["total_s"] == approx(slept, abs=0.01)
    assert named(tree, "main")["total_s"] == approx(whole["total_s"], rel=0.02)
    folded = work.run("eaves", "export", "profile.eaves", "--to", "folded", "--wall").stdout
    asleep = sum(int(line.split()[-1]) for line in folded.splitlines() if ";nap" in line)
    assert asleep / 1e6 == approx(slept, abs=0.01)

    limits = ["time.sleep_s < 50ms", "run.peak_memory_bytes < 1M"]
    limits.append(f"files[{work / 'data.bin'}].writes == 5")
    for limit in limits:
        assert work.run("eaves", "check", "profile.eaves", limit, check=False).returncode == 1
    work.run("eaves", "check", "profile.eaves", limits[-1].replace("== 5", "== 4"))


def live_job(work, name):
    shown = work.run("eaves", "top", "--once", "--format", "json").stdout
    return named(json.loads(shown)["jobs"], name)


def test_a_killed_program_keeps_its_causes_and_the_call_that_it_was_in(work, linked):
    program = linked("mixed_causes.c")
    job = work.start("eaves", "run", "--", program, "linger")
    slept = float(job.stdout.readline().split()[0])

    (rank,) = live_job(work, "mixed_causes")["ranks"]
    assert (rank["state"], rank["sleep"]) == ("sleep", approx(1, abs=0.02))
    os.kill(rank["pid"], signal.SIGKILL)
    work.finish(job)
    report = work.report()
    assert "linger" in report["ranks"][0]["where"]
    assert report["regions"][0]["time"]["sleep_s"] > slept + 1
    assert named(report["files"], str(work / "data.bin"))["writes"] == 4
    assert_adds_up(report["regions"][0])


@pytest.mark.parametrize("workers", ["threads", "processes"])
def test_top_sees_an_idle_worker(work, build, workers):
    work.start("eaves", "run", "--", build("lopsided.c"), workers)
    wait_until((work / "data.bin").exists)
    seen = live_job(work, "lopsided")
    assert seen["efficiency"]["parallel"] == approx(0.5, abs=0.03)
    assert max(rank["io"] for rank in seen["ranks"]) > 0


def test_compare_names_the_cause_that_changed(work, build):
    program = build("planted/naps.c")
    work.run("eaves", "run", "-o", "slow", "--", program)
    work.run("eaves", "run", "-o", "fast", "--", program, "fixed")
    command = ["eaves", "compare", "slow.eaves", "fast.eaves", "--format", "json"]
    comparison = json.loads(work.run(*command).stdout)
    first = comparison["times"][0]
    assert (first["key"], first["verdict"]) == ("sleep_s", "faster")
    assert "Sleep" in str(comparison["verdicts"])


def test_a_spinning_blas_is_idle(work):
    script = """import numpy, time
a = numpy.ones((200, 200))
for step in range(25):
    a @ a
    end = time.thread_time() + 0.03
    while time.thread_time() < end:
        sum(range(5000))"""
    _, report = work.profile("/usr/bin/python3", "-c", script, OPENBLAS_NUM_THREADS="2")
    assert report["run"]["cpu_s"] > 1.3 * report["run"]["useful_cpu_s"]
    assert report["run"]["busy_cores"] < 1.25


@needs_counting
def test_a_loops_rate_leaves_out_its_page_faults(work, build, roofs):
    program = build("planted/by_value.cpp", "g++")
    work.run("eaves", "roofline", "--", program, XDG_CACHE_HOME=roofs)
    report = work.report()
    (fill,) = (row for row in report["functions"] if "__fill_a" in row["name"] and row["self_s"])
    faults = total(report["memory"], "system_s", "relax")
    rates = [row["time_s"] for row in report["roofline"] if row["name"] == fill["name"]]
    assert faults > 0.3 * fill["self_s"]
    assert max(rates, default=0) < fill["self_s"] - 0.8 * faults


@pytest.mark.untimed
def test_a_pool_that_dismisses_its_workers_is_complete(work):
    script = """import multiprocessing, time
with multiprocessing.Pool(2) as pool:
    pool.apply_async(time.sleep, [60])
    time.sleep(0.3)"""
    _, report = work.profile("/usr/bin/python3", "-c", script)
    assert "killed by signal 15" in [row["fate"] for row in report["ranks"]]
    assert report["run"]["complete"]


def test_tasks_get_no_advice_on_a_schedule(work, build):
    _, report = work.profile(build("uneven_tasks.c", "gcc", "-fopenmp"))
    first = report["findings"][0]
    assert first["kind"] == "thread_imbalance"
    assert "tasks" in first["action"] and "schedule(" not in first["action"]


@needs_quota
def test_a_quota_is_named(root_work, build):
    quota = ["sh", ROOT / "examples/findings/with_quota.sh", 50]
    root_work.run(*quota, "eaves", "run", "--", build("planted/queue.c"))
    report = root_work.report()
    assert kinds(report)[0] == "cpu_quota"
    assert report["nodes"][0]["cpu_quota"] == 0.5


@pytest.mark.skipif(not os.access(MEMORY_GROUP / "tasks", os.W_OK), reason="needs a cgroup")
def test_a_job_that_is_killed_for_memory_says_where_it_grew(root_work, linked):
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    (own,) = (line.split(":")[2] for line in lines if line.split(":")[1] == "memory")
    group = MEMORY_GROUP / own.lstrip("/") / root_work.folder.name
    group.mkdir()
    try:
        (group / "memory.limit_in_bytes").write_text(str(300 << 20))
        (group / "memory.swappiness").write_text("0")
        inside = ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', group]
        root_work.run(*inside, "eaves", "run", "--", linked("mixed_causes.c"), "hoard", check=False)
    finally:
        wait_until(lambda: not (group / "tasks").read_text())
        group.rmdir()
    report = root_work.report()
    assert "killed the job for lack of memory" in report["run"]["verdict"]
    assert (kinds(report)[0], report["findings"][0]["function"]) == ("memory_growth", "hoard")
    assert report["nodes"][0]["memory_limit_bytes"] == 300 << 20

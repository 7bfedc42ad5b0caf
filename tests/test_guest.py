"""Under eaves a program behaves as it does without."""

import json
import os
import shutil
import signal
import time

import pytest
from harness import IS_SOAK, mpirun, named, total, wait_until


def both_ways(work, *command, **options):
    plain = work.run(*command, check=False, **options)
    profiled = work.run("eaves", "run", "--", *command, check=False, **options)
    assert (profiled.returncode, profiled.stdout) == (plain.returncode, plain.stdout)
    return profiled, work.report()


def test_arguments_input_and_exit_status(work, build):
    arguments = ["a b", "", "--help", "-o", "it's"]
    finished, report = both_ways(work, build("guest.c"), "echo", *arguments, stdin="some data\n")
    assert finished.returncode == report["run"]["exit_code"] == 43
    assert "[a b]\n[]\n[--help]\n[-o]\n[it's]\nsome data\n" in finished.stdout
    assert report["run"]["command"].endswith(" echo 'a b' '' --help -o 'it'\\''s'")
    assert report["run"]["complete"]


def test_death_by_signal(work, build):
    finished, report = both_ways(work, build("guest.c"), "crash")
    assert finished.returncode == -signal.SIGSEGV
    assert not report["run"]["complete"]
    assert "killed by signal 11: last sampled in" in finished.stderr
    assert any(text.startswith("Killed or crashed: 1 process,") for text in report["warnings"])


def test_the_program_keeps_its_own_signals(work, build):
    finished, report = both_ways(work, build("guest.c"), "own_signals")
    assert "received 1" in finished.stdout
    assert named(report["functions"], "compute")["samples"] > 25


@pytest.mark.untimed
@pytest.mark.parametrize(
    ("case", "seen"),
    [
        ("small_stack", "failed 0, own 1, size 4096"),
        ("mask_by_jump", "received 1, blocked 0"),
        ("mask_by_system_call", "received 1, blocked 0"),
        ("interrupted_read", "interrupted 1"),
        ("through_signalfd", f"signal {signal.SIGURG.value}"),
        ("held_signals", "received 30000"),
        ("second_namespace", "done"),
        ("quick", "done"),
    ],
)
def test_corners(work, build, case, seen):
    plugin = build("plugin.c", "gcc", "-shared", "-fPIC")
    finished, report = both_ways(work, build("corners.c"), case, plugin)
    assert finished.stdout == f"{seen}\n"
    assert named(report["functions"], "compute")["samples"] > 5
    assert (report["run"]["exit_code"], report["run"]["complete"]) == (7 * (case == "quick"), True)


@pytest.mark.untimed
def test_a_librarys_own_mpi_start(work, build):
    library = build("plugin.c", "gcc", "-shared", "-fPIC")
    script = f"""from ctypes import *; CDLL('{library}', RTLD_GLOBAL); start = CDLL(None).mpi_start
start.restype = c_double; print(start(c_double(1.5)))"""
    finished, report = both_ways(work, "python3", "-c", script)
    assert (finished.stdout, report["mpi"]) == ("3.0\n", [])


def blocked_and_ignored(work, *front):
    """The signals that a program starts with, but for the C library's own."""
    lines = work.run(*front, "grep", "-E", "SigBlk|SigIgn", "/proc/self/status").stdout.splitlines()
    masks = [int(line.split()[1], 16) for line in lines]
    return [{n for n in signal.valid_signals() if mask >> (n - 1) & 1} for mask in masks]


def test_inherited_signal_settings(work):
    assert blocked_and_ignored(work) == [set(), set()], "the suite passed its own on"
    front = ["env", "--block-signal=USR1", "--ignore-signal=HUP,CHLD"]
    expected = [{signal.SIGUSR1}, {signal.SIGHUP, signal.SIGCHLD}]
    assert blocked_and_ignored(work, *front) == expected
    assert blocked_and_ignored(work, *front, "eaves", "run") == expected


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(work, build, send):
    process = work.start("eaves", "run", build("guest.c"), "count_interrupts")
    wait_until((work / "ready").exists)
    send(process.pid, signal.SIGINT)
    assert work.finish(process).stdout == "1\n"


def test_no_call_is_interrupted(work, build):
    finished, report = work.profile(build("guest.c"), "sleeps")
    own = json.loads(finished.stdout)
    assert not own["failed"]
    assert own["slept"] >= 0.9
    assert named(report["functions"], "compute")["samples"] > 80


@pytest.mark.untimed
def test_sampling_inside_the_loader(work, build):
    plugin = build("plugin.c", "gcc", "-shared", "-fPIC")
    program = build("loader_stress.cpp", "g++")
    seconds = 5 if IS_SOAK else 0.2
    for _ in range(20):
        work.run("eaves", "run", "--rate", 100000, program, plugin, seconds, timeout=30)
    functions = work.report()["functions"]
    assert named(functions, "plugin_work")["module"] == str(plugin)


def test_many_threads_and_few_descriptors(work, build):
    script = f"ulimit -n 256; eaves run {build('guest.c')} live_threads"
    own, report = json.loads(work.run("sh", "-c", script).stdout), work.report()
    assert own["opened"] == 200
    assert len(report["threads"]) == 601
    assert report["run"]["cpu_s"] == pytest.approx(own["cpu"], abs=0.02)


@pytest.mark.untimed
def test_ten_thousand_short_threads(work, build):
    finished, report = work.profile(build("guest.c"), "short_threads")
    assert sum(thread["lives"] for thread in report["threads"]) == 10001
    assert report["run"]["cpu_s"] == pytest.approx(json.loads(finished.stdout)["cpu"], abs=0.02)
    assert named(report["functions"], "compute")["total_s"] > report["run"]["cpu_s"] / 3
    assert (work / "profile.eaves").stat().st_size < 1_000_000
    assert [path.name for path in work.folder.iterdir()] == ["profile.eaves"]


@pytest.mark.parametrize("ranks", [8, 32])
def test_many_ranks_and_little_locked_memory(work, build, ranks):
    program = build("imbalance.c", "mpicc.openmpi", "-DWITH_MPI")
    job = " ".join(map(str, [*mpirun("openmpi", ranks), program, 0, 0.01, 0, 0]))
    work.run("bash", "-c", f"ulimit -l 64; eaves run {job}", OMPI_MCA_mpi_yield_when_idle="1")
    assert work.report()["run"]["ranks"] == ranks
    for rank in range(ranks):
        assert total(work.report("functions", "--rank", rank)["functions"], "samples", "solve") > 0
    assert [path.name for path in work.folder.iterdir()] == ["profile.eaves"]


def test_fork_exec_and_spawn(work, build):
    _, report = work.profile(build("guest.c"), "children")
    assert named(report["functions"], "in_forked_child")["total_s"] == pytest.approx(0.2, abs=0.03)
    # The exec'd program's clock starts at its predecessor's 0.2 s, which must not count twice.
    assert named(report["functions"], "compute")["total_s"] == pytest.approx(0.2, abs=0.03)
    assert report["run"]["cpu_s"] == pytest.approx(0.4, abs=0.04)
    assert sorted(row["fate"] for row in report["ranks"]) == ["exec", "exited", "exited", "exited"]
    assert report["run"]["complete"]


def test_a_wrapper_script_that_replaces_the_preload(work, build):
    (work / "wrapper").write_text(f'#!/bin/sh\nLD_PRELOAD=libm.so.6 exec {build("guest.c")} "$@"\n')
    (work / "wrapper").chmod(0o755)
    _, report = work.profile("./wrapper", "burn", 0.2)
    assert report["functions"][0]["name"] == "compute"


def test_a_cleared_environment_is_reported(work, build):
    _, report = work.profile("env", "-i", build("guest.c"), "burn", 0.1)
    assert any("cleared environment" in warning for warning in report["warnings"])


def test_a_daemon_does_not_hold_up_the_summary(work):
    finished = work.run(
        "eaves", "run", "sh", "-c", "sleep 20 >/dev/null 2>&1 & sleep 0.2", timeout=15
    )
    assert "Still running" in finished.stderr


@pytest.mark.parametrize("linking", [[], ["-static-libasan"]])
def test_address_sanitizer(work, build, linking):
    work.environment["ASAN_OPTIONS"] = "log_path=reports/asan"  # It makes the folder as it starts.
    _, report = work.profile(build("guest.c", "gcc", "-fsanitize=address", *linking), "burn", 0.2)
    assert named(report["functions"], "compute")["total_s"] > 0.15


def test_without_perf_events(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI", "-fopenmp", "-DPLAIN")
    work.run(build("without_perf.c"), "eaves", "run", *mpirun("mpich", 2), program, 0, 0.02, 0, 0)
    report = work.report()
    assert named(report["functions"], "solve")["samples"] > 20
    assert report["regions"][0]["efficiency"]["omp_parallel"] > 0
    doctor = work.run(build("without_perf.c"), "eaves", "doctor").stdout
    assert "No hardware counters: kernel.perf_event_paranoid" in doctor


def test_a_prefix_with_a_blank(work, build):
    shutil.copytree(work.prefix, work / "my tools")
    program = build("imbalance.c", "mpicc.openmpi", "-DWITH_MPI")
    work.run(work / "my tools/bin/eaves", "run", *mpirun("openmpi", 2), program, 0, 0.01, 0, 0)
    assert work.report()["run"]["ranks"] == 2


def test_a_program_linked_with_the_library(work, build):
    lib = work.prefix / "lib"
    program = build(
        "linked.c", "gcc", f"-I{work.prefix}/include", f"-L{lib}", f"-Wl,-rpath,{lib}", "-leaves"
    )
    version = work.run("eaves", "--version").stdout.split()[1]
    assert work.run(program).stdout == f"{version} 0\n"
    assert work.profile(program)[0].stdout == f"{version} 1\n"


def test_a_process_that_starts_after_the_run_is_left_alone(work):
    work.run("eaves", "run", "sh", "-c", "(sleep 1.5; touch late; sleep 20) >/dev/null 2>&1 &")
    wait_until((work / "late").exists)
    time.sleep(0.2)
    wait_until(lambda: not work.shared_memory(), 5)
    assert sorted(path.name for path in work.folder.iterdir()) == ["late", "profile.eaves"]

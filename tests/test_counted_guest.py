"""A counted program behaves as it does natively, and never leaves the cache unnoticed."""

import json
import re
import shutil
import signal
import time

import pytest
from harness import IS_SOAK, caps_memory, losses, named, needs_counting, wait_until

pytestmark = [needs_counting, pytest.mark.untimed]

CASES = {
    ("trap_signals.c", "gcc"): "storm system_calls nested jumps emulation wild_call coroutines",
    ("trap_unwinding.cpp", "g++"): "exceptions cancellation long_jumps",
    ("trap_code.c", "gcc"): "unusual checks_alignment reloading in_place toggled mapped_twice "
    "patched_text children",
}
MODES = {
    "counted": ["--count"],
    "analysed": ["--analyse-rank", 0],
    "simulated": ["--count", "-g", "PAPI_L1_DCM"],
}
# Regression tests of the interpreter, its signals, threads, processes, C calls and numbers.
PYTHON_TESTS = (
    "cmath complex fractions struct list ctypes generators thread mmap fcntl sort format "
)
SLOW_PYTHON_TESTS = "float int dict re contextlib threading_local heapq bisect"


def counted(work, *command, **options):
    finished = work.run("eaves", "run", "--count", "--", *command, **options)
    return finished, work.report()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("program", "case"), [(program, case) for program in CASES for case in CASES[program].split()]
)
def test_every_unit_is_counted(work, build, no_counters, program, case, mode):
    for number, name in enumerate(["one.so", "two.so"], 1):
        shutil.copy(build("number.c", "gcc", "-shared", f"-DNUMBER={number}"), work / name)
    finished = work.run(no_counters, "eaves", "run", *MODES[mode], "--", build(*program), case)
    report = work.report()
    assert named(report["functions"], "work")["flops"] == int(finished.stdout) > 0
    assert (report["run"]["complete"], report["run"]["counts_complete"]) == (True, True)
    if case in ["in_place", "toggled", "mapped_twice"]:
        assert named(report["functions"], "[generated code]")["flops"] == 600
    if case == "jumps":
        # The store that faults is counted or not, with its block.
        assert 512 * 100 <= named(report["functions"], "fill")["stores"] <= 513 * 100


@pytest.mark.parametrize(
    ("case", "cause"),
    [("uses_gs", "GS register"), ("far_return", "does not know"), ("raw_clone", "pthread_create")],
)
def test_an_escape_is_reported(work, build, case, cause):
    program = build("trap_code.c", "gcc")
    finished, report = counted(work, program, case)
    assert finished.stdout == work.run(program, case).stdout
    assert any(cause in warning for warning in report["warnings"])
    assert not report["run"]["complete"]
    assert not any(row["counts_complete"] for row in report["functions"] + report["regions"])
    assert "Counted in part" in finished.stderr
    assert case != "uses_gs" or any("without being counted" in text for text in report["warnings"])


def test_data_out_of_reach(work, build):
    report = work.count(build("far_data.c", "gcc", "-mcmodel=medium", "-no-pie", "-fno-pic"))
    assert named(report["functions"], "add")["flops"] == 1000


@pytest.mark.parametrize("case", ["echo", "crash", "own_signals", "children"])
def test_as_without_counting(work, build, case):
    plain = work.run(build("guest.c"), case, check=False, stdin="text")
    finished, report = counted(work, build("guest.c"), case, check=False, stdin="text")
    assert (finished.returncode, finished.stdout) == (plain.returncode, plain.stdout)
    assert report["run"]["complete"] == (case != "crash")


def test_no_call_is_interrupted(work, build):
    assert not json.loads(counted(work, build("guest.c"), "sleeps")[0].stdout)["failed"]


@pytest.mark.parametrize(("case", "calls"), [("live_threads", 600), ("short_threads", 10000)])
def test_many_threads(work, build, case, calls):
    assert named(counted(work, build("guest.c"), case)[1]["functions"], "compute")["calls"] == calls


def test_threads_in_the_loader(work, build):
    plugin = build("plugin.c", "gcc", "-shared", "-fPIC")
    for _ in range(3):
        _, report = counted(work, build("loader_stress.cpp", "g++"), plugin, 0.7, timeout=60)
        loop = next(loop for loop in report["loops"] if loop["function"] == "plugin_work")
        assert loop["iterations"] == 20000 * named(report["functions"], "plugin_work")["calls"]
        assert report["run"]["complete"]


def test_a_killed_run_keeps_its_counts(work, build):
    process = work.start("eaves", "run", "--count", build("guest.c"), "forever")
    wait_until((work / "ready").exists)
    time.sleep(1.5)
    process.send_signal(signal.SIGTERM)
    work.finish(process)
    compute = named(work.report()["functions"], "compute")
    assert (compute["instructions"] > 1e6, compute["counts_complete"]) == (True, False)


@caps_memory
def test_too_little_address_space(work, build):
    script = f"ulimit -v 200000; eaves run --count {build('recursion.c')} 30"
    assert work.run("sh", "-c", script).stdout == "832040\n"
    report = work.report()
    assert "could not be counted" in losses(report)[0]
    assert (report["run"]["flops"], report["run"]["times_perturbed"]) == (None, False)
    assert report["run"]["cpu_s"] > 0


def test_pythons_own_tests(work):
    names = [f"test_{name}" for name in (PYTHON_TESTS + SLOW_PYTHON_TESTS * IS_SOAK).split()]
    finished = work.run(
        "eaves", "run", "--count", "/usr/bin/python3", "-m", "test", *names, timeout=400
    )
    assert re.search(f"All {len(names)} tests OK", finished.stdout)
    report = work.report("functions")
    assert named(report["functions"], "_PyEval_EvalFrameDefault")["instructions"] > 1e9
    assert not [text for text in report["warnings"] if "natively" in text or "outside" in text]

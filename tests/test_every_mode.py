"""Each awkward program has the output and the status of its plain run, in every mode of eaves."""

import os
import subprocess

import pytest
from harness import PROGRAMS, caps_memory, losses, named, needs_counting

pytestmark = [needs_counting, pytest.mark.untimed]

MODES = {
    "run": ["run"],
    "counted": ["run", "--count"],
    "counted group": ["run", "-g", "FLOPS_DP"],
    "measured group": ["run", "-g", "page-faults"],
    "advise": ["advise"],
}
GCC = ("awkward.c", "gcc")
# Each with a part of what it prints, so that two failures cannot pass for agreement.
CASES = [
    (GCC, "child_ends", "received 1, code 1"),
    (GCC, "input_is_ready", "received 1, code 1"),
    (GCC, "handled_crash", "crashed"),
    (GCC, "acknowledged_signals", "lost 0, cancelled 1"),
    (GCC, "blocking_handler", "action 1, inside 1, after 0"),
    (GCC, "probes_for_mpi", "weak 0, global 0, next 0, Fortran 0"),
    (GCC, "raw_exec", "done"),
    ((*GCC, "-no-pie", "-fno-pic"), "grows_heap", "4000 MB"),
    pytest.param(GCC, "locks_memory", "under 100 MB 1", marks=caps_memory),
    pytest.param(GCC, "limits_address_space", "fits 1 0", marks=caps_memory),
    pytest.param(GCC, "limits_data", "fits 1 0", marks=caps_memory),
    pytest.param((*GCC, "-fsanitize=address", "-DOWN_OPTIONS"), "two_threads", "done"),
    pytest.param((*GCC, "-fsanitize=undefined"), "two_threads", "done"),
    pytest.param((*GCC, "-fsanitize=thread"), "two_threads", "done", marks=caps_memory),
]
SCRIPTS = {
    "wait": ["sh", "-c", "sleep 0.05 & wait; (exit 3) & wait $!; echo status $?"],
    "pipes": ["bash", "-c", "cat <(seq 3) - | sort -r; exit 4"],
    "cmake": ["cmake", "-E", "env", "cmake", "-E", "echo", "nested"],
    "own limit": ["bash", "-c", "ulimit -v 400000; seq 2 | cat; ulimit -v"],
}
every_mode = pytest.mark.parametrize("mode", MODES)


def compare(work, roofs, mode, *command):
    options = {"check": False, "stdin": "input\n", "timeout": 60}
    plain = work.run(*command, **options)
    front = ["eaves", *MODES[mode], "--quiet", "--"]
    profiled = work.run(*front, *command, XDG_CACHE_HOME=roofs, **options)
    assert (profiled.returncode, profiled.stdout) == (plain.returncode, plain.stdout)
    said = [line for line in profiled.stderr.splitlines() if not line.startswith("eaves: ")]
    assert said == plain.stderr.splitlines()
    return plain.stdout


@every_mode
@pytest.mark.parametrize(("program", "case", "seen"), CASES)
def test_programs(work, build, roofs, mode, program, case, seen):
    assert seen in compare(work, roofs, mode, build(*program), case)


@every_mode
@pytest.mark.parametrize("script", SCRIPTS)
def test_scripts(work, roofs, mode, script):
    assert compare(work, roofs, mode, *SCRIPTS[script])


@pytest.fixture(scope="session")
def go_program(public):
    environment = os.environ | {"GOCACHE": str(public / "go-cache"), "HOME": str(public)}
    command = ["go", "build", "-o", public / "preempted", PROGRAMS / "preempted.go"]
    subprocess.run(command, check=True, env=environment)
    return public / "preempted"


@every_mode
@caps_memory
@pytest.mark.xdist_group("go")
def test_go(work, roofs, mode, go_program):
    assert compare(work, roofs, mode, go_program) == "done 1\n"
    report = work.report()
    assert report["ranks"][0]["fate"] == "exited"
    assert "main.spin" in {row["name"] for row in report["functions"]}


@caps_memory
def test_locking_with_privilege(root_work, build):
    limit = "" if os.geteuid() == 0 else "ulimit -l hard; "
    script = f"{limit}eaves run --count {build(*GCC)} locks_memory"
    assert root_work.run("bash", "-c", script).stdout.endswith("under 100 MB 1\n")


@caps_memory
def test_a_process_that_is_unsafe_to_count_says_so(work, build):
    report = work.count(build(*GCC, "-fsanitize=thread"), "two_threads")
    assert "thread and memory sanitizers" in losses(report)[0]
    assert (report["run"]["flops"], report["run"]["kind"]) == (None, "native")


def test_a_script_that_sets_the_sanitizers_options(work, build):
    program = build(*GCC, "-fsanitize=address", "-DOWN_OPTIONS")
    finished, _ = work.profile("sh", "-c", f"ASAN_OPTIONS=verbosity=0 {program} two_threads")
    assert finished.stdout == "done\n"


@pytest.mark.parametrize("options", [[], ["--count"]])
def test_a_handler_that_blocks_all_signals_has_its_time(work, build, options):
    work.run("eaves", "run", *options, build(*GCC), "blocking_handler")
    handler = named(work.report()["functions"], "checkpoint")
    assert handler["total_s"] == pytest.approx(0.2, abs=0.05)


def test_a_program_with_a_handler_for_the_sampling_signal_is_sampled(work, build):
    _, report = work.profile(build(*GCC), "acknowledged_signals")
    assert named(report["functions"], "await_signals")["total_s"] > 0
    assert report["run"]["samples"] * report["run"]["sample_period_s"] > report["run"]["cpu_s"] / 2

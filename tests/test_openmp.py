"""OpenMP constructs give the same figures from libgomp and through OMPT."""

import json
import os
import shutil
import subprocess

import pytest
from harness import kinds, line_of, named

RUNTIMES = {
    "libgomp": ("gcc", "-fopenmp"),
    "llvm": ("clang", "-fopenmp"),
    "gcc_on_llvm": ("gcc", "-fopenmp", "-l:libomp.so.5"),
}
ANSWERS = {
    "loops": 510,
    "barriers": 600,
    "sections": 500,
    "tasks": 560,
    "nesting": 600,
    "dependences": 550,
}


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("construct", ANSWERS)
def test_useful_time_is_what_the_threads_worked(work, build, runtime, construct):
    finished, report = work.profile(build("constructs.c", *RUNTIMES[runtime]), construct)
    own = json.loads(finished.stdout)
    region = named(report["regions"], "Global")
    assert own["answer"] == ANSWERS[construct]
    assert region["threads"] == (4 if construct == "nesting" else 2)
    in_regions = sum(site["time_s"] for site in report["openmp"] if site["threads"])
    outside = max(region["elapsed_s"] - in_regions, 0)
    lost = region["time"]["useful_s"] - outside - own["worked"]
    assert abs(lost) < 0.02 * region["time"]["total_s"] + (construct == "nesting") * 0.03
    assert not [f for f in report["functions"] if "omp_fn" in f["name"] or ".omp" in f["name"]]
    assert (
        named(report["functions"], "main")["total_s"]
        >= named(report["functions"], "work")["total_s"]
    )


@pytest.mark.parametrize("runtime", ["libgomp", "llvm"])
def test_tasks_are_counted_at_their_line(work, build, runtime):
    _, report = work.profile(build("constructs.c", *RUNTIMES[runtime]), "tasks")
    tasks = [site for site in report["openmp"] if site["name"] == "task"]
    assert sorted(site["calls"] for site in tasks) == [1, 1, 4, 20]
    assert {site["function"] for site in tasks} == {"tasks"}
    twenty = max(tasks, key=lambda site: site["calls"])
    assert twenty["line"] == line_of("constructs.c", "TWENTY TASKS")
    assert twenty["time_s"] >= 0.2


@pytest.mark.parametrize("runtime", ["libgomp", "llvm"])
def test_spinning_on_a_lock_is_not_busy(work, build, runtime):
    program = build("constructs.c", *RUNTIMES[runtime])
    finished, report = work.profile(program, "locks", OMP_WAIT_POLICY="active")
    assert json.loads(finished.stdout)["answer"] == 680
    assert report["run"]["useful_cpu_s"] == pytest.approx(0.68, abs=0.1)
    assert report["run"]["complete"]


@pytest.mark.parametrize("runtime", ["libgomp", "gcc_on_llvm"])
def test_fibonacci(work, build, runtime):
    finished, report = work.profile(build("fibonacci.c", *RUNTIMES[runtime], "-O3"), 42, 28)
    own = json.loads(finished.stdout)
    assert own["answer"] == 267914296
    assert named(report["functions"], "fib")["self_s"] > 0.95 * report["run"]["useful_cpu_s"]
    expected = own["leaf_cpu"] / report["run"]["elapsed_s"] / report["run"]["cores"]
    assert report["run"]["utilisation"] == pytest.approx(expected, abs=0.05)
    assert max(row["depth"] for row in report["top_down"] if row["name"] == "fib") == 1


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_fine_tasks_are_found(work, build, compiler):
    _, report = work.profile(build("fibonacci.c", compiler, "-O3", "-fopenmp"), 30, 2)
    finding = report["findings"][kinds(report).index("fine_tasks")]
    assert finding["function"] == "fib"
    assert "thread_imbalance" not in kinds(report)


@pytest.mark.parametrize("runtime", ["libgomp", "llvm"])
def test_tiny_regions_are_found(work, build, runtime):
    _, report = work.profile(build("constructs.c", *RUNTIMES[runtime]), "tiny_regions")
    assert named(report["openmp"], "parallel")["calls"] == 200000
    assert report["findings"][kinds(report).index("scheduling")]["function"] == "tiny_regions"


def test_two_copies_of_libgomp(work, build):
    """Python wheels bundle a renamed libgomp. Each library must keep to its own."""
    system = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()
    for name in ("plain.so", "wheel.so"):
        shutil.copy(build("plugin.c", "gcc", "-fopenmp", "-shared", "-fPIC"), work / name)
    shutil.copy(system, work / "libgomp-1.so")
    for name in ("wheel.so", "libgomp-1.so"):
        (work / name).write_bytes(
            (work / name).read_bytes().replace(b"libgomp.so.1", b"libgomp-1.so")
        )
    script = (
        "from ctypes import CDLL\n"
        "libraries = [CDLL('./plain.so'), CDLL('./wheel.so')]\n"
        "print(*(library.plugin_sum() for library in libraries * 2))\n"
        "print(len({line.split()[-1] for line in open('/proc/self/maps') if 'libgomp' in line}))"
    )
    finished, report = work.profile("python3", "-c", script, LD_LIBRARY_PATH=os.fspath(work.folder))
    assert finished.stdout.split() == ["499500"] * 4 + ["2"]
    assert sum(site["calls"] for site in report["openmp"]) == 4


@pytest.mark.untimed
def test_a_clang_plugin_in_a_program_of_gccs(work, build):
    plugin = build("plugin.c", "clang", "-fopenmp", "-shared", "-fPIC")
    script = f"from ctypes import CDLL; print(CDLL('{plugin}').plugin_sum())"
    finished, report = work.profile("env", "LD_PRELOAD=libgomp.so.1", "python3", "-c", script)
    assert finished.stdout == "499500\n"
    assert named(report["openmp"], "parallel")["calls"] == 1


def test_a_disabled_tool_interface_is_reported(work, build):
    program = build("imbalance.c", "clang", "-fopenmp")
    _, report = work.profile(program, 0, 0.03, 0, 2, OMP_TOOL="disabled")
    assert named(report["regions"], "Global")["efficiency"]["omp_parallel"] is None
    assert any("OMP_TOOL" in warning for warning in report["warnings"])

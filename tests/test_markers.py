"""Programs that were annotated for LIKWID, on a machine without counters."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import CPU_FLAGS, PROGRAMS, ROOT, mpirun, named, needs_counting
from likwid_tables import read_tables, single_flops

pytestmark = [needs_counting, pytest.mark.untimed]

N = 6400
RAW, METRIC = ("Region saxpy", "Group 1 Raw"), ("Region saxpy", "Group 1 Metric")
BUILDS = [
    ("sse2", "SCALAR", ["-fno-tree-vectorize"]),
    ("sse2", "128B_PACKED", ["-O3"]),
    ("fma", "256B_PACKED", ["-O3", "-mavx2", "-mfma"]),
    ("avx512f", "512B_PACKED", ["-O3", "-mavx512f", "-mprefer-vector-width=512"]),
]
JULIA = Path(os.environ.get("EAVES_BUILD", ROOT / "build")) / "julia/bin/julia"


@pytest.fixture
def marked(stood_in):
    return lambda *flags: stood_in(
        "markers.c", "likwid", "gcc", "-DLIKWID_PERFMON", "-fopenmp", *flags
    )


@pytest.fixture
def perfctr(work, no_counters):
    def run(*words, **options):
        command = [no_counters, "eaves", "perfctr", "-m", "-o", "tables.csv", *words]
        finished = work.run(*command, **options)
        return finished, read_tables((work / "tables.csv").read_text())

    return run


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(
    ("width", "flags"), [(width, flags) for needs, width, flags in BUILDS if needs in CPU_FLAGS]
)
def test_saxpy_is_exact_on_each_thread(perfctr, marked, width, flags, threads):
    """With no pinning, registration or set-up. Thread t makes t + 1 passes."""
    finished, tables = perfctr(
        "-g", "FLOPS_SP", marked(*flags), "in", N, OMP_NUM_THREADS=str(threads)
    )
    raw, metrics = tables[RAW], tables[METRIC]
    assert sorted(raw["call count"]) == list(range(1, threads + 1))
    assert single_flops(raw) == [2 * N * calls for calls in raw["call count"]]
    assert all(raw[f"FP_ARITH_INST_RETIRED_{width}_SINGLE"])
    assert metrics["Vectorization ratio"] == [0 if width == "SCALAR" else 100] * threads
    seconds = raw["RDTSC Runtime [s]"]
    for rate, flops, time in zip(metrics["SP [MFLOP/s]"], single_flops(raw), seconds, strict=True):
        assert flops / rate / 1e6 == pytest.approx(time, abs=1e-6, rel=1e-3)
    assert metrics["CPI"] == raw["CPU_CLK_UNHALTED_CORE"] == [None] * threads
    assert "rates are lower bounds" in finished.stderr
    assert "perf_event_paranoid" in finished.stderr


def test_a_marker_around_a_team_has_the_workers_work(perfctr, marked):
    _, tables = perfctr("-g", "FLOPS_SP", marked("-O3"), "around", N, OMP_NUM_THREADS="3")
    assert single_flops(tables[RAW]) == [2 * N] * 3
    assert sorted(tables[RAW]["call count"]) == [0, 0, 1]


def test_each_unpinned_thread_has_its_own_time(perfctr, marked):
    finished, tables = perfctr("-g", "CPU_TIME", marked(), "burn", 50)
    used = sorted(float(line.split()[1]) * 1e6 for line in finished.stdout.splitlines())
    assert len(used) == 4
    found = sorted(tables["Region burn", "Group 1 Raw"]["CPU_TIME"])
    assert found == pytest.approx(used, rel=0.02)


def test_the_rules_of_markers(work, perfctr, marked):
    finished, tables = perfctr("-g", "PAPI_SP_OPS", marked("-O3"), "rules", 640, "init")
    assert finished.stdout.splitlines() == [
        "0 0 0 1 0 0 1",
        "a: 1 calls, timed, 2560",
        "=b,c: 1 calls, timed, 3840",
        "a: 0 calls, untimed, 0",
        "a: 1 calls, timed, 1280",
    ]
    assert [title[0] for title in tables] == ["Region a", "Region =b,c"]
    assert '"never stopped" was still open' in finished.stderr
    head, *lines = (work / "markers.txt").read_text().splitlines()
    assert (head, lines[:2]) == ("1 2 1", ["0:a-0", "1:=b,c-0"])
    records = [[float(word) for word in line.split(" ")] for line in lines[2:]]
    assert [r[:2] + r[3:4] + r[5:] for r in records] == [[0, 0, 1, 1, 1280], [1, 0, 1, 1, 3840]]


def test_switching_groups_wraps_around(perfctr, marked):
    _, tables = perfctr("-g", "PAPI_SP_OPS", "-g", "FLOPS_SP", marked("-O3"), "switch", 640)
    assert (tables[RAW]["call count"], tables[RAW]["PAPI_SP_OPS"]) == ([2], [2 * 4 * 640])
    assert single_flops(tables["Region saxpy", "Group 2 Raw"]) == [2 * 2 * 640]


@pytest.mark.parametrize(("case", "pairs", "status"), [("many", 10**7, 0), ("killed", 1000, -9)])
def test_short_regions_are_exact(perfctr, marked, case, pairs, status):
    finished, tables = perfctr("-g", "PAPI_SP_OPS", marked("-O3"), case, pairs, check=False)
    raw = tables["Region short", "Group 1 Raw"]
    assert (raw["call count"], raw["PAPI_SP_OPS"]) == ([pairs], [128 * pairs])
    assert finished.returncode == status


def test_markers_are_regions_of_a_plain_run(work, marked):
    _, report = work.profile(marked(), "many", 1000, "init")
    assert named(report["regions"], "short")["calls"] == 1000


def test_without_eaves_the_program_runs_on(work, marked):
    finished = work.run(marked(), "rules", 64, "init")
    assert finished.stdout.startswith("-14 -14 -14")
    assert len(finished.stderr.splitlines()) == 1
    assert list(work.folder.iterdir()) == []


def test_without_the_switch_nothing_is_linked(build, stood_in):
    code = f"#include <likwid-marker.h>\nint main(void) {{ {MACROS} }}"
    command = ["gcc", "-xc", "-", "-Wall", "-Werror", f"-I{stood_in.prefix}/include"]
    subprocess.run([*command, "-o", os.devnull], input=code, text=True, check=True)


MACROS = """LIKWID_MARKER_INIT; LIKWID_MARKER_THREADINIT; LIKWID_MARKER_REGISTER("a");
    LIKWID_MARKER_START("a"); LIKWID_MARKER_STOP("a"); LIKWID_MARKER_RESET("a");
    LIKWID_MARKER_SWITCH; LIKWID_MARKER_WRITE_FILE("f"); LIKWID_MARKER_CLOSE;"""


def test_fortran(perfctr, stood_in):
    program = stood_in("markers.f90", "likwid", "gfortran", "-O1")
    finished, tables = perfctr("-g", "PAPI_DP_OPS", program)
    assert finished.stdout.split() == ["1", "1", "8192", "T"]
    assert tables["Region daxpy", "Group 1 Raw"]["PAPI_DP_OPS"] == [8192]


def test_a_binary_that_is_linked_to_the_real_library(work, perfctr, build):
    flags = ["-O3", "-fopenmp", "-DLIKWID_PERFMON", "-DLIKWID_MARKER_WRITE_FILE(path)=", "-llikwid"]
    program = build("markers.c", "gcc", *flags)
    assert (
        "/usr/lib"
        in work.run("sh", "-c", f"realpath $(ldd {program} | grep -o '/.*likwid\\S*')").stdout
    )
    _, tables = perfctr("-C", "0", "-g", "FLOPS_SP", program, "in", N, "init", OMP_NUM_THREADS="1")
    assert single_flops(tables[RAW]) == [2 * N]
    _, report = work.profile(program, "many", 7, "init")
    assert named(report["regions"], "short")["calls"] == 7


@pytest.mark.parametrize("version", ["5", "5.2", "5.3", "5.4", "5.5"])
def test_the_sonames_in_use(stood_in, version):
    library = stood_in.prefix / f"lib/liblikwid.so.{version}"
    assert library.resolve() == (stood_in.prefix / "lib/liblikwid.so").resolve(strict=True)


@pytest.mark.parametrize(
    ("kind", "event"), [("float64", "PAPI_DP_OPS"), ("float32", "PAPI_SP_OPS")]
)
def test_python_and_a_librarys_own_threads(work, perfctr, stood_in, kind, event):
    script = shutil.copy(PROGRAMS / "markers.py", work.folder)
    finished, tables = perfctr(
        *("-g", event, "/usr/bin/python3", script, kind),
        PYTHONPATH=f"{stood_in.prefix}/lib/python",
        OPENBLAS_NUM_THREADS="2",
    )
    assert finished.stdout == "(1, 1) True\n"
    threads = tables["Region product", "Group 1 Raw"][event]
    assert sum(threads) == pytest.approx(2 * 2000**3, rel=0.01)
    assert len(threads) == min(2, len(os.sched_getaffinity(0)))


def test_each_rank_writes_its_own_file(work, no_counters, marked, stood_in):
    tool = [stood_in.prefix / "bin/likwid-perfctr", "-g", "FLOPS_SP", "-m", "-o", "rank_%r.csv"]
    work.run(no_counters, *mpirun("mpich", 2), *tool, marked("-O3"), "in", N, OMP_NUM_THREADS="1")
    for rank in (0, 1):
        assert single_flops(read_tables((work / f"rank_{rank}.csv").read_text())[RAW]) == [2 * N]


def test_a_rank_does_not_miss_the_others(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    tool = ["eaves", "perfctr", "-g", "CPU_TIME"]
    assert work.run(*mpirun("mpich", 2), *tool, program, 0, 0.02, 2, 0).stderr == ""


@pytest.fixture
def julia(work, stood_in):
    if not JULIA.exists():
        pytest.skip("`make test` installs Julia only where micromamba is")
    work.environment["LD_LIBRARY_PATH"] = f"{stood_in.prefix}/lib"
    return [JULIA, "--threads=2,0", shutil.copy(PROGRAMS / "markers.jl", work.folder)]


def test_julia_under_the_launcher(perfctr, julia):
    finished, tables = perfctr("-g", "FLOPS_SP", *julia, "launched")
    assert {"FLOPS_SP", "FLOPS_DP", "BRANCH"} <= set(finished.stdout.split())
    raw = tables["Region saxpy!", "Group 1 Raw"]
    pairs = zip(raw["call count"], single_flops(raw), strict=True)
    assert [flops for calls, flops in pairs if calls] == [128000, 128000]


def test_julia_with_no_launcher(work, no_counters, julia):
    lines = work.run(no_counters, *julia, "alone").stdout.splitlines()[2:]
    assert lines == ["FLOPS_SP 128000"] * 2 + ["Custom 128000"] * 2 + ["FLOPS_DP 0"] * 2


def test_julia_measures_itself(work, no_counters, julia):
    tags, flops = work.run(no_counters, *julia, "perfmon").stdout.splitlines()
    assert {"N", "M0"} <= set(tags.split())
    assert float(flops) == 128000 * 3000


def test_julias_functions_have_names(work, julia):
    _, report = work.profile(*julia, "hot")
    assert "saxpy!" in json.dumps([row["name"] for row in report["functions"][:3]])

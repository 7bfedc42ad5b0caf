"""Python's functions and lines, on each version that is installed."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import IS_SOAK, PROGRAMS, ROOT, kinds, line_of, losses, mpirun, named, near, path_to

DEBIAN = "/usr/bin/python3"
# `make test` installs the oldest and the newest, and `make test-stacks` all.
INSTALLED = sorted(Path(os.environ.get("EAVES_BUILD", ROOT / "build")).glob("python-3*/bin/python"))
UNKNOWN = [path for path in INSTALLED if "python-3.8" in str(path)]
PYTHONS = {"debian": DEBIAN} | {p.parts[-3]: p for p in INSTALLED if p not in UNKNOWN}
OWN_TESTS = "generators frame sys_settrace exceptions coroutines fork1 threading_local import gc"

each_python = pytest.mark.parametrize("python", PYTHONS.values(), ids=PYTHONS)


def profile(work, python, script, *arguments, **environment):
    shutil.copy(PROGRAMS / "python" / script, work.folder)
    return work.profile(python, script, *arguments, **environment)


@each_python
def test_shares_are_those_of_the_script_s_own_clocks(work, python):
    finished, report = profile(work, python, "shares.py")
    for name, seconds in json.loads(finished.stdout).items():
        assert named(report["functions"], name)["total_s"] == near(seconds), name
    function = named(report["functions"], "two_lines")
    assert (function["module"], Path(function["file"]).name) == ("[Python]", "shares.py")
    assert function["line"] == line_of("python/shares.py", "def two_lines(steps):")
    lines = {row["line"]: row for row in report["lines"] if row["function"] == "two_lines"}
    for marker, share in [("three parts", 0.75), ("one part", 0.25)]:
        row = lines[line_of("python/shares.py", marker)]
        assert row["total_s"] == near(share * function["total_s"])
        assert row["text"].endswith(marker)
    assert path_to(report, "numbers") == ["<module>", "timed", "consume", "numbers"]
    assert path_to(report, "descend") == ["<module>", "timed", "descend"]
    path = path_to(report, "called_back")
    assert path[:3] == ["<module>", "timed", "sort_in_c"]
    assert any("qsort" in name for name in path[3:-1])
    assert not [
        row
        for row in report["top_down"]
        if row["name"] == "[incomplete stack]" and row["total_share"] > 0.01
    ]
    assert "no_debug_info" not in kinds(report)


@pytest.mark.untimed
@each_python
def test_reading_frames_at_any_instant_never_faults(work, python):
    finished, report = profile(work, python, "interrupted.py", 60 if IS_SOAK else 1)
    assert finished.stdout == "survived\n"
    assert report["run"]["exit_code"] == 0
    assert named(report["functions"], "stir")["total_s"] > 0


@pytest.mark.untimed
@each_python
def test_each_write_has_its_python_function(work, python):
    _, report = profile(work, python, "writers.py")
    rows = [row for row in report["io"] if row["path"].endswith("written") and row["writes"]]
    assert {row["function"]: (row["writes"], row["line"]) for row in rows} == {
        f"write_{number}": (3 * number, 3) for number in range(10, 40)
    }


@pytest.mark.parametrize("name", [name for name in PYTHONS if not name.endswith("t")])
def test_a_wait_for_the_gil_names_its_holder(work, name):
    finished, report = profile(work, PYTHONS[name], "gil.py")
    row = report["locks"][0]
    assert (row["kind"], row["function"], row["holder"]) == ("GIL", "poll", "hog")
    assert row["line"] == line_of("python/gil.py", "wants it back")
    # The script's own figure also has what its sleeps overran.
    assert 0.8 < row["wait_s"] / float(finished.stdout) <= 1


@pytest.mark.untimed
def test_threads_that_share_the_gil_are_told_so_first(work):
    script = """import threading
def count():
    for _ in range(15_000_000): pass
threads = [threading.Thread(target=count) for _ in range(2)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]"""
    _, report = work.profile(DEBIAN, "-c", script)
    assert [(row["kind"], row["function"]) for row in report["findings"][:2]] == [
        ("lock_contention", "count"),
        ("interpreter", "count"),
    ]


@pytest.mark.untimed
def test_time_in_numpy_is_not_the_interpreter_s(work):
    script = """import numpy
def smooth(grid):
    for _ in range(300): numpy.sqrt(grid, out=grid)
smooth(numpy.ones(1_000_000))"""
    finished, report = work.profile(DEBIAN, "-c", script)
    assert "interpreter" not in kinds(report)
    assert report["functions"][0]["module"].endswith(".so")
    assert finished.stderr.partition("\nFunction ")[2].splitlines()[1].startswith("smooth ")
    # Only a library's destructor, which no Python line called, may show as an address.
    addresses = set(re.findall(r"\+0x\w+", finished.stderr))
    called = work.run("eaves", "report", "profile", "top-down", "--under", "<module>", "--limit", 0)
    assert "+0x" in called.stdout and not any(address in called.stdout for address in addresses)


@pytest.mark.untimed
def test_what_a_library_imports_on_first_use_folds_into_import(work):
    packages = work / "site-packages"
    packages.mkdir()
    (packages / "lazy.py").write_text("def start():\n    import heavy\n")
    (packages / "heavy.py").write_text("sum(range(30_000_000))\n")
    work.profile(
        DEBIAN, "-Bc", f"import sys; sys.path += ['{packages}']; import lazy; lazy.start()"
    )
    assert work.report("functions", "--fold")["functions"][0]["name"] == "import"


def test_a_program_that_runs_as_it_is_imported_is_no_slow_import(work):
    (work / "model.py").write_text("for _ in range(15_000_000): pass\n")
    _, report = work.profile(DEBIAN, "-Bc", "import model")
    assert kinds(report)[0] == "interpreter"
    assert "slow_imports" not in kinds(report)


@pytest.mark.untimed
def test_imports_leave_room_for_the_program_s_own_calls(work):
    (work / "site-packages").mkdir()
    for number in range(1500):
        following = [n for n in (2 * number + 1, 2 * number + 2) if n < 1500]
        source = "".join(f"import part_{n}\n" for n in following) + "sum(range(80000))\n"
        (work / f"site-packages/part_{number}.py").write_text(source)
    (work / "app.py").write_text("import os\nimport part_0\nopen('out', 'w').write('x')\n")
    _, report = work.profile(DEBIAN, "-B", "app.py", PYTHONPATH=str(work / "site-packages"))
    first = report["findings"][0]
    assert (first["kind"], Path(first["file"]).name, first["line"]) == ("slow_imports", "app.py", 2)
    assert {row["line"] for row in report["io"] if row["path"].endswith("/out")} == {3}
    assert "BLOCKING_PATHS" not in report["warning_codes"]


@pytest.mark.untimed
def test_mpi_sites_are_lines_of_the_script(work):
    (work / "app.py").write_text("""from mpi4py import MPI
def exchange():
    MPI.COMM_WORLD.Barrier()
    for _ in range(7): MPI.COMM_WORLD.Barrier()
for _ in range(3): exchange()
""")
    _, report = work.profile(*mpirun("openmpi", 2), DEBIAN, "app.py")
    sites = {(row["name"], row["function"], row["line"]): row["calls"] for row in report["mpi"]}
    assert sites["MPI_Barrier", "exchange", 3] == 2 * 3
    assert sites["MPI_Barrier", "exchange", 4] == 2 * 3 * 7
    assert sites["MPI_Init_thread", "<module>", 1] == 2


def test_openmp_workers_are_under_the_line_that_started_them(work, build):
    library = build("stages.c", "gcc", "-fopenmp", "-shared", "-fPIC", "-lm")
    script = f"import ctypes\ndef drive(): ctypes.CDLL('{library}').main()\ndrive()"
    _, report = work.profile(DEBIAN, "-c", script)
    assert path_to(report, "solve")[:2] == ["<module>", "drive"]
    assert [row["name"] for row in report["top_down"]].count("solve") == 1


def test_numba_s_functions_have_names_and_callers(work):
    finished, report = profile(work, DEBIAN, "compiled.py")
    for name, seconds in zip(["heavy", "light"], finished.stdout.split(), strict=True):
        assert named(report["functions"], name)["self_s"] == near(float(seconds))
        assert path_to(report, name)[:2] == ["<module>", "solve"]


@pytest.mark.untimed
@pytest.mark.skipif(not UNKNOWN, reason="`make test-stacks` installs Python 3.8")
def test_an_unknown_version_keeps_its_native_frames_and_says_so(work):
    _, report = work.profile(UNKNOWN[0], "-c", "for _ in range(10_000_000): pass")
    assert named(report["functions"], "_PyEval_EvalFrameDefault")["total_share"] > 0.5
    assert ["CPython 3.9 to 3.14" in warning for warning in losses(report)] == [True]
    assert report["run"]["complete"]


@pytest.mark.untimed
def test_python_s_own_tests_pass(work):
    work.run("eaves", "run", DEBIAN, "-m", "test", *(f"test_{name}" for name in OWN_TESTS.split()))

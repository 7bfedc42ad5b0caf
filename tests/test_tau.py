"""Programs that were annotated for TAU, or built with -finstrument-functions."""

import json
import re

import pytest
from harness import MPIS, mpirun, named, needs_counting, one_line_error, wait_until
from tau_files import ROOT_TIMER, figures, read_profile

pytestmark = [needs_counting, pytest.mark.untimed]


@pytest.fixture
def timed(stood_in):
    return stood_in("timers.c", "TAU", "gcc", "-DPROFILING_ON")


@pytest.fixture
def hooked(build):
    return build("timers.c", "gcc", "-finstrument-functions")


FOO = {
    ROOT_TIMER: (1, 1, 0, 100),
    "foo": (1, 2, 70, 100),
    "f1": (1, 0, 10, 10),
    "f2": (1, 0, 20, 20),
}


@pytest.mark.parametrize("variable", ["PAPI_EVENT", "TAU_METRICS", "COUNTER1"])
def test_exclusive_and_inclusive_operations(work, no_counters, timed, variable):
    work.run(no_counters, timed, "foo", **{variable: "PAPI_FP_INS"})
    profile = read_profile(work / "profile.0.0.0")
    assert (profile.metric, figures(profile)) == ("PAPI_FP_INS", FOO)
    assert [timer.groups for timer in profile.timers.values()] == ["TAU_UTILITY"] + ["TAU_USER"] * 3


def test_several_metrics_and_a_killed_run(work, no_counters, timed):
    metrics = {"TAU_METRICS": "TIME:PAPI_FP_OPS", "PROFILEDIR": "out"}
    assert work.run(no_counters, timed, "killed", check=False, **metrics).returncode == -9
    wait_until((work / "out/MULTI__PAPI_FP_OPS/profile.0.0.0").exists)
    assert figures(read_profile(work / "out/MULTI__PAPI_FP_OPS/profile.0.0.0")) == FOO
    times = read_profile(work / "out/MULTI__TIME/profile.0.0.0").timers
    assert times[ROOT_TIMER].inclusive >= times["foo"].inclusive > 0
    assert sum(t.exclusive for t in times.values()) == pytest.approx(
        times[ROOT_TIMER].inclusive, abs=0.01
    )


def test_time_is_in_microseconds(work, timed):
    seconds = float(work.run(timed, "timed", TAU_METRICS="TIME,CPU_TIME").stdout)
    wall, cpu = (read_profile(work / f"MULTI__{m}/profile.0.0.0") for m in ("TIME", "CPU_TIME"))
    assert wall.timers["timed"].inclusive == pytest.approx(seconds * 1e6, rel=0.1)
    assert cpu.timers["timed"].inclusive == pytest.approx(50000, rel=0.1)


@pytest.mark.parametrize("mpi", MPIS)
def test_a_hybrid_solver_gives_its_formula(work, no_counters, stood_in, mpi):
    flags = ["-DPROFILING_ON", "-fopenmp", "-fno-tree-vectorize", "-ffp-contract=off"]
    ocean = stood_in("ocean.c", "TAU", f"mpicc.{mpi}", *flags)
    work.run(no_counters, *mpirun(mpi, 2), ocean, PAPI_EVENT="PAPI_FP_INS")
    assert len(list(work.folder.glob("profile.*"))) == 4
    for rank in (0, 1):
        for thread, quarters in enumerate((1, 3)):
            timers = read_profile(work / f"profile.{rank}.0.{thread}").timers
            operations = 5 * (16 * (rank + 1) * quarters // 4) * 50 * 4
            assert timers["sweep"][:4] == (5, 0, operations, operations)
            assert ("step" in timers) == (thread == 0)
        timers = read_profile(work / f"profile.{rank}.0.0").timers
        assert timers["step"][:2] == (5, 15)
        assert (timers["MPI_Barrier()  "].calls, timers["MPI_Barrier()  "].groups) == (5, "MPI")


def test_the_same_table_in_the_report(work, no_counters, stood_in):
    flags = ["-DPROFILING_ON", "-fopenmp", "-fno-tree-vectorize", "-ffp-contract=off"]
    ocean = stood_in("ocean.c", "TAU", "mpicc.mpich", *flags)
    work.run(no_counters, "eaves", "run", "-g", "PAPI_FP_INS", *mpirun("mpich", 2), ocean)
    rows = work.report("timers", "--metric", "PAPI_FP_INS", "--timer", "sweep")["timers"]
    assert {row["scope"]: (row["inclusive"], row["per_call"]) for row in rows} == {
        "mean": (12000, 2400),
        "0,0,0": (4000, 800),
        "0,0,1": (12000, 2400),
        "1,0,0": (8000, 1600),
        "1,0,1": (24000, 4800),
    }
    for key in ("exclusive", "calls", "subroutines"):
        rows = work.report("timers", "--metric", "TIME", "--sort", key)["timers"]
        means = [row[key] for row in rows if row["scope"] == "mean"]
        assert means == sorted(means, reverse=True)
    assert named([row for row in rows if row["scope"] == "mean"], "step")["calls"] == 2.5
    work.run("eaves", "export", "profile.eaves", "--to", "tau", "-o", "time")
    assert read_profile(work / "time/profile.1.0.1").metric == "TIME"
    work.run("eaves", "export", "profile", "--to", "tau", "--metrics", "PAPI_FP_INS", "-o", "ops")
    assert read_profile(work / "ops/profile.1.0.1").timers["sweep"].inclusive == 24000
    wrong = ["eaves", "export", "profile", "--to", "tau", "--metrics", "PAPI_L1_DCM", "-o", "no"]
    one_line_error(work.run(*wrong, check=False), 1, "PAPI_L1_DCM")


def test_overlapping_timers_warn(work, no_counters, timed):
    finished = work.run(no_counters, timed, "overlap", PAPI_EVENT="PAPI_FP_INS")
    assert "overlapped" in finished.stderr
    assert "did not run" in finished.stderr
    timers = figures(read_profile(work / "profile.0.0.0"))
    assert (timers["a"], timers["b"]) == ((1, 1, 1, 11), (1, 0, 110, 110))


def test_an_unknown_metric_is_named(work, timed):
    finished = work.run(timed, "foo", TAU_METRICS="TIME,PAPI_FP_INZ")
    assert "PAPI_FP_INZ" in finished.stderr
    (path,) = work.folder.rglob("profile.*")
    assert read_profile(path).metric == "TIME"


def test_the_whole_interface(work, timed):
    work.run(timed, "whole")
    profile, outer = read_profile(work / "profile.0.0.0"), "outer void (int)"
    steps = [f"step[{i}]" for i in range(3)]
    assert list(profile.timers) == [ROOT_TIMER, outer, *steps, "a 'made'\\x0aone", "phase"]
    assert (profile.timers[outer].subroutines, profile.timers[outer].groups) == (
        5,
        "TAU_USER1|TAU_IO",
    )
    assert profile.metadata["problem"] == 'ring <demo> & "more"'
    assert profile.metadata["neighbour"] == "kept"
    assert profile.events == {
        "residual": (4, 6, 1, 3, 50),
        "size": (1, 8, 8, 8, 64),
        f"size : {ROOT_TIMER} => {outer}": (1, 8, 8, 8, 64),
    }
    assert set(profile.timers) - set(read_profile(work / "dump.0.0.0").timers) == {"phase"}


@pytest.mark.parametrize(("depth", "longest"), [("2", "foo"), ("3", f"{ROOT_TIMER} => foo")])
def test_call_paths(work, no_counters, timed, depth, longest):
    variables = {"TAU_CALLPATH": "on", "TAU_CALLPATH_DEPTH": depth, "PAPI_EVENT": "PAPI_FP_INS"}
    work.run(no_counters, timed, "foo", **variables)
    profile = read_profile(work / "profile.0.0.0")
    assert figures(profile) == FOO | {
        f"{ROOT_TIMER} => foo": FOO["foo"],
        f"{longest} => f1": FOO["f1"],
        f"{longest} => f2": FOO["f2"],
    }
    assert profile.timers[f"{longest} => f1"].groups == "TAU_CALLPATH|TAU_USER"


def test_cxx(work, stood_in):
    work.run(stood_in("timers.cpp", "TAU", "g++", "-DPROFILING_ON"))
    timers = read_profile(work / "profile.0.0.0").timers
    assert {name: timer[:2] for name, timer in timers.items()} == {
        ROOT_TIMER: (1, 1),
        "main": (1, 3),
        "solve void (Grid)": (3, 0),
        "main => solve void (Grid)": (3, 0),
    }


def test_fortran(work, stood_in):
    work.run(stood_in("timers.f90", "TAU", "gfortran"))
    profile = read_profile(work / "profile.0.0.0")
    assert (profile.timers["solve"][:2], profile.timers["kernel"][:2]) == ((3, 6), (3, 0))
    assert len([name for name in profile.timers if name.startswith("step")]) == 3
    assert profile.events == {"residual": (3, 3, 1, 2, 14)}
    assert profile.metadata["language"] == "Fortran"
    assert (profile.timers["write"].calls, profile.timers["output => write"].calls) == (1, 1)
    assert profile.timers["write"].groups == "Files"


@pytest.fixture
def macros(stood_in):
    return stood_in("tau_macros.c", "TAU", "gcc", "-DPROFILING_ON", "-Wall", "-Werror")


@pytest.fixture
def counted(work, no_counters, macros):
    """counted(case) gives what that case printed, and its profile of operations."""

    def run(case, **variables):
        finished = work.run(no_counters, macros, case, PAPI_EVENT="PAPI_FP_INS", **variables)
        one_line_error(finished, 0, "counts in software")
        return finished.stdout, read_profile(work / "profile.0.0.0")

    return run


def test_a_phase_shows_the_timers_within_it(counted):
    _, profile = counted("phases")
    assert {name: timer.inclusive for name, timer in profile.timers.items() if "=>" in name} == {
        "setup => read": 1,
        "setup => kernel": 1,
        "step[1] => kernel": 10,
        "step[2] => kernel": 20,
        "output => kernel": 100,
    }
    assert profile.timers["kernel"][:4] == (5, 0, 1131, 1131)
    assert profile.timers["output"].groups == "TAU_IO|TAU_PHASE"
    assert profile.metadata["grid : setup"] == "coarse"
    _, profile = counted("phases", TAU_CALLPATH="1")
    assert "read => kernel" in profile.timers
    assert "setup => kernel" not in profile.timers


def test_disabled_groups_are_not_timed(counted):
    _, profile = counted("groups")
    assert [profile.timers[name].calls for name in ("own", "io", "named")] == [1, 2, 3]
    assert profile.timers["own"].groups == "Physics"


def test_new_names_parameters_and_mappings(counted):
    _, profile = counted("names")
    assert {name: timer.inclusive for name, timer in profile.timers.items()} == {
        ROOT_TIMER: 1511,
        "second (int)": 1,
        "first": 10,
        "sized": 500,
        "sized [ <size> = <2> ]": 200,
        "sized [ <size> = <3> ]": 300,
        "mapped": 1000,
    }
    assert profile.timers["second (int)"].groups == "Solver"
    assert profile.events == {"residual": (1, 2, 2, 2, 4)}


def test_a_program_reads_its_own_figures(counted):
    assert counted("queries")[0].splitlines() == [
        f"{ROOT_TIMER}: 1 1 0 31 PAPI_FP_INS",
        "outer: 1 2 1 31 PAPI_FP_INS",
        "inner: 2 0 30 30 PAPI_FP_INS",
        "residual: 2 3 1 2 10",
        "in outer",
        f"in {ROOT_TIMER}",
    ]


def test_structured_metadata_and_a_snapshot(work, macros):
    work.run(macros, "metadata")
    profile = read_profile(work / "profile.0.0.0")
    assert json.loads(profile.metadata["input"]) == {"word": 'a "b"', "list": [0.5, None, True]}
    assert profile.metadata["method : solve"] == "cg"
    snapshot = read_profile(work / "snapshot__after-step-3__.0.0.0")
    assert set(profile.timers) - set(snapshot.timers) == {"late"}


def test_tracked_memory(work, macros):
    one_line_error(work.run(macros, "memory"), 0, "power is not tracked")
    events = read_profile(work / "profile.0.0.0").events
    count, most, least, *_ = events["Heap Memory Used (KB)"]
    assert (count, most - least) == (2, pytest.approx(8192, abs=64))
    assert events["Memory Footprint (VmRSS) (KB)"][1] > 0
    assert events["Memory Headroom Left (MB)"][1] > 0


def test_a_registered_child_has_its_own_node(work, macros):
    assert not work.run(macros, "child").stderr
    parent, child = (read_profile(work / f"profile.{node}.0.0").timers for node in (0, 1))
    assert list(parent) == [ROOT_TIMER, "both", "before"]
    assert list(child) == [ROOT_TIMER, "both", "child"]


def test_the_macros_need_no_library_when_they_are_off(work, build, stood_in):
    work.run(build("tau_macros.c", "gcc", f"-I{stood_in.prefix}/include"), "names")
    assert not list(work.folder.glob("profile.*"))


def thread_rows(work, *options):
    rows = work.report("timers", *options)["timers"]
    return {row["name"]: row for row in rows if row["scope"] == "0,0,0"}


def test_instrumented_functions_need_nothing_linked(work, no_counters, hooked):
    work.run(no_counters, "eaves", "run", "-g", "PAPI_FP_INS", hooked, "foo")
    foo = thread_rows(work, "--metric", "PAPI_FP_INS")["foo"]
    assert [foo[key] for key in ("calls", "subroutines", "exclusive", "inclusive")] == [
        1,
        2,
        70,
        100,
    ]
    assert foo["file"].endswith("timers.c")
    assert not list(work.folder.glob("profile.0*"))


def test_instrumented_functions_with_the_stand_in(work, stood_in):
    work.run(stood_in("timers.c", "TAU", "gcc", "-finstrument-functions"), "foo")
    timers = read_profile(work / "profile.0.0.0").timers
    (name,) = (name for name in timers if name.startswith("foo"))
    assert re.fullmatch(r"foo \[\{.*timers\.c\} \{\d+,0\}.*\]", name)
    assert timers[name][:2] == (1, 2)


def test_recursion_is_not_throttled_and_memory_is_bounded(work, hooked):
    sizes = []
    for depth in (10, 21):
        work.profile(hooked, "tree", depth)
        rows = thread_rows(work, "--metric", "TIME", "--call-paths")
        assert (rows["left"]["calls"], rows["right"]["calls"]) == (2**depth, 2**depth - 1)
        assert rows["left"]["inclusive"] <= rows["main"]["inclusive"]
        sizes.append(len(rows))
    assert sizes[0] == sizes[1]


def test_functions_that_longjmp_left(work, hooked):
    work.profile(hooked, "jumps")
    rows = thread_rows(work, "--metric", "TIME", "--call-paths")
    paths = {
        name: row["calls"] for name, row in rows.items() if "=>" in name and "main" not in name
    }
    assert paths == {"jumps => middle": 1000, "middle => thrower": 1000, "jumps => f1": 1}


def test_a_sampled_result_exports_too(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    _, report = work.profile(*mpirun("mpich", 2), program, 0.03, 0.02, 0, 0)
    work.run("eaves", "export", "profile.eaves", "--to", "tau", "-o", "out")
    profiles = [read_profile(work / f"out/profile.{rank}.0.0").timers for rank in (0, 1)]
    barriers = named(report["mpi"], "MPI_Barrier")
    assert sum(p["MPI_Barrier()  "].calls for p in profiles) == barriers["calls"]
    found = sum(p["MPI_Barrier()  "].inclusive for p in profiles)
    assert found == pytest.approx(barriers["time_s"] * 1e6, rel=1e-4)
    assert any(name.startswith("[SAMPLE] ") for name in profiles[0])

"""Samples, stacks and names."""

import json
import os
import re
import shutil
import subprocess

import pytest
from harness import EMULATION, kinds, line_of, loop_at, losses, mpirun, named, needs_counting

ERROR = 0.03  # a sample at each end of an interval, on a kernel with a 100 Hz tick


def path_of(tree, row):
    return (path_of(tree, tree[row["parent"]]) if row["parent"] is not None else []) + [row["name"]]


def by_path(tree, key):
    return {"/".join(path_of(tree, row)): row[key] for row in tree}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_every_view_of_a_known_tree(work, build, compiler):
    program = build("hotspots.c", compiler, "-fomit-frame-pointer")
    finished, report = work.profile(program)
    own, functions = json.loads(finished.stdout), report["functions"]

    assert functions[0]["name"] == "shared_leaf"
    assert functions[0]["self_s"] == pytest.approx(own["heavy"] + own["light"], abs=3 * ERROR)
    assert 0 < functions[0]["self_error_s"] < 0.2
    assert functions[0]["module"] == str(program)
    assert functions[0]["line"] == line_of("hotspots.c", "LEAF") - 2
    for name in ("heavy", "light", "inlined", "watch_clock"):
        assert named(functions, name)["total_s"] == pytest.approx(own[name], abs=ERROR)
    assert sum(row["self_s"] for row in functions) == pytest.approx(report["run"]["cpu_s"])
    assert report["run"]["cpu_s"] == pytest.approx(own["cpu"], abs=0.005)

    down = by_path(report["top_down"], "total_s")
    assert down["main/heavy/shared_leaf"] == pytest.approx(own["heavy"], abs=ERROR)
    assert down["main/host/inlined"] == pytest.approx(own["inlined"], abs=ERROR)
    assert down["main/descend"] == pytest.approx(0.1, abs=ERROR)
    assert "[incomplete stack]" not in down
    up = by_path(report["bottom_up"], "time_s")
    assert up["shared_leaf/light/main"] == pytest.approx(own["light"], abs=2 * ERROR)

    assert report["lines"][0]["line"] == line_of("hotspots.c", "LEAF")
    assert report["lines"][0]["text"].startswith("BURN(seconds);")
    (call,) = (
        row
        for row in report["lines"]
        if row["line"] == line_of("hotspots.c", "INLINED HERE") and row["function"] == "host"
    )
    assert call["total_s"] == pytest.approx(own["inlined"], abs=ERROR)
    assert report["modules"][0]["name"] == "hotspots"
    if not EMULATION:  # qemu has no vDSO
        assert named(report["modules"], "linux-vdso.so.1")["self_s"] > own["watch_clock"] / 4
    assert report["findings"] == []


@needs_counting  # for its x86-64 assembly
def test_frames_that_are_found_through_rbx(work, build):
    library = build("anchored.c", "gcc", "-DLIBRARY", "-shared", "-fPIC")
    program = build("anchored.c", "mpicc.openmpi", library, "-Wl,-z,lazy")
    finished, report = work.profile(*mpirun("openmpi", 2), program)
    times = list(map(float, finished.stdout.split()))
    down = by_path(report["top_down"], "total_s")
    binding = sum(time for path, time in down.items() if re.match("main/.*/choose_slowly$", path))
    assert binding == pytest.approx(sum(times[::2]), abs=2 * ERROR)
    assert down["main/realigned"] == pytest.approx(sum(times[1::2]), abs=2 * ERROR)


@pytest.mark.untimed
def test_a_library_s_constructor_has_a_whole_stack(work, build):
    """What is preloaded before eaves starts after it."""
    library = build("constructor.c", "gcc", "-shared", "-fPIC")
    _, report = work.profile("sh", "-c", f"LD_PRELOAD={library}:$LD_PRELOAD sleep 0")
    assert named(report["functions"], "prepare")["total_s"] > 0.05
    assert "[incomplete stack]" not in by_path(report["top_down"], "total_s")


@needs_counting
def test_a_plain_run_has_loop_times(work, build):
    finished, report = work.profile(build("loop_shapes.cpp", "g++"))
    own = json.loads(finished.stdout)
    heavy, caller = (loop_at(report, "loop_shapes.cpp", name) for name in ["heavy", "caller"])
    assert heavy["self_s"] == pytest.approx(own, abs=0.03)
    assert caller["total_s"] == pytest.approx(own, abs=0.03)
    assert caller["self_s"] < 0.03
    assert (heavy["flops"], heavy["entries"], report["run"]["times_perturbed"]) == (
        None,
        None,
        False,
    )
    path = ["main", caller["name"], "callee", heavy["name"]]
    assert [row["name"] for row in work.report("top-down", "--loops")["top_down"][:4]] == path
    assert [row["name"] for row in work.report("bottom-up", "--loops")["bottom_up"][:4]] == path[
        ::-1
    ]
    assert [row["name"] for row in report["top_down"][:2]] == ["main", "callee"]


def test_stripped_functions_are_one_row_each(work, build):
    program = build("hotspots.c")
    symbols = subprocess.check_output(["nm", program], text=True).splitlines()
    start = {line.split()[-1]: line.split()[0].lstrip("0") for line in symbols}
    subprocess.run(["strip", program, "-o", work / "bare"], check=True)
    _, report = work.profile("./bare")
    rows = [row for row in report["functions"] if row["module"].endswith("/bare")]
    assert rows[0]["name"] == f"bare+0x{start['shared_leaf']}"
    assert named(rows, f"bare+0x{start['main']}")["total_s"] > 1.3
    assert len(rows) <= 9
    assert kinds(report) == ["no_debug_info"]


def test_a_long_thread_gets_fewer_samples_unless_a_rate_is_asked_for(work, build):
    program = build("long_phases.c", "gcc")
    jobs = {
        name: work.start("eaves", "run", "-o", name, *options, program)
        for name, options in {"falling": [], "fixed": ["--rate", 250]}.items()
    }
    own = {name: json.loads(work.finish(job).stdout) for name, job in jobs.items()}
    falling, fixed = (work.report(result=name) for name in jobs)
    if fixed["run"]["samples"] < 1200:
        pytest.skip("the kernel's tick is slower than 250 Hz")
    assert (falling["run"]["sample_period_s"], fixed["run"]["sample_period_s"]) == (0.008, 0.004)
    late, late_fixed = (named(each["functions"], "late")["samples"] for each in (falling, fixed))
    assert late < 0.75 * late_fixed
    for name in ("early", "late"):
        measured = named(falling["functions"], name)["total_s"]
        assert measured == pytest.approx(own["falling"][name], abs=ERROR)


def test_separate_debug_file(work, build):
    shutil.copy(build("hotspots.c"), work / "app")
    work.user = None
    work.run("objcopy", "--only-keep-debug", "--compress-debug-sections", "app", "app.debug")
    work.run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
    _, report = work.profile("./app")
    assert report["functions"][0]["name"] == "shared_leaf"
    assert report["lines"][0]["line"] == line_of("hotspots.c", "LEAF")
    for name in ("app", "app.debug"):
        os.remove(work / name)
    assert work.report() == report


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize(
    "script",
    [
        "cp {old} app; ./app burn 0.2; rm app; cp {new} app",
        "cp {old} app; ./app burn 0.2; cp {new} app",
        "cp {old} app; touch -d 2001-01-01 app; ./app burn 0.2 & sleep 0.1; rm app; wait",
    ],
    ids=["replaced", "overwritten", "old and removed"],
)
def test_a_program_rebuilt_during_the_run_keeps_its_names(work, build, build_id, script):
    old, new = (
        build(name, "gcc", f"-Wl,--build-id={build_id}") for name in ["guest.c", "hotspots.c"]
    )
    _, report = work.profile("sh", "-c", script.format(old=old, new=new))
    assert (report["functions"][0]["name"], losses(report)) == ("compute", [])


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_program_that_could_not_be_kept_gets_no_wrong_names(work, build, build_id):
    old, new = (
        build(name, "gcc", f"-Wl,--build-id={build_id}") for name in ["guest.c", "hotspots.c"]
    )
    script = f"cp {old} app; touch -d 2001-01-01 app; ./app burn 0.2; cp {new} app"
    _, report = work.profile("sh", "-c", script)
    assert report["functions"][0]["name"].startswith("app+0x")
    assert any("has changed" in warning for warning in report["warnings"])


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_cplusplus_names(work, build, compiler, debug):
    _, report = work.profile(build("names.cpp", compiler, "-fopenmp", debug))
    own = {
        row["name"]: row["self_s"]
        for row in report["functions"]
        if row["module"].endswith("/names")
    }
    assert {name for name, time in own.items() if time > 0.05} == {
        "physics::Solver<double, 3>::step",
        "physics::Solver<double, 3>::operator<",
        "physics::spread<double>",
        "hidden",
    }
    assert own["physics::spread<double>"] == pytest.approx(0.2, abs=2 * ERROR)


@pytest.mark.parametrize(("debug", "main"), [("-g", "weather"), ("-g0", "MAIN")])
def test_fortran_names(work, build, debug, main):
    _, report = work.profile(build("imbalance.f90", "gfortran", "-fopenmp", "-fno-inline", debug))
    assert report["functions"][0]["name"] in ("kernels::relax", "[OpenMP wait]")
    assert f"main/{main}/advance/kernels::relax" in by_path(report["top_down"], "total_s")

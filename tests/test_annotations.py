"""Annotations for other tools become regions, and the program does not notice."""

import re
import subprocess

import pytest
from harness import losses, mpirun, named

KOKKOS = ["-I/usr/include/trilinos", "-ltrilinos_kokkoscore"]
LOADS = "Unable to load KokkosP library"


def calls(report):
    return {row["name"]: row["calls"] for row in report["regions"] if row["name"] != "Global"}


def assert_times(report, **seconds):
    """The program read its clock just outside each region."""
    for name, own in seconds.items():
        assert 0.75 * float(own) < named(report["regions"], name)["elapsed_s"] < float(own) + 2e-3


@pytest.fixture
def kokkos(build):
    return build("annotations/kokkos.cpp", "g++", *KOKKOS)


@pytest.fixture
def library(build):
    return lambda source, *flags: build(f"annotations/{source}", "gcc", "-shared", "-fPIC", *flags)


def test_kokkos_gives_regions_with_no_added_fence(work, kokkos):
    plain = work.run(kokkos)
    finished, report = work.profile(kokkos)
    solve, smooth, span, *rest = finished.stdout.split()
    assert rest == plain.stdout.split()[3:]
    assert_times(report, solve=solve, smooth=smooth, span=span)
    assert {name: count for name, count in calls(report).items() if "::View::" not in name} == {
        "deep_copy(from, Scalar)": 1,
        "deep_copy(to, from)": 1,
        "solve": 1,
        "smooth": 3,
        "norm": 1,
        "span": 1,
        "offsets": 1,
        "Unlabelled": 1,
        "x" * 4096: 1,
    }
    assert losses(report) == []
    assert work.run("eaves", "run", "--quiet", kokkos).stderr == plain.stderr


@pytest.mark.untimed
@pytest.mark.parametrize("way", ["variable", "argument", "callback"])
def test_the_users_kokkos_tool_keeps_its_place(work, kokkos, library, way):
    tool = library("other_tool.c")
    command = {
        "variable": ["env", f"KOKKOS_PROFILE_LIBRARY={tool}", kokkos],
        "argument": [kokkos, "x" * 1010, f"--kokkos-tools-library={tool}"],
        "callback": [kokkos, "own"],
    }[way]
    finished, report = work.profile(*command)
    assert ("own tool: smooth" if way == "callback" else "other tool: solve") in finished.stdout
    assert calls(report) == {}


@pytest.mark.untimed
@pytest.mark.parametrize(
    ("age", "texts", "answers", "warns"),
    [
        ("NEW", LOADS, "0 1", False),
        ("NEW", f"{LOADS} KokkosP: Library Loaded", "0 0", True),
        ("NEW", "", "0 0", False),
        ("OLD", f"{LOADS} --kokkos-tools-help", "1", False),
        ("OLD", LOADS, "0", True),
    ],
    ids=["present", "prints", "loads no tools", "old", "fences"],
)
def test_only_a_kokkos_that_stays_quiet_is_answered(work, build, age, texts, answers, warns):
    program = build("annotations/asker.c", "gcc", f"-D{age}", f'-DTEXTS="{texts}"')
    finished, report = work.profile(program)
    assert finished.stdout.split() == answers.split()
    assert any("would print or fence" in warning for warning in report["warnings"]) == warns


def test_itt(work, build):
    finished, report = work.profile(build("annotations/itt.c"))
    outer, frames, paused = finished.stdout.split()
    once = ["outer", "longer", "one", "two", "in thread", "ITT paused", "ITT resumed"]
    assert calls(report) == dict.fromkeys(once, 1) | {"steps": 3}
    assert_times(report, outer=outer, steps=frames, **{"ITT paused": paused})
    assert named(report["regions"], "ITT resumed")["elapsed_s"] > float(outer) + float(frames)
    assert losses(report) == []


@pytest.mark.untimed
def test_llvms_openmp_gets_no_collector(work, build):
    program = build("annotations/teams.c", "clang", "-fopenmp")
    work.environment["KMP_FORKJOIN_FRAMES_MODE"] = "0"
    assert calls(work.profile(program)[1]) == {}
    assert calls(work.profile(program, INTEL_LIBITTNOTIFY64="libeaves-runtime.so")[1]) != {}


def test_perfstubs(work, build):
    finished, report = work.profile(build("annotations/perfstubs.c"))
    assemble, write = finished.stdout.split()
    assert calls(report) == {"assemble": 1, "write": 1, "step": 3}
    assert_times(report, assemble=assemble, write=write)
    assert losses(report) == []


@pytest.mark.untimed
def test_a_linked_perfstubs_tool_keeps_its_place(work, build, library):
    program = build("annotations/perfstubs.c", "gcc", "-Wl,--no-as-needed", library("other_tool.c"))
    finished, report = work.profile(program)
    assert finished.stdout.splitlines()[:2] == work.run(program).stdout.splitlines()[:2]
    assert "other tool: assemble" in finished.stdout
    assert calls(report) == {}


@pytest.fixture(params=["3.18", "3.21", "installed"])
def petsc(request, build, library):
    if request.param == "3.18":
        return build("annotations/petsc.c", "gcc", library("petsc_double.c"))
    if request.param == "3.21":
        return build("annotations/petsc.c", "gcc", "-DWITH_HANDLERS", library("petsc_handlers.c"))
    command = ["pkg-config", "--cflags", "--libs", "petsc"]
    flags = subprocess.run(command, check=False, capture_output=True, text=True).stdout.split()
    if not flags:
        pytest.skip("no PETSc")
    return build("annotations/petsc.c", "mpicc.openmpi", "-DREAL_PETSC", *flags)


@pytest.mark.parametrize("options", [[], ["-log_view"]], ids=["plain", "log_view"])
def test_petsc(work, petsc, options):
    finished, report = work.profile(petsc, *options)
    (first,) = re.findall(r"^(\d) (0\.\d+) (0\.\d+)$", finished.stdout, re.MULTILINE)
    assert first[0] == str(len(options))
    assert re.findall(r"^Assemble +(\d+)", finished.stdout, re.MULTILINE) == ["3"] * len(options)
    assert calls(report) == {"Setup": 1, "Assemble": 3}
    assert_times(report, Setup=first[1], Assemble=first[2])
    assert not any("Region" in warning for warning in report["warnings"])


@pytest.fixture
def roctx(build, library):
    return build("annotations/roctx.c", "gcc", library("roctx.c", "-DLIBRARY"))


def test_roctx(work, roctx):
    finished, report = work.profile(roctx)
    *answers, outer, span = finished.stdout.split()
    assert answers == ["7", str(1000 + ord("s")), str(ord("o")), "42"]
    assert calls(report) == {"outer": 1, "span": 1, "deep": 256}
    assert_times(report, outer=outer, span=span)
    (warning,) = losses(report)
    assert "over 256 deep" in warning
    work.run("eaves", "run", "--no-gpu", roctx)
    assert calls(work.report()) == {}


def test_papi(work, build):
    program = build("annotations/papi.c", "gcc", "-lpapi")
    # An unknown event makes PAPI fail on any machine.
    for environment in [{}, {"PAPI_EVENTS": "NONE"}]:
        finished, report = work.profile(program, **environment)
        *answers, seconds = finished.stdout.splitlines()[0].split()
        assert answers == work.run(program, **environment).stdout.split()[:2]
        assert calls(report) == {"compute": 1}
        assert_times(report, compute=seconds)
    assert answers != ["0", "0"]


@pytest.mark.untimed
def test_no_annotations(work, build, library, kokkos, roctx):
    others = [build(f"annotations/{name}.c") for name in ("itt", "perfstubs")]
    others += [build("annotations/petsc.c", "gcc", library("petsc_double.c"))]
    others += [build("annotations/papi.c", "gcc", "-lpapi")]
    script = " && ".join(map(str, [kokkos, roctx, *others]))
    finished = work.run("eaves", "run", "--no-annotations", "sh", "-c", script)
    assert "Found" not in finished.stdout
    assert calls(work.report()) == {}


def rows_of(path):
    return {name: rest.split() for name, rest in re.findall(r'"(.*)"(.*)', path.read_text())}


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_gptl(work, stood_in, mpi):
    command = [*mpirun(mpi, 3), stood_in("annotations/gptl.c", "gptl", f"mpicc.{mpi}")]
    for front in [[], ["eaves", "run", "--"]]:
        finished = work.run(*front, *command)
        own, theirs, count, stray = map(float, finished.stdout.split())
        assert 0.75 * own < theirs <= own and (count, stray) == (3, -1)
        assert "timer work was stopped, but did not run" in finished.stderr
        tree = rows_of(work / "timing.0")
        assert list(tree) == ["total", "work", "meet", "given"]
        assert tree["work"][1:3] == ["3", f"{theirs:f}"]
        summary = rows_of(work / "timing.summary")
        given = "- 3 3 3.000000e+00 6.000000e+00 3.000 ( 2 0) 1.000 ( 0 0)"
        assert summary["given"] == given.split()
        assert summary["last only"][1] == "1"
        (work / "timing.summary").unlink()
    report = work.report("--rank", "0")
    assert calls(report) == {"total": 1, "work": 3, "meet": 1}
    assert_times(report, work=own)


@pytest.mark.untimed
@pytest.mark.parametrize("fork", [False, True], ids=["gptl", "gptl-cime"])
def test_gptl_from_fortran(work, stood_in, fork):
    name, *flags = ["gptl-cime", "-DCIME"] if fork else ["gptl"]
    program = stood_in("annotations/gptl.F90", name, "gfortran", "-fopenmp", *flags)
    (work / "options").write_text("&gptlnl\n verbose = .false., cpu = .true. ! depthlimit = 0\n/\n")
    work.run("sh", "-c", "echo before > times")
    finished, report = work.profile(program)
    count, first, megabytes = finished.stdout.split()
    assert (count, first) == ("1", "total") and 1 < float(megabytes) < 200
    assert calls(report) == {"total": 1, "a:loop": 2}
    text = (work / "times").read_text()
    assert text.startswith("before") == fork and ("usr" in text) != fork
    if fork:
        assert rows_of(work / "times")["given"] == ["-", "3", "6.000000", "2.000000", "2.000000"]
    work.run("eaves", "run", "--no-annotations", program)
    assert calls(work.report()) == {}

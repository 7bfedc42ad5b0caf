"""TAU's compiler wrappers, its Makefile stub and tau_exec."""

import shutil

import pytest
from harness import PROGRAMS, mpirun, named, needs_counting, one_line_error
from tau_files import ROOT_TIMER, read_profile

pytestmark = pytest.mark.untimed


@pytest.fixture
def tau(work, stood_in):
    """A folder with the sources, and TAU's commands on the path."""
    work.environment["PATH"] = f"{stood_in.prefix}/bin:{work.environment['PATH']}"
    for name in ("timers.c", "timers.cpp", "timers.f90", "ocean.c", "clocks.h"):
        shutil.copy(PROGRAMS / name, work.folder)
    return work


def functions(work):
    """The calls of the timers that the compiler made, whose names end in their place."""
    timers = read_profile(work / "profile.0.0.0").timers
    return {name.split(" [{")[0]: timer.calls for name, timer in timers.items() if "[{" in name}


def test_a_wrapper_times_each_function(tau):
    tau.run("tau_cc.sh", "-optNoMpi", "-D_GNU_SOURCE", "-c", "timers.c")
    tau.run("tau_cc.sh", "-optNoMpi", "timers.o", "-o", "a program")
    tau.run("./a program", "tree", 2)
    assert functions(tau) == {"main": 1, "left": 4, "right": 3}


def test_a_wrapper_leaves_out_the_standard_library(tau):
    tau.run("tau_cxx.sh", "timers.cpp", TAU_MAKEFILE="/site/Makefile.tau-pdt")
    tau.run("./a.out")
    assert 3 in [calls for name, calls in functions(tau).items() if "Grid::solve" in name]
    assert not [name for name in functions(tau) if name.startswith("std::")]


def test_fortran_builds_without_tau_too(tau):
    tau.run("tau_f90.sh", "-optNoMpi", "-optDisable", "timers.f90")
    tau.run("./a.out")
    assert not list(tau.folder.glob("profile.*"))
    tau.run("tau_f90.sh", "timers.f90", TAU_OPTIONS="-optNoMpi -optLinkOnly")
    tau.run("./a.out")
    assert read_profile(tau / "profile.0.0.0").timers["solve"].calls == 3
    assert not functions(tau)


@pytest.mark.parametrize(
    ("stub", "compiler", "has_openmp"),
    [("Makefile.tau-pdt", "gcc", False), ("Makefile.tau-gnu-papi-mpi-openmp", "mpicc", True)],
)
def test_the_name_of_the_stub_chooses(tau, stub, compiler, has_openmp):
    words = tau.run("tau_cc.sh", "-show", f"-tau_makefile=/my-mpi-site/{stub}").stdout.split()
    assert (words[0], "-fopenmp" in words) == (compiler, has_openmp)


def test_a_selection_of_files(tau):
    lists = 'BEGIN_FILE_EXCLUDE_LIST \r\n\r\n# not these\r\n  "oc*.c" \r\nEND_FILE_EXCLUDE_LIST'
    (tau / "my list").write_text(lists)
    command = ["tau_cc.sh", "-show", "-c"]
    options = {"TAU_OPTIONS": '-optNoMpi -optTauSelectFile="my list"'}
    for source, is_timed in (("timers.c", True), ("src/ocean.c", False)):
        finished = tau.run(*command, source, **options)
        assert ("-finstrument-functions" in finished.stdout, finished.stderr) == (is_timed, "")
    (tau / "my list").write_text("BEGIN_EXCLUDE_LIST\nvoid f1#\nEND_EXCLUDE_LIST\n")
    one_line_error(tau.run(*command, "timers.c", **options), 0, "only the lists of files")
    (tau / "my list").unlink()
    one_line_error(tau.run(*command, "timers.c", check=False, **options), 2, "cannot read my list")


def test_a_wrapper_that_is_its_own_compiler(tau):
    finished = tau.run("tau_cc.sh", "-c", "timers.c", check=False, TAU_CC="tau_cc.sh")
    one_line_error(finished, 2, "name a real one")


MAKEFILE = """include $(TAU_MAKEFILE)
ocean: ocean.o
\t$(TAU_CXX) ocean.o -o $@ $(TAU_MPI_LIBS) $(TAU_LIBS) $(TAU_LDFLAGS) $(TAU_FORTRANLIBS)
ocean.o: ocean.c
\t$(TAU_CC) $(TAU_INCLUDE) $(TAU_DEFS) $(TAU_MPI_INCLUDE) -c ocean.c
"""


@needs_counting
def test_the_stub_builds_a_hybrid_solver(tau, no_counters, stood_in):
    (tau / "Makefile").write_text(MAKEFILE)
    tau.run("make", TAU_MAKEFILE=f"{stood_in.prefix}/lib/Makefile.tau-papi-mpi-openmp")
    tau.run(no_counters, *mpirun("openmpi", 2), "./ocean", PAPI_EVENT="PAPI_FP_INS")
    assert read_profile(tau / "profile.1.0.1").timers["sweep"].inclusive == 24000
    assert read_profile(tau / "profile.1.0.0").timers["MPI_Barrier()  "].calls == 5


@pytest.fixture
def plain(build):
    return [build("imbalance.c", "mpicc.mpich", "-DWITH_MPI"), 0.03, 0.02, 0, 0]


@pytest.mark.parametrize("script", [[], ["sh", "-c", '"$@"; /bin/true', "sh"]])
def test_tau_exec_times_mpi(tau, plain, script):
    finished = tau.run(*mpirun("mpich", 2), "tau_exec", "-T", "mpi,pdt", *script, *plain)
    assert not finished.stderr
    assert sorted(path.name for path in tau.folder.glob("profile.*")) == [
        "profile.0.0.0",
        "profile.1.0.0",
    ]
    for rank in (0, 1):
        assert read_profile(tau / f"profile.{rank}.0.0").timers["MPI_Barrier()  "].calls > 0


def test_tau_exec_adds_samples_and_keeps_a_result(tau, plain):
    finished = tau.run(*mpirun("mpich", 2), "tau_exec", "-ebs", "-io", *plain, PROFILEDIR="out")
    assert finished.stderr.count("eaves report out/tau.eaves") == 1
    profiles = [read_profile(tau / f"out/profile.{rank}.0.0").timers for rank in (0, 1)]
    assert any(name.startswith("[SAMPLE] ") for timers in profiles for name in timers)
    barriers = named(tau.report(result="out/tau.eaves")["mpi"], "MPI_Barrier")
    assert barriers["calls"] == sum(timers["MPI_Barrier()  "].calls for timers in profiles)


def test_tau_exec_keeps_the_status_and_the_arguments(tau):
    finished = tau.run("tau_exec", "printf", "%s|", "-v", "a b", "")
    assert finished.stdout == "-v|a b||"
    assert list(read_profile(tau / "profile.0.0.0").timers) == [ROOT_TIMER]
    assert tau.run("tau_exec", "sh", "-c", "exit 7", check=False).returncode == 7


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [
        ("-ebz", 2, "there is no option -ebz"),
        ("-ebs_period=soon", 2, "microseconds"),
        ("-memory_debug", 0, "is not provided"),
    ],
)
def test_what_tau_exec_lacks(tau, option, status, words):
    one_line_error(tau.run("tau_exec", option, "true", check=False), status, words)


@pytest.mark.parametrize("variable", [{"TAU_TRACE": "1"}, {"TAU_PROFILE_FORMAT": "merged"}])
def test_an_ignored_variable_is_named(tau, variable):
    one_line_error(tau.run("tau_exec", "true", **variable), 0, *variable, "is not provided")


def test_sampling_needs_tau_exec(tau, stood_in):
    program = stood_in("timers.c", "TAU", "gcc", "-DPROFILING_ON")
    one_line_error(tau.run(program, "foo", TAU_SAMPLING="1"), 0, "with tau_exec")
    assert not tau.run("tau_exec", program, "timed", TAU_SAMPLING="1").stderr
    assert {"timed", "[SAMPLE] timed"} <= set(read_profile(tau / "profile.0.0.0").timers)

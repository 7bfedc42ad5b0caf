"""What eaves did not see, it does not vouch for; and what ended well is not called a crash."""

import json
import shutil

import pytest
from harness import PROGRAMS, losses, mpirun, named, one_line_error, total

pytestmark = pytest.mark.untimed

MPICC = ("bypass.c", "mpicc.mpich", "-fopenmp")


def assert_withheld(work, reason, *words):
    report = work.report()
    run, efficiency = report["run"], report["regions"][0]["efficiency"]
    assert (run["complete"], efficiency["parallel"]) == (False, None)
    assert reason in run["unseen"] and reason in run["verdict"]
    assert "No large loss" not in run["verdict"]
    assert all(word in " ".join(report["warnings"]) for word in words)
    gate = work.run("eaves", "check", "profile", "run.elapsed_s < 600", check=False)
    assert (gate.returncode, reason in " ".join(gate.stdout.split())) == (1, True)
    assert work.run("eaves", "export", "profile", "--to", "talp", check=False).returncode == 1
    return report


@pytest.mark.parametrize("way", ["deep binding", "layer"])
def test_calls_that_can_be_reached(work, build, way):
    plugin = build(*MPICC, "-DPLUGIN", "-shared", "-fPIC")
    job = [build(*MPICC, "-DLAYER")] if way == "layer" else [build(*MPICC), plugin]
    _, report = work.profile(*mpirun("mpich", 2), *job)
    assert total(report["mpi"], "calls", "MPI_Barrier") == 40
    assert total(report["openmp"], "calls", "parallel") == 40
    assert (report["run"]["complete"], losses(report)) == (True, [])


def test_calls_that_cannot(work, build):
    work.profile(*mpirun("mpich", 2), build(*MPICC, "-DLOOKUP"))
    assert_withheld(work, "calls of MPI", "outside any call that was timed")


def test_mpi_that_is_left_alone(work, build):
    work.run("eaves", "run", "--no-mpi", *mpirun("mpich", 2), build(*MPICC))
    assert_withheld(work, "calls of MPI", "--no-mpi")


@pytest.mark.parametrize(
    ("compiler", "environment", "word"),
    [
        (["clang"], {"OMP_TOOL": "disabled"}, "OMP_TOOL"),
        (["clang"], {"OMP_TOOL_LIBRARIES": "libother.so"}, "Another OMPT tool"),
        (["gcc", "-l:libgomp.a"], {}, "dynamically"),
    ],
    ids=["no events", "rival tool", "static"],
)
def test_openmp_that_tells_nothing(work, build, compiler, environment, word):
    program = build("imbalance.c", compiler[0], "-fopenmp", *compiler[1:])
    work.profile(program, 0, 0.02, 0, 2, KMP_BLOCKTIME="0", **environment)
    report = assert_withheld(work, "OpenMP's regions", word)
    assert named(report["functions"], "solve")["total_s"] == pytest.approx(0.4, abs=0.08)


@pytest.mark.parametrize("compiler", [["gcc"], ["clang", "-fopenmp"]], ids=["alone", "beside OMPT"])
def test_a_runtime_without_ompt_or_gomp(work, build, compiler):
    flags = ["-DRUNTIME", "-shared", "-fPIC", "-Wl,-soname,libnvomp.so"]
    runtime = shutil.copy(build("silent_runtime.c", "gcc", *flags), work / "libnvomp.so")
    program = build("silent_runtime.c", *compiler, runtime)
    finished, _ = work.profile(program, LD_LIBRARY_PATH=str(work.folder), KMP_BLOCKTIME="0")
    assert finished.stdout == "42\n" * (compiler == ["gcc"])
    report = assert_withheld(work, "OpenMP's regions", "-mp=ompt")
    assert named(report["functions"], "solve")["total_s"] == pytest.approx(0.2, abs=0.05)


def test_a_runtime_with_fewer_events(work, build):
    waits, barriers = 1 << 16, 1 << 23
    program = build("imbalance.c", "clang", "-fopenmp", "-rdynamic", PROGRAMS / "fewer_events.c")
    finished, report = work.profile(program, 0, 0.01, 0, 2, REFUSED=str(waits))
    assert (report["run"]["complete"], losses(report)) == (True, [])
    own, region = json.loads(finished.stdout), named(report["openmp"], "parallel")
    assert region["imbalance_s"] == pytest.approx(own["imbalance"], abs=0.03)

    work.profile(program, 0, 0.01, 0, 2, REFUSED=str(waits | barriers), KMP_BLOCKTIME="0")
    report = assert_withheld(work, "OpenMP's regions", "when its threads wait")
    region = named(report["openmp"], "parallel")
    assert (region["calls"], region["threads"], region["imbalance_s"]) == (5, 2, None)
    assert named(report["functions"], "solve")["total_s"] == pytest.approx(0.2, abs=0.05)


def test_the_launcher_of_another_mpi(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    work.profile(*mpirun("openmpi", 2), program, 0, 0.05, 0, 0)
    assert_withheld(work, "several MPI jobs", "2 separate MPI jobs", "launcher")


@pytest.mark.parametrize("hidden", ["env -i {}", "{}-static"])
def test_work_in_a_child_that_is_not_followed(work, build, hidden):
    shutil.copy(build("guest.c"), work / "app")
    shutil.copy(build("guest.c", "gcc", "-static"), work / "app-static")
    work.profile("sh", "-c", f"./app burn 0.1; {hidden.format('./app')} burn 0.3; true")
    assert_withheld(work, "some processes", "did not see")


def test_a_trifle_that_is_not_followed(work, build):
    _, report = work.profile("sh", "-c", f"env -i /bin/true; {build('guest.c')} burn 0.2")
    assert report["run"]["complete"]


@pytest.mark.parametrize(
    "front",
    [[], ["sh", "-c", '"$@"; true', "sh"], mpirun("mpich", 2)],
    ids=["alone", "in a script", "under a launcher"],
)
@pytest.mark.parametrize("case", ["raw_exit", "raw_exec"])
def test_raw_system_calls_end_a_program_well(work, build, front, case):
    _, report = work.profile(*front, build("awkward.c"), case)
    assert (report["run"]["complete"], losses(report)) == (True, [])
    fates = {row["fate"] for row in report["ranks"] if row["name"] == "awkward"}
    assert fates == {"exited" if case == "raw_exit" else "exec"}


def test_global_is_the_busiest_process_and_not_its_script(work, build):
    _, report = work.profile("sh", "-c", f"sleep 0.1; {build('guest.c')} burn 0.1; true")
    script, program = (named(report["ranks"], name)["elapsed_s"] for name in ["sh", "guest"])
    assert report["regions"][0]["elapsed_s"] == program < script


def test_a_raw_exit_after_system(work, build):
    script = f"import os; os.system('exec {build('awkward.c')} raw_exit')"
    assert work.profile("/usr/bin/python3", "-c", script)[1]["run"]["complete"]


def test_a_crash_that_a_script_ignores_is_one(work):
    _, report = work.profile("sh", "-c", "sh -c 'kill -SEGV $$'; true")
    assert not report["run"]["complete"]
    assert "killed by signal 11" in [row["fate"] for row in report["ranks"]]


@pytest.mark.parametrize("name", ["flux.x", "flux", "srun.exe", "ssh.out"])
def test_a_program_named_like_a_launcher(work, build, name):
    shutil.copy(build("guest.c"), work / name)
    assert work.profile(f"./{name}", "burn", 0.1)[1]["functions"][0]["name"] == "compute"


def test_an_export_to_talp_holds_every_job_or_refuses(work, build):
    job = f"mpirun.mpich -n 1 {build('imbalance.c', 'mpicc.mpich', '-DWITH_MPI')} 0 0.01 0 0"
    _, report = work.profile("sh", "-c", f"{job}; {job}")
    assert report["run"]["complete"]
    refused = work.run("eaves", "export", "profile", "--to", "talp", "-o", "out.json", check=False)
    one_line_error(refused, 1, "2 jobs")
    assert not (work / "out.json").exists()
    work.run("eaves", "export", "profile", "--to", "tau", "-o", "tau")
    solved = [path for path in work.folder.glob("tau/*") if "solve" in path.read_text()]
    assert len(solved) == 2

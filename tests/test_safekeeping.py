"""Measurements are neither lost nor mixed with those of another run."""

import shutil

import pytest
from harness import caps_memory, losses, mpirun, named, wait_until

pytestmark = pytest.mark.untimed

WAIT = "touch ready-$0; until [ -e go ]; do sleep 0.01; done"


def results(work):
    return sorted(path.name for path in work.folder.glob("*.eaves*"))


def end_together(work, count, **environment):
    jobs = [
        work.start("eaves", "run", "sh", "-c", WAIT, f"job{n}", **environment) for n in range(count)
    ]
    wait_until(lambda: len(list(work.folder.glob("ready-*"))) == count)
    (work / "go").touch()
    return [work.finish(job) for job in jobs]


@pytest.mark.parametrize("has_links", [True, pytest.param(False, marks=caps_memory)])
def test_runs_that_end_together(work, build, has_links):
    preload = (
        {} if has_links else {"LD_PRELOAD": str(build("no_links.c", "gcc", "-shared", "-fPIC"))}
    )
    for number, finished in enumerate(end_together(work, 6, **preload)):
        assert f"job{number}" in finished.stderr
    commands = {work.report(result=name)["run"]["command"][-4:] for name in results(work)}
    assert (len(results(work)), commands) == (6, {f"job{n}" for n in range(6)})


@pytest.mark.parametrize(
    "variables",
    [
        "PMI_RANK=$rank PMI_SIZE=2 MPI_LOCALRANKID=$rank I_MPI_HYDRA_UUID=$job",
        "PMI_RANK=$rank PMI_SIZE=2 FLUX_JOB_ID=$job",
        "FLUX_TASK_RANK=$rank FLUX_JOB_SIZE=2 FLUX_JOB_ID=f1 FLUX_KVS_NAMESPACE=$job",
        "PMI_RANK=$rank PMI_SIZE=2 PALS_APID=$job",
        "PALS_RANKID=$rank PALS_LOCAL_SIZE=2 PALS_APID=$job PMIX_RANK=$rank",
        "JSM_NAMESPACE_RANK=$rank JSM_NAMESPACE_SIZE=2 PMIX_NAMESPACE=1 LSB_JOBID=$job",
        "MV2_COMM_WORLD_RANK=$rank MV2_COMM_WORLD_SIZE=2 MPIRUN_ID=$job",
        "PMIX_RANK=$rank PMIX_NAMESPACE=$job",
        "PMI_RANK=$rank PMI_SIZE=2",
    ],
    ids=[
        "Intel MPI",
        "Flux",
        "Flux without PMI",
        "PALS",
        "PALS with PMIx",
        "jsrun",
        "MVAPICH",
        "PMIx",
        "unknown",
    ],
)
def test_two_jobs_of_one_launcher(work, variables):
    """Only a launcher that names no job is told by its process."""
    task = f"{variables} eaves run -q sh -c '{WAIT}' $job$rank &"
    tasks = f"for rank in 0 1; do {task} done"
    each = tasks if "$job" in variables else f"({tasks}; wait) &"
    script = work.start("sh", "-c", f"for job in a b; do {each}\ndone; wait", SLURM_JOB_ID="7")
    wait_until(lambda: len(list(work.folder.glob("ready-*"))) == 4)
    (work / "go").touch()
    work.finish(script)
    commands = sorted(work.report(result=name)["run"]["command"][-2:] for name in results(work))
    assert commands == ["a0", "b0"]


@pytest.mark.parametrize("place", ["shared memory", "spool"])
def test_a_run_outlives_cleaning(work, build, place):
    program = build("guest.c")
    script = f"{program} burn 0.1; {WAIT}; {program} burn 0.2; exec {program} burn 0.1"
    job = work.start("eaves", "run", "sh", "-c", script, "job")
    wait_until((work / "ready-job").exists)
    (folder,) = work.shared_memory() if place == "shared memory" else [work / "profile.eaves.d"]
    folder.rename(folder.with_name(f"gone-{folder.name}"))
    shutil.rmtree(folder.with_name(f"gone-{folder.name}"))
    (work / "go").touch()
    assert work.finish(job).returncode == 0
    report = work.report()
    assert named(report["functions"], "compute")["total_s"] == pytest.approx(0.4, abs=0.05)
    assert not [text for text in losses(report) if "/dev/shm" not in text]
    assert results(work) == ["profile.eaves"]


def test_a_result_whose_successor_was_saved_elsewhere(work):
    work.profile("true")
    work.run("mkdir", "elsewhere")
    script = "sleep 0.05; rm profile.eaves.d/*/*; chmod a-w profile.eaves.d/*"
    finished = work.run("eaves", "run", "sh", "-c", script, TMPDIR=str(work / "elsewhere"))
    assert "the result is in" in finished.stderr
    assert work.run("eaves", "check", "profile", "run.cpu_s < 9", check=False).returncode == 1
    work.run("chmod", "-R", "u+w", "profile.eaves.d")


def test_an_export_to_tau_is_not_mixed_with_an_earlier_one(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    for ranks in [3, 2]:
        work.profile(*mpirun("mpich", ranks), program, 0, 0.01, 0, 0)
        work.run("eaves", "export", "profile", "--to", "tau", "-o", "tau")
    nodes = {path.name.split(".")[1] for path in work.folder.glob("tau/profile.*")}
    assert nodes == {"0", "1"}
    assert (work / "tau/earlier.1/profile.2.0.0").exists()

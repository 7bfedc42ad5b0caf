"""A real one-node Slurm, with its own configuration, key and ports, on loopback."""

import json
import os
import shutil
import socket
import tempfile
from pathlib import Path

import pytest
from harness import Workspace, caps_memory, kinds, named, needs_root, wait_until
from images import PROGRAM, apptainer_exec, copy_libraries, make_image, needs_apptainer

pytestmark = [needs_root, pytest.mark.untimed, pytest.mark.xdist_group("slurm")]

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=pmix
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
KillWait=10
TaskProlog={folder}/eaves-slurm
TaskEpilog={folder}/eaves-slurm
NodeName={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
"""

# One cluster serves all tests. Those of a site name their own copy of the script.
SITE_OF_THE_TEST = '#!/bin/sh\n[ -z "$SITE_SCRIPT" ] || exec "$SITE_SCRIPT"\n'


def free_ports():
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        return one.getsockname()[1], two.getsockname()[1]


@pytest.fixture(scope="module")
def slurm_configuration(public, prefix):
    folder = Path(tempfile.mkdtemp(dir=public))
    folder.chmod(0o755)
    host = socket.gethostname().split(".")[0]
    configuration = folder / "slurm.conf"
    configuration.write_text(CONFIGURATION.format(host=host, ports=free_ports(), folder=folder))
    (folder / "eaves-slurm").write_text(SITE_OF_THE_TEST)
    (folder / "eaves-slurm").chmod(0o755)
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    daemons = Workspace(folder, prefix, None)
    daemons.environment["SLURM_CONF"] = str(configuration)
    files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log")]
    try:
        daemons.start(
            "sh",
            "-c",
            f"exec munged -Ff --socket={folder}/munge.socket {' '.join(files)} 2>munge.out",
        )
        wait_until((folder / "munge.socket").exists)
        for daemon in ("slurmctld", "slurmd"):
            daemons.start("sh", "-c", f"exec {daemon} -D >{daemon}.out 2>&1")
        wait_until(lambda: daemons.run("sinfo", "-ho", "%t", check=False).stdout == "idle\n", 60)
        yield str(configuration)
        daemons.run("scancel", "--partition=all")
    finally:
        daemons.close()


@pytest.fixture
def slurm(work, slurm_configuration):
    work.environment["SLURM_CONF"] = slurm_configuration
    return work


def batch(work, script, *options):
    (work / "job.sh").write_text(f"#!/bin/sh\n{script}\n")
    return work.run(
        "sbatch", "--parsable", "-n", 2, "-o", "job.log", *options, "job.sh"
    ).stdout.strip()


def await_job(work, job, seconds=60):
    wait_until(lambda: not work.run("squeue", "-hj", job).stdout, seconds, pause=0.25)
    return (work / "job.log").read_text()


def assert_whole(work, output):
    ranks = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    outside = [rank["elapsed"] - rank["mpi"] for rank in ranks]
    report = work.report()
    assert (report["run"]["ranks"], report["run"]["complete"]) == (2, True)
    balance = report["regions"][0]["efficiency"]["mpi_load_balance"]
    assert balance == pytest.approx(sum(outside) / 2 / max(outside), abs=0.02)
    assert named(report["mpi"], "MPI_Barrier")["calls"] == 10
    assert output.count("eaves: Parallel efficiency") == 1


COMMANDS = ["srun -n 2 eaves run --", "eaves run -- srun -n 2"]


@pytest.fixture
def imbalanced(build):
    return f"{build('imbalance.c', 'mpicc.openmpi', '-DWITH_MPI')} 0 0.04 2 0"


@pytest.mark.parametrize("command", COMMANDS)
def test_srun(slurm, imbalanced, command):
    finished = slurm.run(*command.split(), *imbalanced.split())
    assert_whole(slurm, finished.stdout + finished.stderr)


@pytest.mark.parametrize("command", [*COMMANDS, "eaves run -- mpirun.openmpi --oversubscribe -n 2"])
def test_sbatch(slurm, imbalanced, command):
    assert_whole(slurm, await_job(slurm, batch(slurm, f"{command} {imbalanced}")))


def test_a_job_that_exports_nothing(slurm, imbalanced):
    script = f"""export SLURM_CONF={slurm.environment["SLURM_CONF"]}
        {slurm.eaves} run -- /usr/bin/srun {imbalanced}"""
    assert_whole(slurm, await_job(slurm, batch(slurm, script, "--export=NONE")))


def test_an_interactive_shell_is_not_a_task_of_a_job(work):
    shell = {"SLURM_PTY_PORT": "1", "SLURM_STEP_ID": "0", "PMI_RANK": "0", "PMI_SIZE": "4"}
    finished, report = work.profile("true", **shell)
    assert "Parallel efficiency" in finished.stderr
    assert report["run"]["complete"]


def test_steps_of_one_job_are_separate_runs(slurm):
    await_job(slurm, batch(slurm, "srun eaves run echo one; srun eaves run echo two"))
    reports = [slurm.report(result=name) for name in ("profile.1.eaves", "profile.eaves")]
    assert [report["run"]["command"] for report in reports] == ["echo one", "echo two"]
    assert [report["run"]["processes"] for report in reports] == [2, 2]


def test_jobs_that_hit_their_time_limit(slurm, build):
    """Slurm checks limits twice a minute, so both ways of starting share the wait."""
    program = f"{build('ending.c', 'mpicc.openmpi')} forever"
    slurm.run("mkdir", "one", "two")
    jobs = {
        "under": batch(slurm, f"cd one; srun eaves run -o ../under {program}", "--time=9"),
        "outside": batch(slurm, f"cd two; eaves run -o ../outside srun {program}", "--time=9"),
    }
    wait_until(lambda: (slurm / "one/ready").exists() and (slurm / "two/ready").exists())
    for job in jobs.values():
        slurm.run("scontrol", "update", f"JobId={job}", "EndTime=now+2")
    for name, job in jobs.items():
        await_job(slurm, job, 90)
        assert "JobState=TIMEOUT" in slurm.run("scontrol", "show", "job", job).stdout
        report = slurm.report(result=name)
        assert not report["run"]["complete"]
        assert report["ranks"][0]["where"].startswith("in MPI_Recv")
        assert report["ranks"][1]["useful_s"] > 1


@pytest.mark.parametrize("launcher", ["", "srun -n 1"])
def test_a_result_knows_its_job_and_the_cores_that_it_left_idle(slurm, build, launcher):
    program = build("contained.c")
    job = batch(slurm, f"{launcher} eaves run {program}", "--cpus-per-task=3", "--account=physics")
    await_job(slurm, job)
    report = slurm.report()
    stored = [report["run"][key] for key in ("user", "job_id", "account", "allocated_cores")]
    assert stored == ["nobody", job, "physics", 6]
    assert "idle_cores" in kinds(report)


def test_cores_that_other_runs_of_the_job_use_are_not_idle(slurm, build):
    step = f"eaves run -o $name -- {build('hotspots.c')}"
    await_job(slurm, batch(slurm, f"for name in one two; do {step} & done; wait"))
    for name in ("one", "two"):
        report = slurm.report(result=name)
        assert (report["run"]["allocated_cores"], report["run"]["own_cores"]) == (2, None)
        assert "idle_cores" not in kinds(report)


@needs_apptainer
@caps_memory
def test_mpi_in_apptainer(slurm, build):
    image = make_image(slurm / "image", "host")
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    shutil.copy(program, image / "opt/app")
    copy_libraries(image, program)
    slurm.environment["UCX_TLS"] = "sysv,self"  # The others do not cross user namespaces.
    inside = [*apptainer_exec(image), "/opt/app/imbalance", 0, 0.04, 2, 0]
    finished = slurm.run("eaves", "run", "--", "srun", "--mpi=pmi2", "-n", 2, *inside)
    assert_whole(slurm, finished.stdout + finished.stderr)
    assert named(slurm.report()["functions"], "main")["file"].endswith("imbalance.c")


class Site:
    """The recipe of docs/centres.md."""

    def __init__(self, work):
        self.work, self.folder = work, work / "site"
        self.folder.mkdir()
        self.folder.chmod(0o1733)
        self.own = self.folder / "nobody"
        self.use(work.eaves)

    def use(self, eaves):
        text = (self.work.prefix / "share/eaves/eaves-slurm").read_text()
        text = text.replace("=/opt/eaves/bin/eaves", f"={eaves}")
        script = self.work / "eaves-slurm"
        script.write_text(text.replace("=/shared/eaves", f"={self.folder}"))
        script.chmod(0o755)
        self.work.environment["SITE_SCRIPT"] = str(script)

    def results(self):
        """By step."""
        return {path.name.split(".")[1]: path for path in self.own.glob("*")}

    def report(self, step):
        return self.work.report(result=self.results()[step])

    def assert_unharmed(self):
        finished = self.work.run("srun", "-n", 2, "sh", "-c", "echo fine")
        assert (finished.stdout, finished.stderr) == ("fine\nfine\n", "")


@pytest.fixture
def site(slurm):
    return Site(slurm)


def test_a_site_profiles_each_step_in_silence(site, imbalanced):
    job = batch(
        site.work, f"srun {imbalanced} >ranks; srun -n 1 sh -c 'exit 3' 2>/dev/null; echo $?"
    )
    assert await_job(site.work, job) == "3\n"
    assert {path.name for path in site.own.iterdir()} == {
        f"{job}.{step}.eaves" for step in ("0", "1", "batch")
    }
    shutil.copy(site.results()["0"], site.work / "profile.eaves")
    (site.work / "profile.eaves").chmod(0o644)
    assert_whole(site.work, (site.work / "ranks").read_text() + "eaves: Parallel efficiency")
    run = site.report("0")["run"]
    assert (run["command"], run["job_id"], run["own_cores"]) == (imbalanced, job, 2)
    assert site.report("1")["run"]["exit_code"] == 3
    script = site.report("batch")["run"]
    assert (script["complete"], script["ranks"], script["own_cores"]) == (True, 0, None)
    assert b"MPI_Barrier(" not in site.results()["0"].read_bytes()


def test_a_job_that_a_site_s_step_submits_is_a_run_of_its_own(site):
    (site.work / "job.sh").write_text("#!/bin/sh\necho later\n")
    submit = "[ $SLURM_PROCID = 1 ] || sbatch --parsable -o job.log job.sh"
    job = site.work.run("srun", "-n", 2, "sh", "-c", submit).stdout.strip()
    assert await_job(site.work, job) == "later\n"
    assert site.results()["batch"].name == f"{job}.batch.eaves"
    assert site.report("batch")["run"]["complete"]


@needs_apptainer
@caps_memory
def test_a_container_at_a_site(site):
    image = make_image(site.work / "image", "2.28")
    finished = site.work.run("srun", *apptainer_exec(image), PROGRAM)
    assert (finished.stdout, finished.stderr) == ("glibc 2.28\n", "")
    assert named(site.report("0")["functions"], "in_child")["module"] == PROGRAM


def test_mpirun_in_a_site_s_batch_script(site, imbalanced):
    job = batch(site.work, f"mpirun.openmpi --oversubscribe -n 2 {imbalanced} >ranks")
    assert await_job(site.work, job) == ""
    report = site.report("batch")
    assert (report["run"]["ranks"], report["run"]["complete"]) == (2, True)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_user_s_own_run_comes_before_the_site_s(site, imbalanced, command):
    assert_whole(site.work, await_job(site.work, batch(site.work, f"{command} {imbalanced}")))
    assert set(site.results()) <= {"batch"}


def test_tau_exec_keeps_its_own_result_at_a_site(site, imbalanced, stood_in):
    tau_exec = stood_in.prefix / "bin/tau_exec"
    job = batch(site.work, f"srun -n 2 {tau_exec} -io {imbalanced}")
    assert "eaves report ./tau.eaves" in await_job(site.work, job)
    assert site.work.report(result="tau.eaves")["run"]["ranks"] == 2
    assert (site.work / "profile.1.0.0").exists()


def test_opting_out_of_a_site(site):
    show = ["sh", "-c", "grep -c libeaves-runtime /proc/self/maps; true"]
    assert site.work.run("srun", *show, EAVES_OFF="1").stdout == "0\n"
    assert site.results() == {}
    job = batch(site.work, "export EAVES_OFF=1; srun -n 1 grep -c libeaves /proc/self/maps 2>&-")
    assert await_job(site.work, job) == "0\n"
    assert set(site.results()) == {"batch"}
    assert site.work.run("srun", *show).stdout != "0\n"


def test_opting_out_for_good(site, root_work):
    (root_work / "passwd").write_text(f"root:x:0:0::{root_work.folder}:/bin/sh\n")
    (root_work / ".eaves-off").touch()
    prolog = f"mount --bind passwd /etc/passwd && eaves step {site.folder}"
    task = {"SLURM_SCRIPT_CONTEXT": "prolog_task", "SLURM_JOB_ID": "1"}
    assert root_work.run("unshare", "-m", "sh", "-c", prolog, **task).stdout == ""
    assert list(site.folder.iterdir()) == []


def test_a_site_keeps_a_user_s_own_preload(site):
    script = "echo $LD_PRELOAD"
    finished = site.work.run("srun", "sh", "-c", script, LD_PRELOAD="libz.so.1")
    assert finished.stdout.endswith("-gate.so:libz.so.1\n")


def test_users_of_a_site_cannot_reach_each_other_s_results(site, root_work):
    site.work.run("sh", "-c", "umask 0; srun true")
    (result,) = site.results().values()
    other = Workspace(root_work.folder, root_work.prefix, 1)
    for attempt in (f"cat {result}", f"rm -f {result}", f"mv {site.own} {site.folder}/taken"):
        assert other.run("sh", "-c", attempt, check=False).returncode, attempt
    assert result.exists()


@pytest.mark.parametrize("trap", ["folder", "link"])
def test_a_folder_that_another_user_has_prepared_gets_nothing(site, root_work, trap):
    other = Workspace(root_work.folder, root_work.prefix, 1)
    made = site.own if trap == "folder" else root_work / "elsewhere"
    other.run("mkdir", "-m", "777", made)
    if trap == "link":
        other.run("ln", "-s", made, site.own)
    site.assert_unharmed()
    assert list(made.iterdir()) == []


def test_a_site_s_staff_may_read(site, root_work):
    os.chown(site.folder, 0, 1)
    site.folder.chmod(0o3773)
    site.work.run("srun", "true")
    (result,) = site.results().values()
    staff, other = (Workspace(root_work.folder, root_work.prefix, user) for user in (1, 2))
    assert staff.report(result=result)["run"]["user"] == "nobody"
    assert staff.run("rm", "-f", result, check=False).returncode
    assert other.run("cat", result, check=False).returncode


DAMAGE = {
    "none": "true",
    "no command": "rm bin/eaves",
    "a crash": "printf '#!/bin/sh\\necho export LD_PRELOAD=x; kill -SEGV $$' >bin/eaves",
    "no runtime": "rm lib/eaves/libeaves-runtime.so",
    "half a runtime": "truncate -s 20000 lib/eaves/libeaves-runtime.so",
    "no gate": "rm lib/eaves/libeaves-runtime-gate.so",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_broken_installation_fails_no_job(site, damage):
    site.work.run("mkdir", "broken")
    site.work.run("cp", "-r", site.work.prefix / "bin", site.work.prefix / "lib", "broken")
    site.work.run("sh", "-c", f"cd broken; {DAMAGE[damage]}")
    site.use(site.work / "broken/bin/eaves")
    site.assert_unharmed()
    assert len(site.results()) == (damage == "none")


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_full_folder_fails_no_job_and_leaves_nothing_on_the_node(site, root_work, when):
    root_work.run("mount", "-t", "tmpfs", "-o", "size=256k,mode=1733", "tmpfs", site.folder)
    fill = f"cat /dev/zero >{site.folder}/filler 2>&-; echo fine"
    try:
        if when == "before":
            site.work.run("sh", "-c", fill)
            site.assert_unharmed()
        else:
            finished = site.work.run("srun", "sh", "-c", fill, TMPDIR=str(site.work.folder))
            assert (finished.stdout, finished.stderr) == ("fine\n", "")
        wait_until(lambda: not site.work.shared_memory(), 10)
        assert site.own.exists()
        assert list(site.work.folder.glob("*.eaves")) == []
    finally:
        root_work.run("umount", "-l", site.folder)


def test_a_site_s_step_that_is_cancelled(site, build):
    job = batch(site.work, f"srun {build('ending.c', 'mpicc.openmpi')} forever")
    wait_until((site.work / "ready").exists)
    site.work.run("scancel", job)
    await_job(site.work, job)
    report = site.report("0")
    assert not report["run"]["complete"]
    assert report["ranks"][0]["where"].startswith("in MPI_Recv")

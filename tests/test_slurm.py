"""A real one-node Slurm, with its own configuration, key and ports, on loopback."""

import json
import os
import socket
import tempfile
from pathlib import Path

import pytest
from harness import Workspace, named, needs_root, wait_until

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
NodeName={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
"""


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
    wait_until(lambda: not work.run("squeue", "-hj", job).stdout, seconds)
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

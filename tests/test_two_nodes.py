"""Jobs over two hosts."""

import json
import shutil

import pytest
from cluster import Cluster
from harness import MPIS, caps_memory, loop_at, named, needs_counting, needs_root, wait_until
from images import PROGRAM, entering, make_image

pytestmark = [needs_root, pytest.mark.untimed]


@pytest.fixture
def cluster(root_work):
    return Cluster(root_work, 2)


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("place", ["outside", "under"])
def test_load_balance_within_and_between_nodes(cluster, build, mpi, place):
    program = build("imbalance.c", f"mpicc.{mpi}", "-DWITH_MPI")
    finished = cluster.work.run(*cluster.command(mpi, 2, place, program, 0, 0.02, 1, 0))
    assert finished.stderr.count("eaves: Parallel efficiency") == 1
    report = cluster.work.report()
    assert (report["run"]["ranks"], report["run"]["nodes"], report["run"]["complete"]) == (
        4,
        2,
        True,
    )
    assert [row["node"] for row in report["ranks"][:4]] == ["node-a", "node-a", "node-b", "node-b"]

    ranks = sorted(map(json.loads, finished.stdout.splitlines()), key=lambda rank: rank["rank"])
    outside = [rank["elapsed"] - rank["mpi"] for rank in ranks]
    busiest_node = max(sum(outside[:2]), sum(outside[2:])) / 2
    efficiency = report["regions"][0]["efficiency"]
    assert efficiency["mpi_load_balance_in"] == pytest.approx(busiest_node / max(outside), abs=0.02)
    assert efficiency["mpi_load_balance_out"] == pytest.approx(
        sum(outside) / 4 / busiest_node, abs=0.02
    )
    assert cluster.leftovers() == []
    assert not (cluster.work / "profile.eaves.d").exists()


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize("place", ["outside", "under"])
def test_an_abort_on_one_node(cluster, build, mpi, place):
    program = build("ending.c", f"mpicc.{mpi}")
    finished = cluster.work.run(*cluster.command(mpi, 1, place, program, "abort"), check=False)
    assert finished.returncode == 7  # MPICH itself sometimes loses the message
    wait_until((cluster.work / "profile.eaves").exists)
    report = cluster.work.report()
    assert not report["run"]["complete"]
    assert [row["where"].split(",")[0] for row in report["ranks"][:2]] == [
        "in MPI_Recv",
        "in MPI_Abort",
    ]
    assert cluster.leftovers() == []


@needs_counting
def test_roofs_are_not_measured_on_the_login_node(cluster, build):
    program = build("kernels.c", "mpicc.openmpi", "-DWITH_MPI", "-w")
    job = [*cluster.launcher("openmpi", 1), program, 16, 1]
    cluster.work.run(*cluster.login, cluster.work.eaves, "roofline", "--", *job)
    report = cluster.work.report()
    assert loop_at(report, "kernels.c", "triad")["flops"] == 2 * 2 * 16
    assert report["machine"] is None
    assert any("ran on other nodes" in warning for warning in report["warnings"])


@pytest.mark.parametrize("place", ["outside", "under"])
def test_a_deadlock_between_nodes(cluster, build, place):
    eaves, launcher = (
        [cluster.work.eaves, "run", "--end-hang", 1, "--"],
        cluster.launcher("mpich", 2),
    )
    front = eaves + launcher if place == "outside" else launcher + eaves
    finished = cluster.work.run(
        *cluster.login, *front, build("hangs.c", "mpicc.mpich", "-w"), "left_early", check=False
    )
    assert finished.stderr.count("eaves: deadlock") == 1
    wait_until((cluster.work / "profile.eaves").exists)
    assert "rank 1 never arrived" in cluster.work.report()["run"]["verdict"]


def test_a_launcher_that_tells_no_size(cluster, build):
    """Open MPI's plays PALS with PMIx."""
    task = """export PALS_RANKID=$PMIX_RANK PALS_LOCAL_RANKID=0 PALS_LOCAL_SIZE=1 PALS_APID=one
        unset ${!OMPI_COMM_WORLD_@}; exec "$@" """
    program = [build("imbalance.c", "mpicc.openmpi", "-DWITH_MPI"), 0, 0.02, 1, 0]
    under = ["bash", "-c", task, "task", cluster.work.eaves, "run", "--", *program]
    finished = cluster.work.run(*cluster.login, *cluster.launcher("openmpi", 1), *under)
    assert finished.stderr.count("eaves: Parallel efficiency") == 1
    assert [path.name for path in cluster.work.folder.glob("profile*")] == ["profile.eaves"]
    run = cluster.work.report()["run"]
    assert (run["ranks"], run["nodes"], run["complete"]) == (2, 2, True)


def kill_what_outlives_the_tasks(cluster):
    """As a batch system does."""
    shell = cluster.work / "rsh"
    text = shell.read_text().replace("env -i", "unshare -pf --mount-proc env -i")
    shell.write_text(text.replace("exec nsenter", "exec env -u EAVES_RUN nsenter"))


@caps_memory
def test_a_slow_file_system_loses_no_node(cluster, build):
    kill_what_outlives_the_tasks(cluster)
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    slow = build("slow_disk.c", "gcc", "-shared", "-fPIC")
    command = cluster.command("mpich", 1, "outside", program, 0, 0.02, 1, 0)
    cluster.work.run(*command, LD_PRELOAD=str(slow))
    report = cluster.work.report()
    assert (report["run"]["ranks"], report["run"]["complete"]) == (2, True), report["warnings"]


@caps_memory
def test_a_node_waits_while_a_container_starts(cluster, build):
    """The static shell stands for Apptainer's starter. No collector can start in the image."""
    kill_what_outlives_the_tasks(cluster)
    image = make_image(cluster.work / "image", "host")
    runtime = cluster.work.prefix / "lib/eaves"
    shutil.copytree(runtime, image / runtime.relative_to("/"))
    script = 'sleep 1.5; exec "$@"'
    starter = [
        build("raw_exec.c"),
        "/bin/busybox",
        "sh",
        "-c",
        script,
        "sh",
        *entering(image),
        PROGRAM,
    ]
    cluster.work.run(*cluster.command("mpich", 1, "outside", *starter))
    report = cluster.work.report()
    assert "only_checkpoint" not in report["warning_codes"]
    assert named(report["functions"], "in_child")["total_s"] == pytest.approx(0.16, abs=0.05)


def test_a_program_that_takes_over_by_a_raw_exec(cluster, build):
    kill_what_outlives_the_tasks(cluster)
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    cluster.work.run(
        *cluster.command("mpich", 1, "outside", build("raw_exec.c"), program, 0, 0.02, 1, 0)
    )
    assert cluster.work.report()["run"]["complete"]

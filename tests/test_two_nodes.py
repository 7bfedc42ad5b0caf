"""Two hosts on this machine, each with its own name, /dev/shm and a bare environment."""

import json
from pathlib import Path

import pytest
from harness import MPIS, loop_at, needs_counting, needs_root, wait_until

pytestmark = [needs_root, pytest.mark.untimed]
HOSTS = ["node-a", "node-b"]

REMOTE_SHELL = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
host=$1
shift
exec nsenter --mount --uts --target "$(cat {folder}/"$host".pid)" \\
    env -i PATH=/usr/bin:/bin HOME={folder} sh -c "$*"
"""

# Launchers call back to the first host by name, so every name must resolve.
HOST = """mount -t tmpfs tmpfs /dev/shm && mount --bind hosts /etc/hosts && hostname {name} &&
          echo $$ > {name}.new && mv {name}.new {name}.pid && exec sleep 600"""


class Cluster:
    def __init__(self, work):
        self.work = work
        (work / "hosts").write_text(f"127.0.0.1 localhost login {' '.join(HOSTS)}\n")
        (work / "rsh").write_text(REMOTE_SHELL.format(folder=work.folder))
        (work / "rsh").chmod(0o755)
        self.pids = {}
        for name in ["login", *HOSTS]:
            self.pids[name] = work.start("unshare", "-mu", "sh", "-c", HOST.format(name=name)).pid
            wait_until((work / f"{name}.pid").exists)
        self.login = ["nsenter", "-m", "-u", "-t", self.pids["login"], f"--wd={work.folder}"]

    def launcher(self, mpi, per_node):
        hosts = ",".join(f"{name}:{per_node}" for name in HOSTS)
        if mpi == "mpich":
            shell = ["-launcher", "rsh", "-launcher-exec", self.work / "rsh"]
            return ["mpirun.mpich", *shell, "-hosts", hosts, "-n", 2 * per_node]
        settings = {
            "plm_rsh_agent": self.work / "rsh",
            "plm_rsh_no_tree_spawn": 1,
            "if_base_do_not_resolve": 1,
            "opal_if_do_not_resolve": 1,
            "oob_tcp_if_include": "lo",
            "btl_tcp_if_include": "lo",
            "btl": "self,tcp",
            "pml": "ob1",
            "rtc": "^hwloc",
        }
        options = [word for pair in settings.items() for word in ("--mca", *pair)]
        return ["mpirun.openmpi", *options, "--bind-to", "none", "-x", "LANG", "--host", hosts]

    def leftovers(self):
        return [
            path
            for pid in self.pids.values()
            for path in Path(f"/proc/{pid}/root/dev/shm").glob("eaves-*")
        ]

    def command(self, mpi, per_node, place, *program):
        eaves, launcher = [self.work.eaves, "run", "--"], self.launcher(mpi, per_node)
        return [
            *self.login,
            *(eaves + launcher if place == "outside" else launcher + eaves),
            *program,
        ]


@pytest.fixture
def cluster(root_work):
    root_work.environment |= {"UCX_TLS": "tcp,self", "UCX_NET_DEVICES": "lo"}
    return Cluster(root_work)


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
    assert "abort" in finished.stderr.lower()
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

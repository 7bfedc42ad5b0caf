"""Hosts on this machine, each with its own name, /dev/shm and a bare environment."""

from pathlib import Path
from string import ascii_lowercase

from harness import STACK, wait_until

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
    def __init__(self, work, nodes):
        self.work, self.hosts = work, [f"node-{letter}" for letter in ascii_lowercase[:nodes]]
        # Over TCP, Debian's MPICH hangs in one of ten runs on a busy machine, without eaves too.
        work.environment["UCX_TLS"] = "sysv,self"
        # Hydra takes hosts of one address for one host.
        lines = [f"127.0.2.{number} {name}\n" for number, name in enumerate(self.hosts, 1)]
        (work / "hosts").write_text("127.0.0.1 localhost login\n" + "".join(lines))
        (work / "rsh").write_text(REMOTE_SHELL.format(folder=work.folder))
        (work / "rsh").chmod(0o755)
        self.pids = {}
        for name in ["login", *self.hosts]:
            self.pids[name] = work.start("unshare", "-mu", "sh", "-c", HOST.format(name=name)).pid
            wait_until((work / f"{name}.pid").exists)
        self.login = ["nsenter", "-m", "-u", "-t", self.pids["login"], f"--wd={work.folder}"]

    def launcher(self, mpi, per_node):
        hosts = ",".join(f"{name}:{per_node}" for name in self.hosts)
        if mpi == "mpich":
            shell = ["-launcher", "rsh", "-launcher-exec", self.work / "rsh"]
            return ["mpirun.mpich", *shell, "-hosts", hosts, "-n", len(self.hosts) * per_node]
        settings = {
            "plm_rsh_agent": self.work / "rsh",
            "plm_rsh_no_tree_spawn": 1,
            "if_base_do_not_resolve": 1,
            "opal_if_do_not_resolve": 1,
            "btl_tcp_if_include": "lo",
            "btl": "self,tcp",
            "pml": "ob1",
            "rtc": "^hwloc",
        }
        # Open MPI 5's daemons refuse the loopback device.
        if not STACK:
            settings["oob_tcp_if_include"] = "lo"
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

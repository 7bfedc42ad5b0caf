"""Merging and opening the results of large jobs, whose node files enlarge.c makes up."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from common import LAMMPS, Bench, Figure
from measure import estimate

RANKS_OF_NODE = 128
# Holding the claim keeps eaves from merging, so that the node file stays.
KEEP_NODE_FILE = ["sh", "-c", 'mkdir "$(echo real.eaves.d/*)/claim-0"; exec "$@"', "sh"]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of_report(bench: Bench) -> Cost:
    began = time.monotonic()
    command = ["eaves", "report", "large"]
    with subprocess.Popen(command, cwd=bench.folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("eaves report failed")
    return Cost(time.monotonic() - began, usage.ru_maxrss * 1024 / 1e6)


def merge(bench: Bench, nodes: int) -> Cost:
    """The cost includes that of one summary."""
    if not (bench.folder / "real.eaves.d").exists():
        front = ["eaves", "run", "-o", "real", "--log-size", "12", *KEEP_NODE_FILE]
        bench.output(*front, *LAMMPS, "-var", "steps", "1500")
    (real,) = bench.folder.glob("real.eaves.d/*/node-*")
    (bench.folder / "large.eaves").unlink(missing_ok=True)
    spool = bench.folder / "large.eaves.d/1"
    spool.mkdir(parents=True)
    bench.output("enlarge", str(real), str(spool), str(nodes), str(RANKS_OF_NODE))
    os.sync()
    return cost_of_report(bench)


def growth(bench: Bench, nodes: int, before: Cost) -> Iterator[Figure]:
    after = merge(bench, nodes)
    size = (bench.folder / "large.eaves").stat().st_size / 1e6
    summary = estimate([cost_of_report(bench).seconds for _ in range(6)])
    targets = (120, 4000, 500, 2) if nodes == 1000 else (None,) * 4
    name = f"{nodes:,} nodes"
    yield Figure(f"{name}: merge", estimate([after.seconds]), "s", targets[0])
    yield Figure(f"{name}: memory", estimate([after.megabytes]), "MB", targets[1])
    yield Figure(f"{name}: result", estimate([size]), "MB", targets[2])
    yield Figure(f"{name}: summary", summary, "s", targets[3])
    yield Figure("Merge, over a tenth of them", estimate([after.seconds / before.seconds]), "x", 10)
    yield Figure("Memory, likewise", estimate([after.megabytes / before.megabytes]), "x", 10)
    before.seconds, before.megabytes = after.seconds, after.megabytes


def scale(bench: Bench) -> Iterator[Figure]:
    cost = merge(bench, 100)
    yield Figure("100 nodes: merge", estimate([cost.seconds]), "s", None)
    yield Figure("100 nodes: memory", estimate([cost.megabytes]), "MB", None)
    yield from growth(bench, 1000, cost)
    if shutil.disk_usage(bench.folder).free > 30e9:
        yield from growth(bench, 10000, cost)
    else:
        print("10,000 nodes are left out: they need 30 GB in $TMPDIR.")

"""Ranking a site's folder. Its results are copies of real runs, each under another id and name."""

import contextlib
import csv
import os
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from common import GROMACS, LAMMPS, STENCIL, Bench, Figure
from measure import children_of, estimate

RUNS = [
    [*LAMMPS, "-var", "steps", "600"],
    [*GROMACS, "-nsteps", "1000"],
    [*STENCIL, "3000"],
]
USERS, ACCOUNTS, NAMES = 200, 30, 20
SIZES = [(1000, 3, 50), (10000, 30, 500)]  # results, seconds, megabytes
RELABEL = """
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    UPDATE runs SET run_id = 'job-{job}', job_id = '{job}', user = '{user}',
        account = 'project{account}', allocated_cores = {cores};
    UPDATE processes SET name = name || '-{name}' WHERE name NOT LIKE 'python%';
"""


def add_job(site: Path, job: int, originals: list[Path]) -> None:
    user = job * 7 % USERS
    path = site / f"user{user}/{job}.0.eaves"
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(originals[job % len(originals)], path)
    script = RELABEL.format(
        job=job, user=f"user{user}", account=user % ACCOUNTS, cores=2 << job % 4, name=user % NAMES
    )
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def note_peaks(pid: int, peaks: dict[int, float]) -> None:
    """Of that process and its children, in megabytes."""
    with contextlib.suppress(OSError, IndexError):
        status = Path(f"/proc/{pid}/status").read_text()
        peaks[pid] = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        for child in children_of(pid):
            note_peaks(child, peaks)


def rank(bench: Bench, count: int) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the sum of all processes' peaks. It has two CPUs."""
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    command = ["taskset", "-c", cpus, "eaves", "compare", "site", "--format", "csv", "-o", "ranks"]
    peaks: dict[int, float] = {}
    before, began = os.times(), time.monotonic()
    with subprocess.Popen(command, cwd=bench.folder) as process:
        while process.poll() is None:
            note_peaks(process.pid, peaks)
            time.sleep(0.02)
    seconds, after = time.monotonic() - began, os.times()
    with (bench.folder / "ranks").open() as ranks:
        if process.returncode or sum(int(row["jobs"]) for row in csv.DictReader(ranks)) != count:
            raise RuntimeError("eaves compare did not rank every job")
    if len(peaks) < 2:
        raise RuntimeError("this kernel does not list a process's children")
    return seconds, sum(after[2:4]) - sum(before[2:4]), sum(peaks.values())


def jobs(bench: Bench) -> Iterator[Figure]:
    originals = [bench.folder / f"original-{place}.eaves" for place in range(len(RUNS))]
    for original, command in zip(originals, RUNS, strict=True):
        bench.output("eaves", "run", "--quiet", "-o", str(original), "--", *command)
    size = sum(original.stat().st_size for original in originals) / len(originals)
    yield Figure("A job's result", estimate([size / 1e6]), "MB", None)
    made = 0
    for count, most_seconds, most_megabytes in SIZES:
        for job in range(made, count):
            add_job(bench.folder / "site", job, originals)
        made = count
        os.sync()
        seconds, cpu, megabytes = zip(*(rank(bench, count) for _ in range(6)), strict=True)
        yield Figure(f"{count:,} results: ranking", estimate(list(seconds)), "s", most_seconds)
        yield Figure(f"{count:,} results: CPU time", estimate(list(cpu)), "s", None)
        yield Figure(f"{count:,} results: memory", estimate(list(megabytes)), "MB", most_megabytes)
    shutil.rmtree(bench.folder / "site")

"""generate.py RESULT RANKS THREADS FUNCTIONS: turns a result into that of a made-up, large job.

Only the format comes from RESULT. The job has a call tree six levels deep, three regions, and a hot
function that takes longer on every 97th rank.
"""

import random
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

SECOND = 10**9
ELAPSED = 100 * SECOND
PERIOD = 4_000_000
STEPS = 64
RANKS_OF_NODE = 128
SAMPLED_OF_THREAD = 300
CHILDREN = 6
REGIONS = ["Global", "solve", "output"]
SOLVE_SET, OUTPUT_SET = 3, 4
USEFUL, MPI = 0, 2

Row = dict[str, int | str]


@dataclass
class Job:
    ranks: int
    threads: int
    functions: int

    def useful(self, rank: int) -> int:
        return int(ELAPSED * (0.9 if rank % 97 == 5 else 0.55 + 0.15 * rank / self.ranks))

    def each_thread(self) -> Iterator[tuple[int, int]]:
        return ((thread, thread // self.threads) for thread in range(self.ranks * self.threads))


def fill(database: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    """A column that a row lacks is 0, or NULL where that is allowed."""
    columns = database.execute(f'PRAGMA table_info("{table}")').fetchall()[1:]
    defaults = [(name, 0 if is_required else None) for _, name, _, is_required, *_ in columns]
    values = ([i, *(row.get(*pair) for pair in defaults)] for i, row in enumerate(rows))
    database.executemany(f'INSERT INTO "{table}" VALUES (?{", ?" * len(columns)})', values)


def samples(job: Job) -> Iterator[Row]:
    chance = random.Random(1)
    for thread, rank in job.each_thread():
        hot = range(job.functions - 50, job.functions)
        cool = chance.sample(range(1, hot[0]), min(SAMPLED_OF_THREAD - len(hot), hot[0] - 1))
        weights = [1 / (1 + i) for i in range(len(hot) + len(cool))]
        scale = job.useful(0) / sum(weights)
        times = [int(weight * scale) for weight in weights]
        times[0] += job.useful(rank) - sum(times)
        places = zip(
            [*hot, *cool, job.functions], [*times, ELAPSED - job.useful(rank)], strict=True
        )
        for context, time in places:
            yield {
                "thread": thread,
                "context": context,
                "region_set": OUTPUT_SET if context % 10 == 3 else SOLVE_SET,
                "activity": MPI if context == job.functions else USEFUL,
                "count": time // PERIOD,
                "cpu": time,
                "ideal": time,
            }


def timeline(job: Job) -> Iterator[Row]:
    length = ELAPSED // STEPS
    for thread, rank in job.each_thread():
        for step in range(STEPS):
            phase = job.useful(rank) * 8 // STEPS - step % 8 * length
            useful = max(min(phase, length), 0)
            times = {"cpu": length, "useful": useful, "mpi": length - useful}
            yield {"thread": thread, "bucket": step, **times}


def process_times(job: Job) -> Iterator[Row]:
    for rank in range(job.ranks):
        for region, tenths in enumerate([10, 9, 1]):
            useful = job.useful(rank) * tenths // 10
            elapsed = ELAPSED * tenths // 10
            times = {"useful": useful * job.threads, "mpi": (elapsed - useful) * job.threads}
            place = {"process": rank, "region": region, "threads": job.threads}
            yield {**place, "calls": 1, "elapsed": elapsed, **times}


def tables(job: Job) -> dict[str, Iterable[Row]]:
    ranks, count = range(job.ranks), job.functions
    size = {"world_size": job.ranks, "job": 0, "elapsed": ELAPSED, "program": 0}
    members = [(SOLVE_SET, 0), (SOLVE_SET, 1), (OUTPUT_SET, 0), (OUTPUT_SET, 2)]
    functions: list[Row] = [
        {"name": f"model::kernel_{i}", "file": 0, "line": 10 * i + 1} for i in range(count)
    ]
    contexts: list[Row] = [{"function": i, "file": 0, "line": 10 * i + 5} for i in range(count)]
    for i in range(1, count):
        contexts[i]["parent"] = (i - 1) // CHILDREN
    return {
        "nodes": ({"name": f"node{i}", "cores": 128, "cpus": 128} for i in ranks[::RANKS_OF_NODE]),
        "processes": (
            {"name": "model", "node": r // RANKS_OF_NODE, "pid": r, "rank": r, **size}
            for r in ranks
        ),
        "threads": (
            {"process": r, "tid": t, "role": int(t % job.threads > 0), "lives": 1, "cpu": ELAPSED}
            for t, r in job.each_thread()
        ),
        "regions": ({"name": name} for name in REGIONS),
        "region_members": ({"region_set": a, "region": b} for a, b in members),
        "process_times": process_times(job),
        "thread_times": (
            {"thread": t, "useful": job.useful(r), "mpi": ELAPSED - job.useful(r)}
            for t, r in job.each_thread()
        ),
        "timeline": timeline(job),
        "modules": [{"path": "model"}, {"path": "[MPI]"}],
        "files": [{"path": "model.cpp"}],
        "functions": [*functions, {"name": "MPI_Allreduce", "kind": 1, "module": 1}],
        "contexts": [*contexts, {"function": count, "parent": 0}],
        "samples": samples(job),
        "sites": [{"name": "MPI_Allreduce", "file": 0, "line": 7}],
        "site_times": (
            {"thread": t, "region_set": SOLVE_SET, "calls": 8, "time": ELAPSED - job.useful(r)}
            for t, r in job.each_thread()
        ),
    }


def generate(path: str, job: Job) -> None:
    with sqlite3.connect(path) as database:
        for (name,) in database.execute(
            "SELECT name FROM sqlite_master WHERE name != 'runs'"
        ).fetchall():
            database.execute(f'DELETE FROM "{name}"')
        database.execute("UPDATE runs SET command = './model', elapsed = ?", [ELAPSED])
        for name, rows in tables(job).items():
            fill(database, name, rows)


if __name__ == "__main__":
    generate(sys.argv[1], Job(*map(int, sys.argv[2:])))

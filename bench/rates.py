"""Whether one run gives the rates of two, and what the whole commands take."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from common import GROMACS, LAMMPS, MPIRUN, Bench, Figure
from measure import SlicedJob, estimate, take_turns

HOT_SHARE = 0.05


def report(bench: Bench, name: str) -> Any:
    return json.loads(bench.output("eaves", "report", name, "--format", "json"))


def hot_loops(result: Any) -> dict[str, Any]:
    """By their share of the time that has rates. HPCC's polling and timed parts have none."""
    rows = result["roofline"]
    least = HOT_SHARE * sum(row["cpu_s"] for row in rows if row["kind"] == "function")
    return {row["name"]: row for row in rows if row["kind"] == "loop" and row["cpu_s"] >= least}


def rate_of(row: Any) -> float:
    return float(row["gintops" if row["operations"] == "int" else "gflops"])


def one_against_two(bench: Bench, command: list[str]) -> Iterator[tuple[str, float, float]]:
    """By how many percent each hot loop's rate differs, and the sampling error of that.

    The halves of --two-runs are made apart, so that the native one takes turns with the single run.
    """
    fronts = [["eaves", verb, "--quiet", "-o", f"../{verb}", "--"] for verb in ["run", "roofline"]]
    take_turns([SlicedJob(front, command, bench.folder) for front in fronts])
    bench.output("eaves", "join", "run", "counted", "-o", "joined")
    ones = {row["name"]: row for row in report(bench, "roofline")["roofline"]}
    for name, two in hot_loops(report(bench, "joined")).items():
        one = ones[name]
        sampling = (
            two["rate_error"] ** 2 + (one["rate_error"] - one["counting_error"]) ** 2
        ) ** 0.5
        yield name, 100 * (rate_of(one) / rate_of(two) - 1), 100 * sampling


def one_run(bench: Bench) -> Iterator[Figure]:
    bench.output("eaves", "machine")
    bench.size_hpcc()
    cases = {
        "LAMMPS": [*LAMMPS, "-var", "steps", "400"],
        "GROMACS": [*GROMACS, "-nsteps", "1000"],
        "HPCC": [*MPIRUN, "hpcc"],
    }
    for case, command in cases.items():
        # Sliced too, since a join wants both runs to have the same command.
        counting = ["eaves", "run", "-q", "--count", "-o", "../counted", "--"]
        take_turns([SlicedJob(counting, command, bench.folder)])
        differences = defaultdict(list)
        for _ in range(bench.pairs):
            for name, difference, sampling in one_against_two(bench, command):
                differences[name].append((difference, max(abs(difference) - sampling, 0)))
        usual = {name: found for name, found in differences.items() if 2 * len(found) > bench.pairs}
        if not usual:
            raise RuntimeError(f"two runs of {case} gave no hot loop a rate")
        for name, found in usual.items():
            whole, beyond = map(list, zip(*found, strict=True))
            yield Figure(f"{case}, {name.partition(': ')[2]}", estimate(whole), "%", None)
            yield Figure("  beyond sampling error", estimate(beyond), "%", 5)


def whole_commands(bench: Bench) -> Iterator[Figure]:
    bench.output("eaves", "machine")
    bench.size_hpcc()
    lammps = [*LAMMPS, "-var", "steps", "600"]
    for verb, name, command, target in [
        ("roofline", "LAMMPS", lammps, 1.1),
        ("advise", "LAMMPS", lammps, 1.4),
        ("advise", "HPCC", [*MPIRUN, "hpcc"], 1.4),
    ]:
        sample = partial(bench.ratio, ["eaves", verb, "--"], command, is_whole=True)
        yield bench.figure(f"Whole eaves {verb}, {name}", sample, "x", target)

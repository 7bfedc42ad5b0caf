"""Whether the roofs are as high as they should be, and what a first use pays for them."""

import json
import math
import re
import shutil
import statistics
import time
from collections.abc import Iterator

from common import Bench, Figure
from counting import compile_loops
from measure import estimate

# For each roof, likwid-bench's kernels without their instruction set, and the bytes for a thread.
PEERS = {
    "dp_fma": (["peakflops_{}_fma"], 16_000),
    "sp_fma": (["peakflops_sp_{}_fma"], 16_000),
    "dp_vector": (["peakflops_{}"], 16_000),
    "l1": (["load_{}", "daxpy_{}_fma"], 24_000),
    "l2": (["load_{}", "daxpy_{}_fma"], 400_000),
    "l3": (["load_{}", "update_{}"], 6_000_000),
    "dram": (["load_{}", "update_{}"], 400_000_000),
}


def likwid(bench: Bench, kernel: str, size: int, threads: int) -> float:
    """About a tenth of a second of it."""
    work = ["-W", f"N:{size * threads // 1000}kB:{threads}"]
    rounds = max(3, int(2e9 / size / (1 if size < 1e6 else 2)))
    output = bench.output("likwid-bench", "-t", kernel, *work, "-i", str(rounds))
    (rate,) = re.findall(rf"{'MFlops' if 'peak' in kernel else 'MByte'}/s:\s+(\S+)", output)
    return float(rate) * 1e6


def roofs(bench: Bench) -> Iterator[Figure]:
    compile_loops(bench)
    seconds: list[float] = []
    peers: dict[str, list[float]] = {}
    for _ in range(6):
        began = time.monotonic()
        machine = json.loads(bench.output("eaves", "machine", "--measure", "--format", "json"))
        seconds.append(time.monotonic() - began)
        suffix = {"avx512": "avx512", "avx2": "avx"}[machine["instruction_set"]]
        for roof in (roof for roof in machine["roofs"] if roof["name"] in PEERS):
            kernels, size = PEERS[roof["name"]]
            best = max(likwid(bench, k.format(suffix), size, roof["threads"]) for k in kernels)
            name = f"likwid-bench over {roof['name']} on {roof['threads']}"
            peers.setdefault(name, []).append(best / roof["per_s"])
    yield Figure("eaves machine", estimate(seconds), "s", 10)
    for name, ratios in peers.items():
        yield Figure(name, estimate(ratios), "x", 1 / 0.97)
    for level, repeats in {"l1": "5000000", "dram": "20"}.items():
        shares = [share_of_roof(bench, level, repeats) for _ in range(6)]
        yield Figure(f"A triad in {level}, over that roof", estimate(shares), "x", 1)


def share_of_roof(bench: Bench, level: str, repeats: str) -> float:
    bench.output("eaves", "roofline", "--input", "/dev/null", "./wide", level, repeats)
    report = json.loads(bench.output("eaves", "report", "profile", "--format", "json"))
    triad = next(row for row in report["roofline"] if row["name"].startswith("triad: loop"))
    roof = next(roof for roof in report["machine"]["roofs"] if roof["name"] == level)
    return float(triad["gbytes_per_s"] * 1e9 / roof["per_s"])


def first_use(bench: Bench) -> Iterator[Figure]:
    def heights(*command: str) -> list[float]:
        report = json.loads(bench.output("eaves", *command, "--format", "json"))
        return [roof["per_s"] for roof in report.get("machine", report)["roofs"]]

    def distance(these: list[float], those: list[float]) -> float:
        pairs = zip(these, those, strict=True)
        return 100 * statistics.mean(abs(math.log(this / that)) for this, that in pairs)

    def run(is_first: bool) -> float:
        if is_first:
            shutil.rmtree(bench.folder / "eaves", ignore_errors=True)
        return bench.seconds("eaves", "roofline", "--", "./wide", "l1", "1000000")

    between_full: list[float] = []

    def excess() -> float:
        """The one that both are compared with is made between them."""
        run(is_first=True)
        brief = heights("report", "profile")
        middle, last = (heights("machine", "--measure") for _ in range(2))
        between_full.append(distance(last, middle))
        return distance(brief, middle) - between_full[-1]

    compile_loops(bench)
    yield bench.figure("First use, over a later one", lambda: run(True) - run(False), "s", 2)
    figure = bench.figure("  its roofs are further off by", excess, "%", 0)
    yield Figure("Two full measurements differ by", estimate(between_full), "%", None)
    yield figure

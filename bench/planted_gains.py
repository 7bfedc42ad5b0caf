"""How near a finding's gain is to what the fix of a planted loss saves."""

import json
import os
from collections.abc import Iterator

from common import EAVES, Bench, Figure
from measure import estimate
from planted import PLANTED

TARGET = 25  # percent


def planted_gains(bench: Bench) -> Iterator[Figure]:
    def profile(*command: str) -> tuple[float, float]:
        """The elapsed time, and the gain of the first finding."""
        bench.output("env", "OMP_NUM_THREADS=2", *EAVES, *command)
        report = json.loads(bench.output("eaves", "report", "profile.eaves", "--format", "json"))
        gains = [finding["gain_s"] or 0 for finding in report["findings"]]
        return report["regions"][0]["elapsed_s"], max(gains, default=0)

    def ratio(*command: str) -> float:
        (before, promised), (after, _) = profile(*command), profile(*command, "fixed")
        return promised / (before - after)

    for planted in (each for each in PLANTED if each.function):
        flags = ["-O2", "-g", "-pthread", "-D_GNU_SOURCE", "-o", "planted"]
        bench.output(*planted.compiler, os.fspath(planted.source), *flags)
        ratios = [ratio(*planted.launcher, "./planted") for _ in range(bench.pairs)]
        errors = estimate([100 * abs(each - 1) for each in ratios])
        yield Figure(f"Error of the gain, {planted.source.stem}", errors, "%", TARGET)

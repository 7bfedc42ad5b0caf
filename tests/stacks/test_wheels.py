"""Wheels from PyPI, each with a renamed libgomp of its own, in one process."""

import os

import pytest

SCRIPT = """
import faiss, numpy, sklearn.cluster
points = numpy.random.default_rng(1).random((20000, 32), dtype="float32")
print(sklearn.cluster.KMeans(8, n_init=1, max_iter=20, random_state=1).fit(points).labels_.sum())
index = faiss.IndexFlat(32, faiss.METRIC_L1)
index.add(points)
print(index.search(points[:2000], 3)[1].sum())
print(len({line.split()[-1] for line in open("/proc/self/maps") if "libgomp-" in line}))
"""


@pytest.mark.parametrize("options", [[], ["--count"]])
def test_two_wheels(work, options):
    work.environment["PYTHONPATH"] = f"{os.environ['EAVES_BUILD']}/stacks/wheels"
    plain = work.run("python3", "-c", SCRIPT).stdout
    assert int(plain.split()[-1]) >= 2
    assert work.run("eaves", "run", *options, "python3", "-c", SCRIPT).stdout == plain
    report = work.report()
    teams = [site["function"] for site in report["openmp"] if site["threads"] == 2]
    for wheel in ("sklearn", "faiss"):
        modules = {row["module"] for row in report["top_down"] if row["name"] in teams}
        assert any(wheel in module for module in modules if module), teams

"""The core, fed with any records through the least that passes for CUPTI."""

import itertools
import re

import pytest
from gpus import as_driver, union
from harness import ROOT, losses, named, needs_counting

pytestmark = pytest.mark.untimed


@pytest.fixture
def scattered(work, build, linked):
    flags = ["-shared", "-fPIC", f"-I{ROOT}/src/common", "-Wl,-soname,libcuda.so.1"]
    return linked("gpu/scattered.c", "gcc", as_driver(work, build("gpu/feeder.c", "gcc", *flags)))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_unions_equal_brute_force_in_each_region(work, scattered, seed):
    """An edge lies between the times that the program read on both sides of it."""
    finished, whole = work.profile(scattered, seed)
    rows = [(name, *map(int, rest)) for name, *rest in map(str.split, finished.stdout.splitlines())]
    for region in ["Global", "outer", "inner"]:
        visits = [row[1:] for row in rows if row[0] == region] or [(0, 0, 2**63, 2**63)]
        gpus = work.report("--region", region)["gpus"]
        assert [gpu["device"] for gpu in gpus] == [0, 1]
        for gpu in gpus:
            own = [row[2:] for row in rows if row[:2] == ("interval", gpu["device"])]
            times = [gpu["computing_s"], gpu["copying_s"], gpu["collective_s"]]
            for last, found in enumerate(itertools.accumulate(times)):
                spans = [(start, end) for kind, start, end in own if kind <= last]
                least = sum(union(spans, low, high) for _, low, high, _ in visits)
                most = sum(union(spans, low, high) for low, _, _, high in visits)
                assert least <= round(found * 1e9) <= most
    assert losses(whole) == []


def test_lost_records_are_counted(work, scattered):
    _, report = work.profile(scattered, "flood")
    late, untimed = losses(report)
    assert "later ones" in late and late.endswith("In all: 3.")
    assert "no valid times" in untimed and untimed.endswith("In all: 2.")
    assert not report["run"]["complete"]
    assert named(report["kernels"], "late")["calls"] == 3
    assert report["gpus"][0]["computing_s"] == pytest.approx(100000 * 10e-9)


@pytest.mark.parametrize(
    ("environment", "words"),
    [({"FEEDER_IS_OLD": "1"}, "too old"), ({"EAVES_CUPTI": "/nowhere"}, "Set CUDA_HOME")],
)
def test_a_cupti_that_will_not_do(work, scattered, environment, words):
    _, report = work.profile(scattered, 1, **environment)
    (warning,) = losses(report)
    assert words in warning
    assert named(report["regions"], "outer")["calls"] == 10


@needs_counting
def test_a_cupti_without_counters_still_traces(work, scattered):
    report = work.count(scattered, 1)
    assert any("12.6.2" in warning for warning in report["warnings"])
    assert report["run"]["complete"] and len(report["gpus"]) == 2


def test_a_program_with_no_gpu_gets_no_thread_or_library(work):
    script = "grep Threads: /proc/self/status; cat /proc/self/maps"
    finished, report = work.profile("sh", "-c", script)
    assert finished.stdout.startswith("Threads:\t1\n")
    assert "libeaves-runtime" in finished.stdout
    assert not re.search("cupti|cuda|OpenCL|hip", finished.stdout.replace(str(work.prefix), ""))
    assert report["gpus"] == report["kernels"] == []

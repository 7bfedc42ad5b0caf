"""The rates of one run, against what the program's own clock and counts say."""

import pytest
from harness import CPU_FLAGS, named, needs_counting

pytestmark = needs_counting


@pytest.fixture
def rates(work, build, roofs):
    def run(verb, case, *options):
        finished = work.run("eaves", verb, *options, build("rates.c"), case, XDG_CACHE_HOME=roofs)
        return float(finished.stdout or "nan"), work.report()

    return run


def test_a_loop_that_counting_does_not_slow(rates):
    gflops, report = rates("roofline", "steady")
    row = named(report["roofline"], "chain")
    assert row["gflops"] == pytest.approx(gflops, rel=0.05)
    assert row["counting_error"] < 0.02
    assert (report["run"]["times_perturbed"], row["times_perturbed"]) == (False, False)
    assert report["run"]["time_error"] < 0.02


def test_tracing_is_taken_out(rates):
    """The program's clock has the windows in it."""
    gflops, report = rates("advise", "steady")
    run, row = report["run"], named(report["roofline"], "chain")
    assert run["added_s"] > 0.1 * row["time_s"]
    assert row["time_s"] == pytest.approx(0.4 / gflops - run["added_s"], rel=0.1)
    assert report["regions"][0]["elapsed_s"] == pytest.approx(run["cpu_s"], rel=0.15)
    assert not run["times_perturbed"]


def test_threads_that_end_before_their_first_sample(rates):
    gflops, report = rates("roofline", "brief_threads")
    row = named(report["roofline"], "chain")
    assert row["threads"] == 1
    assert row["gflops"] == pytest.approx(gflops, rel=0.2 + row["rate_error"])


@pytest.mark.untimed
@pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="needs AVX2")
@pytest.mark.parametrize("verb", ["roofline", "advise"])
def test_hot_masks_are_sampled(rates, verb):
    stored, report = rates(verb, "masked")
    (row,) = (row for row in report["loops"] if row["function"] == "store_some")
    assert not report["run"]["exact_masks"]
    assert 0 < row["count_error"] < 0.1
    assert row["bytes_stored"] == pytest.approx(stored, abs=2 * row["count_error"] * row["bytes"])
    assert row["bytes_stored"] == pytest.approx(stored, rel=0.1)


@pytest.mark.untimed
@pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="needs AVX2")
def test_masks_are_exact_on_request(rates):
    stored, report = rates("advise", "masked", "--exact-masks")
    (row,) = (row for row in report["loops"] if row["function"] == "store_some")
    assert (row["bytes_stored"], row["count_error"]) == (stored, 0)
    assert row["traced_trips"] > 0


@pytest.mark.untimed
@pytest.mark.skipif("avx512f" not in CPU_FLAGS, reason="needs AVX-512")
def test_masked_lanes_are_no_events(work, build, no_counters):
    events = "PAPI_DP_OPS,FP_ARITH_INST_RETIRED_512B_PACKED_DOUBLE"
    work.run(no_counters, "eaves", "run", "-g", events, build("rates.c"), "one_lane")
    report = work.report()
    for row in [report["regions"][0], named(report["functions"], "one_lane")]:
        found = [row["events"][name] for name in events.split(",")]
        assert found == pytest.approx([1e6, 1e6 / 8], abs=10)

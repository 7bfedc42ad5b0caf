"""What is modelled from a stored run, against the manual's formulas, as its machine is changed.

The run is of `advice.c`, on 2 cores with AVX-512. Both loops below are scalar and in doubles.
"""

import pytest
from harness import named

pytestmark = pytest.mark.untimed

DOT, BODIES = "dot advice.c:54", "bodies advice.c:347"
DOT_SECONDS, DOT_FLOPS, DOT_BYTES, DOT_TRIPS = 0.059922195, 100e6, 800e6, 1000
BODIES_SECONDS, BODIES_FLOPS, BODIES_BYTES, BODIES_VISITS = 0.079448533, 640e6, 512e6, 4
L1_ROOF = 10


@pytest.fixture
def report_with(work, edited_run):
    return lambda script="": work.report(result=edited_run(script))


def verdicts(report, name):
    return {row["verdict"]: row for row in report["advice"] if row["name"] == name}


def speedups(row):
    return pytest.approx([row["speedup_low"], row["speedup_high"]], rel=1e-3)


def first_cache_serves(per_second):
    return f"UPDATE roofs SET per_second = {round(per_second)} WHERE roof = {L1_ROOF}"


def test_gains_follow_from_speedups(report_with):
    report = report_with()
    assert [(row["number"], row["verdict"], row["needs_hardware"]) for row in report["advice"]] == [
        (1, "offload", True),
        (2, "vectorize", False),
        (3, "vectorize", False),
        (4, "thread", False),
        (None, "leave", False),
        (None, "leave", False),
    ]
    for row in report["advice"][:4]:
        assert row["share"] == pytest.approx(row["time_s"] / report["run"]["elapsed_s"])
        for end in ("low", "high"):
            left = row["time_s"] / row[f"speedup_{end}"]
            assert row[f"gain_{end}_s"] == pytest.approx(row["time_s"] - left)
    assert report["build"] == []


def test_vectors_gain_their_lanes(report_with):
    def ideal(lanes):
        last_trips = (lanes - 1) / 2 / DOT_TRIPS
        return 1 / (last_trips + (1 - last_trips) / lanes)

    row = verdicts(report_with(), DOT)["vectorize"]
    assert speedups(row) == [1 + (ideal(4) - 1) / 5, 1.2 * ideal(8)]


def test_vectors_gain_no_more_than_memory_serves(report_with):
    def with_room(room):
        return verdicts(report_with(first_cache_serves(room * DOT_BYTES / DOT_SECONDS)), DOT)

    assert speedups(with_room(1.6)["vectorize"]) == [1 + 0.6 / 5, 1.2 * 1.6]
    assert {key: row["summary"] for key, row in with_room(1.4).items()} == {
        "leave": "bound by memory"
    }


@pytest.mark.parametrize(("cores", "threads"), [(1, 4), (2, 2), (8, 8)])
def test_threads_gain_the_cores_less_the_fork(report_with, cores, threads):
    report = report_with(f"UPDATE machines SET cores = {cores}, fork_time = 100000")
    row, fork = verdicts(report, BODIES)["thread"], 100e-6 / (BODIES_SECONDS / BODIES_VISITS)
    assert (row["summary"], row["needs_hardware"]) == (f"{threads} threads", cores == 1)
    low = 1 / (1 / (1 + 0.4 * (threads - 1)) + 10 * fork)
    assert speedups(row) == [low, 1.1 / (1 / threads + fork)]


@pytest.mark.parametrize(
    ("script", "pays"),
    [
        ("UPDATE machines SET fork_time = 900000", True),
        ("UPDATE machines SET fork_time = 1100000", False),
        (first_cache_serves(1.3 * BODIES_BYTES / BODIES_SECONDS), True),
        (first_cache_serves(BODIES_BYTES / BODIES_SECONDS), False),
    ],
    ids=["22 forks", "18 forks", "spare bandwidth", "none spare"],
)
def test_when_threads_pay(report_with, script, pays):
    assert ("thread" in verdicts(report_with(script), BODIES)) == pays


def test_the_terms_of_offloading(report_with):
    report = report_with("UPDATE devices SET dp_flops = 1e11, bandwidth = 1e12, threads = 20000")
    bodies, dot = report["offload"]
    assert (bodies["parallelism"], dot["parallelism"]) == (4000**2, DOT_TRIPS)
    # An operation that is not fused takes as long as a multiply-add.
    steps = 2 - named(report["functions"], "bodies")["fma_share"]
    assert 1 < steps < 2
    assert bodies["compute_s"] == pytest.approx(steps * BODIES_FLOPS / BODIES_VISITS / 1e11)
    assert bodies["memory_s"] == pytest.approx(bodies["bytes"] / 1e12)
    assert dot["memory_s"] == pytest.approx(2 * 8 * DOT_TRIPS / 1e12 / (DOT_TRIPS / 20000))


@pytest.mark.parametrize(
    ("change", "answer"),
    [
        ("memory = 40000", "yes"),
        ("memory = 30000", "no: does not fit"),
        ("launch_seconds = 0.0011", "no: short visits"),
        ("link_bandwidth = 1e7", "yes"),
        ("link_bandwidth = 5e6", "no: only if resident"),
        ("dp_flops = 3e10", "no: threads would do"),
        ("threads = 1e11", "no: too few trips"),
    ],
)
def test_the_first_device_decides(report_with, change, answer):
    """A visit takes 19.9 ms, or 9 ms on the host's threads, and touches 32 kB."""
    report = report_with(
        f"""CREATE TEMPORARY TABLE second AS SELECT * FROM devices;
        UPDATE second SET id = 1, name = 'Second';
        UPDATE devices SET {change};
        INSERT INTO devices SELECT * FROM second"""
    )
    answers = [row["answer"] for row in report["offload"] if row["function"] == "bodies"]
    assert answers == [answer, "yes"]
    chosen = [row["summary"] for row in report["advice"] if row["verdict"] == "offload"]
    assert chosen == ["A100"] * (answer == "yes")


def test_the_roofs_of_scalar_multiply_adds(report_with):
    report = report_with()
    roofs = {row["name"]: row["per_s"] for row in report["machine"]["roofs"] if row["threads"] == 1}
    dot, pairs = (
        named(report["roofline"], name)
        for name in ["dot: loop at advice.c:54", "bodies: loop at advice.c:349"]
    )
    rate = DOT_FLOPS / DOT_SECONDS
    assert (dot["roof"], dot["headroom"]) == (
        "dp_scalar_fma",
        pytest.approx(roofs["dp_scalar_fma"] / rate),
    )
    assert dot["rate_error"] == pytest.approx(1.96 / dot["samples"] ** 0.5)
    # With vectors, one would meet the first cache's roof and the other the peak.
    assert dot["peak_headroom"] == pytest.approx(roofs["l1"] * DOT_FLOPS / DOT_BYTES / rate)
    assert pairs["peak_headroom"] == pytest.approx(roofs["dp_fma"] * BODIES_SECONDS / BODIES_FLOPS)


def test_sampling_errors_are_binomial(report_with):
    report = report_with()
    run, dot = report["run"], named(report["functions"], "dot")
    assert (run["samples"], dot["samples"]) == (93, 15)
    assert run["sampling_error"] == pytest.approx(1.96 * (0.5 * 0.5 / 93) ** 0.5)
    error = 1.96 * (15 / 93 * 78 / 93 / 93) ** 0.5
    assert dot["self_error_s"] == pytest.approx(error * run["cpu_s"])

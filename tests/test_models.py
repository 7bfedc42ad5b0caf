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
RANGE = 1.48


@pytest.fixture
def report_with(work, verified_run):
    return lambda script="": work.report(result=verified_run(script))


def verdicts(report, name):
    return {row["verdict"]: row for row in report["advice"] if row["name"] == name}


def first_cache_serves(per_second):
    return f"UPDATE roofs SET per_second = {round(per_second)} WHERE roof = {L1_ROOF}"


def test_gains_follow_from_speedups(report_with):
    report = report_with()
    advised = [row for row in report["advice"] if row["action"]]
    assert [(row["number"], row["verdict"], row["needs_hardware"]) for row in advised] == [
        (1, "vectorize", False),
        (2, "vectorize", False),
        (3, "thread", False),
        (None, "offload", True),
    ]
    for row in advised:
        assert row["share"] == pytest.approx(row["time_s"] / report["run"]["elapsed_s"])
        for end, factor in {"": 1, "_low": 1 / RANGE, "_high": RANGE}.items():
            assert row[f"speedup{end}"] == pytest.approx(factor * row["speedup"])
            left = row["time_s"] / row[f"speedup{end}"]
            assert row[f"gain{end}_s"] == pytest.approx(row["time_s"] - left)
    assert report["build"] == []


@pytest.mark.parametrize("trips", ["trips", "0"])
def test_time_is_that_of_each_thread_even_without_a_trip(report_with, trips):
    """What only looks like a loop may be entered, and spend its time on the way out."""
    report = report_with(f"""UPDATE work SET trips = {trips};
        CREATE TEMP TABLE twin AS SELECT * FROM threads;
        UPDATE twin SET id = id + 1, tid = tid + 1;
        INSERT INTO threads SELECT * FROM twin;
        CREATE TEMP TABLE again AS SELECT * FROM work;
        UPDATE again SET id = id + (SELECT count(*) FROM work), thread = thread + 1;
        INSERT INTO work SELECT * FROM again""")
    assert named(report["advice"], DOT)["time_s"] == pytest.approx(DOT_SECONDS / 2)


def test_a_device_that_was_asked_for_is_ranked(report_with):
    first = report_with("UPDATE devices SET is_chosen = 1")["advice"][0]
    assert (first["number"], first["verdict"], first["needs_hardware"]) == (1, "offload", False)


def test_vectors_gain_their_lanes(report_with):
    """Compilers use 256 bits, which are four doubles."""
    assert 3.8 < verdicts(report_with(), DOT)["vectorize"]["speedup"] < 4


def test_vectors_gain_no_more_than_memory_serves(report_with):
    def with_room(room):
        waits_for_its_sum = "UPDATE traced_loops SET chain_cycles = 8.6;"
        script = waits_for_its_sum + first_cache_serves(room * DOT_BYTES / DOT_SECONDS)
        return verdicts(report_with(script), DOT)

    assert with_room(2.5)["vectorize"]["speedup"] == pytest.approx(0.72 * 2.5, rel=0.1)
    assert {key: row["summary"] for key, row in with_room(1.4).items()} == {
        "leave": "bound by memory"
    }


@pytest.mark.parametrize("cores", [2, 8])
def test_threads_gain_the_cores_less_the_fork(report_with, cores):
    report = report_with(f"UPDATE machines SET cores = {cores}, fork_time = 100000")
    row, fork = verdicts(report, BODIES)["thread"], 100e-6 / (BODIES_SECONDS / BODIES_VISITS)
    assert row["summary"] == f"{cores} threads"
    assert row["speedup"] == pytest.approx(1 / (1 / (1 + 0.85 * (cores - 1)) + 5 * fork), rel=1e-3)


@pytest.mark.parametrize(
    ("script", "pays"),
    [
        ("UPDATE machines SET fork_time = 900000", True),
        ("UPDATE machines SET fork_time = 1100000", False),
        ("UPDATE machines SET cores = 1", False),
        (first_cache_serves(1.3 * BODIES_BYTES / BODIES_SECONDS), True),
        (first_cache_serves(BODIES_BYTES / BODIES_SECONDS), False),
    ],
    ids=["22 forks", "18 forks", "no idle core", "spare bandwidth", "none spare"],
)
def test_when_threads_pay(report_with, script, pays):
    assert ("thread" in verdicts(report_with(script), BODIES)) == pays


def test_the_terms_of_offloading(report_with):
    report = report_with("UPDATE devices SET dp_flops = 1e11, bandwidth = 1e12, threads = 4000")
    bodies, dot = report["offload"]
    assert (bodies["parallelism"], dot["parallelism"]) == (4000, DOT_TRIPS)
    # An operation that is not fused takes as long as a multiply-add.
    steps = 2 - named(report["functions"], "bodies")["fma_share"]
    assert 1 < steps < 2
    assert bodies["compute_s"] == pytest.approx(steps * BODIES_FLOPS / BODIES_VISITS / 1e11)
    assert bodies["memory_s"] == pytest.approx(bodies["bytes"] / 1e12)
    assert dot["memory_s"] == pytest.approx(2 * 8 * DOT_TRIPS / 1e12 / (DOT_TRIPS / 4000))


@pytest.mark.parametrize(
    ("change", "answer"),
    [
        ("memory = 40000", "yes"),
        ("memory = 30000", "no: does not fit"),
        ("launch_seconds = 0.0011", "no: short visits"),
        ("link_bandwidth = 1e7", "yes"),
        ("link_bandwidth = 5e6", "no: only if resident"),
        ("dp_flops = 3e10, threads = 4000", "no: threads would do"),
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


def test_no_level_moves_more_than_the_one_above(report_with):
    report = report_with(
        "UPDATE work SET l3_write_backs = 100 * simulated, l2_doubts = 0, l3_doubts = 0"
    )
    rows = [row for row in report["cache"] if row["dram_bytes"] and row["l3_bytes"]]
    assert rows
    assert all(row["dram_bytes"] <= row["l3_bytes"] <= row["l2_bytes"] for row in rows)


def test_a_level_without_a_figure_is_not_named_as_the_bound(report_with):
    dram_roof = round(1.1 * DOT_BYTES / DOT_SECONDS)
    report = report_with(
        f"""UPDATE work SET l3_doubts = simulated, l3_misses = 0;
        UPDATE roofs SET per_second = {dram_roof} WHERE roof = {L1_ROOF + 3}"""
    )
    dot = named(report["roofline"], "dot: loop at advice.c:54")
    assert (dot["dram_intensity"], dot["roof"], dot["headroom"]) == (None, "unknown", None)


def test_sampling_errors_are_binomial(report_with):
    report = report_with()
    run, dot = report["run"], named(report["functions"], "dot")
    assert (run["samples"], dot["samples"]) == (93, 15)
    assert run["sampling_error"] == pytest.approx(1.96 * (0.5 * 0.5 / 93) ** 0.5)
    error = 1.96 * (15 / 93 * 78 / 93 / 93) ** 0.5
    assert dot["self_error_s"] == pytest.approx(error * run["cpu_s"])


def test_errors_allow_for_a_rate_that_fell(report_with):
    report = report_with("UPDATE runs SET longest_period = 16000000")
    run, dot = report["run"], named(report["functions"], "dot")
    samples, share = run["cpu_s"] / 0.016, dot["self_s"] / run["cpu_s"]
    assert (run["samples"], run["sample_period_s"]) == (93, 0.016)
    assert run["sampling_error"] == pytest.approx(1.96 * (0.5 * 0.5 / samples) ** 0.5)
    error = 1.96 * (share * (1 - share) / samples) ** 0.5
    assert dot["self_error_s"] == pytest.approx(error * run["cpu_s"])
    rate = named(report["roofline"], "dot: loop at advice.c:54")
    assert rate["rate_error"] == pytest.approx(1.96 / (rate["cpu_s"] / 0.016) ** 0.5)


def test_no_change_is_claimed_of_loops_that_were_not_judged(work, verified_run):
    installed = verified_run("UPDATE modules SET path = '/usr/lib/libm.so.6'")
    finished = work.run("eaves", "join", installed, "--device", "a100", "-o", "again")
    text = " ".join((finished.stdout + finished.stderr).split())
    assert "No loop was judged: the hot ones are all in system libraries." in text

"""Programs that call LIKWID's library: to learn about the machine, and to measure themselves."""

import os
from errno import EINVAL, EIO, ENODEV, ENOENT, EPERM
from math import isnan
from pathlib import Path

import pytest
from harness import needs_counting, needs_event

pytestmark = pytest.mark.untimed

CPUS = sorted(os.sched_getaffinity(0))
FLOPS, PAGES = 12800, 500  # of one pass
SYSTEM = Path("/sys/devices/system")
TWO_SOCKETS = {
    "HWLOC_SYNTHETIC": "package:2 [numa] l3:1(size=8388608) l2:2(size=65536) core:1 pu:2",
    "LIKWID_IGNORE_CPUSET": "1",
}
# The passes on each of two CPUs, by case and label.
PASSES = {
    "intervals": {"first": [1, 2], "second": [2, 4], "all": [7, 14]},
    "ended": {"all": [1, 2]},
    "switched": {"first": [5, 0], "second": [2, 0], "anew": [3, 0]},
    "forked": {"child": [2, 0], "parent": [5, 0]},
    "older": {"first": [1, 2], "second": [2, 4]},
}


def figures(finished):
    lines = map(str.split, finished.stdout.splitlines())
    return {label: [float(word) for word in words] for label, *words in lines}


def amounts(case, each):
    return {label: [each * count for count in counts] for label, counts in PASSES[case].items()}


@pytest.fixture
def machine(stood_in):
    return stood_in("machine_calls.c", "likwid")


@pytest.fixture
def measure(work, stood_in):
    """measure(case, events, *launcher) gives the figures, and what was said."""
    if len(CPUS) < 2:
        pytest.skip("needs two CPUs")
    program = stood_in("perfmon.c", "likwid", "gcc", "-O3", "-fopenmp")

    def run(case, events, *launcher, **variables):
        finished = work.run(*launcher, program, case, events, *CPUS[:2], **variables)
        return figures(finished), finished.stderr

    return run


@pytest.fixture
def own_events(work, build):
    """The kernel's events, without other programs' work even if the user may see that."""
    needs_event(work, build, "page-faults")
    return ["sh", "-c", 'LIKWID_PERF_PID=$$ exec "$@"', "sh"]


def test_the_topology_is_the_kernels(work, machine):
    found = figures(work.run("taskset", "-c", CPUS[-1], machine, "topology"))
    assert found["counts"][:2] == [os.sysconf("SC_NPROCESSORS_ONLN"), 1]
    assert found["N"] == [CPUS[-1]]
    assert [cpu for cpu in CPUS if found[f"cpu{cpu}"][-1]] == [CPUS[-1]]
    for cache in SYSTEM.glob("cpu/cpu0/cache/index*"):
        if (cache / "size").exists() and (cache / "type").read_text() != "Instruction\n":
            size = 1024 * int((cache / "size").read_text().rstrip("K\n"))
            assert found[f"L{int((cache / 'level').read_text())}"][0] == size
    for node in SYSTEM.glob("node/node[0-9]*"):
        number = node.name.removeprefix("node")
        distances = [int(word) for word in (node / "distance").read_text().split()]
        assert found[f"distances{number}"] == distances
        total, free = found[f"memory{number}"]
        assert free <= total == int((node / "meminfo").read_text().split()[3])


def test_two_sockets(work, machine):
    found = figures(work.run(machine, "topology", **TWO_SOCKETS))
    assert found["counts"] == [8, 8, 2, 2, 2]
    assert (found["cpu2"], found["cpu5"]) == ([0, 1, 0, 1], [1, 2, 1, 1])
    assert (found["L2"], found["L3"]) == ([65536, 2], [8388608, 4])
    assert found["N"] == list(range(8))
    assert [found[label] for label in ("node1", "S1", "D1", "C1", "M1")] == [[4, 5, 6, 7]] * 5


def test_numa_nodes_are_in_the_kernels_order(work, machine):
    crossed = TWO_SOCKETS | {"HWLOC_SYNTHETIC": "package:2 [numa(indexes=1,0)] core:1 pu:1"}
    found = figures(work.run(machine, "topology", **crossed))
    nodes = [(label, cpus) for label, cpus in found.items() if label.startswith("node")]
    assert nodes == [("node0", [1]), ("node1", [0])]


def test_lists(work, machine):
    expected = {
        "0,2-5": [0, 2, 3, 4, 5],
        "S1:0-2": [4, 6, 5],
        "E:N:4:1:2": [0, 2, 4, 6],
        "N:0-1@S0:0-1": [0, 2, 0, 2],
        "9": [],
        "--help": [],
    }
    finished = work.run(machine, "lists", *expected, **TWO_SOCKETS)
    assert figures(finished) == expected | {"cut": [0, 2, 4], "nodes": [1, 0], "sockets": [1]}
    assert "has no CPU 9" in finished.stderr
    assert "a list of sockets takes numbers below 2" in finished.stderr


def test_binding(work, machine):
    finished = work.run(machine, "binding", CPUS[-1])
    found = figures(finished)
    assert found["pinned"] == [1, CPUS[-1], CPUS[-1], 0]
    if found["policies"][0] < 0:
        assert "cannot bind memory" in finished.stderr
    else:
        bind, interleave = 2, 3
        assert found["policies"][1:] == [bind, interleave, bind]


def test_timers(work, machine):
    found = figures(work.run(machine, "timers"))
    (seconds, around), (ticks, rate) = found["seconds"], found["ticks"]
    assert 0.05 * 0.99 <= seconds <= around * 1.01
    assert ticks / rate == pytest.approx(seconds)


def test_what_needs_root_fails_as_in_likwid(work, machine):
    finished = work.run(machine, "privileged")
    assert figures(finished) == {
        "access": [0, -ENODEV, -ENODEV],
        "power": [0, 0, -EIO],
        "thermal": [-EIO, -EIO],
        "settings": [-EINVAL, -EPERM, -EPERM],
    }
    assert finished.stderr.count("HPMaddThread is not served") == 1


@needs_counting
@pytest.mark.parametrize("case", PASSES)
def test_counted_events_are_exact_on_each_cpu(measure, no_counters, case):
    assert measure(case, "PAPI_SP_OPS", no_counters)[0] == amounts(case, FLOPS)


@needs_counting
@pytest.mark.parametrize("policy", ["active", "passive"])
def test_workers_are_counted_however_they_wait(measure, no_counters, policy):
    found, _ = measure("older", "PAPI_SP_OPS", no_counters, OMP_WAIT_POLICY=policy)
    assert found == amounts("older", FLOPS)


@needs_counting
def test_a_sleeper_is_not_woken_and_gives_no_figure(measure, no_counters):
    found, said = measure("sleeper", "PAPI_SP_OPS", no_counters)
    assert isnan(found["all"][1])
    assert "`eaves perfctr -g GROUP`" in said
    launcher = ["eaves", "perfctr", "-g", "PAPI_SP_OPS", "-o", "tables.txt"]
    assert measure("sleeper", "PAPI_SP_OPS", no_counters, *launcher)[0] == {"all": [0, 2 * FLOPS]}


@needs_counting
@pytest.mark.parametrize("options", [[], ["-g", "PAPI_SP_OPS"]])
def test_in_a_profiled_run(work, measure, no_counters, options):
    found, _ = measure("older", "PAPI_SP_OPS", no_counters, "eaves", "run", *options, "--")
    assert found == amounts("older", FLOPS)
    assert len(work.report()["threads"]) == 2


@needs_counting
def test_a_run_that_counts_something_else_gives_no_figure(measure, no_counters):
    found, said = measure("ended", "PAPI_SP_OPS", no_counters, "eaves", "run", "--count", "--")
    assert [isnan(value) for value in found["all"]] == [True, True]
    assert "with the same group in -g" in said


@pytest.mark.parametrize("case", ["intervals", "older", "ended", "switched"])
def test_the_kernels_events_on_each_cpu(measure, own_events, case):
    found, _ = measure(case, "page-faults", *own_events)
    expected = amounts(case, PAGES)
    assert found == {label: pytest.approx(each, abs=60) for label, each in expected.items()}


@pytest.mark.parametrize("fault", ["none", "shared"])
def test_hardware_events_are_scaled(measure, own_events, fake, fault):
    events = "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_BR_INS,task-clock"
    found, _ = measure("burning", events, *own_events, LD_PRELOAD=fake, FAKE_COUNTERS=fault)
    *busy, clock = found["all"][:4]
    assert busy == pytest.approx([2 * clock, 3 * clock, clock], rel=0.05)
    assert found["all"][4:] == [0] * 4


@pytest.mark.parametrize("fault", ["zero", "never"])
def test_dead_counters_give_no_figure(measure, own_events, fake, fault):
    found, _ = measure("burning", "PAPI_BR_INS", *own_events, LD_PRELOAD=fake, FAKE_COUNTERS=fault)
    assert isnan(found["all"][0])


def test_times_metrics_and_absent_events(work, measure, no_counters):
    (work / "own.txt").write_text(
        "SHORT Own\nEVENTSET\nPMC0 CPU_TIME\nPMC1 PAPI_TOT_CYC\nMETRICS\n"
        "Share 1E-6*PMC0/time\nClock PMC1/time\n"
    )
    found, said = measure("burning", "./own.txt", no_counters)
    inner, seconds, outer = found["seconds"]
    assert inner <= seconds <= outer
    assert found["all"][::2] == [pytest.approx(found["used"][0] / 1000, rel=0.02), 0]
    assert found["metric0"] == [pytest.approx(found["all"][0] / 1e6 / seconds, rel=1e-4)]
    assert all(map(isnan, found["all"][1::2] + found["metric1"]))
    assert "NaN stands for PAPI_TOT_CYC" in said


def test_calls_out_of_order(measure):
    found, said = measure("disorder", "CPU_TIME")
    assert [isnan(value) for value in found.pop("absent")] == [True] * 3
    assert found == {
        "uninitialised": [-EINVAL] * 4,
        "cpus": [-EINVAL] * 2,
        "requests": [-EINVAL] * 2,
        "empty": [-ENOENT, -EINVAL, -1],
        "stopped": [-EINVAL, -EINVAL, 0],
        "started": [-EINVAL] * 3,
    }
    assert "no CPU 100000" in said
    assert "the nearest are FLOPS_SP" in said

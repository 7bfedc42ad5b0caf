"""Events under `eaves run -g`: the kernel's own for real, and a CPU's through a double."""

import json
import re

import pytest
from harness import mpirun, named, needs_counting, needs_event, total

PAGES = 40000


@pytest.fixture
def program(work, build, linked):
    needs_event(work, build, "page-faults")
    return linked("events.c")


def counter(report, region, name):
    return named([row for row in report["counters"] if row["region"] == region], name)


def test_software_events_by_region_and_by_function(work, program):
    finished = work.run("eaves", "run", "-g", "page-faults,task-clock", program)
    report = work.report()
    assert PAGES <= named(report["regions"], "touch")["events"]["page-faults"] <= PAGES + 50
    team = counter(report, "team", "task-clock")
    assert team["value"] / 1e9 == pytest.approx(float(finished.stdout), rel=0.1)
    assert (team["source"], team["running_share"]) == ("measured", 1)
    events = {row["name"]: row["events"] for row in report["functions"]}
    assert events["touch"]["page-faults"] == pytest.approx(PAGES, rel=0.25)
    assert events["compute"]["page-faults"] < PAGES / 20
    assert events["compute"]["task-clock"] / 1e9 == pytest.approx(float(finished.stdout), rel=0.25)
    # Nearly all of this time is the kernel's, and it must not go to the function that comes next.
    touch = named(report["functions"], "touch")
    assert touch["events"]["task-clock"] / 1e9 == pytest.approx(touch["self_s"], rel=0.25)


def test_hardware_events_where_there_are_any(work, build, program):
    needs_event(work, build, "cycles")
    work.run("eaves", "run", "-g", "PAPI_TOT_INS,PAPI_BR_INS", program)
    team = named(work.report()["regions"], "team")
    assert 0.05 < team["ipc"] < 8
    assert 3e8 < team["frequency_hz"] < 7e9
    assert 3 < team["events"]["PAPI_TOT_INS"] / team["events"]["PAPI_BR_INS"] < 12


@pytest.mark.parametrize("fault", ["", "shared"])
def test_ipc_frequency_and_multiplexing(work, program, fake, fault):
    finished = work.run(
        "eaves", "run", "-g", "PAPI_BR_INS", program, LD_PRELOAD=fake, FAKE_COUNTERS=fault
    )
    report = work.report()
    team, branches = named(report["regions"], "team"), counter(report, "team", "PAPI_BR_INS")
    assert team["ipc"] == pytest.approx(1.5, rel=0.01)
    cycles = team["frequency_hz"] * team["time"]["useful_s"]
    assert cycles == pytest.approx(2e9 * float(finished.stdout), rel=0.1)
    assert "1.50 instructions a cycle" in finished.stderr
    assert branches["value"] / 1e9 == pytest.approx(float(finished.stdout), rel=0.1)
    assert branches["running_share"] == pytest.approx(0.25 if fault else 1, abs=0.01)
    assert ("scaled" in (branches["note"] or "")) == bool(fault)


@pytest.mark.untimed
@pytest.mark.parametrize(
    ("fault", "event"),
    [
        ("never", "PAPI_BR_INS"),
        ("zero", "PAPI_BR_INS"),
        ("wrapped", "PAPI_BR_INS"),
        ("absurd", "PAPI_TOT_INS"),
    ],
)
def test_impossible_values_are_not_printed(work, program, fake, fault, event):
    finished = work.run("eaves", "run", "-g", event, program, LD_PRELOAD=fake, FAKE_COUNTERS=fault)
    report = work.report()
    for region in ("team", "instant"):
        row = counter(report, region, event)
        assert (row["value"], bool(row["note"])) == (None, True)
        assert (named(report["regions"], region)["ipc"] is None) == (fault != "never")
    assert any("no CPU can have" in text for text in report["warnings"]) == (fault != "never")
    text = finished.stderr + work.run("eaves", "report", "profile", "counters").stdout
    assert not re.search(r"\b(nan|inf)\b", text)


def test_talp_has_cycles_and_instructions(work, stood_in, fake):
    job = stood_in("talp_job.c", "dlb", "mpicc.mpich", "-DWITH_MPI")
    preload = f"LD_PRELOAD={stood_in.prefix}/lib/libdlb_mpi.so:{fake}"
    command = [*mpirun("mpich", 2), "env", preload, job]
    text = work.run(*command, DLB_ARGS="--talp --talp-papi").stderr
    assert re.search(r"Average useful IPC: +1\.50", text)
    work.run(*command, DLB_ARGS="--talp --talp-papi --talp-output-file=out.json")
    step = json.loads((work / "out.json").read_text())["Application"]["step"]
    assert step["instructions"] / step["cycles"] == pytest.approx(1.5, rel=0.01)
    assert 0 < step["cycles"] <= 2.05 * step["usefulTime"]


@pytest.mark.untimed
@pytest.mark.parametrize(("case", "limit"), [("crowd", "-n"), ("reuse", "-n"), ("reuse", "-Sn")])
def test_the_programs_descriptors_are_its_own(work, program, case, limit):
    script = f"ulimit {limit} 1024; exec eaves run -g page-faults,task-clock {program} {case}"
    assert work.run("sh", "-c", script, check=False).returncode == 0


@pytest.mark.untimed
def test_a_forked_child_has_its_own_events(work, program):
    work.run("eaves", "run", "-g", "page-faults", program, "fork")
    assert 1000 <= named(work.report()["regions"], "child")["events"]["page-faults"] <= 1050


@needs_counting
@pytest.mark.untimed
def test_counting_serves_what_it_can_know(work, build, no_counters):
    """Running totals and the counts of blocks are two mechanisms, and must agree."""
    names = {
        "PAPI_TOT_INS": "instructions",
        "PAPI_FP_OPS": "flops",
        "PAPI_DP_OPS": "dp_flops",
        "PAPI_LD_INS": "loads",
        "PAPI_SR_INS": "stores",
        "PAPI_BR_INS": "branches",
    }
    events = ",".join([*names, "PAPI_BR_MSP"])
    command = ["eaves", "run", "--count", "-g", events, "--", build("timers.c"), "tree"]
    work.run(no_counters, *command, 11)
    half = work.report()
    finished = work.run(no_counters, *command, 12)
    report = work.report()
    whole, left = report["regions"][0], named(report["functions"], "left")
    for event, key in names.items():
        assert left["events"][event] == left[key] > 0
        more = [
            total(r["functions"], key, name) for r in (report, half) for name in ("left", "right")
        ]
        assert whole["events"][event] - half["regions"][0]["events"][event] == sum(more[:2]) - sum(
            more[2:]
        )
        assert counter(report, "Global", event)["source"] == "counted"
    assert whole["events"]["PAPI_FP_OPS"] == 2**12
    missing = counter(report, "Global", "PAPI_BR_MSP")
    assert missing["value"] is None
    assert "perf_event_paranoid" in missing["note"]
    assert "lower bound" in finished.stderr


@pytest.mark.untimed
def test_reading_counters_is_no_hotspot_of_the_programs(work, linked):
    source = work / "visits.c"
    source.write_text(
        """#include <eaves.h>
        int main() {
            for (int i = 0; i < 3e5; i++) eaves_region_begin("a"), eaves_region_end("a"); }"""
    )
    work.run("eaves", "run", "-g", "page-faults,CPU_TIME", linked(str(source)))
    first, second, *_ = work.report()["functions"]
    assert (first["name"], second["self_share"] < 0.15) == ("[eaves]", True)

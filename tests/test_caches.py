"""The simulated caches, with every access and with windows."""

import re
from pathlib import Path

import pytest
from harness import CPU_FLAGS, loop_at, named, needs_counting

pytestmark = needs_counting

KERNELS = ["triad", "stencil", "transpose", "indirect", "small_product"]
LINES = 2**18 * 8 // 64  # of each array
FIRST_CACHE = Path("/sys/devices/system/cpu/cpu0/cache/index0")


@pytest.fixture
def program(build):
    return build("caches.c", "gcc", "-fno-tree-vectorize")


def simulate(work, no_counters, events, *command):
    work.run(no_counters, "eaves", "run", "-g", events, "--", *command)
    return work.report()


def cachegrind_misses(work, *command):
    size, ways = ((FIRST_CACHE / name).read_text() for name in ["size", "ways_of_associativity"])
    first = f"--D1={int(size.strip()[:-1]) * 1024},{int(ways)},64"
    tool = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--cachegrind-out-file=misses"]
    work.run(*tool, first, *command)
    misses = {}
    for line in (work / "misses").read_text().splitlines():
        if line.startswith("events:"):
            names = line.split()[1:]
        elif line.startswith("fn="):
            function = line[3:]
        elif line[0].isdigit():
            row = dict(zip(names, map(int, line.split()[1:]), strict=False))
            misses[function] = misses.get(function, 0) + row.get("D1mr", 0) + row.get("D1mw", 0)
    return misses


@pytest.mark.untimed
def test_misses_are_cachegrinds(work, program, no_counters):
    expected = cachegrind_misses(work, program, 2, *KERNELS)
    whole = simulate(work, no_counters, "PAPI_L1_DCM", program, 2, *KERNELS)
    work.run("eaves", "run", "--analyse-rank", 0, program, 600, *KERNELS)
    windows = work.report()
    for name in KERNELS:
        misses = named(whole["functions"], name)["events"]["PAPI_L1_DCM"]
        assert misses == named(whole["cache"], name)["l1_misses"]
        assert misses == pytest.approx(expected[name], rel=0.01)
        estimate = named(windows["cache"], name)["l1_misses"]
        assert estimate / 600 == pytest.approx(expected[name] / 2, rel=0.1)
    assert whole["sources"]["functions.events.PAPI_L1_DCM"] == "simulated"
    assert windows["sources"]["cache.l1_misses"] == "simulated"


@pytest.mark.untimed
def test_the_empty_cache_of_a_short_window_hides_no_misses(work, program):
    """A run this short has little more than one window, of which a sixth fills the cache."""
    expected = cachegrind_misses(work, program, 2, "small_product")["small_product"] / 2
    work.run("eaves", "run", "--analyse-rank", 0, program, 100, "small_product")
    estimate = named(work.report()["cache"], "small_product")["l1_misses"]
    assert estimate / 100 == pytest.approx(expected, rel=0.03)


@pytest.mark.untimed
def test_unusual_accesses(work, program, no_counters):
    gathers = {"gather_256": "avx2", "gather_512": "avx512f"}
    kernels = ["string", "own_storage", *(name for name in gathers if gathers[name] in CPU_FLAGS)]
    events = "PAPI_L1_DCM,CAS_COUNT_WR"
    report = simulate(work, no_counters, events, program, 10, *kernels, "streaming")
    for name in kernels:
        misses = named(report["functions"], name)["events"]["PAPI_L1_DCM"]
        assert misses == pytest.approx(10 * LINES, rel=0.01), name
    streaming = named(report["functions"], "streaming")["events"]
    assert streaming["CAS_COUNT_WR"] == pytest.approx(10 * LINES, abs=20)
    assert streaming["PAPI_L1_DCM"] < 50


@pytest.mark.untimed
def test_the_groups_without_counters(work, program, no_counters):
    """256 MiB are read and written back, at each level."""
    groups = [word for group in ["CACHE", "L2", "L3", "MEM"] for word in ["-g", group]]
    finished = work.run(no_counters, "eaves", "run", *groups, program, 1, "far_sweep")
    assert "simulated" in finished.stderr
    report = work.report()
    volume = 2**28 / 1e9
    for name, value in [
        ("data cache misses", 2**22),
        ("L2D data volume [GBytes]", 2 * volume),
        ("L3 data volume [GBytes]", 2 * volume),
        ("Memory read data volume [GBytes]", volume),
    ]:
        row = named([row for row in report["counters"] if row["region"] == "Global"], name)
        assert (row["value"], row["source"]) == (pytest.approx(value, rel=0.05), "simulated")


@pytest.mark.untimed
def test_markers_get_their_own_misses(work, stood_in, no_counters):
    """What is still in the buffer at a marker belongs to the side on which it ran."""
    source = work / "marked.c"
    source.write_text("""#include <likwid-marker.h>
        static volatile char data[1 << 20];
        int main(void) {
            LIKWID_MARKER_INIT;
            for (int visit = 0; visit < 20; visit++) {
                for (int i = 0; i < 1 << 19; i += 64) data[i] = 1;
                LIKWID_MARKER_START("inside");
                for (int i = 1 << 19; i < (1 << 19) + 500 * 64; i += 64) data[i] = 1;
                LIKWID_MARKER_STOP("inside");
            }
            LIKWID_MARKER_CLOSE;
        }""")
    program = stood_in(str(source), "likwid", "gcc", "-DLIKWID_PERFMON")
    command = ["eaves", "perfctr", "-m", "-O", "-g", "L1D_REPLACEMENT:PMC0", program]
    text = work.run(no_counters, *command).stdout
    assert 20 * 500 <= int(re.search(r"L1D_REPLACEMENT,PMC0,(\d+)", text)[1]) <= 20 * 550
    assert "were simulated" in text + work.run(no_counters, *command[:3], *command[4:]).stdout


def test_a_plain_product_is_told_to_improve_its_locality(work, program, roofs):
    work.run("eaves", "advise", program, 2, "plain_product", "strip_product", XDG_CACHE_HOME=roofs)
    report = work.report()
    plain, strips = (named(report["cache"], f"{name}_product") for name in ["plain", "strip"])
    assert plain["l1_misses"] > 4 * strips["l1_misses"]
    assert "improve_locality" in loop_at(report, "caches.c", "plain product")["verdicts"]
    assert "improve_locality" not in loop_at(report, "caches.c", "strip product")["verdicts"]
    (row,) = (row for row in report["advice"] if row["verdict"] == "improve_locality")
    assert row["summary"] == "interchange"
    dot = named(report["roofline"], "strip_product")
    traffic = strips["l2_bytes"]
    assert dot["l2_intensity"] == pytest.approx(2 * 2 * 512**3 / traffic, rel=1e-3)
    assert dot["l2_intensity"] > dot["intensity"]


def test_windows_tell_memory_from_cache(work, program):
    work.run("eaves", "run", "--analyse-rank", 0, program, 12, "far_sweep")
    report = work.report()
    sweep = named(report["cache"], "far_sweep")
    assert sweep["l2_bytes"] == pytest.approx(12 * 2 * 2**28, rel=0.05)
    # A last cache that the windows could not fill has no figure.
    assert sweep["l3_misses"] in (None, pytest.approx(12 * 2**22, rel=0.35))
    loop = loop_at(report, "caches.c", "far sweep")
    assert loop["footprint_bytes"] == pytest.approx(2**28, rel=0.01)

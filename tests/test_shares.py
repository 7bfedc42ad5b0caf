"""A source that runs out of room in the segment stops alone."""

import pytest
from harness import caps_memory, named

pytestmark = [caps_memory, pytest.mark.untimed]


def test_the_others_outlast_a_flood_of_notes(work, stood_in, prefix):
    api = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-leaves"]
    program = stood_in("flood.c", "TAU", "gcc", "-fopenmp", "-DPROFILING_ON", *api)
    work.run("bash", "-c", f"ulimit -v 500000; exec eaves run {program}")
    report = work.report()
    (warning,) = (text for text in report["warnings"] if "ran out of room" in text)
    assert warning.endswith("Cut short: timers.")
    assert not report["run"]["complete"]
    assert named(report["regions"], "later")["calls"] == 50
    assert len(report["threads"]) == 2
    assert [row["calls"] for row in report["openmp"]] == [50]
    assert named(report["functions"], "afterwards")["self_s"] > 0

import json

from harness import one_line_error


def test_the_build_is_for_aarch64(work, build):
    for program in (work.eaves, build("guest.c")):
        assert "AArch64" in work.run("readelf", "--file-header", program).stdout


def test_counting_says_that_it_is_not_available(work, build):
    for verb in (["run", "--count"], ["roofline"], ["advise"]):
        finished = work.run("eaves", *verb, "--", build("guest.c"), "burn", 0, check=False)
        one_line_error(finished, 1, "x86-64")


def test_the_roofs_have_neon_kernels(work):
    machine = json.loads(work.run("eaves", "machine", "--format", "json").stdout)
    assert machine["instruction_set"] == "neon"
    assert {roof["name"] for roof in machine["roofs"] if roof["per_s"] > 0} >= {"dp_fma", "dram"}

"""The advice as a patch: applied, rebuilt and run. And the plan for a whole time step."""

import json
import os
import shutil

import pytest
from harness import CPU_FLAGS, PROGRAMS, loop_at, needs_counting, one_line_error

pytestmark = [
    needs_counting,
    pytest.mark.untimed,
    pytest.mark.xdist_group("patch"),
    pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="needs AVX2"),
    pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs an idle core"),
]

BUILD = ["gcc", "-O2", "-g", "stepped.c", "-lm"]
# The lightest loop, a tenth of a step, needs dozens of samples for the time of its visits.
STEPS = 8000
FEW_STEPS = 400
PATCH = ["eaves", "report", "profile", "advice", "--format", "patch"]


def copy_in(work, name, change=lambda text: text):
    (work / name).write_bytes(change((PROGRAMS / name).read_bytes()))
    (work / name).chmod(0o666)


@pytest.fixture(scope="module")
def stepped(shared_work, roofs):
    """A folder with the program and its advice, which no test may change."""
    copy_in(shared_work, "stepped.c")
    shared_work.run(*BUILD, "-o", "plain")
    shared_work.run("eaves", "advise", "./plain", STEPS, XDG_CACHE_HOME=roofs)
    return shared_work


def advice_at(report, marker):
    loop = loop_at(report, "stepped.c", marker)
    rows = (row for row in report["advice"] if row["line"] == loop["line"])
    return {row["verdict"]: row for row in rows}


def write_commands(work, folder, *words):
    command = {"directory": str(folder), "file": "stepped.c", "arguments": words}
    (work / "compile_commands.json").write_text(json.dumps([command]))
    return work.folder


def test_directives_are_complete(stepped):
    report = stepped.report()
    for marker, verdict, clauses in [
        ("private", "vectorize", "simd private(value) lastprivate(square)"),
        ("private", "thread", "parallel for private(value) lastprivate(square)"),
        ("totals", "thread", "parallel for reduction(+:sum) reduction(max:most)"),
        ("linear", "thread", "parallel for simd linear(next:2)"),
        ("upwind", "thread", "parallel for private(donor)"),
        ("collapse", "thread", "parallel for collapse(2)"),
    ]:
        assert advice_at(report, marker)[verdict]["directive"] == f"#pragma omp {clauses}"
    assert "rounding" not in advice_at(report, "totals")["thread"]["action"]
    assert "vectorize" not in advice_at(report, "upwind")
    assert advice_at(report, "set-up")["leave"]["summary"] == "set-up"


def test_the_patched_program_prints_the_same(work, stepped):
    output = stepped.run("./plain", FEW_STEPS).stdout
    flags = stepped.report()["patch"]["flags"]
    assert "-ffp-contract=off" in flags
    copy_in(work, "stepped.c")
    work.run("patch", "-p1", "--fuzz=0", stdin=stepped.run(*PATCH).stdout)
    assert (work / "stepped.c").read_text().count("#pragma omp") == 5
    work.run(*BUILD, *flags, "-o", "patched")
    for threads in ["2", "7"]:
        assert work.run("./patched", FEW_STEPS, OMP_NUM_THREADS=threads).stdout == output


def test_fixed_form_with_windows_line_ends(work, roofs):
    copy_in(work, "stepped.f", lambda text: text.replace(b"\n", b"\r\n"))
    build = ["gfortran", "-O2", "-g", "-fno-inline", "stepped.f"]
    work.run(*build, "-o", "plain")
    output = work.run("eaves", "advise", "./plain", XDG_CACHE_HOME=roofs).stdout
    work.run(*PATCH, "-o", "advice.diff")
    work.run("patch", "-p1", "--fuzz=0", "--binary", "-i", "advice.diff")
    lines = (work / "stepped.f").read_bytes().split(b"\r\n")
    assert not [line for line in lines if b"\n" in line or len(line) > 72]
    assert sum(line.startswith(b"!$omp& ") for line in lines) == 2
    work.run(*build, *work.report()["patch"]["flags"], "-o", "patched")
    assert work.run("./patched").stdout == output


def test_the_compiler_decides(work, stepped):
    before = {path: path.stat().st_mtime_ns for path in [stepped.folder, *stepped.folder.iterdir()]}
    words = ["gcc", "-O2", "-MD", "-MF", "stepped.d", "-c", "stepped.c", "-o", "stepped.o"]
    kept = stepped.run(*PATCH, "--build", write_commands(work, stepped.folder, *words))
    assert "simd private(value)" in kept.stdout
    assert {path: path.stat().st_mtime_ns for path in before} == before

    scalar = write_commands(work, stepped.folder, *words, "-fno-tree-loop-vectorize")
    refused = stepped.run(*PATCH, "--build", scalar)
    assert "omp parallel for private(value)" in refused.stdout
    assert "fluxes: loop at stepped.c" in refused.stderr


def test_a_build_that_cannot_be_used(work, stepped):

    def refuses(*words):
        one_line_error(stepped.run(*PATCH, "--build", work.folder, check=False), 1, *words)

    refuses("compile_commands.json", "CMAKE_EXPORT_COMPILE_COMMANDS")
    (work / "compile_commands.json").write_text("[{")
    refuses("compile_commands.json:1", "no JSON")
    write_commands(work, stepped.folder, "no-such-cc", "stepped.c")
    refuses("cannot run no-such-cc")
    write_commands(work, stepped.folder, "gcc", "-Dvalue=7", "stepped.c")
    refuses("does not compile")
    other = stepped.run(*PATCH[:3], "loops", *PATCH[4:], check=False)
    one_line_error(other, 2, "advice --format patch")


def test_a_source_that_is_newer_than_its_build_gets_no_directive(work, stepped, roofs):
    shutil.copy(stepped / "plain", work.folder)
    os.utime(work / "plain", (0, 0))
    work.run("eaves", "advise", "./plain", FEW_STEPS, XDG_CACHE_HOME=roofs)
    rows = work.report()["advice"]
    assert rows
    assert not any(row["directive"] for row in rows)
    assert work.run(*PATCH).stdout == ""


def test_the_plan_for_the_time_step(stepped):
    report = stepped.report()
    parts = {row["line"]: row for row in report["offload_plan"]}

    def part(marker):
        return parts[loop_at(report, "stepped.c", marker)["line"]]

    array = 144 * 144 * 8
    for marker in ["private", "linear", "totals", "collapse", "upwind"]:
        assert (part(marker)["role"], part(marker)["times"]) == ("moves", 1)
    # It reads half of `packed`, and writes `field`.
    assert part("host")["role"] == "host loop"
    assert part("host")["bytes"] == pytest.approx(2 * array, rel=0.02)
    assert parts[None]["bytes"] == pytest.approx(7 * array, rel=0.02)
    assert {"field", "flux", "packed", "stack"} <= set(parts[None]["arrays"].split(", "))
    assert report["sources"]["offload_plan.device_s"] == "modelled"

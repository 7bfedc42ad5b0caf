"""Whole stacks, and names in the words of the program's author."""

import os
import platform
import re
import shutil
from pathlib import Path

import pytest
from harness import EMULATION, PROGRAMS, ROOT, line_of, named, near, one_line_error, path_to

JULIA = Path(os.environ.get("EAVES_BUILD", ROOT / "build")) / "julia/bin/julia"
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64" or bool(EMULATION), reason="x86-64")


def incomplete(report):
    return sum(
        row["total_share"] for row in report["top_down"] if row["name"] == "[incomplete stack]"
    )


@pytest.mark.parametrize("flag", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_assembly_without_tables_has_its_true_callers_or_none(work, build, flag):
    finished, report = work.profile(build("bare_frames.c", "gcc", flag))
    own = {name: float(time) for name, time in map(str.split, finished.stdout.splitlines())}
    for name in ["leaf", "pushes", "aligns", "obscure"]:
        assert path_to(report, name) == ["main", f"of_{name}", name]
        assert named(report["functions"], f"of_{name}")["total_s"] == near(own[f"of_{name}"])
    assert path_to(report, "hopeless") == ["[incomplete stack]", "hopeless"]
    assert (
        sum(row["total_s"] - row["self_s"] for row in report["functions"] if row["name"] == "decoy")
        < 0.02
    )
    assert (
        f"{100 * incomplete(report):.0f}% of the CPU time has an [incomplete stack]"
        in finished.stderr
    )


@needs_x86
@pytest.mark.untimed
@pytest.mark.parametrize("core", ["Nehalem", "Haswell"])
def test_openblas_and_numpy_s_fft_have_whole_stacks(work, core):
    script = """import numpy
a = numpy.ones((500, 500))
for _ in range(20): a @ a, a.astype("f") @ a.astype("f"), numpy.fft.fft2(a)"""
    _, report = work.profile("/usr/bin/python3", "-c", script, OPENBLAS_CORETYPE=core)
    assert named(report["modules"], "libopenblas.so.0")["self_share"] > 0.1
    assert incomplete(report) < 0.01


@needs_x86
@pytest.mark.untimed
@pytest.mark.parametrize("kind", ["map", "dump"])
def test_a_perf_map_or_a_jitdump_names_generated_code(work, build, kind):
    finished, report = work.profile(build("jitted.c", "gcc", "-w"), kind)
    for path in finished.stdout.split():
        os.remove(path)
    assert report["functions"][0]["name"] == "made at run"
    assert path_to(report, "made at run") == ["main", "drive", "made at run"]


@pytest.mark.untimed
@pytest.mark.skipif(
    not JULIA.exists(), reason="`make test` installs Julia only where micromamba is"
)
def test_julia_has_lines_and_callers(work):
    work.profile(JULIA, shutil.copy(PROGRAMS / "callers.jl", work.folder))
    lines = work.report("lines", "--under", "solve")["lines"]
    assert (lines[0]["function"], lines[0]["line"]) == (
        "heavy",
        line_of("callers.jl", "the hot line"),
    )
    call = line_of("callers.jl", "the call")
    assert [
        row["total_share"] > 0.9
        for row in lines
        if (row["function"], row["line"]) == ("solve", call)
    ] == [True]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_lambdas_and_templates_are_told_apart(work, build, compiler):
    _, report = work.profile(build("lambdas.cpp", compiler))
    places = {"the first": "flux", "the second": "flux", "in a method": "Mesh::update"}
    for marker, function in places.items():
        line = line_of("lambdas.cpp", marker)
        row = named(report["functions"], f"{function}::lambda@{line}")
        assert (row["line"], row["total_s"]) == (line, near(0.1))
    text = work.run("eaves", "report", "profile", "functions").stdout
    assert sorted(re.findall(r"^integrate\S* \S*", text, re.MULTILINE)) == [
        "integrate<..., 2>",
        "integrate<..., 4>",
    ]
    whole = [
        row["name"] for row in report["functions"] if row["name"].startswith("integrate<std::map<")
    ]
    assert len(whole) == 2
    for name in ["integrate<..., 2>", whole[0]]:
        assert work.report("--under", name)["top_down"][0]["total_s"] == near(0.1)


@pytest.mark.untimed
def test_without_lines_a_lambda_has_its_function_and_a_number(work, build):
    _, report = work.profile(build("lambdas.cpp", "g++", "-g0", "-fno-inline"))
    found = {row["name"] for row in report["functions"] if "::lambda" in row["name"]}
    (generic,) = found - {"flux::lambda#1(double)", "Mesh::update::lambda#1(double)"}
    assert len(found) == 3
    # GCC 12 numbers all of a function's lambdas together, and later ones those that are alike.
    assert generic in ("flux::lambda#2(auto:1)", "flux::lambda#1(auto:1)")


@pytest.fixture
def stages(work, build):
    finished, report = work.profile(build("stages.c", "gcc", "-fopenmp", "-lm"))
    return float(finished.stdout), finished.stderr, report


def hotspots_in(text):
    rows = text.partition("\nFunction ")[2].partition("\n\n")[0].splitlines()[1:]
    return [row.split("  ")[0] for row in rows]


def test_a_library_folds_into_the_call_that_was_made(work, stages):
    _, summary, report = stages
    assert {"pow", "sin"} <= set(hotspots_in(summary))
    folded = work.report("functions", "--fold")["functions"]
    in_libm = {row["name"]: row["self_s"] for row in folded if "libm.so" in row["module"]}
    assert in_libm.keys() == {"pow", "sin"}
    assert sum(in_libm.values()) == pytest.approx(named(report["modules"], "libm.so.6")["self_s"])
    assert sum(row["self_s"] for row in folded) == pytest.approx(report["run"]["cpu_s"])
    assert named(report["functions"], "sin")["self_s"] < in_libm["sin"] / 2
    assert "sin" not in hotspots_in(work.run("eaves", "report", "profile", "--no-fold").stdout)


@pytest.mark.untimed
def test_a_statement_of_fortran_folds_into_its_call(work, build):
    work.profile(build("planted/formatted.f90", "gfortran"))
    folded = work.report("functions", "--fold")["functions"]
    heaviest = next(row for row in folded if row["module"].rpartition("/")[2].startswith("lib"))
    assert heaviest["name"] == "_gfortran_transfer_array_write"


@pytest.mark.untimed
def test_of_several_aliases_the_plainest_names_a_function(work, build):
    _, report = work.profile(build("aliases.c", "gcc", "-g0"))
    assert [row["name"] for row in report["functions"] if "solve" in row["name"]] == ["solve"]


@pytest.mark.untimed
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_only_text_names_an_openmp_body_by_its_construct(work, build, compiler):
    _, report = work.profile(build("stages.c", compiler, "-fopenmp", "-lm"))
    body = f"solve::parallel@{line_of('stages.c', 'the construct')}"
    assert body in hotspots_in("\n" + work.run("eaves", "report", "profile", "functions").stdout)
    assert not [row for row in report["functions"] if "parallel@" in row["name"]]
    assert work.report("--under", body)["top_down"][0]["name"] == "solve"


def test_under_cuts_the_views_to_a_function(work, stages):
    whole, cut = stages[2], work.report("--under", "solve")
    assert cut["top_down"][0]["name"] == "solve"
    assert cut["top_down"][0]["total_s"] == pytest.approx(
        named(whole["functions"], "solve")["total_s"]
    )
    assert cut["top_down"][0]["total_share"] == pytest.approx(1)
    assert named(cut["functions"], "helper")["total_s"] == near(0.2)
    assert {"main", "set_up"}.isdisjoint(row["name"] for row in cut["functions"])
    assert [Path(row["name"]).name for row in cut["files"]] == ["field"]
    assert cut["regions"] is None
    assert work.run("eaves", "report", "profile", "--under", "solve").stdout.startswith(
        "eaves: Only under solve: "
    )


def test_from_and_to_cut_the_views_to_a_stretch(work, stages):
    ended, _, whole = stages
    early, late = work.report("--to", ended - 0.05), work.report("--from", ended + 0.1)
    assert "solve" not in [row["name"] for row in early["functions"]]
    assert "set_up" not in [row["name"] for row in late["functions"]]
    assert named(late["functions"], "powers")["total_s"] == pytest.approx(
        named(whole["functions"], "powers")["total_s"], rel=1e-3
    )
    parts = [work.report(option, ended)["functions"] for option in ["--to", "--from"]]
    total = sum(named(rows, "helper")["total_s"] for rows in parts)
    assert total == pytest.approx(named(whole["functions"], "helper")["total_s"], rel=1e-3)
    both = work.report("--under", "helper", "--from", ended)
    assert named(both["functions"], "helper")["total_s"] == near(0.2)


@pytest.mark.untimed
def test_a_cut_that_cannot_be_made_is_refused(work, stages):
    shutil.copy(ROOT / "tests/results/version-3.eaves", work / "old.eaves")
    for options, status, words in [
        (["profile", "--under", "slove"], 1, 'did you mean "solve"'),
        (["profile", "--from", "500"], 1, "lasted only"),
        (["profile", "--from", "2", "--to", "1"], 2, "later than"),
        (["profile", "--to", "1,5"], 2, "takes seconds"),
        (["profile", "--to", "nan"], 2, "takes seconds"),
        (["profile", "mpi", "--under", "solve"], 2, "only the views summary, functions"),
        (["profile", "io", "--from", "1"], 2, "only the views"),
        (["profile", "top-down", "--wall", "--to", "1"], 2, "only CPU time"),
        (["profile", "--format", "html", "--from", "1"], 2, "drag on the timeline"),
        (["profile", "lines", "--assembly"], 2, "source view"),
        (["old", "--from", "0.1"], 1, "when its samples were taken"),
    ]:
        one_line_error(work.run("eaves", "report", *options, check=False), status, words)


@needs_x86
@pytest.mark.untimed
def test_a_hot_loop_s_assembly_is_that_of_the_binary(work, build, stages):
    rows = [row for row in stages[2]["assembly"] if row["function"] == "relax"]
    program = build("stages.c", "gcc", "-fopenmp", "-lm")
    listing = work.run(
        "objdump", "-M", "intel", "--no-show-raw-insn", "--disassemble=relax", program
    ).stdout
    theirs = dict(re.findall(r"^ +(\w+):\t(\w+)", listing, re.MULTILINE))
    assert [row["text"].split()[0] for row in rows[:-1]] == [
        theirs[row["address"]] for row in rows[:-1]
    ]
    assert rows[-1]["text"] == f"jnz 0x{rows[0]['address']}"
    assert "mulsd" in [row["text"].split()[0] for row in rows]
    assert sum(row["share"] or 0 for row in rows) == pytest.approx(1)
    assert {row["line"] - line_of("stages.c", "the loop") for row in rows} == {0, 1}
    assert (
        "value = value * 0.5 + 1;"
        in work.run("eaves", "report", "profile", "source", "--assembly").stdout
    )
    work.run("eaves", "run", "--no-source", program)
    assert work.report()["assembly"] == []

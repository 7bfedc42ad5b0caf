"""Counts equal the formula, and other tools' counts."""

import re

import pytest
from harness import (
    CPU_FLAGS,
    MPIS,
    PROGRAMS,
    line_of,
    loop_at,
    losses,
    mpirun,
    named,
    needs_counting,
)

pytestmark = [needs_counting, pytest.mark.untimed]

N, REPEATS = 64, 3
# For each loop: its trips in the source, and the FLOPs and bytes of one.
FORMULAS = {
    "saxpy": (N, 2, 12),
    "triad": (N, 2, 24),
    "jacobi": (N**2, 4, 40),
    "multiply": (N**3, 2, 24),
}
WIDTHS = {
    None: ("sse2", ["-fno-tree-vectorize"]),
    128: ("sse2", ["-O3"]),
    256: ("avx2", ["-O3", "-mavx2", "-mfma"]),
    512: ("avx512f", ["-O3", "-mavx512f", "-mfma", "-mprefer-vector-width=512"]),
}
# The formulas are those of the loops as they are written.
AS_WRITTEN = ["-fno-inline", "-fno-loop-unroll-and-jam", "-fno-predictive-commoning"]
SOURCES = {"kernels.c": "gcc", "kernels.F90": "gfortran"}


def assert_formulas(report, source, copies=1):
    for name, (trips, flops, size) in FORMULAS.items():
        loop = loop_at(report, source, name)
        times = trips * REPEATS * copies
        assert (loop["flops"], loop["bytes"]) == (flops * times, size * times), name
        assert loop["entries"] == times // N
        assert loop["counts_complete"]
        assert loop["function"].endswith(name)
        assert named(report["functions"], loop["function"])["calls"] == REPEATS * copies


@pytest.mark.parametrize("bits", WIDTHS)
@pytest.mark.parametrize("source", SOURCES)
def test_formulas_at_each_width(work, build, source, bits):
    needed, flags = WIDTHS[bits]
    if needed not in CPU_FLAGS:
        pytest.skip(f"this CPU has no {needed}")
    report = work.count(build(source, SOURCES[source], *flags, *AS_WRITTEN), N, REPEATS)
    assert_formulas(report, source)
    saxpy, triad = (loop_at(report, source, name) for name in ["saxpy", "triad"])
    assert (saxpy["vector_bits"], saxpy["vector_share"]) == (bits, 1 if bits else 0)
    assert saxpy["iterations"] == N * REPEATS // ((bits or 32) // 32)
    assert (saxpy["sp_flops"], saxpy["dp_flops"], triad["sp_flops"]) == (saxpy["flops"], 0, 0)
    assert triad["bytes_loaded"] == 2 * triad["bytes_stored"]
    rows, inner = (loop_at(report, source, name) for name in ["jacobi rows", "jacobi"])
    assert (rows["depth"], inner["depth"], report["loops"][inner["parent"]]) == (0, 1, rows)
    assert (rows["entries"], rows["iterations"], rows["flops"]) == (REPEATS, N * REPEATS, 0)
    assert report["run"]["times_perturbed"]
    assert report["sources"]["loops.flops"] == "counted"


@pytest.mark.parametrize("source", SOURCES)
def test_formulas_with_threads(work, build, source):
    program = build(source, SOURCES[source], "-O3", "-fopenmp", *AS_WRITTEN)
    report = work.count(program, N, REPEATS, OMP_NUM_THREADS="8", OMP_WAIT_POLICY="active")
    assert_formulas(report, source, 8)


@pytest.mark.parametrize("mpi", MPIS)
@pytest.mark.parametrize(
    ("source", "compiler"), [("kernels.c", "mpicc"), ("kernels.F90", "mpif90")]
)
def test_formulas_under_mpi(work, build, mpi, source, compiler):
    program = build(source, f"{compiler}.{mpi}", "-O3", "-fopenmp", "-DWITH_MPI", *AS_WRITTEN)
    report = work.count(*mpirun(mpi, 2), program, N, REPEATS)
    assert_formulas(report, source, 4)
    assert_formulas(work.report("--rank", 1), source, 2)
    one = REPEATS * sum(trips * flops for trips, flops, _ in FORMULAS.values())
    threads = [row["flops"] for row in report["threads"] if row["role"] != "other"]
    assert threads == pytest.approx([one] * 4, abs=200)
    assert [row["flops"] for row in report["ranks"]] == pytest.approx([2 * one] * 2, abs=400)


def test_only_some_ranks(work, build):
    program = build("kernels.c", "mpicc.openmpi", "-O3", "-fopenmp", "-DWITH_MPI", *AS_WRITTEN)
    job = [*mpirun("openmpi", 4), program, N, REPEATS]
    report = work.count("--count-ranks", "0, 2-3", *job)
    triad = loop_at(report, "kernels.c", "triad")
    assert (triad["flops"], triad["counts_complete"]) == (2 * N * REPEATS * 6, False)
    assert_formulas(work.report("--rank", 3), "kernels.c", 2)
    assert work.report("--rank", 1)["run"]["flops"] is None
    assert "names no rank" in losses(work.count("--count-ranks", 9, *job))[0]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_remainder_belongs_to_its_loop(work, build, compiler):
    report = work.count(build("kernels.c", compiler, "-O3", "-w"), 37, REPEATS)
    saxpy = loop_at(report, "kernels.c", "saxpy")
    assert (saxpy["flops"], saxpy["entries"]) == (2 * 37 * REPEATS, REPEATS)
    index = report["loops"].index(saxpy)
    parts = {part["kind"]: part for part in report["loop_parts"] if part["loop"] == index}
    assert sorted(parts) == ["body", "remainder"]
    assert (parts["body"]["vector_bits"], parts["remainder"]["vector_share"] < 1) == (128, True)
    text = work.run("eaves", "report", "profile", "loops", "--limit", 0).stdout
    assert re.search(r"saxpy: loop .*\n body at .*\n (unrolled )?remainder at", text)


@pytest.mark.parametrize(
    ("source", "sizes"), [("recursion.c", [[21], [24]]), ("kernels.c", [[21, 2], [47, 3]])]
)
@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_instructions_equal_callgrinds(work, build, source, sizes, level):
    program = build(source, "gcc", level)
    theirs, ours = [], []
    for size in sizes:
        work.run("valgrind", "--tool=callgrind", "--callgrind-out-file=calls", program, *size)
        table = work.run("callgrind_annotate", "--threshold=100", "--auto=no", "calls").stdout
        rows = re.findall(rf"^ *([\d,]+) .*{source}:", table, re.M)
        theirs.append(sum(int(count.replace(",", "")) for count in rows))
        functions = work.count(program, *size)["functions"]
        ours.append(sum(f["instructions"] for f in functions if f["module"] == str(program)))
    assert ours[1] - ours[0] == theirs[1] - theirs[0] > 10000


def amounts(work, build, *options):
    sets = [name for name in ["avx2", "avx512f"] if name in CPU_FLAGS]
    functions = work.count(*options, build("amounts.c"), *sets)["functions"]
    # Each function's return loads 8 bytes.
    return {
        row["name"]: (row["flops"] / 100, row["bytes_loaded"] / 100 - 8, row["bytes_stored"] / 100)
        for row in functions
        if row["calls"] == 100
    }, functions


def test_strings_and_the_x87(work, build):
    each, functions = amounts(work, build)
    assert each["copy_string"] == (0, 1000, 1000)
    assert each["scan_string"] == (0, 13, 0)
    assert named(functions, "extended")["x87_flops"] == 300


@pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="needs AVX2")
def test_gathers(work, build):
    assert amounts(work, build)[0]["gather"] == (0, 16, 0)


@pytest.mark.skipif("avx512f" not in CPU_FLAGS, reason="needs AVX-512")
def test_masked_lanes(work, build):
    each, functions = amounts(work, build)
    assert (each["masked"], named(functions, "masked")["masked_share"]) == ((3, 24, 24), 1)


def test_spinning_is_kept_apart(work, build):
    program = build("imbalance.c", "mpicc.openmpi", "-DWITH_MPI", "-fopenmp")
    job = [*mpirun("openmpi", 2), program, 0, 0.2, 0.2, 0.1]
    report = work.count(*job, OMP_WAIT_POLICY="active")
    rows = [row for row in report["functions"] if row["instructions"]]
    assert named(rows, "[MPI library]")["bytes"] > 1e6
    assert named(rows, "[OpenMP library]")["bytes"] > 1e5
    own = sum(row["bytes"] for row in rows if row["kind"] not in ["mpi", "openmp"])
    assert report["run"]["bytes"] == own
    assert not any("gomp" in row["module"] or "btl" in row["module"] for row in rows)


def region_flops(report):
    return {row["name"]: (row["flops"], row["counts_complete"]) for row in report["regions"]}


def test_each_region_has_the_work_of_all_threads(work, linked):
    report = work.count(linked("counted_regions.c"), "steps")
    assert region_flops(report) == {
        "Global": (50 * (2 * 1211 + 5 + 14) + 50_000_000, True),
        "solve": (50 * 1216, True),
        "inner": (50 * 5, True),
        "own": (50 * 14, True),
    }
    assert named(work.report("--region", "inner")["functions"], "work")["calls"] == 50


@pytest.mark.parametrize(("region", "flops"), [("solve", 50 * 1216), ("own", 50 * 14)])
def test_only_one_region(work, linked, region, flops):
    report = work.count("--count-region", region, linked("counted_regions.c"), "steps")
    assert region_flops(report)[region] == (flops, True)
    assert region_flops(report)["Global"] == (flops, False)
    assert report["run"]["complete"]
    inside = named(work.report("--region", region)["functions"], "work")
    assert (inside["flops"], inside["counts_complete"]) == (flops, True)


def test_a_misspelt_region(work, linked):
    report = work.count("--count-region", "solv", linked("counted_regions.c"), "steps")
    assert report["run"]["flops"] is None
    assert 'did you mean "solve"' in losses(report)[0]


def test_constructors_that_ran_before_counting_get_a_warning(work, build):
    source = work / "slow.c"
    source.write_text(
        f"""#include "{PROGRAMS}/clocks.h"
        __attribute__((constructor)) static void start(void) {{ BURN(0.15); }}"""
    )
    library = build(str(source), "gcc", "-shared", "-fPIC")
    report = work.count(build("recursion.c", "gcc", "-Wl,--no-as-needed", library), 5)
    assert float(re.search(r"constructors took (\S+) s", losses(report)[0])[1]) >= 0.15


def test_more_regions_than_banks(work, linked):
    found = region_flops(work.count(linked("counted_regions.c"), "many"))
    assert [found[f"r{i}"][0] for i in range(200)] == [3 * (i + 1) for i in range(200)]


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_blas_pool_inside_a_region(work, precision):
    script = f"""import eaves, numpy
a = numpy.ones((1000, 1000), numpy.{precision})
with eaves.region("product"):
    print((a @ a)[0, 0])"""
    package = work.run("eaves", "config", "--python-package").stdout.strip()
    options = {"OPENBLAS_NUM_THREADS": "2", "PYTHONPATH": package}
    product = named(work.count("/usr/bin/python3", "-c", script, **options)["regions"], "product")
    assert product["flops"] == pytest.approx(2e9, rel=0.01)
    assert product["sp_flops" if precision == "float32" else "dp_flops"] >= 2e9


@pytest.mark.parametrize("flags", [["g++", "-O0"], ["g++"], ["g++", "-no-pie"], ["clang++", "-O1"]])
def test_the_shapes_of_loops(work, build, flags):
    report = work.count(build("loop_shapes.cpp", *flags))
    expected = {
        "rounds": (1, 5),
        "around inlined": (5, 500),
        "inlined": (500, 5 * 5050),
        "range": (5, 500),
        "switch": (5, 500),
    }
    loops = {name: loop_at(report, "loop_shapes.cpp", f"// {name}") for name in expected}
    assert {name: (loop["entries"], loop["iterations"]) for name, loop in loops.items()} == expected
    assert loops["switch"]["flops"] == loops["range"]["flops"] == 500
    assert (loops["inlined"]["function"], loops["inlined"]["depth"]) == ("inner", 1)
    last = line_of("loop_shapes.cpp", "end of nest")
    assert loops["around inlined"]["end_line"] in [last - 1, last]


def test_loops_of_a_stripped_program(work, build):
    report = work.count(build("kernels.c", "gcc", "-s", "-fno-tree-vectorize"), N, REPEATS)
    inner = max(report["loops"], key=lambda loop: loop["flops"] or 0)
    assert (inner["flops"], inner["depth"], inner["line"]) == (2 * N**3 * REPEATS, 2, None)
    assert f"0x{inner['address']:x}" in inner["name"]

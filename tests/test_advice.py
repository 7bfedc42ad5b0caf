"""`eaves advise`, on loops whose right answers are known."""

import os
import re
import shutil

import pytest
from harness import (
    CPU_FLAGS,
    PROGRAMS,
    line_of,
    loop_at,
    losses,
    mpirun,
    named,
    needs_counting,
    one_line_error,
)

pytestmark = [needs_counting, pytest.mark.skipif("avx2" not in CPU_FLAGS, reason="needs AVX2")]

SCALAR = ["-mavx2", "-mfma", "-fno-tree-vectorize"]
ANSWER = re.compile(r"(?:/\*|!) (\w+): ([a-z_ ]+); (\w+)")
DEVICE = """name = Mine
dp_tflops = 10
sp_tflops = 20
memory_gb = 16
memory_gb_per_s = 1000
link_gb_per_s = 50
launch_us = 5
threads = 20000
"""


@pytest.fixture
def work(work, roofs):
    work.environment["XDG_CACHE_HOME"] = roofs
    return work


@pytest.fixture
def corpus(build):
    return build("advice.c", "gcc", *SCALAR, "-lm")


def advise(work, *command):
    finished = work.run("eaves", "advise", *command)
    return finished, work.report()


def answers(source):
    for found in ANSWER.finditer((PROGRAMS / source).read_text()):
        yield found[0], set(found[2].split()) - {"leave"}, found[3]


def loop_named(report, name, source="advice.c"):
    (marker,) = (text for text, *_ in answers(source) if f" {name}: " in text)
    return loop_at(report, source, marker)


def rows_of(report, table, loop):
    return [x for x in report[table] if (x["file"], x["line"]) == (loop["file"], loop["line"])]


def test_the_corpus(work, build, corpus):
    fortran = build("advice.F90", "gfortran", *SCALAR, "-fno-inline")
    count, wrong, misread, given = 0, [], [], set()
    for source, command in [("advice.c", [corpus, 1]), ("advice.F90", [fortran])]:
        _, report = advise(work, *command)
        for marker, verdicts, dependence in answers(source):
            loop = loop_at(report, source, marker)
            if dependence == "carried":
                assert not set(loop["verdicts"]) - verdicts, marker
                assert loop["dependence"] in ["carried", "not_analysed"], marker
            count += 1
            wrong += [(marker, loop["verdicts"])] * (set(loop["verdicts"]) != verdicts)
            misread += [(marker, loop["dependence"])] * (loop["dependence"] != dependence)
            given |= set(loop["verdicts"]) & verdicts
    assert count >= 50
    assert given == {"vectorize", "thread", "offload", "improve_locality"}
    assert len(wrong) <= 0.1 * count, wrong
    assert len(misread) <= 0.1 * count, misread


@pytest.mark.parametrize("compiler", ["gcc -O0", "gcc -O3 -funroll-loops", "clang -O2 -w"])
@pytest.mark.untimed
def test_other_builds_show_the_same_dependences(work, build, compiler):
    program = build("advice.c", *compiler.split(), "-mavx2", "-mfma", "-lm")
    tied = "recurrence does_alias running_sum histogram scatter chase search compact draws skips"
    free = {"may_alias": "none_observed", "polynomial": "none_observed", "dot": "reduction"}
    # Each loop needs about ten samples, to be sure of a window on a shared core.
    free_scale, tied_scale = (0.2, 1) if "-O0" in compiler else (5, 2)
    work.run("eaves", "run", "--analyse-rank", 0, program, free_scale, *free)
    report = work.report()
    assert {name: loop_named(report, name)["dependence"] for name in free} == free
    _, report = advise(work, program, tied_scale, *tied.split())
    for name in tied.split():
        loop = loop_named(report, name)
        assert (loop["dependence"], loop["verdicts"]) == ("carried", []), name
    assert ("unoptimised" in [row["kind"] for row in report["build"]]) == ("-O0" in compiler)


def test_the_evidence(work, corpus):
    names = ["far_recurrence", "overwrites_first", "histogram", "dot", "columns", "across"]
    finished, report = advise(work, corpus, 2, *names)

    def dependences(name):
        rows = rows_of(report, "dependences", loop_named(report, name))
        return {row["kind"]: row for row in rows}

    far = dependences("far_recurrence")["recurrence"]
    assert (far["least_distance"], far["most_distance"], far["through"]) == (64, 64, "memory")
    anti = dependences("overwrites_first")["anti"]
    lines = [line_of("advice.c", text) for text in ["0.25;", "c[i] = a[i] * a[i];"]]
    assert [anti["source_line"], anti["sink_line"]] == lines
    assert dependences("histogram")["shared_update"]["operation"] == "sum"
    assert dependences("dot").keys() == {"reduction", "induction"}
    assert dependences("columns").keys() == {"reduction", "induction", "private"}

    def patterns(name):
        rows = rows_of(report, "accesses", loop_named(report, name))
        return {(row["pattern"], row["stride"], row["outer_stride"]) for row in rows}

    assert patterns("across") == {("fixed", 8000, 8)}
    assert patterns("histogram") >= {("unit", 4, 0), ("unit", 8, 0), ("irregular", None, 0)}
    assert loop_named(report, "dot")["footprint_bytes"] == pytest.approx(16000, rel=0.01)
    assert loop_named(report, "dot")["stack_share"] == 0
    shares = [x["stack_share"] for x in report["loops"] if x["function"] == "solve"]
    assert sorted(shares) == pytest.approx([1 / 3, 1 / 2], rel=0.01)

    (advice,) = rows_of(report, "advice", loop_named(report, "far_recurrence"))
    assert "`#pragma omp simd safelen(64)`" in advice["action"]
    gains = [row["gain_s"] for row in report["advice"] if row["action"]]
    assert gains == sorted(gains, reverse=True)
    assert len(gains) >= 3
    assert f" {len(gains)} changes are worth trying" in " ".join(finished.stderr.split())
    text = work.run("eaves", "report", "profile", "advice", "--limit", 0).stdout
    assert "observed on this input" in " ".join(text.split())
    assert not re.search(r"\bsafe\b", text + finished.stderr)
    assert "-fsave-optimization-record" in finished.stderr
    assert max(map(len, finished.stderr.splitlines()[2:])) <= 100
    assert report["sources"]["advice.gain_high_s"] == "modelled"


def test_the_real_obstacle_is_named(work, build):
    _, report = advise(work, build("wasteful.c", "gcc", "-fno-tree-vectorize", "-lm"))
    for marker, dependence, words in [
        ("powers", "none_observed", "the exponent `3.0` is whole"),
        ("product", "none_observed", "`dgemm`"),
        ("divisions", "none_observed", "bound by division"),
        ("chain", "carried", "latency of its recurrence"),
        ("switched", "none_observed", f"wasteful.c:{line_of('wasteful.c', 'the switch')} goes"),
        ("checked", "none_observed", ""),
        ("skewed", "none_observed", "may not change places"),
    ]:
        loop = loop_at(report, "wasteful.c", marker)
        assert loop["dependence"] == dependence, marker
        assert words in rows_of(report, "advice", loop)[0]["evidence"], marker
    assert "improve_locality" not in [row["verdict"] for row in report["advice"]]
    assert not any(row["action"] for row in report["advice"] if row["function"] == "descend")


@pytest.mark.untimed
def test_windows_leave_the_counts_exact(work, corpus):
    command = [corpus, 1, "axpy", "conditional", "draws", "sweep", "exponential"]
    counted = work.count(*command)
    work.run("eaves", "run", "--analyse-rank", 0, *command)
    analysed = work.report()
    for name in ["axpy", "conditional", "draws", "draw", "sweep", "exponential"]:
        rows = [named(report["functions"], name) for report in [counted, analysed]]
        for key in ["instructions", "flops", "bytes", "calls"]:
            assert rows[0][key] == rows[1][key], (name, key)
    loops = [loop_named(report, "sweep_row") for report in [counted, analysed]]
    assert (loops[0]["entries"], loops[0]["iterations"]) == (
        loops[1]["entries"],
        loops[1]["iterations"],
    )
    assert [loop["dependence"] for loop in loops] == [None, "carried"]
    assert [loop["verdicts"] for loop in loops] == [None, None]
    assert "eaves join" in work.run("eaves", "report", "profile", "advice").stdout


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_a_parallel_job(work, build, mpi):
    program = build("advised_job.c", f"mpicc.{mpi}", *SCALAR, "-fopenmp")
    finished, report = advise(work, "--", *mpirun(mpi, 3), program)
    assert re.search("Traced on rank [12]", finished.stderr)

    def loop(marker):
        return loop_at(report, "advised_job.c", marker)

    has_idle_cores = len(os.sched_getaffinity(0)) >= 2 * 3
    assert loop("own rows")["dependence"] == "none_observed"
    assert loop("own rows")["verdicts"] == ["thread"] * has_idle_cores
    assert loop("exchanges")["verdicts"] == rows_of(report, "offload", loop("exchanges")) == []
    assert [x["verdict"] for x in report["advice"] if x["function"] == "share_rows"] == [
        "vectorize",
        "leave",
    ]
    assert loop("only the first")["dependence"] == "not_analysed"
    assert len(rows_of(report, "offload", loop("own rows"))) == 4
    assert not any(row["pays"] for row in report["offload"])
    assert all(row["mpi_calls"] > 0 for row in report["offload"])
    if mpi == "mpich":
        finished, report = advise(work, "--analyse-rank", 0, "--", *mpirun(mpi, 3), program)
        assert loop("only the first")["dependence"] == "carried"


def test_offloading(work, corpus):
    _, report = advise(work, corpus, 1, "bodies", "axpy")
    bodies, short = (rows_of(report, "offload", loop_named(report, x)) for x in ["bodies", "axpy"])
    assert [row["device"] for row in bodies] == ["A100", "H100", "MI250X", "MI300A"]
    assert {row["answer"] for row in bodies} == {"yes"}
    assert {row["answer"] for row in short} == {"no: short visits"}
    assert bodies[3]["copy_s"] == 0
    assert report["advice"][-1]["verdict"] == "offload"
    # As an editor may save it.
    messy = (
        DEVICE.upper().replace("MINE", "Mine").replace(" = ", "\t=  ").replace("\n", " # a\r\n\r\n")
    )
    (work / "mine.txt").write_bytes(b"\xef\xbb\xbf" + messy.encode())
    work.run("eaves", "join", "profile", "--device", "mine.txt", "--device", "H100", "-o", "mine")
    mine = work.report(result="mine")
    assert mine["advice"][0]["verdict"] == "offload"
    row, _ = rows_of(mine, "offload", loop_named(mine, "bodies"))
    assert (row["device"], row["parallelism"], row["launch_s"]) == (
        "Mine",
        4000 * 1024,  # a team has no more threads
        pytest.approx(5e-6),
    )
    # One array is read in each trip. A few trips show only roughly how fast the other is filled.
    assert 4000 * 8 <= row["bytes"] <= 4000 * (8 + 64) + 1000
    assert row["copy_s"] == pytest.approx(10e-6 + row["bytes"] / 50e9)
    kernel = max(row["compute_s"], row["memory_s"]) + row["launch_s"]
    assert row["resident_speedup"] == pytest.approx(row["host_s"] / kernel)
    assert row["copying_speedup"] == pytest.approx(row["host_s"] / (kernel + row["copy_s"]))
    assert mine["sources"]["offload.compute_s"] == "modelled"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (DEVICE.replace("= 20\n", "= 20 TF\n"), ["bad.txt:3", "no unit"]),
        (DEVICE.replace("= 16", "= -1"), ["bad.txt:4", "positive"]),
        (DEVICE.replace("= 16", "= nan"), ["bad.txt:4", "positive"]),
        (DEVICE.replace("launch_us", "lunch_us"), ["bad.txt:7", "did you mean launch_us"]),
        (DEVICE.replace("threads =", "threads:"), ["bad.txt:8", "KEY = VALUE"]),
        (DEVICE + "name = Other", ["bad.txt:9", "twice"]),
        (DEVICE.replace("threads = 20000", ""), ["no line for threads"]),
        (DEVICE + "#" * 70000, ["64 KiB"]),
        (DEVICE.replace("20000", "27.648"), ["bad.txt:8", "whole number"]),
        (DEVICE.replace("20000", "20.000"), ["bad.txt:8", "whole number"]),
    ],
    ids=range(10),
)
@pytest.mark.untimed
def test_a_bad_device_file(work, text, words):
    (work / "bad.txt").write_text(text)
    finished = work.run("eaves", "advise", "--device", "bad.txt", "touch", "ran", check=False)
    one_line_error(finished, 2, *words)
    assert not (work / "ran").exists()


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("advise --device a200 true", "h100"),
        ("advise --remarks nowhere true", "built"),
        ("advise --analyse-rank x true", "--analyse-rank"),
        ("advise --analyse-rank 3 --count-ranks 0-2 true", "--count-ranks"),
        ("run --analyse-rank 0 -g CPU_TIME true", "of its own"),
    ],
)
@pytest.mark.untimed
def test_bad_options(work, words, remedy):
    one_line_error(work.run("eaves", *words.split(), check=False), 2, remedy)


@pytest.mark.untimed
def test_a_stripped_build_for_an_old_cpu(work, build):
    program = build("advice.c", "gcc", "-fno-tree-vectorize", "-lm", "-g0")
    finished, report = advise(work, program, 2, "dot")
    assert re.fullmatch("dot at 0x[0-9a-f]+", report["advice"][0]["name"])
    assert report["advice"][0]["verdict"] == "vectorize"
    assert "`-g`" in finished.stderr
    assert "`-march=native`" in finished.stderr


def test_too_short_a_run(work):
    finished, report = advise(work, "true")
    assert "larger input" in finished.stderr
    assert report["advice"] == []


def compile_with_remarks(work, folder, compiler):
    (work / folder).mkdir()
    (work / folder).chmod(0o777)
    shutil.copy(PROGRAMS / "advice.c", work / folder)
    flags = "-w -g -mavx2 -fsave-optimization-record"
    return f"cd {folder} && {compiler} {flags} advice.c -lm -o advice"


REASONS = {
    "gcc -O2": {"may_alias": "overlap", "recurrence": "dependence", "draws": "calls a function"},
    "gcc -O3": {"may_alias": "GCC vectorized it", "does_alias": "dependence|scalar code ran"},
    "gcc -O2 -fno-tree-vectorize": {"dot": "vectorizer was off"},
    "clang -O2": {"dot": "reorder floating", "search": "trips", "may_alias": "LLVM vectorized it"},
}


@pytest.mark.parametrize("compiler", REASONS)
@pytest.mark.untimed
def test_remarks(work, compiler):
    work.run("sh", "-c", compile_with_remarks(work, "build", compiler))
    _, report = advise(work, "--remarks", "build", "build/advice", 2, *REASONS[compiler])
    for name, reason in REASONS[compiler].items():
        (row,) = rows_of(report, "advice", loop_named(report, name))
        assert re.search(reason, row["remark"]), name
    assert not losses(report)


@pytest.mark.untimed
def test_remarks_that_cannot_be_used(work, corpus):
    advise(work, corpus, 1, "dot", "axpy", "recurrence")
    for folder, compiler in [("gcc", "gcc -O3"), ("clang", "clang -O3")]:
        script = compile_with_remarks(work, folder, compiler)
        source = work / folder / "advice.c"
        source.write_text("\n" * 3 + source.read_text())
        work.run("sh", "-c", script)
    (packed,) = (work / "gcc").glob("*.gz")
    for folder in ["damaged", "empty"]:
        (work / folder).mkdir()
    (work / "damaged/a-advice.c.opt-record.json.gz").write_bytes(packed.read_bytes()[:9000])
    (work / "damaged/b-advice.c.opt-record.json").write_text('[{"format": "2"}, [], []]')
    (work / "damaged/advice.opt.bitstream").write_bytes(b"RMRK\0\1")
    for folder, causes in [
        ("gcc", ["another build"]),
        ("clang", ["another build"]),
        ("damaged", ["cut short", "LLVM's YAML", "GCC's format"]),
        ("empty", ["no optimisation records"]),
    ]:
        work.run("eaves", "join", "profile", "--remarks", folder, "-o", "with")
        report = work.report(result="with")
        warnings = losses(report)
        assert len(warnings) == len(causes)
        assert all(map(str.__contains__, warnings, causes)), warnings
        assert report["advice"]
        assert not any(row["remark"] for row in report["advice"])

"""`eaves check`: thresholds, and what must not pass them."""

import json
import shutil

import pytest
from harness import ROOT, mpirun, named, needs_counting, one_line_error

pytestmark = pytest.mark.untimed


def check(work, *words):
    finished = work.run("eaves", "check", *words, "--format", "json", check=False)
    found = json.loads(finished.stdout)
    assert finished.returncode == (0 if found["passed"] else 1)
    assert found["passed"] == all(row["passed"] for row in found["checks"])
    return found["checks"]


@pytest.fixture
def stored(work):
    """Its Global took 0.373 s, and `recurrence` did 69930000 FLOPs in 35000 calls."""
    return shutil.copy(ROOT / "tests/results/version-3-advice.eaves", work / "old.eaves")


@pytest.mark.parametrize(
    ("threshold", "limit", "passes"),
    [
        ("elapsed_s < 500 ms", 0.5, True),
        ("ELAPSED_S<0.372s", 0.372, False),
        ("run.elapsed_s >= 0.01 min", 0.6, False),
        ("regions[Global].efficiency.parallel > 5 %", 0.05, True),
        ("functions[recurrence].flops == 69930000", 69930000, True),
        (" Functions [ recurrence ] . flops != 69930000 ", 69930000, False),
        ("functions[recurrence].flops <= 69.9M", 69900000, False),
        ("functions[recurrence].calls = baseline", 35000, True),
        ("functions[recurrence].calls < Baseline", 35000, False),
        ("functions[recurrence].calls <= baseline + 5%", 36750, True),
        ("functions[recurrence].calls <= baseline-1", 34999, False),
    ],
)
def test_the_forms_of_a_threshold(work, stored, threshold, limit, passes):
    (row,) = check(work, stored, threshold, "--baseline", stored)
    assert (row["limit"], row["passed"], row["note"]) == (
        pytest.approx(limit, rel=1e-12),
        passes,
        None,
    )
    assert (row["value_text"] == row["limit_text"]) == (row["value"] == row["limit"])


def test_each_unit(work, edited_run):
    times = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600}
    counts = {"k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}
    thresholds = [f"elapsed_s < 1 {unit}" for unit in times] + [f"flops < 1{u}" for u in counts]
    limits = [row["limit"] for row in check(work, edited_run(), *thresholds)]
    assert limits == pytest.approx([*times.values(), *counts.values()])


def test_rows_of_one_name_are_added_where_that_is_right(work, edited_run):
    apart = work.report(result=edited_run())["functions"]
    name = edited_run("UPDATE functions SET name = 'dot' WHERE name = 'bodies'")
    flops, total = check(work, name, "functions[dot].flops > 0", "functions[dot].total_s > 0")
    assert flops["value"] == named(apart, "dot")["flops"] + named(apart, "bodies")["flops"]
    assert (total["passed"], "cannot be added" in total["note"]) == (False, True)


def test_partial_counts_fail(work, edited_run):
    (row,) = check(work, edited_run("UPDATE runs SET counts_complete = 0"), "run.flops < 1T")
    assert (row["passed"], "partial" in row["note"]) == (False, True)


def test_a_baseline_that_ended_badly_fails(work, edited_run):
    failed = edited_run("UPDATE runs SET exit_code = 3", "failed.eaves")
    ending, same = check(work, edited_run(), "run.flops <= baseline", "-b", failed)
    assert (ending["passed"], same["passed"]) == (False, True)
    assert "baseline" in ending["threshold"]


@needs_counting
def test_counted_work_is_a_gate_without_noise(work, build):
    for name, depth in [("base", 14), ("same", 14), ("more", 15)]:
        work.run("eaves", "run", "--count", "-o", name, build("timers.c"), "tree", depth)
    gates = ["run.flops <= baseline", "functions[left].instructions == baseline"]
    assert [row["passed"] for row in check(work, "same", *gates, "-b", "base")] == [True, True]
    rows = check(work, "more", *gates, "-b", "base")
    assert [row["passed"] for row in rows] == [False, False]
    assert (rows[0]["value"], rows[0]["baseline"]) == (2**15, 2**14)
    (row,) = check(work, "same", "elapsed_s < 1 h")
    assert (row["passed"], "perturbed" in row["note"]) == (False, True)


def test_what_was_not_measured_fails(work, stored, build):
    work.profile(build("guest.c"), "burn", 0.05)
    for threshold, words in [
        ("run.flops < 1T", "eaves run --count"),
        ("run.flops != 1", "eaves run --count"),
        ("efficiency.mpi_load_balance >= 0", "does not have it"),
        ("regions[Globl].calls >= 0", "the nearest is Global"),
        ("mpi[MPI_Send].calls < 5", "No MPI call"),
        ("events.PAPI_FP_OPS >= 0", "eaves run -g"),
    ]:
        (row,) = check(work, "profile", threshold)
        assert (row["passed"], row["value"]) == (False, None)
        assert row["note"].startswith("not measured: ")
        assert words in row["note"]
    (row,) = check(work, stored, "run.flops >= baseline", "-b", "profile")
    assert (row["passed"], "in the baseline" in row["note"]) == (False, True)
    assert "not measured" in work.run("eaves", "check", "profile", "flops>0", check=False).stdout


def test_a_run_that_ended_badly_fails(work):
    work.run("eaves", "run", "-o", "failed", "sh", "-c", "exit 3", check=False)
    work.run("eaves", "run", "-o", "killed", "sh", "-c", "kill -9 $$", check=False)
    for name in ("failed", "killed"):
        assert [row["passed"] for row in check(work, name, "run.elapsed_s < 1h")] == [False, True]
    assert [row["passed"] for row in check(work, "failed", "run.exit_code == 3")] == [True]


def test_call_sites_events_and_talps_files(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    work.run("eaves", "run", "-g", "CPU_TIME", *mpirun("mpich", 2), program, 0.01, 0.01, 0, 0)
    report = work.report()
    cpu = report["regions"][0]["events"]["CPU_TIME"]
    figures = ["mpi[MPI_Barrier].calls", "events.cpu_time", "counters[CPU_TIME].value"]
    rows = check(work, "profile", *(f"{figure} > 0" for figure in figures))
    assert [row["value"] for row in rows] == [
        named(report["mpi"], "MPI_Barrier")["calls"],
        cpu,
        cpu,
    ]
    work.run("eaves", "export", "profile", "--to", "talp", "-o", "talp.json")
    rows = check(work, "talp.json", "efficiency.parallel >= baseline - 0.006", "-b", "profile")
    rows += check(work, "talp.json", "functions[main].self_s < 9", "run.flops < 9")
    assert [row["passed"] for row in rows] == [True, False, False]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_of_rules_and_the_summary(work, stored, line_end):
    lines = [
        "\ufeff# Limits",
        "",
        "\telapsed_s < 1  # seconds [wall]",
        "functions[a#|<b>*].flops > 1",
    ]
    (work / "rules.txt").write_bytes(line_end.join(lines).encode())
    command = ["eaves", "check", stored, "--rules", "rules.txt", "--summary", "summary.md"]
    finished = work.run(*command, check=False)
    assert (finished.returncode, finished.stdout.splitlines()[0]) == (
        1,
        "eaves: 1 of 2 checks failed",
    )
    title, _, _, _, first, second, _ = (work / "summary.md").read_text().splitlines()
    assert title == "### eaves: 1 of 2 checks failed"
    assert first == r"| pass | elapsed\_s \< 1 | 373 ms | 1.00 s |  |  |"
    assert second.startswith(
        r"| **FAIL** | functions\[a\#\|\<b\>\*\].flops \> 1 |  | 1 |  | not measured"
    )
    (work / "rules.txt").write_text("elapsed_s < 1\n\nelapsed < 1\n")
    one_line_error(work.run(*command, check=False), 2, "rules.txt:3: column 1", "elapsed_s?")


@pytest.mark.parametrize(
    ("threshold", "words"),
    [
        ("elapsed_s", ["column 10", "quote"]),
        ("elapsed_s <", ["column 12", "a number"]),
        ("elapsed_s => 1", ["column 12", "a number"]),
        ("elapsed_s < nan", ["column 13", "a number"]),
        ("elapsed_s < 1,5", ["column 14", "point"]),
        ("elapsed_s < 5 m", ["column 15", "min"]),
        ("flops < 5 ms", ["column 11", "k, M"]),
        ("elapsed_s < 5%", ["column 13", "baseline + 5%"]),
        ("elapsed_s < baseline * 2", ["column 22", "+ or -"]),
        ("elapsed_s < baseline", ["--baseline"]),
        ("efficiency.paralel > 0.5", ["column 1", "efficiency.parallel?"]),
        ("function[f].flops > 1", ["column 1", "functions"]),
        ("functions[f.flops > 1", ["column 10", "TABLE[NAME].KEY"]),
        ("functions[f].name > 1", ["column 14", "no figure"]),
    ],
)
def test_a_malformed_threshold(work, threshold, words):
    one_line_error(work.run("eaves", "check", "unread", threshold, check=False), 2, *words)

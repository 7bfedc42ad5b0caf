"""The summary, the views and the three formats."""

import csv
import io
import shutil
import sqlite3
import unicodedata

import pytest
from harness import CPU_FLAGS, kinds, mpirun, named

# The whole report has their figures in other tables.
REPEATS = ["counts", "events", "timers"]
VIEWS = [
    "regions",
    "findings",
    "functions",
    "modules",
    "lines",
    "top-down",
    "bottom-up",
    "utilisation",
    "threads",
    "timeline",
    "ranks",
    "mpi",
    "openmp",
    "warnings",
    "loops",
    "loop-parts",
    "counts",
    "roofline",
    "source",
    "counters",
    "events",
    "timers",
    "user-events",
    "quality",
    "tags",
]

# The keys that scripts may rely on. They can be added to, and never taken from.
KEYS = {
    "regions": "name calls elapsed_s flops int_ops bytes efficiency",
    "loops": "function file line depth self_s total_s entries iterations flops int_ops bytes "
    "vector_share dependence verdicts",
    "mpi": "name function file line calls time_s bytes",
    "functions": "name module file line self_s total_s calls flops int_ops bytes events",
    "findings": "kind title file line evidence action gain_s",
}
EFFICIENCIES = """parallel mpi_parallel mpi_communication mpi_load_balance mpi_load_balance_in
    mpi_load_balance_out omp_parallel omp_load_balance omp_scheduling omp_serialization
    device_offload gpu_parallel gpu_load_balance gpu_communication gpu_orchestration"""


def columns(line):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in line)


def assert_one_screen(summary):
    lines = summary.splitlines()
    assert len(lines) <= 40
    assert max(map(columns, lines)) <= 100
    assert lines[0].startswith("eaves: ")


def test_the_summary(work, hybrid):
    finished, report = hybrid
    assert_one_screen(finished.stderr)
    assert (
        f"{report['regions'][0]['efficiency']['parallel']:.0%}" in finished.stderr.splitlines()[0]
    )
    assert work.run("eaves", "report", "profile.eaves").stdout == finished.stderr
    gains = [finding["gain_s"] for finding in report["findings"]]
    assert len(gains) >= 2
    assert gains == sorted(gains, reverse=True)
    assert gains[0] < report["run"]["elapsed_s"]
    for finding in report["findings"]:
        assert all(finding[key] for key in ("title", "file", "line", "evidence", "action"))


def test_the_json_contract(hybrid):
    _, report = hybrid
    assert report["format"] == 1
    assert {"command", "exit_code", "complete", "ranks", "nodes", "elapsed_s", "cpu_s"} <= set(
        report["run"]
    )
    for table, keys in KEYS.items():
        assert set(keys.split()) <= set(report[table][0])
    assert set(EFFICIENCIES.split()) <= set(report["regions"][0]["efficiency"])
    assert (report["kernels"], report["machine"]) == ([], None)
    assert report["functions"][0]["flops"] is None
    assert report["sources"]["functions.self_s"] == "sampled"
    assert report["sources"]["mpi.time_s"] == "measured"


def test_every_view_agrees_in_every_format(work, hybrid):
    for view in VIEWS:
        rows = work.report(view)[view.replace("-", "_")]
        assert view in REPEATS or rows == hybrid[1][view.replace("-", "_")]
        text = work.run("eaves", "report", "profile", view).stdout
        assert 0 < max(map(len, text.splitlines())) <= 100
        assert not {"nan", "inf", "-nan"} & set(text.split())
        work.run("eaves", "report", "profile", view, "--format", "csv", "-o", "view.csv")
        records = list(csv.DictReader((work / "view.csv").open()))
        assert len(records) == len(rows)
        for record, row in zip(records, rows, strict=True):
            numbers = (
                {key: row[key] for key in record if key in row and key.endswith("_s")}
                if view != "warnings"
                else {}
            )
            assert {key: float(record[key]) if record[key] else None for key in numbers} == numbers


def test_selections_add_up(work, hybrid):
    whole = hybrid[1]
    ranks = [work.report("--rank", rank) for rank in (0, 1)]
    assert sum(part["run"]["cpu_s"] for part in ranks) == pytest.approx(whole["run"]["cpu_s"])
    assert [named(part["mpi"], "MPI_Barrier")["calls"] for part in ranks] == [5, 5]
    inside = work.report("--region", "Global")
    assert "MPI_Init_thread" in {site["name"] for site in whole["mpi"]}
    assert {site["name"] for site in inside["mpi"]} == {"MPI_Comm_rank", "MPI_Barrier"}
    assert "[program loading]" not in {row["name"] for row in inside["functions"]}


def test_a_range_of_ranks(work, hybrid):
    both = work.report("--rank", "0-7")
    assert (both["run"]["selected_ranks"], both["run"]["selected_rank"]) == ("0-1", None)
    assert both["regions"] == hybrid[1]["regions"]


def test_the_quality_of_a_measurement(work, build):
    _, report = work.profile(build("guest.c", "gcc", "-s"), "burn", 0.2)
    checks = {row["check"]: row for row in report["quality"]}
    assert checks["sampling_error"]["value"] == report["run"]["sampling_error"]
    names = ("sampling_error", "without_lines", "complete", "lost_stacks")
    assert [checks[name]["passed"] for name in names] == [False, False, True, True]
    assert not report["quality"][0]["passed"]


def test_work_that_no_sample_met_is_not_called_blocked(work, build):
    """As when spinning threads take turns on a core, and every tick finds them waiting."""
    work.profile(build("guest.c"), "burn", 0.2)
    with sqlite3.connect(work / "profile.eaves") as result:
        result.execute("UPDATE samples SET activity = 3")
    assert "off_cpu" not in kinds(work.report())


def test_a_balanced_run_has_no_findings(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    _, report = work.profile(*mpirun("mpich", 2), program, 0, 0.2, 0, 0)
    # On a busy machine a rank can really be held up, and then a finding is right.
    assert (kinds(report) == []) or report["regions"][0]["efficiency"]["parallel"] <= 0.9


def test_users_text_stays_text(work, build):
    name = '=cmd|"x",\x1b[31m\n' + "日本語" * 20
    shutil.copy(build("guest.c", "gcc", "-s"), work / name)
    finished = work.run("eaves", "run", "-o", "a b?#%.eaves", f"./{name}", "burn", 0.2, b"\xff")
    assert_one_screen(finished.stderr)
    assert "\x1b" not in finished.stderr
    report = work.report(result="a b?#%.eaves")
    assert report["functions"][0]["name"].startswith(name)
    assert report["run"]["command"].endswith("\\xff")
    table = work.run("eaves", "report", "a b?#%.eaves", "--format", "csv").stdout
    assert next(csv.DictReader(io.StringIO(table)))["name"].startswith('\'=cmd|"x",')


@pytest.mark.parametrize(
    "verb",
    [
        [],
        ["run"],
        ["report"],
        ["top"],
        ["export"],
        ["config"],
        ["doctor"],
        ["perfctr"],
        ["compare"],
        ["check"],
    ],
)
def test_help_has_examples(work, verb):
    text = work.run("eaves", *verb, "--help").stdout
    assert "\nExamples:\n  " in text
    assert max(map(len, text.splitlines())) <= 100
    assert work.run("eaves", "help", *verb).stdout == text


def test_doctor(work):
    lines = work.run("eaves", "doctor").stdout.splitlines()
    assert lines[0].split()[:2] == ["ok", "Profiling"]
    assert ["ok", "Counting"] in [line.split()[:2] for line in lines] or "sse2" not in CPU_FLAGS
    assert list(work.folder.iterdir()) == []

"""The summary, the views and the three formats."""

import csv
import functools
import io
import json
import re
import shutil
import sqlite3
import unicodedata

import pytest
from harness import CPU_FLAGS, ROOT, kinds, mpirun, named

# The whole report has their figures in other tables.
REPEATS = ["counts", "events", "timers"]
# Each view has rows in one of these runs.
VIEWS = {
    "hybrid": """regions findings functions modules lines top-down bottom-up utilisation threads
        timeline ranks mpi openmp loops loop-parts source quality""",
    "version-3": "warnings counts counters events timers user-events tags",
    "advised": "roofline advice dependences accesses cache offload offload-plan",
}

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


def figure_after(words, text):
    """Stands for any time in seconds, or share, that rounds to what follows the words there."""
    number, unit = re.search(rf"{words} *([\d.]+) ?(%|[mun]?s\b)", text, re.MULTILINE).groups()
    scale = {"%": 0.01, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}[unit]
    last_digit = 10 ** -len(number.partition(".")[2])
    return pytest.approx(float(number) * scale, abs=0.51 * last_digit * scale)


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


def test_the_summary_has_the_reports_figures(hybrid):
    finished, report = hybrid
    text, prose = finished.stderr, " ".join(finished.stderr.split())
    region, finding = report["regions"][0], report["findings"][0]
    parallel = region["efficiency"]["parallel"]
    figure, bar = re.search(r"^Parallel efficiency +(\S+) +([#.]+)", text, re.MULTILINE).groups()
    assert (figure, bar.count("#")) == (f"{parallel:.2f}", round(parallel * len(bar)))
    assert region["time"]["mpi_s"] == figure_after("In MPI", text)
    share = region["time"]["mpi_s"] / region["time"]["total_s"]
    assert share == figure_after(r"In MPI +\S+ \S+", text)
    assert f"within {100 * report['run']['sampling_error']:.1f} points" in text
    for row in report["functions"][:2]:
        name = rf"^{re.escape(row['name'])}(?:::parallel@\d+)? "
        assert row["self_s"] == figure_after(name, text)
    assert finding["gain_s"] == figure_after("The main loss, up to", prose)
    assert f"1. {finding['title']}" in prose
    assert finding["gain_s"] == figure_after(r"\(gain: up to", prose)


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


def assert_same_row(record, row):
    """CSV has the keys of JSON's inner objects with a dot, flags as numbers, and no events."""
    for key, field in record.items():
        value = functools.reduce(dict.get, key.split("."), row)
        if isinstance(value, int | float):
            assert float(field) == pytest.approx(value, rel=1e-14, abs=0), key
        elif key != "events":
            text = " ".join(value) if isinstance(value, list) else value or ""
            assert field.removeprefix("'") == text.replace("\n", "\\x0a"), key


@pytest.mark.parametrize("run", VIEWS)
def test_every_view_agrees_in_every_format(request, work, run):
    """The hybrid run also shows the views for which it has no rows."""
    if run == "hybrid":
        request.getfixturevalue("hybrid")
    elif run == "advised":
        request.getfixturevalue("verified_run")(name="profile.eaves")
    else:
        shutil.copy(ROOT / f"tests/results/{run}.eaves", work / "profile.eaves")
    whole = work.report()
    for view in (" ".join(VIEWS.values()) if run == "hybrid" else VIEWS[run]).split():
        rows = work.report(view)[view.replace("-", "_")]
        assert rows or view not in VIEWS[run].split(), view
        assert view in REPEATS or rows == whole[view.replace("-", "_")]
        text = work.run("eaves", "report", "profile", view).stdout
        assert 0 < max(map(len, text.splitlines())) <= 100
        assert not {"nan", "inf", "-nan"} & set(text.split())
        table = work.run("eaves", "report", "profile", view, "--format", "csv").stdout
        for record, row in zip(csv.DictReader(io.StringIO(table)), rows, strict=True):
            assert_same_row(record, {"text": row} if view == "warnings" else row)


def test_the_parts_of_the_time_add_up(hybrid):
    _, report = hybrid
    region, ranks = report["regions"][0], report["ranks"][:2]
    parts = dict(region["time"])
    causes = [parts.pop(f"{key}_s") for key in ["computing", "kernel", "io", "sleep", "no_core"]]
    assert parts["useful_s"] == pytest.approx(sum(causes))
    assert parts.pop("total_s") == pytest.approx(sum(parts.values()))
    lost = region["elapsed_s"] * (1 - region["efficiency"]["parallel"])
    assert region["lost_s"] == pytest.approx(lost)
    workers = [row for row in report["threads"] if row["role"] == "worker"]
    assert [row["idle_s"] > 0 for row in workers] == [True, True]
    for row in workers:
        waits = row["mpi_s"] + row["omp_wait_s"] + row["omp_scheduling_s"] + row["idle_s"]
        assert row["waiting_s"] == pytest.approx(waits)
    for rank in ranks:
        spent = rank["useful_s"] + rank["mpi_s"] + rank["omp_s"]
        assert spent == pytest.approx(2 * rank["elapsed_s"], rel=1e-3)
    barrier, team = named(report["mpi"], "MPI_Barrier"), named(report["openmp"], "parallel")
    assert barrier["mean_s"] == pytest.approx((barrier["min_s"] + barrier["max_s"]) / 2)
    assert team["mean_call_s"] == pytest.approx(team["time_s"] / 10)
    main = named(report["functions"], "main")
    assert main["total_share"] == pytest.approx(main["total_s"] / report["run"]["cpu_s"])


def test_the_heaviest_rows_come_first(work, hybrid, edited_run):
    roofline = [row for row in work.report(result=edited_run())["roofline"] if not row["region"]]
    for rows in [hybrid[1]["mpi"], roofline]:
        times = [row["time_s"] for row in rows]
        assert times == sorted(times, reverse=True) != sorted(times)


def test_the_timeline_shows_each_steps_commonest_state(work, hybrid):
    steps = hybrid[1]["timeline"]
    text = work.run("eaves", "report", "profile", "timeline").stdout
    lanes = {int(tid): lane for tid, lane in re.findall(r"(\d+) +\|(.*)\|", text)}
    for key, letters in {"mpi_s": "M", "idle_s": ".", "computing_s": "#"}.items():
        full = [row for row in steps if row[key] > 0.7 * row["length_s"]]
        assert {lanes[row["tid"]][row["bucket"]] in letters for row in full} == {True}, key


def test_a_full_efficiency_has_a_full_bar(work, edited_run):
    text = work.run("eaves", "report", edited_run(), "regions").stdout
    assert re.search(r"Parallel efficiency +1\.00 +#+ ", text)


def test_a_limit_says_what_it_leaves_out(work, edited_run):
    name = edited_run()
    rest = len(work.report(result=name)["functions"]) - 3
    lines = work.run("eaves", "report", name, "functions", "--limit", 3).stdout.splitlines()
    assert lines[4].startswith(f"{rest} more rows")


def test_a_run_that_ended_badly_says_so(work, edited_run):
    name = edited_run("UPDATE runs SET complete = 0, exit_code = 3")
    summary = work.run("eaves", "report", name).stdout
    assert summary.startswith("eaves: PARTIAL")
    assert "exit code 3" in summary
    assert "is partial" in work.run("eaves", "report", name, "functions").stdout.splitlines()[0]


def test_the_verdict_of_a_serial_run(work):
    shutil.copy(ROOT / "tests/results/version-3.eaves", work / "profile.eaves")
    run = work.report()["run"]
    assert run["busy_cores"] == pytest.approx(run["useful_cpu_s"] / run["elapsed_s"])
    for words in ["perturbed", f"{run['busy_cores']:.1f} of 2 cores"]:
        assert words in run["verdict"]
    assert "loss" not in run["verdict"], "format 3 does not say how much was computing"


def test_selections_add_up(work, hybrid):
    whole = hybrid[1]
    ranks = [work.report("--rank", rank) for rank in (0, 1)]
    assert sum(part["run"]["cpu_s"] for part in ranks) == pytest.approx(whole["run"]["cpu_s"])
    assert [named(part["mpi"], "MPI_Barrier")["calls"] for part in ranks] == [5, 5]
    inside = work.report("--region", "Global")
    assert "MPI_Init_thread" in {site["name"] for site in whole["mpi"]}
    assert {site["name"] for site in inside["mpi"]} == {"MPI_Comm_rank", "MPI_Barrier"}
    assert named(whole["functions"], "[program loading]")["self_s"] > 0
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


@pytest.mark.parametrize(
    ("script", "failed"),
    [
        ("", {}),
        ("UPDATE runs SET complete = 0", {"complete": None}),
        ("UPDATE runs SET kind = 1", {"native_times": None}),
        ("UPDATE runs SET counts_complete = 0", {"counts_complete": None}),
        ("UPDATE threads SET preempted = cpu / 4", {"preempted": 0.2}),
        ("UPDATE functions SET name = '[eaves]', kind = 3 WHERE name = 'dot'", {"own_cost": 0.16}),
    ],
    ids=["good", "partial", "counted", "counted in part", "preempted", "costly"],
)
def test_each_weakness_fails_its_own_check(work, edited_run, script, failed):
    name = edited_run(f"UPDATE samples SET count = 10 * count; {script}")
    rows = work.report("quality", result=name)["quality"]
    assert len(rows) == 8
    found = {row["check"]: row["value"] for row in rows if not row["passed"]}
    assert found == pytest.approx(failed, abs=0.001)
    assert [row["check"] for row in rows if row["remedy"]] == list(failed)
    text = work.run("eaves", "report", name, "quality").stdout
    assert ("has failed" in text) == bool(failed)
    assert all(word in text for row in rows for word in (row["remedy"] or "").split())


def test_a_verdict_is_wrapped_and_never_cut(work, verified_run):
    name = verified_run(f"UPDATE devices SET name = name || '{' with a long name' * 4}'")
    labels = [row["label"] for row in work.report(result=name)["advice"]]
    text = work.run("eaves", "report", name, "advice").stdout
    heading, *lines = text.split("\n\n")[1].splitlines()
    start = heading.index("Verdict")
    assert len(lines) > len(labels)
    assert " ".join(line[start:] for line in lines) == " ".join(labels)


def test_work_that_no_sample_met_is_not_called_blocked(work, build):
    """As when spinning threads take turns on a core, and every tick finds them waiting."""
    work.profile(build("guest.c"), "burn", 0.2)
    with sqlite3.connect(work / "profile.eaves") as result:
        result.execute("UPDATE samples SET activity = 3")
    assert "off_cpu" not in kinds(work.report())


def test_a_balanced_run_has_no_findings(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    finished, report = work.profile(*mpirun("mpich", 2), program, 0, 0.2, 0, 0)
    ranks = [json.loads(line) for line in finished.stdout.splitlines()]
    own = sum(rank["useful"] for rank in ranks) / 2 / max(rank["elapsed"] for rank in ranks)
    assert report["regions"][0]["efficiency"]["parallel"] == pytest.approx(own, abs=0.02)
    # On a busy machine a rank can really be held up. Only the program's own clocks can tell.
    assert set(kinds(report)) <= ({"rank_imbalance", "communication"} if own < 0.92 else set())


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


def test_csv_has_each_event_s_count(work):
    shutil.copy(ROOT / "tests/results/version-3.eaves", work / "profile.eaves")
    text = work.run("eaves", "report", "profile", "regions", "--format", "csv").stdout
    assert next(csv.DictReader(text.splitlines()))["events"] == "PAPI_FP_INS=10;page-faults=1514"


def test_findings_keep_to_the_limit(work):
    shutil.copy(ROOT / "tests/results/version-3-hybrid.eaves", work / "profile.eaves")
    text = work.run("eaves", "report", "profile", "findings", "--limit", 1).stdout
    assert text.count("Do:") == 1
    assert f"{len(work.report()['findings']) - 1} more" in text

"""The options, tables and groups of `eaves perfctr`."""

import json
import os
import re
from xml.etree import ElementTree

import pytest
from harness import needs_counting, needs_root, one_line_error
from likwid_tables import read_tables

pytestmark = [needs_counting, pytest.mark.untimed]

RULE = "-" * 80
CPUS = sorted(os.sched_getaffinity(0))
GROUP = """SHORT Mine

EVENTSET
PMC0 PAPI_SP_OPS
PMC1 PAPI_BR_INS

METRICS
# A comment
Work [MFLOP] 1.0E-06*PMC0
Twice the most 2*max(PMC0,sqrt(16))
Undefined PMC0/(PMC1-PMC1)
Tiny PMC0*1.E-12

LONG
Its help.
"""


@pytest.fixture
def program(stood_in):
    return stood_in("markers.c", "likwid", "gcc", "-DLIKWID_PERFMON", "-fopenmp", "-O3")


@pytest.fixture
def perfctr(work, no_counters):
    return lambda *words, **options: work.run(no_counters, "eaves", "perfctr", *words, **options)


def check_frame(lines):
    rows = [line[1:-1].split("|") for line in lines if line[0] == "|"]
    widths = [max(len(cell.strip()) for cell in column) + 2 for column in zip(*rows, strict=True)]
    rule = "+" + "+".join("-" * width for width in widths) + "+"
    assert [i for i, line in enumerate(lines) if line == rule] == [0, 2, len(lines) - 1]
    for row in rows:
        for cell, width in zip(row, widths, strict=True):
            text = cell.strip()
            if re.fullmatch(r"\d+|\d+\.\d{4}|\d+\.\d{6}|\d\.\d{6}e[+-]\d\d", text):
                assert cell == text.rjust(width - 1) + " "
            else:
                assert cell == (" " * ((width - len(text) + 1) // 2) + text).ljust(width)
                assert not re.fullmatch(r"[\d.]+|inf|-?nan", text)
    return [[cell.strip() for cell in row] for row in rows]


def test_the_layout_of_the_tables(perfctr, program):
    text = perfctr("-g", "FLOPS_SP", "-m", "--stats", program, "in", 6400).stdout
    lines = text.splitlines()
    assert [lines[0], *lines[4:7]] == [RULE, RULE, RULE, "Region saxpy, Group 1: FLOPS_SP"]
    assert [line.split("\t")[0] for line in lines[1:4]] == ["CPU name:", "CPU type:", "CPU clock:"]
    assert re.fullmatch(r"CPU clock:\t\d\.\d\d GHz", lines[3])
    frames = re.findall(r"^(?:[+|].*\n)+(?=\n)", text, re.MULTILINE)
    region, events, event_sums, metrics, metric_sums = (check_frame(f.splitlines()) for f in frames)
    assert [row[0] for row in region] == ["Region Info", "RDTSC Runtime [s]", "call count"]
    assert all(re.fullmatch(r"HWThread \d+( #2)?", cell) for cell in region[0][1:])
    assert events[0] == ["Event", "Counter", *region[0][1:]]
    assert event_sums[0] == ["Event", "Counter", "Sum", "Min", "Max", "Avg"]
    assert event_sums[4] == [f"{events[4][0]} STAT", "PMC0", "9600", "3200", "6400", "4800"]
    assert [row[0] for row in metrics[1:6]] == [
        *("Runtime (RDTSC) [s]", "Runtime unhalted [s]", "Clock [MHz]", "CPI", "SP [MFLOP/s]")
    ]
    assert metric_sums[-1] == ["Vectorization ratio STAT", "200", "100", "100", "100"]


def test_the_layout_of_the_csv(perfctr, program):
    lines = perfctr("-g", "FLOPS_SP", "-m", "-O", program, "in", 64).stdout.splitlines()
    assert {line.count(",") for line in lines} == {5}
    assert lines[0] == "STRUCT,Info,3,,,"
    assert [line for line in lines if line.startswith("TABLE")] == [
        f"TABLE,Region saxpy,Group 1 {kind},FLOPS_SP,{rows},"
        for kind, rows in [("Raw", 7), ("Raw STAT", 7), ("Metric", 10), ("Metric STAT", 10)]
    ]


def test_the_whole_run_and_the_exit_status(perfctr, program):
    script = f"{program} many 1000; exit 3"
    finished = perfctr("-g", "PAPI_SP_OPS:PMC2", "-O", "sh", "-c", script, check=False)
    assert finished.returncode == 3
    assert sum(read_tables(finished.stdout)["Group 1 Raw",]["PAPI_SP_OPS"]) == 128000
    assert "PAPI_SP_OPS,PMC2," in finished.stdout


def test_files_of_each_kind(work, perfctr, program):
    for suffix in ("txt", "json", "xml"):
        command = ["-g", "PAPI_SP_OPS", "-m", "-o", f"%h.{suffix}", program, "rules", 640]
        assert "PAPI_SP_OPS" not in perfctr(*command).stdout
    host = os.uname().nodename
    assert "Region =b,c, Group 1: Custom" in (work / f"{host}.txt").read_text()
    table = json.loads((work / f"{host}.json").read_text())["tables"][-1]
    assert (table["region"], table["rows"][-1]) == ("=b,c", ["PAPI_SP_OPS", "PMC0", 3840])
    assert ElementTree.parse(work / f"{host}.xml").getroot()[-1][-1][-1].text == "3840"


def environment_under(perfctr, *options, **variables):
    lines = perfctr("-g", "CPU_TIME", *options, "env", **variables).stdout.splitlines()
    return dict(line.split("=", 1) for line in lines if re.match(r"\w+=", line))


@pytest.mark.parametrize(
    ("expression", "cpus"),
    [
        ("0,2-5", "0,2,3,4,5"),
        ("1-0", "1,0"),
        ("S1:0-2", "4,6,5"),
        ("L:S1:0-2", "4,6,5"),
        ("M1:1", "6"),
        ("S0", "0,2,1,3"),
        ("E:N:3", "0,1,2"),
        ("E:N:4:1:2", "0,2,4,6"),
        ("E:S1:2:2:4", "4,5"),
        ("S:scatter", "0,4,2,6,1,5,3,7"),
        ("S:balanced:4", "0,1,4,5"),
        ("S:cbalanced:4", "0,2,4,6"),
        ("S0:0@S1:0", "0,4"),
    ],
)
def test_cpu_lists(perfctr, expression, cpus):
    machine = "package:2 [numa] l3:1 core:2 pu:2"
    found = environment_under(perfctr, "-m", "-c", expression, HWLOC_SYNTHETIC=machine)
    assert found["LIKWID_THREADS"] == found["LIKWID_HWTHREADS"] == cpus


def test_the_environment(work, perfctr):
    del work.environment["OMP_NUM_THREADS"]
    found = environment_under(perfctr, "-m", "-C", CPUS[0], "-g", "FLOPS_DP", "-s", "0x1")
    expected = {
        "LIKWID_MODE": "-1",
        "LIKWID_EVENTS": "CPU_TIME|FLOPS_DP",
        "LIKWID_PIN": str(CPUS[0]),
        "LIKWID_SKIP": "0x1",
        "OMP_PLACES": f"{{{CPUS[0]}}}",
        "OMP_NUM_THREADS": "1",
        "KMP_AFFINITY": "disabled",
    }
    assert expected.items() <= found.items()
    assert "LIKWID_FILEPATH" in found
    assert "LIKWID_FILEPATH" not in environment_under(perfctr)


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_pinning(perfctr, program):
    a, b = CPUS[:2]
    command = ["-g", "CPU_TIME", "-C", f"{b},{a}", program, "places", 2]
    places = re.findall(r"on (\d+) of 1\n", perfctr(*command).stdout)
    assert places == [str(b), str(a), str(b)]
    places = re.findall(r"on (\d+) of (\d+)\n", perfctr("-s", "0x1", *command).stdout)
    assert (places[0], places[2]) == ((str(b), "1"), (str(a), "1"))


def test_the_timeline_adds_up(perfctr, program):
    finished = perfctr("-g", "CPU_TIME", "-t", "50ms", "-O", program, "burn", 100)
    lines = [line for line in finished.stderr.splitlines() if not line.startswith("eaves:")]
    assert lines[0].startswith("# HWThreads: ")
    assert lines[1] == "# GID|EventCount|CpuCount|Total runtime [s]|CPU_TIME"
    records = [[float(cell) for cell in line.split(",")] for line in lines[2:]]
    assert all(record[:3] == [1, 1, len(record) - 4] for record in records)
    used = sum(map(float, re.findall(r"used (\S+)", finished.stdout)))
    assert sum(sum(record[4:]) for record in records) / 1e6 == pytest.approx(used, rel=0.1)


@needs_root
def test_the_stethoscope(root_work):
    text = root_work.run("eaves", "perfctr", "-c", CPUS[0], "-g", "cpu-clock", "-S", "200ms", "-O")
    raw = read_tables(text.stdout)["Group 1 Raw",]
    assert raw["cpu-clock"][0] / 1e9 == pytest.approx(raw["Runtime (RDTSC) [s]"][0], rel=0.2)


def test_listings(perfctr):
    head, rule, *groups = perfctr("-a").stdout.splitlines()
    assert (head, rule) == ("Group name\tDescription", RULE)
    assert "  FLOPS_DP" in [line.split("\t")[0] for line in groups]
    assert "PAPI_L3_TCM" in perfctr("-e").stdout
    found = perfctr("-E", "256b").stdout.splitlines()[1:]
    assert len(found) >= 2 and all("256B" in line.partition(",")[0] for line in found)
    assert "Vectorization ratio = 100*" in perfctr("-g", "FLOPS_DP", "-H").stdout


@pytest.mark.parametrize(
    "text",
    [
        GROUP,
        GROUP.replace("\n", "\r\n"),
        "\ufeff" + GROUP.replace("\n", " \t\n\n"),
        GROUP.replace(" P", "\t P").replace("\nP", "\n  P"),
        re.sub(r"SHORT|EVENTSET|METRICS|LONG|P\w+", lambda word: word[0].lower(), GROUP),
        GROUP.replace("-06*PMC0", "-06*PMC0  # over all time"),
    ],
    ids=["clean", "crlf", "blank", "tabs", "lower case", "comment"],
)
def test_a_users_own_group(work, perfctr, program, text):
    folder = work / ".likwid/groups/skylakeX"
    folder.mkdir(parents=True)
    work.environment["EAVES_CPU"] = "skylakeX"
    (folder / "MINE.txt").write_bytes(text.encode())
    for name in ("mine", folder / "MINE.txt"):
        finished = perfctr("-g", name, "-m", "-O", program, "many", 1000)
        metrics = read_tables(finished.stdout)["Region short", "Group 1 Metric"]
        del metrics["Metric"]
        assert metrics == {
            "Work [MFLOP]": [0.128],
            "Twice the most": [256000],
            "Undefined": [None],
            "Tiny": [1.28e-7],
        }
    assert "Undefined,0," in perfctr("-g", "MINE", "-m", "-O", "-Z", program, "many", 1).stdout


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("PAPI_BR_INS", "PAPI_BR_IN", [":5:", "PAPI_BR_INS"]),
        ("PMC1 PAPI_BR_INS", "PMC1", [":5:"]),
        ("PMC1 PAPI_BR_INS", "PMC0 PAPI_BR_INS", [":5:", "PMC0"]),
        ("-06*PMC0", "-06*PMC7", [":9:", "PMC7"]),
        ("sqrt(16))", "sqrt(16)", [":10:"]),
        ("-06*PMC0", "-06 * PMC0", [":9:", "no blank"]),
        ("-06*PMC0", "-06* PMC0", [":9:", "no blank"]),
        ("-06*PMC0", "-06*PMC0 -PMC1", [":9:", "no blank"]),
        ("1.0E-06*PMC0", "sqrt (PMC0)", [":9:", "no blank"]),
        ("sqrt", "root", [":10:", "root"]),
        ("EVENTSET", "EVENTS", [":3:"]),
        (GROUP, "", ["EVENTSET"]),
    ],
)
def test_a_bad_group_file(work, perfctr, right, wrong, words):
    (work / "bad.txt").write_text(GROUP.replace(right, wrong))
    finished = perfctr("-g", "bad.txt", "touch", "ran", check=False)
    one_line_error(finished, 2, "bad.txt", *words)
    assert not (work / "ran").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["perfctr", "-g", "FLOP_SP"], ["FLOPS_SP, FLOPS_DP"]),
        (["run", "-g", "flop_sp"], ["FLOPS_SP, FLOPS_DP"]),
        (["perfctr", "-g", "cycles,PAPI_FP_OP"], ["PAPI_FP_OPS"]),
        (["perfctr"], ["-g"]),
        (["perfctr", "-g", "DATA", "-C", "99999"], ["no CPU 99999"]),
        (["perfctr", "-g", "DATA", "-C", "S0:x"], ["0,2-5"]),
        (["perfctr", "-g", "DATA", "-t", "5"], ["500ms"]),
        (["perfctr", "-g", "DATA", "-G", "0"], ["-W"]),
        (["perfctr", "-W", "FLOP_SP"], ["FLOPS_SP"]),
        (["perfctr", "-W", "sm__throughput.avg"], ["sums"]),
        (["perfctr", "-W", "FLOPS_SP", "-G", "0,0"], ["0,2-3"]),
        (["perfctr", "-W", "FLOPS_SP", "-W", "MEM"], ["once"]),
        (["perfctr", "-I", "0"], ["-m"]),
    ],
)
def test_refusals_come_before_the_program(work, options, words):
    one_line_error(work.run("eaves", *options, "touch", "ran", check=False), 2, *words)
    assert not (work / "ran").exists()

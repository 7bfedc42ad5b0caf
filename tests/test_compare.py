"""`eaves compare`: two runs, several sizes, and a folder."""

import json
import math
import shutil
from xml.etree import ElementTree

import pytest
from harness import mpirun, named, needs_counting, one_line_error, reject_constant


@pytest.fixture
def phases(build):
    return build("phases.c", "gcc", "-fopenmp", "-fno-ipa-icf")


def run(work, name, *command, threads=1, options=()):
    """Returns the figures that the program printed."""
    variables = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    finished = work.run("eaves", "run", "-q", "-o", name, *options, "--", *command, **variables)
    return [float(word) for word in finished.stdout.split()]


def compare(work, *words):
    text = work.run("eaves", "compare", *words, "--format", "json").stdout
    return json.loads(text, parse_constant=reject_constant)


def talp_file(work, name, cpus, elapsed, efficiency, stamp="2026-01-01T00:00:00", **more):
    useful = round(cpus * elapsed * efficiency * 1e9)
    region = {"numCpus": cpus, "numMpiRanks": cpus, "elapsedTime": round(elapsed * 1e9)}
    region |= {"usefulTime": useful, "parallelEfficiency": efficiency, **more.pop("region", {})}
    (work / name).parent.mkdir(parents=True, exist_ok=True)
    others = {
        key: region | {"elapsedTime": round(seconds * 1e9)}
        for key, seconds in more.pop("others", {}).items()
    }
    contents = {"dlbVersion": "3.6.0", "timestamp": stamp}
    contents["Application"] = {"Global": region} | others
    (work / name).write_text(json.dumps(contents | more, indent=1))


def test_a_planted_slowdown_comes_first_across_a_rebuild(work, build, phases):
    moved = shutil.copy(
        build("phases.c", "gcc", "-fopenmp", "-fno-ipa-icf", "-DMOVED"), work / "new"
    )
    run(work, "a", phases, "assemble=0.9", "solve=1", "output=0.1")
    run(work, "b", moved, "assemble=0.9", "solve=1.2", "output=0.1")
    found = compare(work, "a", "b")
    first, *others = found["functions"]
    assert (first["name"], first["verdict"], first["significant"]) == ("solve", "slower", True)
    assert first["change_s"] == pytest.approx(0.2, abs=0.05)
    assert [row["name"] for row in others if row["before_s"] > 0.5] == ["assemble"]
    assert not any(row["significant"] for row in others)
    loop = found["loops"][0]
    assert (loop["function"], loop["line"] > 500) == ("solve", True)
    assert loop["change"] == pytest.approx(0.2, abs=0.06)
    assert all(row["before_s"] or row["after_s"] for row in found["loops"])
    assert "solve takes" in found["verdicts"][0]
    assert found["warnings"] == found["scaling"] == found["history"] == []
    text = work.run("eaves", "compare", "a", "b").stdout
    assert text.index("\nsolve ") < text.index("\nassemble ")
    assert max(map(len, text.splitlines())) <= 100
    assert compare(work, "b", "a")["functions"][0]["verdict"] == "faster"


def test_fixed_cpu_times_show_no_change(work, phases):
    own = [run(work, name, phases, "assemble=0.3", "solve=0.4", "output=0.05")[0] for name in "ab"]
    found = compare(work, "a", "b")
    assert not any(row["significant"] for row in found["functions"] + found["loops"])
    assert named(found["functions"], "solve")["verdict"] == "within error"
    assert "No function changed" in found["verdicts"][0]
    whole = found["regions"][0]
    assert whole["change_s"] == pytest.approx(own[1] - own[0], abs=0.05)
    assert whole["significant"] == (abs(whole["change"]) > 0.05)


@pytest.mark.untimed
def test_each_verdict_of_a_region(work):
    before = {"steady": 9, "brief": 0.002, "slowed": 1, "sped": 4, "dropped": 1}
    after = {"steady": 9.4, "brief": 0.006, "slowed": 1.06, "sped": 2, "added": 1}
    talp_file(work, "a.json", 2, 10, 0.9, others=before)
    talp_file(work, "b.json", 2, 12, 0.6, others=after)
    found = compare(work, "a.json", "b.json")
    assert [(row["name"], row["verdict"]) for row in found["regions"]] == [
        ("Global", "slower"),
        ("sped", "faster"),
        ("slowed", "slower"),
        ("steady", "within noise"),
        ("brief", "within noise"),
        ("added", "new"),
        ("dropped", "gone"),
    ]
    assert found["verdicts"] == ["Global is slower: from 10.0 s to 12.0 s (+20%)."]
    assert found["efficiencies"][0]["verdict"] == "worse"
    assert compare(work, "b.json", "a.json")["efficiencies"][0]["verdict"] == "better"


OF_DOT = """WHERE context IN (SELECT contexts.id FROM contexts JOIN functions
    ON function = functions.id WHERE name = 'dot')"""


@pytest.mark.untimed
def test_a_functions_change_must_pass_both_errors(work, edited_run):
    """It has 15 samples of 4 ms."""
    before = edited_run(name="before.eaves")
    for factor, verdict in [(1.6, "within error"), (3, "slower")]:
        script = f"UPDATE samples SET count = {round(15 * factor)}, cpu = {round(60e6 * factor)}"
        after = edited_run(f"{script} {OF_DOT}")
        row = named(compare(work, before, after)["functions"], "dot")
        own = [named(work.report(result=name)["functions"], "dot") for name in (before, after)]
        error = math.hypot(*(function["self_error_s"] for function in own)) + 2 * 0.004
        assert (row["verdict"], row["error_s"]) == (verdict, pytest.approx(error))
    assert "dot takes 120 ms more CPU time" in compare(work, before, after)["verdicts"][0]
    assert "dot takes 120 ms less CPU time" in compare(work, after, before)["verdicts"][0]


@pytest.mark.untimed
def test_more_work_in_the_same_time(work, edited_run):
    before = edited_run(name="before.eaves")
    after = edited_run(f"UPDATE work SET instructions = 2 * instructions {OF_DOT}")
    assert "dot does more work" in compare(work, before, after)["verdicts"][0]
    assert "dot does less work" in compare(work, after, before)["verdicts"][0]


@pytest.mark.untimed
def test_runs_that_are_no_fair_match(work, edited_run):
    before = edited_run(name="before.eaves")
    for script, words in [
        ("UPDATE runs SET exit_code = 3", "exit code 3"),
        ("UPDATE nodes SET cpu_model = 'Other'", "different CPU models"),
    ]:
        (warning,) = compare(work, before, edited_run(script))["warnings"]
        assert words in warning
    talp_file(work, "a.json", 2, 10, 0.9, others={"solve": 1})
    talp_file(work, "b.json", 2, 10, 0.9, others={"mesh": 1})
    (warning,) = compare(work, "a.json", "b.json")["warnings"]
    assert "unrelated" in warning


def test_a_serial_fraction_gives_amdahls_curve(work, phases):
    """The program sleeps, so that it needs no more cores than the machine has."""
    sizes = [1, 2, 4, 8]
    own = [run(work, f"n{n}", phases, "pause=0.2", "rest=0.8", threads=n) for n in sizes]
    rows = compare(work, "n8", "n1", "n4", "n2")["scaling"]
    assert [(row["threads"], row["mode"], row["ideal_speedup"]) for row in rows] == [
        (n, "strong", n) for n in sizes
    ]
    for row, n, (elapsed, asleep) in zip(rows, sizes, own, strict=True):
        assert row["speedup"] == pytest.approx(own[0][0] / elapsed, rel=0.08)
        assert row["computation_scalability"] == pytest.approx(own[0][1] / asleep, rel=0.08)
        assert row["global_efficiency"] == pytest.approx(row["speedup"] / n, rel=0.02)
    noise = max(abs(elapsed - 0.2 - 0.8 / n) for n, (elapsed, _) in zip(sizes, own, strict=True))
    for row, n in zip(rows[1:], sizes[1:], strict=True):
        assert row["serial_fraction"] == pytest.approx(0.2, abs=0.03 + 4 * noise)
        assert row["fitted_serial_fraction"] == pytest.approx(0.2, abs=0.03 + 4 * noise)
        assert row["amdahl_speedup"] == pytest.approx(1 / (0.2 + 0.8 / n), rel=0.08 + 12 * noise)


def test_the_function_that_stops_scaling(work, phases):
    for threads in (1, 2):
        run(work, f"n{threads}", phases, "output=0.4", "share=0.6", threads=threads)
    (row,) = compare(work, "n1", "n2", "--strong")["stop_scaling"]
    assert (row["name"], row["stops_at"]) == ("output", "2 threads")
    assert row["lost_s"] == pytest.approx(0.2, abs=0.05)
    assert "output stops scaling at 2 threads" in " ".join(
        work.run("eaves", "compare", "n1", "n2", "--strong").stdout.split()
    )


@pytest.mark.untimed
@pytest.mark.parametrize(
    ("elapsed", "instructions", "mode", "scalings"),
    [(3, 1200, "strong", (1 / 1.08, 1 / 1.2)), (12, 4400, "weak", (1 / 1.08, 1 / 1.1))],
)
def test_the_formulas_on_talps_files(work, elapsed, instructions, mode, scalings):
    talp_file(work, "1.json", 2, 10, 1.0, region={"instructions": 1000, "cycles": 500})
    talp_file(work, "4.json", 8, elapsed, 0.9, region={"instructions": instructions, "cycles": 900})
    found = compare(work, "1.json", "4.json")
    base, row = found["scaling"]
    ideal = 4 if mode == "strong" else 1
    assert row["ideal_speedup"] == ideal
    assert f"speedup is {10 / elapsed:.2f} of an ideal {ideal}," in found["verdicts"][-1]
    assert (base["size"], row["size"], row["mode"]) == ("2x1", "8x1", mode)
    assert (row["computation_scalability"], row["instruction_scaling"]) == pytest.approx(scalings)
    product = row["instruction_scaling"] * row["ipc_scaling"] * row["frequency_scaling"]
    assert product == pytest.approx(row["computation_scalability"])
    assert row["global_efficiency"] == pytest.approx(0.9 * product)
    assert (row["speedup"], row["efficiency"]["omp_parallel"]) == (
        pytest.approx(10 / elapsed),
        None,
    )
    forced = compare(work, "1.json", "4.json", "--weak" if mode == "strong" else "--strong")
    assert forced["scaling"][0]["mode"] != mode


@pytest.mark.untimed
def test_no_speedup_is_not_taken_for_weak_scaling(work):
    talp_file(work, "1.json", 2, 10, 1.0)
    talp_file(work, "4.json", 8, 10, 1.0)
    row = compare(work, "1.json", "4.json")["scaling"][1]
    assert (row["mode"], row["global_efficiency"]) == ("strong", pytest.approx(0.25))
    assert compare(work, "1.json", "4.json", "--weak")["scaling"][1]["global_efficiency"] == 1


@pytest.mark.untimed
def test_a_result_and_its_talp_export_agree(work, build):
    program = build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    work.profile(*mpirun("mpich", 2), program, 0.03, 0.02, 0, 0)
    work.run("eaves", "export", "profile", "--to", "talp", "-o", "talp.json")
    text = (work / "talp.json").read_text()
    (work / "edited.txt").write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    for name in ("talp.json", "edited.txt"):
        found = compare(work, "profile", name)
        assert found["regions"][0]["change"] == pytest.approx(0, abs=1e-6)
        assert len(found["efficiencies"]) == 4
        assert all(abs(row["change"]) <= 0.0051 for row in found["efficiencies"])
        assert found["functions"] == []


@pytest.mark.untimed
def test_a_folder_over_time(work):
    for name, day, elapsed in [("x", 3, 12), ("y", 1, 10), ("z", 2, 10.1)]:
        about = {"gitCommit": name, "gitTimestamp": f"2026-02-0{day}T00:00:00+01:00"}
        talp_file(work, f"runs/solver/{name}.json", 4, elapsed, 0.7, metadata=about)
    talp_file(work, "runs/solver/small.json", 1, 30, 1.0)
    talp_file(work, "runs/solver/killed.json", 1, 2, 1.0, "2026-03-01T00:00:00", incomplete=True)
    talp_file(work, "runs/mesher/deep/only.json", 2, 5, 0.9)
    (work / "runs/solver/broken.json").write_text('{\n"Application": [1,')
    found = compare(work, "runs/", "--badge", "badge.svg")
    rows = [row for row in found["history"] if row["size"] == "4x1"]
    assert [(row["label"], row["started"]) for row in rows] == [
        ("commit=y", "2026-01-31T23:00:00Z"),
        ("commit=z", "2026-02-01T23:00:00Z"),
        ("commit=x", "2026-02-02T23:00:00Z"),
    ]
    assert [row["change"] for row in rows] == [
        None,
        pytest.approx(0.01),
        pytest.approx(12 / 10.1 - 1),
    ]
    assert {row["experiment"] for row in found["history"]} == {"solver", "mesher/deep"}
    assert [(row["experiment"], row["speedup"]) for row in found["scaling"]] == [
        ("solver", 1),
        ("solver", 2.5),
    ]
    assert "19% longer" in " ".join(found["verdicts"])
    assert "broken.json:2:" in found["warnings"][0]
    assert "killed.json is partial" in found["warnings"][1]
    badge = ElementTree.parse(work / "badge.svg").getroot()
    assert (badge[0].text, badge[1].get("fill")) == ("parallel efficiency: 0.70", "#b45309")
    assert "commit=x" in work.run("eaves", "compare", "runs").stdout


@pytest.mark.untimed
@pytest.mark.parametrize(
    ("elapsed", "efficiency", "is_killed", "trend", "colour"),
    [
        (8, 0.8, False, "20% shorter", "#15803d"),
        (10.4, 0.59, False, "within noise", "#c0392b"),
        (8, 0.8, True, "was killed", "#6b7280"),
    ],
)
def test_the_latest_run_of_a_history(work, elapsed, efficiency, is_killed, trend, colour):
    """The killed run between the two is no measure."""
    talp_file(work, "runs/a.json", 2, 10, 0.7, "2026-01-01T00:00:00")
    talp_file(work, "runs/b.json", 2, 1, 0.7, "2026-01-02T00:00:00", incomplete=True)
    talp_file(
        work, "runs/c.json", 2, elapsed, efficiency, "2026-01-03T00:00:00", incomplete=is_killed
    )
    (verdict,) = compare(work, "runs", "--badge", "badge.svg")["verdicts"]
    assert trend in verdict
    assert ElementTree.parse(work / "badge.svg").getroot()[1].get("fill") == colour


@pytest.mark.untimed
def test_tags(work):
    (work / "runs").mkdir(mode=0o777)
    (work / "runs").chmod(0o777)
    for name, branch in [("a", "main"), ("b", "try"), ("c", "main")]:
        tags = ["--tag", "branch=old", "--tag", f"note=x=y {name}", "--tag", f"branch={branch}"]
        run(work, f"runs/{name}", "true", options=tags)
    assert work.report("tags", result="runs/b")["tags"] == [
        {"key": "branch", "value": "try"},
        {"key": "note", "value": "x=y b"},
    ]
    labels = [row["label"] for row in compare(work, "runs", "--tag", "branch=main")["history"]]
    assert labels == ["branch=main note=x=y a", "branch=main note=x=y c"]
    one_line_error(
        work.run("eaves", "compare", "runs", "--tag", "branch=x", check=False), 1, "tags"
    )
    for tag in ("plain", "=x", "a=" + "b" * 3000):
        one_line_error(work.run("eaves", "run", "--tag", tag, "true", check=False), 2, "tag")


@needs_counting
@pytest.mark.untimed
def test_counted_work_changes_exactly(work, build):
    for name, depth in [("a", 14), ("b", 15)]:
        run(work, name, build("timers.c"), "tree", depth, options=["--count"])
    found = compare(work, "a", "b")
    left = named(found["functions"], "left")
    assert (left["flops_before"], left["flops_after"], left["flops_change"]) == (2**14, 2**15, 1)
    assert "perturbed" in found["warnings"][0]


@pytest.mark.untimed
def test_unrelated_programs_warn_and_stripped_rebuilds_fold(work, build, phases):
    run(work, "a", phases, "solve=0.2")
    work.run("eaves", "run", "-o", "b", build("guest.c"), "burn", 0.2)
    assert "unrelated" in work.run("eaves", "compare", "a", "b").stdout
    assert "unrelated" in work.run("eaves", "compare", "a", "b", "-o", "out.txt").stderr
    for name, flag in [("c", "-O1"), ("d", "-O3")]:
        run(work, name, build("phases.c", "gcc", "-fopenmp", "-s", flag), "solve=0.2")
    found = compare(work, "c", "d")
    folded = named(found["functions"], "[nameless functions of the program]")
    assert (folded["significant"], found["warnings"]) == (False, [])
    assert folded["before_s"] > 0.1


@pytest.mark.untimed
@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ('"numCpus": 2,', '"numCpus": 2', ["bad.json:7:", "expected"]),
        ('"usefulTime"', '"useful"', ['Application."Global".usefulTime']),
        ('"numCpus": 2', '"numCpus": -2', ["numCpus", "no number"]),
        ('"numCpus": 2', '"numCpus": "2"', ["numCpus", "no number"]),
        ('"Application"', '"Process"', ["Application", "pop-metrics"]),
        ('"Global"', '"other"', ["Global", "--region"]),
    ],
)
def test_a_malformed_talp_file(work, right, wrong, words):
    talp_file(work, "good.json", 2, 1, 0.5)
    (work / "bad.json").write_text((work / "good.json").read_text().replace(right, wrong))
    one_line_error(work.run("eaves", "compare", "good.json", "bad.json", check=False), 1, *words)


@pytest.mark.untimed
def test_too_few_runs(work):
    talp_file(work, "one.json", 2, 1, 0.5)
    (work / "empty").mkdir()
    one_line_error(work.run("eaves", "compare", "one.json", check=False), 2, "two runs")
    one_line_error(work.run("eaves", "compare", "empty", check=False), 1, "no run")
    one_line_error(work.run("eaves", "compare", "one.json", "gone", check=False), 1, "gone")
    command = ["eaves", "compare", "one.json", "one.json", "-o", "one.json"]
    one_line_error(work.run(*command, check=False), 1, "must not replace")

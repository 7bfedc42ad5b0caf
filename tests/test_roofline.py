"""eaves machine, roofline and join. Speeds are compared in `make bench`, not here."""

import csv
import io
import json
import shutil
import signal
import sqlite3
import xml.etree.ElementTree as xml

import pytest
from harness import (
    ROOT,
    caps_memory,
    line_of,
    loop_at,
    mpirun,
    named,
    needs_counting,
    one_line_error,
    wait_until,
)

pytestmark = [needs_counting, pytest.mark.untimed]

# A plain recursion makes 2 F(n + 1) - 1 calls.
FIBONACCI = ("recursion.c", "gcc", "-O1")
N, ANSWER, CALLS = 37, "24157817\n", 2 * 39088169 - 1
TWICE = ["eaves", "roofline", "--two-runs"]


@pytest.fixture
def work(work, roofs):
    work.environment["XDG_CACHE_HOME"] = roofs
    return work


def results(work):
    return sorted(path.name for path in work.folder.glob("*.eaves*"))


def test_the_machine(work):
    machine = json.loads(work.run("eaves", "machine", "--format", "json").stdout)
    cores = len(set(work.run("lscpu", "-p=core").stdout.splitlines()[4:]))
    assert machine["cores"] == cores
    assert machine["l1_bytes"] == int(work.run("getconf", "LEVEL1_DCACHE_SIZE").stdout)
    roofs = {(roof["name"], roof["threads"]): roof["per_s"] for roof in machine["roofs"]}
    for name in ["dp_fma", "sp_fma", "dp_scalar", "int", "l1", "l2", "l3", "dram"]:
        assert roofs[name, 1] > 0 < roofs[name, cores]
    again = work.run("eaves", "machine", "-o", "node")
    assert machine["measured"] in again.stdout
    assert work.report(result="node")["machine"] == machine
    assert work.run("eaves", "report", "node").stdout == again.stdout


def test_roof_kernels_do_the_work_that_they_claim(work, build):
    program = build(
        "roof_kernels.c",
        "gcc",
        "-ffp-contract=fast",
        f"-I{ROOT}/src",
        f"-I{ROOT}/src/common",
        f"-I{ROOT}/src/outside",
    )
    symbols = dict(
        line.split()[::2] for line in work.run("nm", "--defined-only", program).stdout.splitlines()
    )
    claims = work.run("eaves", "run", "--count", program).stdout.splitlines()
    functions = work.report()["functions"]
    assert len(claims) >= 10
    for address, quantity, claimed in map(str.split, claims):
        # Only the loop's own counter may be missing from a claim.
        assert 1 <= named(functions, symbols[address])[quantity] / int(claimed) < 1.03, symbols[
            address
        ]


def test_fibonacci_is_on_the_integer_roofline(work, build):
    finished = work.run("eaves", "roofline", "--", build(*FIBONACCI), N)
    assert finished.stdout == ANSWER
    assert results(work) == ["profile.eaves"]
    report = work.report()
    row, function = (named(report[table], "fibonacci") for table in ["roofline", "functions"])
    assert (row["kind"], row["operations"], row["gflops"]) == ("function", "int", 0)
    own_time = function["self_s"] - function["system_s"]
    assert row["gintops"] == pytest.approx(function["int_ops"] / own_time / 1e9)
    assert row["intensity"] == pytest.approx(function["int_ops"] / function["bytes"])
    assert row["calls"] == function["calls"] == CALLS
    hottest = max(report["source"], key=lambda line: line["self_s"] or 0)
    assert row["hottest_line"] == hottest["line"]
    # Nearly half of what runs is the counter's, so no correction can be close.
    assert (report["run"]["kind"], report["run"]["times_perturbed"]) == ("corrected", True)
    assert row["rate_error"] > row["counting_error"] > 0.1
    assert f"{CALLS} calls. Hottest line recursion.c:{hottest['line']}" in finished.stderr
    assert "GINTOPS  Integer operations, 1 thread" in finished.stderr
    assert max(map(len, finished.stderr.splitlines())) <= 100
    (line,) = (x for x in report["source"] if x["line"] == line_of("recursion.c", "recursion"))
    assert line["int_ops"] >= 3 * (CALLS // 2)
    assert line["text"][:48] in work.run("eaves", "report", "profile", "source").stdout


def set_roofs(path, **per_second):
    """Known roofs, so that the verdicts do not depend on this machine."""
    names = "dp_fma dp_vector dp_scalar_fma dp_scalar sp_fma sp_vector sp_scalar_fma sp_scalar"
    names = [*names.split(), "int_vector", "int", "l1", "l2", "l3", "dram"]
    with sqlite3.connect(path) as database:
        database.execute("DELETE FROM roofs")
        database.execute("UPDATE machines SET cores = 8")
        for index, name in enumerate(names):
            one = int(per_second.get(name, 1e15))
            rows = [(2 * index, index, 1, one), (2 * index + 1, index, 8, 3 * one)]
            database.executemany("INSERT INTO roofs VALUES (?, ?, ?, ?)", rows)


def test_joining_separate_jobs(work, build):
    program = build("kernels.c", "mpicc.openmpi", "-fopenmp", "-DWITH_MPI", "-fno-tree-vectorize")
    for name, options in {"native": [], "counted": ["--count"]}.items():
        work.run(*mpirun("openmpi", 2), "eaves", "run", "-o", name, *options, program, 128, 40)
    work.run("eaves", "machine", "-o", "node")
    flops = 4 * 40 * 2 * 128**3
    with sqlite3.connect(work / "native.eaves") as database:
        database.execute("UPDATE nodes SET cpus = 8")

    def multiply(**roofs):
        set_roofs(work / "node.eaves", **roofs)
        (work / "profile.eaves").unlink(missing_ok=True)
        work.run("eaves", "join", "node", "counted", "native", "-o", "profile")
        report = work.report()
        loop = loop_at(report, "kernels.c", "multiply")
        return report, loop, named(report["roofline"], loop["name"])

    report, loop, row = multiply(dp_scalar=1e12)
    native = loop_at(work.report(result="native"), "kernels.c", "multiply")
    assert (loop["flops"], loop["self_s"]) == (flops, native["self_s"])
    assert (row["threads"], row["intensity"]) == (4, pytest.approx(2 / 24))
    assert row["gflops"] == pytest.approx(flops / ((loop["self_s"] - loop["system_s"]) / 4) / 1e9)
    assert (row["roof"], row["bound"], row["roof_per_s"]) == ("dp_scalar", "compute", 3e12)
    assert row["headroom"] == pytest.approx(3e12 / (row["gflops"] * 1e9))
    whole = named(report["roofline"], "region Global")
    region = report["regions"][0]
    assert whole["gflops"] == pytest.approx(region["flops"] / region["elapsed_s"] / 1e9)
    assert not [text for text in report["warnings"] if "differ" in text]
    assert loop_at(work.report("--rank", 1), "kernels.c", "multiply")["flops"] == flops // 2
    # It is faster than DRAM allows, so its data must come from a cache.
    *_, row = multiply(dram=1e3, l3=4e12, l2=8e12)
    assert (row["roof"], row["bound"], row["roof_per_s"]) == ("l3", "memory", pytest.approx(1e12))


def test_the_picture_keeps_names_as_text(work, build):
    name = "<b>&\"a b'"
    shutil.copy(build(*FIBONACCI, "-s"), work / name)
    work.run("eaves", "roofline", "-q", "--", f"./{name}", N)
    picture = xml.fromstring(work.run("eaves", "report", "profile", "--format", "svg").stdout)
    texts = [element.text or "" for element in picture.iter()]
    assert any(text.startswith(f"{name}+0x") and "GINTOPS" in text for text in texts)
    assert all(any(text.startswith(roof) for text in texts) for roof in ["int ", "l1 ", "dram "])
    rows = csv.DictReader(
        io.StringIO(work.run("eaves", "report", "profile", "roofline", "--format", "csv").stdout)
    )
    assert next(rows)["calls"] == str(CALLS)


def test_input_is_read_once(work, build):
    program = build(*FIBONACCI)
    assert work.run("eaves", "roofline", program, stdin="9\n").stdout == "34\n"
    (work / "typed").write_text("9\n")
    assert work.run("eaves", "advise", "--input", "typed", program).stdout == "34\n"
    missing = work.run("eaves", "roofline", "--input", "lost", program, check=False)
    one_line_error(missing, 1, "cannot read lost")
    assert work.run("eaves", "roofline", build("restarting.c")).returncode == 0


def test_input_of_two_runs(work, build):
    program = build(*FIBONACCI)
    one_line_error(work.run(*TWICE, program, stdin="9\n", check=False), 2, "--input FILE")
    piped = work.run("bash", "-c", f"{' '.join(TWICE)} cat <(echo 9)", check=False)
    one_line_error(piped, 2, "/dev/fd/", "leave out --two-runs")
    assert results(work) == []
    (work / "typed").write_text("9\n")
    assert work.run(*TWICE, "--input", "typed", program).stdout == "34\n34\n"
    assert work.run("sh", "-c", f"{' '.join(TWICE)} {program} <typed").stdout == "34\n34\n"
    late = work.run("sh", "-c", f"(sleep 2; echo 9) | {' '.join(TWICE)} {program}", check=False)
    assert "--input FILE" in late.stderr
    assert late.stdout == ("34\n" if late.returncode == 0 else "")


def test_two_runs_have_native_times(work, build):
    finished = work.run(*TWICE, build(*FIBONACCI), N)
    assert (finished.stdout, results(work)) == (2 * ANSWER, ["profile.eaves"])
    report = work.report()
    assert (report["run"]["kind"], report["run"]["times_perturbed"]) == ("joined", False)
    assert named(report["roofline"], "fibonacci")["calls"] == CALLS


def test_different_work_has_no_rates(work, build):
    finished = work.run(*TWICE, build("restarting.c"), check=False)
    report = work.report()
    warnings = " ".join(report["warnings"])
    assert (finished.returncode, report["roofline"]) == (5, [])
    assert "exit code 0 against 5" in warnings
    assert "first_time took" in warnings


def test_each_sign_of_different_work_is_named(work, linked):
    program = linked("as_told.c")
    work.run("eaves", "run", "-o", "native", program, STEPS="2", CPU_S="1")
    work.count(program, STEPS="3", CPU_S="0.02", OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")
    work.run("eaves", "join", "native", "profile", "-o", "both")
    (warning,) = (text for text in work.report(result="both")["warnings"] if "no rates" in text)
    for sign in ["workers 1 against 2", "regions 2 against 3", "CPU time", "regions in main"]:
        assert sign in warning


def test_a_join_keeps_what_the_counted_run_lacks(work, build):
    command = [build("trap_code.c", "gcc"), "uses_gs"]
    work.run("eaves", "run", "-o", "native", *command)
    work.count(*command)
    work.run("eaves", "join", "native", "profile", "-o", "both")
    assert work.report(result="native")["run"]["complete"]
    report = work.report(result="both")
    assert not report["run"]["complete"]
    assert {row["counts_complete"] for row in report["functions"] if row["instructions"]} == {False}
    assert any("In the counted run" in text and "GS" in text for text in report["warnings"])


def test_a_phase_that_does_the_same_work_keeps_its_rates(work, build):
    work.run(*TWICE, build("two_phases.c", "gcc", "-fopenmp"))
    report = work.report()
    assert {row["function"] for row in report["roofline"]} == {"steady_work"}
    assert any("regions of varying_phase" in text for text in report["warnings"])


def test_a_time_budget_is_different_work(work, build):
    work.run(*TWICE, build("rates.c"), "budget")
    report = work.report()
    assert report["roofline"] == []
    assert any("watches the clock" in text for text in report["warnings"])


def test_different_binaries_do_not_join(work, build):
    for name, level in {"native": "-O1", "counted": "-O2"}.items():
        shutil.copy(build("recursion.c", "gcc", level, "-Wl,--build-id=none"), work / "app")
        work.run("eaves", "run", "-o", name, *["--count"] * (name == "counted"), "./app", 5)
    join = ["eaves", "join", "-o", "out"]
    one_line_error(work.run(*join, "native", "counted", check=False), 1, "builds of", "/app")
    work.run("eaves", "run", "-o", "other", "true")
    one_line_error(work.run(*join, "other", "counted", check=False), 1, "/app", "did not run")
    one_line_error(work.run(*join, "native", "other", check=False), 1, "both native")
    one_line_error(work.run(*join, "native", check=False), 2, "two or three")
    assert "out.eaves" not in results(work)
    work.run("eaves", "run", "-o", "same", "./app", 6)
    assert "different command" in " ".join(work.run(*join, "same", "counted").stderr.split())
    assert "different work" in work.run("eaves", "report", "out", "roofline").stdout


def test_a_result_of_an_earlier_release_joins(work):
    shutil.copy(ROOT / "tests/results/version-3-hybrid.eaves", work / "old.eaves")
    work.run("eaves", "machine", "-o", "node")
    work.run("eaves", "join", "old", "node", "-o", "profile")
    assert work.report()["functions"] == work.report(result="old")["functions"]
    assert work.report()["machine"]["roofs"]


@caps_memory
def test_what_cannot_be_counted_still_has_a_profile(work, build):
    finished = work.run("sh", "-c", f"ulimit -v 200000; eaves roofline {build(*FIBONACCI)} {N}")
    assert "could not be counted" in finished.stderr
    function = work.report()["functions"][0]
    assert (function["name"], function["flops"]) == ("fibonacci", None)
    assert results(work) == ["profile.eaves"]
    svg = work.run("eaves", "report", "profile", "--format", "svg", check=False)
    one_line_error(svg, 1, "eaves roofline")


@pytest.mark.parametrize(
    ("script", "status"),
    [("exec sleep 60", -signal.SIGTERM), ("trap 'kill $!; exit 0' TERM; sleep 60 & wait", 0)],
    ids=["killed", "ends in good order"],
)
def test_a_cancelled_first_run_is_the_last(work, script, status):
    command = ["sh", "-c", script.replace("sleep 60", "sh -c 'echo >>starts; exec sleep 60'")]
    process = work.start(*TWICE, "--input", "/dev/null", *command)
    wait_until((work / "starts").exists)
    process.send_signal(signal.SIGTERM)
    assert (work.finish(process).returncode, (work / "starts").read_text()) == (status, "\n")
    assert any("only the native profile" in text for text in work.report()["warnings"])
    assert results(work) == ["profile.eaves"]


def test_a_failed_first_run_is_the_last(work):
    finished = work.run(*TWICE, "sh", "-c", "echo ran; exit 3", check=False)
    assert (finished.returncode, finished.stdout) == (3, "ran\n")


@pytest.mark.parametrize("ranks", ["", "a", "1,", "-1", "3-1", "1 2", "99999999999"])
def test_bad_lists_of_ranks(work, ranks):
    one_line_error(
        work.run("eaves", "run", "--count-ranks", ranks, "true", check=False), 2, "ranks"
    )


def test_under_a_launcher(work, build):
    job = work.run(*mpirun("mpich", 2), *TWICE, "true", check=False)
    assert (job.returncode, "cannot start its ranks twice" in job.stderr) == (1, True)
    program = build("kernels.c", "mpicc.mpich", "-DWITH_MPI", "-w")
    job = work.run(*mpirun("mpich", 2), "eaves", "roofline", program, 128, 40)
    report = work.report()
    assert (job.stderr.count("eaves: "), results(work)) == (1, ["profile.eaves"])
    assert named(report["roofline"], loop_at(report, "kernels.c", "multiply")["name"])["roof"]


def test_roofs_of_a_busy_node_are_not_kept(work):
    work.environment["XDG_CACHE_HOME"] = str(work / "cache")
    work.start("sh", "-c", "while :; do :; done")
    work.start("sh", "-c", "while :; do :; done")
    assert "are not kept" in work.run("eaves", "machine", "-o", "node").stderr
    assert list(work.folder.glob("cache/**/*.eaves")) == []
    work.run("eaves", "run", "true")
    work.run("eaves", "join", "profile", "node", "-o", "both")
    assert any("may be low" in text for text in work.report(result="both")["warnings"])

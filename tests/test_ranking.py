"""`eaves compare` on unrelated jobs: copies of a few real runs, edited to known figures."""

import csv
import json
import os
import random

import pytest
from harness import NOBODY, mpirun, named, needs_root, one_line_error, reject_constant

pytestmark = pytest.mark.untimed

HOUR = 3600
SCRIPT = "import time\nwhile time.process_time() < 0.25: pass\n"


@pytest.fixture(scope="module")
def originals(shared_work, build):
    guest, imbalance = build("guest.c"), build("imbalance.c", "mpicc.mpich", "-DWITH_MPI")
    (shared_work / "fit.py").write_text(SCRIPT)
    commands = {
        "guest": [guest, "burn", 0.25],
        "imbalance": [*mpirun("mpich", 2), imbalance, 0, 0.02, 4, 0],
        "sleep": ["sleep", 0.3],
        "fit.py": ["sh", "-c", "date; env A=1 /usr/bin/python3 -u fit.py; true"],
        # A launcher is not profiled, so this is what a batch script is to eaves.
        "script": ["sh", "-c", "date; ./srun 0.5; true"],
    }
    shared_work.run("cp", "/bin/sleep", "srun")
    for name, command in commands.items():
        shared_work.run("eaves", "run", "-o", f"{name}.eaves", "--", *command)
    return shared_work


@pytest.fixture
def add(work, edited_run, originals):
    """add("USER/JOB.STEP", original, ...) puts a run into the folder `site`. Times are hours."""

    def add_run(name, original, cores=None, start=0, hours=None, account="physics", script=""):
        user, job = name.split("/")[0], name.split("/")[-1].split(".")[0]
        (work / f"site/{name}").parent.mkdir(parents=True, exist_ok=True)
        elapsed = round(hours * HOUR * 1e9) if hours else "elapsed"
        edit = f"""PRAGMA synchronous = OFF;
            UPDATE runs SET run_id = '{name}', user = '{user}', job_id = '{job}',
            account = '{account}', allocated_cores = {cores or "NULL"}, shared_cores = 0,
            started = {round((1e9 + start * HOUR) * 1e9)}, elapsed = {elapsed};
            UPDATE nodes SET cores = 64, cpus = 64, available_cpus = 64; {script}"""
        return edited_run(edit, f"site/{name}.eaves", originals / f"{original}.eaves")

    return add_run


@pytest.fixture
def site(add):
    add("ann/1.0", "guest", cores=9, hours=2)
    add("ann/2.0", "guest", cores=5, hours=1, account="biology")
    add("bob/3.0", "imbalance", cores=32, hours=1)
    add("bob/4.0", "sleep", account="biology")
    add("cy/5.0", "fit.py", cores=1, hours=3)


def rank(work, *words):
    text = work.run("eaves", "compare", *(words or ["site"]), "--format", "json").stdout
    return json.loads(text, parse_constant=reject_constant)


def held(found):
    return {row["file"][len("site/") : -len(".eaves")]: row["core_hours"] for row in found["runs"]}


def about(hours):
    """The originals' own seconds, which depend on the machine, are lost in this."""
    return pytest.approx(hours, abs=0.02)


@pytest.mark.usefixtures("site")
def test_programs_users_and_accounts(work):
    found = rank(work)
    keys = ["name", "jobs", "core_hours", "lost_core_hours"]
    figures = {
        table: [tuple(row[key] for key in keys) for row in found[table]]
        for table in ("programs", "users", "accounts")
    }
    assert figures["programs"][:2] == [("imbalance", 1, 32, about(30)), ("guest", 2, 23, about(20))]
    assert {row[0] for row in figures["programs"][2:]} == {"sleep", "fit.py"}
    assert figures["users"] == [
        ("bob", 2, about(32), about(30)),
        ("ann", 2, 23, about(20)),
        ("cy", 1, 3, about(0)),
    ]
    assert figures["accounts"] == [
        ("physics", 3, 53, about(46)),
        ("biology", 2, about(5), about(4)),
    ]
    guest = named(found["programs"], "guest")
    assert (guest["cause_kind"], guest["cause_jobs"]) == ("idle_cores", 2)
    assert (guest["idle_core_hours"], guest["unjudged_core_hours"]) == (20, about(3))
    assert guest["worst_file"] == "site/ann/1.0.eaves"
    assert found["total"][0]["lost_core_hours"] == about(50)
    assert found["warnings"] == found["left_out"] == []
    text = work.run("eaves", "compare", "site").stdout
    assert text.startswith("eaves: 5 jobs of 4 programs held 58")
    assert text.index("\nimbalance ") < text.index("\nguest ") < text.index("\nbob ")
    assert max(map(len, text.splitlines())) <= 100
    for table in ("programs", "users", "accounts", "causes", "runs"):
        output = work.run("eaves", "compare", "site", "--format", "csv", "--by", table).stdout
        shown = [float(row["lost_core_hours"]) for row in csv.DictReader(output.splitlines())]
        assert shown == pytest.approx([row["lost_core_hours"] for row in found[table]])


@pytest.mark.usefixtures("site")
def test_the_runs_of_one_name(work):
    assert list(held(rank(work, "site", "--program", "guest"))) == ["ann/1.0", "ann/2.0"]
    assert list(held(rank(work, "site", "--user", "ann", "--account", "biology"))) == ["ann/2.0"]
    assert len(rank(work, "site", "--cause", "idle_cores")["runs"]) == 3
    assert "site/bob/3.0.eaves" in work.run("eaves", "compare", "site", "--user", "bob").stdout
    for words, status, message in [
        (["--user", "dee"], 1, '"dee"'),
        (["--by", "node"], 2, "--by takes"),
        (["--ranking", "--weak"], 2, "leave one out"),
        (["-o", "site/ann/1.0.eaves"], 1, "must not replace"),
    ]:
        one_line_error(work.run("eaves", "compare", "site", *words, check=False), status, message)


def test_without_an_allocation_the_cores_used_count(work, add):
    for job, name in enumerate(["imbalance", "sleep"]):
        report = work.report(result=add(f"ann/{job}.0", name))
        (row,) = rank(work, "site", "--program", name)["runs"]
        whole, threads = report["regions"][0], report["run"]["threads"]
        assert row["core_hours"] * HOUR == pytest.approx(threads * report["run"]["elapsed_s"])
        lost = threads * whole["elapsed_s"] - whole["time"]["computing_s"]
        assert row["lost_core_hours"] * HOUR == pytest.approx(lost, rel=0.02)
        assert (row["cause_kind"], row["idle_core_hours"]) == (report["findings"][0]["kind"], None)


def test_the_commonest_cause_is_of_most_jobs(work, add):
    add("ann/1.0", "guest", cores=8, hours=1)
    add("ann/1.1", "guest", cores=8, hours=1, start=1)
    add("ann/1.2", "guest", cores=8, hours=1, start=2)
    add("ann/2.0", "sleep")
    add("ann/3.0", "sleep")
    (row,) = rank(work)["users"]
    assert (row["jobs"], row["runs"], row["cause_jobs"]) == (3, 5, 2)
    assert (row["cause_kind"], row["costliest_cause"]) == ("off_cpu", "idle cores")


SHARED = "UPDATE runs SET shared_cores = allocated_cores"


def test_cores_that_others_may_have_used_are_not_charged(work, add):
    add("ann/1.0", "guest", cores=8, hours=1, script=SHARED)
    add("ann/2.0", "guest", cores=8, hours=1, script="UPDATE runs SET shared_cores = 6")
    add("ann/3.0", "guest", cores=8, hours=1, script="UPDATE runs SET unseen = 8")
    found = rank(work, "site", "--ranking")
    assert held(found) == {"ann/1.0": 1, "ann/2.0": 2, "ann/3.0": 8}
    assert [row["lost_core_hours"] for row in found["runs"]] == [about(1), about(0), None]


@pytest.mark.parametrize("script", ["", SHARED], ids=["unaware", "aware"])
def test_a_batch_script_holds_no_cores_during_its_steps(work, add, script):
    add("ann/7.batch", "script", cores=4, hours=10, script=script)
    add("ann/7.0", "imbalance", cores=4, start=1, hours=2)
    add("ann/7.1", "guest", cores=4, start=3, hours=6)
    add("bob/7.0", "guest", cores=4, hours=1)  # of another cluster
    found = rank(work)
    between = 2 if script else 8
    wanted = {"ann/7.batch": between, "ann/7.0": 8, "ann/7.1": 24, "bob/7.0": 4}
    assert held(found) == pytest.approx(wanted)
    ann = named(found["users"], "ann")
    assert (ann["jobs"], ann["runs"], ann["lost_core_hours"]) == (1, 3, about(2 * 2 + 6 * 3))
    assert named(found["programs"], "[script]")["lost_core_hours"] is None
    assert " of 2 programs " in work.run("eaves", "compare", "site").stdout
    assert held(rank(work, "site", "--program", "[script]")) == {"ann/7.batch": between}


def test_a_scripts_wait_for_its_step_is_no_loss(work, add):
    waiting = work.report(result=add("ann/7.batch", "sleep", cores=2, script=SHARED))
    add("ann/7.0", "guest", cores=2, hours=0.9 * waiting["run"]["elapsed_s"] / HOUR)
    (row,) = rank(work, "site", "--program", "sleep")["runs"]
    assert row["core_hours"] * HOUR == pytest.approx(0.1 * waiting["run"]["elapsed_s"])
    assert row["lost_core_hours"] <= row["core_hours"]
    assert row["cause_kind"] is None


def test_a_scripts_own_work_beside_a_step_counts(work, add):
    cpu = work.report(result=add("ann/7.batch", "guest", 2, hours=1, script=SHARED))["run"]["cpu_s"]
    add("ann/7.0", "sleep", cores=2, hours=1, script=SHARED)
    assert held(rank(work)) == pytest.approx({"ann/7.batch": cpu / HOUR, "ann/7.0": 1})


def test_steps_at_once_hold_no_more_than_their_job(work, add):
    """Each believes that the cores are its own. So a step alone has all 5, and others their own."""
    chance = random.Random(19)
    steps = [(chance.randrange(40), chance.randint(1, 9), chance.randint(1, 2)) for _ in range(24)]
    add("ann/7.batch", "script", cores=5, hours=50)
    for number, (start, hours, ranks) in enumerate(steps):
        add(f"ann/7.{number}", ["guest", "imbalance"][ranks - 1], 5, start, hours)
    wanted = dict.fromkeys(held(rank(work)), 0)
    for hour in range(50):
        active = {i: step[2] for i, step in enumerate(steps) if 0 <= hour - step[0] < step[1]}
        used = sum(active.values())
        wanted["ann/7.batch"] += 0 if active else 5
        for number, ranks in active.items():
            wanted[f"ann/7.{number}"] += 5 if len(active) == 1 else ranks * min(1, 5 / used)
    assert held(rank(work)) == pytest.approx(wanted)
    assert 200 < sum(wanted.values()) <= 250


@pytest.mark.usefixtures("site")
def test_what_cannot_be_read_is_left_out_by_name(work, add):
    whole = (work / "site/ann/1.0.eaves").read_bytes()
    for name, contents in [("cut", whole[:9000]), ("empty", b""), ("text", b"hello\n")]:
        (work / f"site/ann/{name}.eaves").write_bytes(contents)
    add("ann/rows", "guest", script="UPDATE samples SET context = 99999")
    os.mkfifo(work / "site/ann/pipe.eaves")
    (work / "site/ann/gone.eaves").symlink_to("nowhere")
    (work / add("ann/private", "guest")).chmod(0)
    add("dee/8.0", "guest")
    (work / "site/dee").chmod(0)
    # None of these is a fault.
    add("ann/.hidden/9.0", "guest")
    add("ann/10.0.eaves.d/staged", "guest")
    (work / "site/bob/copy.eaves").write_bytes(whole)
    (work / "site/bob/loop").symlink_to("..")
    (work / "site/bob/notes.txt").write_text("hello\n")
    found = rank(work)
    text = work.run("eaves", "compare", "site").stdout
    errors = work.run("eaves", "compare", "site", "--format", "csv").stderr
    (work / "site/dee").chmod(0o755)
    names = [f"ann/{x}.eaves" for x in ["cut", "empty", "gone", "pipe", "private", "rows", "text"]]
    for name, sentence in zip([*names, "dee"], found["left_out"], strict=True):
        assert all(f"site/{name}" in each for each in (sentence, text, errors))
    assert (len(found["runs"]), found["total"][0]["lost_core_hours"]) == (5, about(50))
    copies, spools, links = found["warnings"]
    assert ("copy.eaves" in copies, "under way" in spools, "Links" in links) == (True, True, True)


def test_a_file_that_takes_too_long_is_given_up(work, add):
    slow = """WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)
            INSERT INTO tags SELECT i, 'key', '' FROM n;
        ALTER TABLE tags RENAME COLUMN value TO old;
        ALTER TABLE tags ADD COLUMN value TEXT AS (length(hex(zeroblob(20000000 + id))))"""
    add("ann/1.0", "guest", script=slow)
    add("ann/2.0", "guest")
    found = rank(work, "site", "--ranking")
    assert found["left_out"] == ["cannot read site/ann/1.0.eaves: it takes too long to read"]
    assert list(held(found)) == ["ann/2.0"]


def test_a_folder_with_nothing_to_rank(work, edited_run):
    (work / "site").mkdir()
    command = ["eaves", "compare", "site", "--ranking"]
    one_line_error(work.run(*command, check=False), 1, "no job to rank")
    edited_run(name="site/counted.eaves")
    one_line_error(work.run(*command, check=False), 1, "Counted runs", "counted.eaves")
    (work / "site/bad.eaves").write_text("hello")
    one_line_error(work.run(*command, check=False), 1, "site/bad.eaves")


def test_different_programs_are_never_one_history(work, add):
    files = [add(f"ann/{job}.0", name, start=job) for job, name in enumerate(["guest", "fit.py"])]
    files.append(add("ann/2.0", "guest", start=2))
    for words in (["site"], ["site/ann"], files):
        assert {row["name"] for row in rank(work, *words)["programs"]} == {"guest", "fit.py"}
    histories = rank(work, "site", "--strong")["history"]
    assert [(row["experiment"], row["change"]) for row in histories] == [
        ("ann/fit.py", None),
        ("ann/guest", None),
        ("ann/guest", 0),
    ]


def test_one_program_keeps_its_history(work, add):
    """Under another name too, and beside another experiment."""
    add("ann/heat/1", "guest")
    add("ann/heat/2", "guest", start=1, script="UPDATE processes SET name = 'guest-new'")
    add("ann/fit/3", "fit.py")
    rows = rank(work, "site/ann")["history"]
    assert [row["experiment"] for row in rows] == ["fit", "heat", "heat"]
    add("ann/heat/4.batch", "guest")
    assert len(rank(work, "site/ann")["runs"]) == 4 == rank(work, "site/ann")["total"][0]["jobs"]


def test_names_stay_text(work, add):
    add("ann/1.0", "guest", account='=1+1,"\x1b[31m' + "é" * 200)
    assert "\x1b" not in work.run("eaves", "compare", "site", "--ranking").stdout
    output = work.run("eaves", "compare", "site", "--format", "csv", "--by", "account").stdout
    (row,) = csv.DictReader(output.splitlines())
    assert row["name"].startswith("'=1+1,\"")
    assert row["name"].endswith("é")


@needs_root
def test_in_a_users_own_folder_the_owner_counts(work, add):
    os.chown(work / add("nobody/1.0", "guest", script="UPDATE runs SET user = 'bob'"), NOBODY, -1)
    found = rank(work, "site", "--ranking")
    assert [row["name"] for row in found["users"]] == ["nobody"]
    assert "another user" in found["warnings"][0]

"""Bad input gets one line with the cause and the remedy, and loses nothing."""

import random
import shutil
import sqlite3

import pytest
from harness import needs_root, one_line_error

pytestmark = pytest.mark.untimed


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        ([], "no command"),
        (["profile"], "unknown command"),
        (["run"], "no program"),
        (["run", "--fast", "true"], "--fast"),
        (["run", "-x", "true"], "-x"),
        (["run", "-o"], "needs a value"),
        (["run", "-o", "", "true"], "needs a value"),
        (["run", "--rate", "0", "true"], "from 1 to"),
        (["report"], "one result"),
        (["report", "a.eaves", "flames"], "top-down"),
        (["report", "a.eaves", "--format", "xml"], "json"),
        (["report", "a.eaves", "--rank", "first"], "whole number"),
        (["doctor", "now"], "no arguments"),
        (["top", "--format", "csv"], "text or json"),
        (["export", "a.eaves", "--to", "otf"], "--to talp"),
        (["config"], "--compat-prefix"),
    ],
)
def test_usage_errors(work, arguments, word):
    one_line_error(work.run("eaves", *arguments, check=False), 2, word, "--help")


def test_programs_that_cannot_be_profiled(work, build):
    shutil.copy(build("guest.c"), work / "privileged")
    (work / "privileged").chmod(0o4755)
    (work / "plain").write_text("")
    (work / "script").write_text("#!/no/such/shell\n")
    (work / "script").chmod(0o755)
    before = sorted(work.folder.iterdir())
    for program, words in {
        "absent": ["not found", "PATH"],
        "./absent": ["not found", "build it"],
        "privileged": ["./privileged"],
        "./privileged": ["setuid", "copy"],
        "./plain": ["chmod +x"],
        "./script": ["interpreter"],
        "/tmp": ["not a file"],
        build("guest.c", "gcc", "-static"): ["statically linked", "relink"],
    }.items():
        one_line_error(work.run("eaves", "run", program, check=False), 1, *words)
    assert sorted(work.folder.iterdir()) == before


def test_a_static_program_behind_a_launcher(work, build):
    program = build("guest.c", "gcc", "-static")
    finished, report = work.profile("mpirun.mpich", "-n", 2, program, "burn", 0.01)
    assert "static" in finished.stderr
    assert (report["run"]["complete"], report["run"]["cpu_s"]) == (False, None)


def test_the_output_is_checked_before_the_program_starts(work):
    (work / "locked").mkdir(0o555)
    (work / "folder.eaves").mkdir()
    for output, words in {
        "locked/x": ["Permission denied", "-o FILE"],
        "absent/x": ["create the folder"],
        "folder.eaves": ["not a file"],
        "x" * 300: ["too long"],
    }.items():
        one_line_error(
            work.run("eaves", "run", "-o", output, "touch", "ran", check=False), 1, *words
        )
    assert not (work / "ran").exists()


def with_small_disk(work, mount_point, script):
    mount = f"mkdir -p {mount_point}; mount -t tmpfs -o size=2m tmpfs {mount_point}"
    return work.run(
        "unshare", "-m", "sh", "-c", f"{mount}; {script}", check=False, TMPDIR=str(work.folder)
    )


@needs_root
def test_a_full_output_folder(root_work):
    script = "cat /dev/zero >small/fill 2>/dev/null; eaves run -o small/x touch ran"
    one_line_error(with_small_disk(root_work, "small", script), 1, "No space", "free some space")
    assert not (root_work / "ran").exists()


@needs_root
def test_a_disk_that_fills_during_the_run(root_work, build):
    script = f"""eaves run -q -o small/x true
                 eaves run -o small/x {build("guest.c")} fill_disk small/fill
                 echo $?; cp small/x.eaves earlier.eaves"""
    finished = with_small_disk(root_work, "small", script)
    assert finished.stdout == "done\n0\n"
    rescued = finished.stderr.split("the result is in ")[1].split()[0].rstrip(",")
    assert root_work.report(result=rescued)["functions"][0]["name"] == "compute"
    assert root_work.report(result="earlier.eaves")["run"]["command"] == "true"


@needs_root
def test_the_temporary_folder_fills_too(root_work, build):
    script = f"""mount -t tmpfs tmpfs /dev/shm
                 TMPDIR=$PWD/small eaves run -o small/x {build("guest.c")} fill_disk small/fill
                 rm small/fill; eaves report small/x >/dev/null; cp small/x.eaves profile.eaves"""
    one_line_error(with_small_disk(root_work, "small", script), 0, "No space", "`eaves report ")
    report = root_work.report()
    assert report["run"]["complete"]
    assert report["functions"][0]["name"] == "compute"


@needs_root
def test_shared_memory_that_fills_during_the_run(root_work, build):
    script = f"eaves run {build('guest.c')} fill_disk /dev/shm/fill; echo $?; ls /dev/shm"
    assert with_small_disk(root_work, "/dev/shm", script).stdout == "done\n0\nfill\n"
    report = root_work.report()
    assert not report["run"]["complete"]
    assert any("/dev/shm" in warning for warning in report["warnings"])


@needs_root
def test_shared_memory_that_is_full_already(root_work):
    script = "cat /dev/zero >/dev/shm/fill 2>/dev/null; eaves run echo ran; ls /dev/shm"
    root_work.profile("true")
    finished = with_small_disk(root_work, "/dev/shm", script)
    assert finished.stdout == "ran\nfill\n"
    one_line_error(finished, 0, "running without profiling")
    check = ["eaves", "check", "profile", "run.elapsed_s < 60"]
    stale = root_work.run(*check, check=False)
    assert (stale.returncode, "ran without profiling" in stale.stderr) == (1, True)
    root_work.profile("true")
    root_work.run(*check)
    assert not (root_work / "profile.eaves.d").exists()
    doctor = with_small_disk(root_work, "/dev/shm", "cat /dev/zero >/dev/shm/fill; eaves doctor")
    assert doctor.returncode == 1
    assert "FAIL  Profiling" in doctor.stdout


@pytest.fixture
def result(work, build):
    work.run("eaves", "run", "-q", build("guest.c"), "burn", 0.05)
    return work / "profile.eaves"


def edited(result, script):
    copy = shutil.copy(result, result.with_name("edited.eaves"))
    with sqlite3.connect(copy) as database:
        database.executescript(script)
    return copy.read_bytes()


def test_results_that_cannot_be_read(work, result):
    whole = result.read_bytes()
    for contents, words in [
        (b"", ["truncated", "copy it again"]),
        (whole[:40], ["truncated"]),
        (whole[:-1], ["truncated"]),
        (b"time,function\n1,main\n", ["not an eaves result", "eaves run"]),
        (edited(result, "PRAGMA application_id = 7"), ["not an eaves result"]),
        (edited(result, "PRAGMA user_version = 999"), ["newer eaves", "upgrade"]),
        (edited(result, "DROP TABLE samples"), ["damaged"]),
        (edited(result, "UPDATE samples SET context = 9999"), ["damaged"]),
        (edited(result, "UPDATE contexts SET parent = id"), ["damaged"]),
        (edited(result, "UPDATE processes SET fate = 77"), ["damaged"]),
    ]:
        (work / "bad.eaves").write_bytes(contents)
        one_line_error(work.run("eaves", "report", "bad.eaves", check=False), 1, *words)
    one_line_error(work.run("eaves", "report", "absent.eaves", check=False), 1, "No such file")
    one_line_error(work.run("eaves", "report", ".", check=False), 1, "directory")


def test_damage_never_crashes_a_report(work, result):
    whole, chance = result.read_bytes(), random.Random(1)
    used = [place for place, byte in enumerate(whole) if byte and place > 4096]
    statuses = set()
    for attempt in range(150):
        damaged = bytearray(whole)
        damaged[chance.choice(used)] = chance.randrange(256)
        (work / "bad.eaves").write_bytes(damaged)
        form = "json" if attempt % 2 else "text"
        statuses.add(
            work.run("eaves", "report", "bad.eaves", "--format", form, check=False).returncode
        )
    assert statuses == {0, 1}


def test_selections_that_name_nothing(work, result):
    one_line_error(
        work.run("eaves", "report", result, "--region", "Globe", check=False), 1, "Global"
    )
    one_line_error(work.run("eaves", "report", result, "--rank", 0, check=False), 1, "no MPI ranks")


def test_a_report_never_replaces_a_result(work, result):
    before = result.read_bytes()
    (work / "alias").symlink_to(result)
    for output in (result, "alias"):
        one_line_error(
            work.run("eaves", "report", result, "-o", output, check=False), 1, "another name"
        )
    one_line_error(
        work.run("eaves", "report", result, "-o", "/dev/full", check=False), 1, "No space"
    )
    assert result.read_bytes() == before

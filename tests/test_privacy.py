"""What a result gives away, and what another user of the node can do."""

import os
import shutil

import pytest
from harness import NOBODY, needs_counting, needs_root, one_line_error, wait_until

pytestmark = pytest.mark.untimed

SECRET = "hunter2-0f3a9c"


def test_the_environment_stays_out(work, build):
    work.profile(build("guest.c"), "burn", 0.1, API_TOKEN=SECRET, EAVES_TOKEN=SECRET)
    page = work.run("eaves", "report", "profile", "--format", "html").stdout
    stored = (work / "profile.eaves").read_bytes()
    assert b"guest" in stored
    assert SECRET.encode() not in stored and SECRET not in page


@pytest.mark.parametrize("verb", ["run", pytest.param("roofline", marks=needs_counting)])
def test_no_source(work, build, roofs, verb):
    source, program = work / "secret.c", work / "secret"
    source.write_text(f"int main() {{ for (volatile int i = 0; i < 1e8; i++); /* {SECRET} */ }}")
    work.run("gcc", "-g", source, "-o", program)
    for options, is_kept in [([], True), (["--no-source"], False)]:
        work.run("eaves", verb, *options, "-o", "profile", program, XDG_CACHE_HOME=roofs)
        assert (SECRET.encode() in (work / "profile.eaves").read_bytes()) == is_kept
        assert work.report()["lines"][0]["line"] == 1


def test_hot_lines_keep_their_text_unless_it_was_edited(work):
    gap = [f"// {number}" for number in range(9)]
    lines = ["int main() {", *gap, "for (volatile int i = 0; i < 1e8; i++);", *gap, "}"]
    work.run("sh", "-c", "cat >app.c; gcc -g app.c -o app", stdin="\n".join(lines))
    _, report = work.profile("./app")
    kept = {row["line"]: row["text"] for row in report["source"] if row["file"].endswith("app.c")}
    assert [kept.get(line) for line in range(7, 16)] == [None, *lines[7:14], None]
    _, report = work.profile("sh", "-c", "./app; sed -i 1i// app.c")
    assert (report["lines"][0]["line"], report["lines"][0]["text"]) == (11, None)


@needs_root
def test_another_user_reads_nothing_of_a_running_job(work, root_work):
    shutil.copy("/bin/dash", root_work / "confidential")
    job = root_work.start("eaves", "run", "./confidential", "-c", "touch started; read x; true")
    wait_until((root_work / "started").exists)
    for folder in [*root_work.shared_memory(), *(root_work / "profile.eaves.d").iterdir()]:
        for command in [["ls", folder], ["cat", folder / "board"], ["touch", folder / "new"]]:
            assert "Permission denied" in work.run(*command, check=False).stderr
    assert root_work.shared_memory()
    assert "confidential" in root_work.run("eaves", "top", "--format", "json").stdout
    assert "confidential" not in work.run("eaves", "top", "--format", "json").stdout
    assert root_work.finish(job).returncode == 0


@needs_root
@pytest.mark.parametrize("kind", ["folder", "link"])
@pytest.mark.parametrize("place", ["node", "spool"])
def test_a_place_that_another_user_prepared_is_refused(root_work, place, kind):
    """A Slurm job's id, and so the name of each folder, can be known beforehand."""
    job = {"SLURM_JOB_ID": str(os.getpid()), "SLURM_STEP_ID": "0", "SLURM_PROCID": "0"}
    job |= {"SLURM_STEP_NUM_TASKS": "2"}
    first = root_work.start("eaves", "run", "sh", "-c", "touch started; cat", **job)
    wait_until((root_work / "started").exists)
    (path,) = root_work.shared_memory() if place == "node" else root_work.folder.glob("*.d/*")
    root_work.run("eaves", "run", "true", **job | {"SLURM_PROCID": "1"})
    root_work.finish(first)
    wait_until(lambda: not path.exists())
    target = root_work / "target"
    target.mkdir(0o700)
    path.parent.mkdir(exist_ok=True)
    path.symlink_to(target) if kind == "link" else path.mkdir(0o700)
    os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
    try:
        finished = root_work.run("eaves", "run", "true", check=False, **job)
        one_line_error(finished, *((0, "without profiling") if place == "node" else (1, "owner")))
        assert list(path.iterdir()) == []
    finally:
        path.unlink() if kind == "link" else path.rmdir()


def test_secrets_in_the_command(work):
    words = [f"--password={SECRET}", "--token", SECRET, f"https://me:{SECRET}@example.org/x"]
    finished = work.run("eaves", "run", "--tag", f"api_key={SECRET}", "sh", "-c", "echo $2", *words)
    assert (finished.stdout, SECRET in finished.stderr) == (f"{SECRET}\n", False)
    assert SECRET.encode() not in (work / "profile.eaves").read_bytes()
    assert work.report()["run"]["command"].endswith("=*** --token *** https://***@example.org/x")


@pytest.mark.parametrize(
    ("source", "folder", "expected"),
    [(0o644, 0o755, 0o644), (0o640, 0o755, 0o640), (0o600, 0o755, 0o600), (0o644, 0o700, 0o600)],
    ids=["public", "group", "private", "closed folder"],
)
def test_source_text_is_as_private_as_its_source(work, source, folder, expected):
    script = f"""umask 022; mkdir src; touch old.html
        echo 'int main() {{ for (volatile int i = 0; i < 5e7; i++); /* {SECRET} */ }}' >src/app.c
        gcc -g $PWD/src/app.c -o app; chmod {source:o} src/app.c; chmod {folder:o} src
        eaves run -q ./app
        eaves report profile --format html -o old.html
        rm -r src; eaves report profile source -o after.txt"""
    work.run("sh", "-c", script)
    for name in ["profile.eaves", "old.html", "after.txt"]:
        assert SECRET.encode() in (work / name).read_bytes()
        assert (work / name).stat().st_mode & 0o777 == expected

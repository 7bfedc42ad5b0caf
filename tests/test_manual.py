"""The manual's commands run as they are written, and its links lead somewhere.

Each command of an `sh` block must succeed, unless its comment says `exits with N`.
"""

import json
import re
import shlex
import shutil

import pytest
from harness import PROGRAMS, ROOT, needs_counting

pytestmark = pytest.mark.untimed

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
# `make test-dist` installs, and `make test-gpu` reads a GPU's counters.
TESTED_ELSEWHERE = re.compile(r"^(cmake |export PATH=|eaves perfctr -G ).*", re.MULTILINE)
# Every job gets two ranks. The viewers are other people's programs.
TOOLS = {
    "mpirun": 'shift 2; exec mpirun.mpich -n 2 "$@"',
    "srun": '[ "$1" != -n ] || { shift 3; exec "$@"; }; exec mpirun.mpich -n 2 "$@"',
    "mpicc": 'exec mpicc.mpich "$@"',
    "flamegraph.pl": "grep sweep",
    "pprof": 'gzip --test "$3"',
    "talp": 'ls "$3"/*/*.json',
}
NAMED_RESULTS = ["profile", "old", "new", "before", "after", "n1", "n2", "n4", "runs/one"]
COMMAND = re.compile(r"^[^#\s](?:.*\\\n)*.*", re.MULTILINE)


def commands_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return COMMAND.findall(TESTED_ELSEWHERE.sub("", "".join(blocks)))


def run_in_turn(work, commands):
    """In one shell. `set -e` would not do: it lets the first command of `a && b` fail."""
    script = ["set -o pipefail"]
    for command in commands:
        stated = re.search(r"#.*\bexits with (\d+)", command)
        complaint = f'echo "status $status from:" {shlex.quote(command)} >&2; exit 1'
        script += [
            command,
            f"status=$?; [ $status = {stated[1] if stated else 0} ] || {{ {complaint}; }}",
        ]
    return work.run("bash", "-c", "\n".join(script), check=False)


@pytest.fixture
def reader(work, build, roofs):
    """A folder with all that the examples take for granted."""
    (work / "tools").mkdir()
    for name, script in TOOLS.items():
        (work / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
        (work / "tools" / name).chmod(0o755)
    work.environment["PATH"] = f"{work / 'tools'}:{work.environment['PATH']}"
    work.environment |= {"XDG_CACHE_HOME": roofs, "GITHUB_STEP_SUMMARY": "step.md"}
    shutil.copy(PROGRAMS / "manual.c", work / "app.c")
    shutil.copy(build("manual.c", "mpicc.mpich"), work / "app")
    (work / "limits.txt").write_text("run.elapsed_s <= baseline + 10%\n")
    work.run("mkdir", "-p", "runs/solver", "build")
    work.run("gcc", "-O2", "-fsave-optimization-record", "-c", "app.c", "-o", "build/app.o")
    source = str(PROGRAMS / "manual.c")
    entry = {"directory": str(work / "build"), "file": source, "command": f"gcc -O2 -c {source}"}
    (work / "build/compile_commands.json").write_text(json.dumps([entry]))
    work.run("eaves", "run", "-o", "first", "mpirun", "-n", 2, "./app", LONG_RUN="1")
    for name in NAMED_RESULTS:
        work.run("cp", "first.eaves", f"{name}.eaves")
    return work


@needs_counting
@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.stem)
def test_the_commands(reader, page):
    if page.stem == "comparing":
        # Its thresholds must hold, and noise could lower the efficiency of two ranks.
        reader.run("eaves", "run", "./app", LONG_RUN="1")
    if "--format patch" in "".join(commands_of(page)):
        # A patch needs a loop with enough samples to be judged.
        reader.environment["LONG_RUN"] = "1"
    finished = run_in_turn(reader, commands_of(page))
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("eaves check profile.eaves 'run.exit_code == 7'", 1),
        ("eaves check profile.eaves 'run.exit_code == 0'  # exits with 1", 0),
        ("eaves check profile.eaves 'run.exit_code =='  # exits with 1", 2),
        ("eaves report missing.eaves && true", 1),
        ("eaves report missing.eaves | cat", 1),
    ],
)
def test_a_broken_command_is_caught(work, command, status):
    finished = run_in_turn(work, ["eaves run --quiet -- true", command, "true"])
    assert finished.returncode == 1
    assert f"status {status} from: {command}" in finished.stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_links():
    reached = set()
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), (page, name)
            assert not anchor or anchor in anchors_of(target), (page, name, anchor)
            reached.add(target)
    assert reached >= set(PAGES[1:])

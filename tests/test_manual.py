"""The manual's commands run as they are written, and its links lead somewhere."""

import re
import shutil

import pytest
from harness import PROGRAMS, ROOT, needs_counting

pytestmark = pytest.mark.untimed

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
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
NAMED_RESULTS = ["profile", "old", "new", "before", "after", "n1", "n2", "n4", "main", "runs/one"]
# A threshold may fail on this program, but must be understood.
PREAMBLE = """set -e -o pipefail
eaves() { command eaves "$@" || [ $? = 1 -a "$1" = check ]; }
"""


def commands_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return TESTED_ELSEWHERE.sub("", "".join(blocks)).strip()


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
    work.run("eaves", "run", "-o", "first", "mpirun", "-n", 2, "./app", LONG_RUN="1")
    for name in NAMED_RESULTS:
        work.run("cp", "first.eaves", f"{name}.eaves")
    return work


@needs_counting
@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.stem)
def test_the_commands(reader, page):
    reader.run("bash", "-x", "-c", PREAMBLE + commands_of(page))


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

"""The tutorial and the example of each finding do what their pages say.

The pages are the scripts: each `$` line of a `console` block is run, and each `diff` block is
applied. With EAVES_RECORD=1, what the commands print replaces what the page shows. An output that
ends in a line `...` keeps its number of paragraphs, of which each finding is one.
"""

import json
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import ROOT, kinds, named, needs_counting, needs_quota

EXAMPLES = ROOT / "examples"
INDEX = ROOT / "docs/findings.md"
TUTORIAL = ROOT / "docs/tutorial.md"
FAMILIES = sorted(ROOT.glob("docs/findings/*.md"))
IS_RECORDING = "EAVES_RECORD" in os.environ
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PARAGRAPH_START = re.compile(r"(?<=\n\n)|(?<=\n)(?=\d+\. )")
TRIES = 3
QUIET = 0.1  # cores that other jobs may use


@dataclass
class Passage:
    """A part of a page. Its set-up is the text above the page's first finding."""

    page: Path
    text: str
    setup: str = ""


def read_sections():
    sections = {}
    for page in FAMILIES:
        setup, *parts = re.split(r"^(?=## )", page.read_text(), flags=re.MULTILINE)
        for part in parts:
            sections[re.match(r"## `(\w+)`\n", part)[1]] = Passage(page, part, setup)
    return sections


SECTIONS = read_sections()


def blocks_of(text, language):
    return [body for name, body in BLOCK.findall(text) if name == language]


def shown_in(text):
    """Each command, with the output under it."""
    return [pair for block in blocks_of(text, "console") for pair in COMMAND.findall(block)]


def apply_diff(work, diff):
    heading, *lines = diff.splitlines(keepends=True)
    path = work / heading.removeprefix("--- ").strip()
    old, new = ("".join(x[1:] for x in lines if x[0] != sign) for sign in "+-")
    assert path.read_text().count(old) == 1, diff
    path.write_text(path.read_text().replace(old, new))


def cut_like(shown, output):
    paragraphs, count = PARAGRAPH_START.split(output), len(PARAGRAPH_START.split(shown))
    kept = "".join(paragraphs[:count]).rstrip("\n")
    return f"{kept}\n...\n" if len(paragraphs) > count else output


class Terminal:
    """A reader's shell, in a copy of the examples. Variables that it exports stay."""

    def __init__(self, work, folder):
        self.work, self.exports, self.screen = work, "", ""
        for path in [*folder.glob("*.[ch]"), *folder.glob("*.sh"), *folder.glob("*.py")]:
            (work / path.name).write_text(path.read_text())
            (work / path.name).chmod(0o666)  # the reader may be another user

    def type(self, command):
        script = f"set -e -o pipefail\n{self.exports}exec 2>&1\n{command}"
        finished = self.work.run("bash", "-c", script, check=False)
        assert finished.returncode == 0, f"{command}\n{finished.stdout}"
        self.exports += f"{command}\n" if command.startswith("export ") else ""
        self.screen += finished.stdout
        return finished.stdout

    def follow(self, text):
        """Returns the text with the output of this time."""

        def answer(match):
            command, shown = match.groups()
            output = self.type(command)
            if shown.endswith("\n...\n"):
                output = cut_like(shown, output)
            return f"$ {command}\n{output}"

        def follow_block(match):
            language, body = match.groups()
            if language == "diff":
                apply_diff(self.work, body)
            return (
                f"```console\n{COMMAND.sub(answer, body)}```" if language == "console" else match[0]
            )

        return BLOCK.sub(follow_block, text)


def time_of_other_jobs():
    """The CPU time that the machine has given to anything but this process and its children."""
    user, nice, system, _, _, *others = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + sum(others)) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def try_out(work, folder, passage, check):
    """Follows the passage, and checks the outcome. Only a disturbed run gets another try."""
    for tries_left in reversed(range(TRIES)):
        terminal, start, others = Terminal(work, folder), time.monotonic(), time_of_other_jobs()
        terminal.follow(passage.setup)
        fresh = terminal.follow(passage.text)
        load = (time_of_other_jobs() - others) / (time.monotonic() - start)
        leaves_orphans = "--end-hang" in passage.text  # whose time looks like another job's
        assert not IS_RECORDING or load < QUIET or leaves_orphans, "record on an idle machine"
        try:
            check(terminal, fresh if IS_RECORDING else passage.text)
            break
        except AssertionError:
            if not tries_left or load < QUIET:
                raise
    if IS_RECORDING:
        passage.page.write_text(passage.page.read_text().replace(passage.text, fresh))


def wording(text):
    return " ".join(re.sub(r"\d[\d.]*", "#", text).split())


@pytest.fixture
def reader(request, roofs):
    """The pages set the variables that they need. Only root can set a quota."""
    work = request.getfixturevalue("root_work" if "quota" in request.node.name else "work")
    del work.environment["OMP_NUM_THREADS"]
    work.environment |= {"XDG_CACHE_HOME": roofs, "POCL_CACHE_DIR": f"{roofs}/pocl"}
    return work


def with_needs(kind):
    marks = [needs_counting] if "eaves advise" in SECTIONS[kind].text else []
    return pytest.param(kind, marks=marks + [needs_quota] * (kind == "cpu_quota"))


@pytest.mark.parametrize("kind", [with_needs(kind) for kind in SECTIONS])
def test_a_finding_is_given_and_its_fix_removes_it(reader, kind):
    def findings_of(terminal, text, result):
        start = f"eaves report {result}.eaves findings"
        ((command, shown),) = (pair for pair in shown_in(text) if pair[0].startswith(start))
        return json.loads(terminal.type(f"{command} --format json")), wording(shown)

    def check(terminal, text):
        before, shown_before = findings_of(terminal, text, "before")
        after, shown_after = findings_of(terminal, text, "after")
        assert kind in kinds(before)
        assert kind not in kinds(after)
        assert (before["run"]["complete"], after["run"]["complete"]) == (kind != "hang", True)
        title = wording(before["findings"][kinds(before).index(kind)]["title"])
        assert title in shown_before
        assert shown_after and title not in shown_after

    try_out(reader, EXAMPLES / "findings", SECTIONS[kind], check)


@needs_counting
def test_the_tutorial(reader):
    def check(terminal, text):
        first, balanced, advised, final = (
            reader.report(result=f"{name}.eaves")
            for name in ["first", "balanced", "advised", "vectorized"]
        )
        assert "rank_imbalance" in kinds(first)
        assert wording(first["findings"][kinds(first).index("rank_imbalance")]["title"]) in wording(
            text
        )
        assert "rank_imbalance" not in kinds(balanced)
        verdicts = {(row["function"], row["verdict"]) for row in advised["advice"]}
        assert ("diffuse", "vectorize") in verdicts
        scalar, vector = (named(x["functions"], "diffuse")["self_s"] for x in [balanced, final])
        assert vector < 0.85 * scalar
        assert final["regions"][0]["elapsed_s"] < first["regions"][0]["elapsed_s"]
        answers = re.findall(r"^After 500 steps.*", terminal.screen, re.MULTILINE)
        assert answers == [answers[0]] * 4

    try_out(reader, EXAMPLES, Passage(TUTORIAL, TUTORIAL.read_text()), check)


def kinds_in_the_source():
    """Each `struct finding_kind` that has a name after its code."""
    source = "".join(path.read_text() for path in ROOT.glob("src/**/*.c"))
    definitions = "".join(re.findall(r"struct finding_kind [^;(]*=([^;]*);", source))
    return set(re.findall(r'\{\s*"(\w+)",\s*"', definitions))


@pytest.mark.untimed
def test_each_kind_has_a_section_and_is_in_the_index():
    assert set(SECTIONS) == kinds_in_the_source()
    for kind, section in SECTIONS.items():
        assert f"(findings/{section.page.name}#{kind})" in INDEX.read_text()


def lines_of(code):
    return "\n".join(line.strip() for line in code.strip().splitlines())


@pytest.mark.untimed
def test_a_section_quotes_the_program_that_it_runs():
    programs = set()
    for kind, section in SECTIONS.items():
        commands = " ".join(command for command, _ in shown_in(section.text))
        (name,) = set(re.findall(r"\w+\.(?:c|py)\b", commands))
        programs.add(EXAMPLES / "findings" / name)
        assert f"/examples/findings/{name})" in section.text, kind
        for code in blocks_of(section.text, "c") + blocks_of(section.text, "python"):
            assert lines_of(code) in lines_of((EXAMPLES / "findings" / name).read_text()), kind
    assert programs == {*EXAMPLES.glob("findings/*.c"), *EXAMPLES.glob("findings/*.py")}


@pytest.mark.untimed
def test_no_other_page_shows_a_session_that_nothing_runs():
    for page in {ROOT / "README.md", *ROOT.glob("docs/**/*.md")} - {TUTORIAL, *FAMILIES}:
        assert not blocks_of(page.read_text(), "console"), page

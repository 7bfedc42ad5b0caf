"""Past each limit comes a quick refusal or a counted loss, under a cap on memory and time."""

import os

import pytest
from harness import ROOT, caps_memory, named, one_line_error

pytestmark = [caps_memory, pytest.mark.untimed]


def capped(work, *command, megabytes=1000, **options):
    script = f'ulimit -v {megabytes * 1000} -t 20; exec "$@"'
    return work.run("bash", "-c", script, "bash", *command, **options)


def compiled(work, text):
    (work / "made.c").write_text(text)
    work.run("gcc", "-g", "made.c", "-o", "made")
    return "./made"


SPIN = "for (volatile int i = 0; i < 200000000; i++);"


@pytest.mark.parametrize("kind", ["distinct", "recursive"])
def test_a_deep_stack(work, kind):
    chain = "".join(f"void f{i + 1}(void) {{ f{i}(); }}\n" for i in range(1000))
    recursion = "void down(int left) { if (left) down(left - 1); else f0(); }\n"
    call = "f1000()" if kind == "distinct" else "down(100000)"
    text = f"void f0(void) {{ {SPIN} }}\n{chain}{recursion}int main(void) {{ {call}; }}"
    capped(work, "eaves", "run", compiled(work, text))
    report = work.report()
    assert report["functions"][0]["name"] == "f0"
    lost = named(report["top_down"], "[incomplete stack]")
    # The way down faults in megabytes of stack, and that time is deep too, but not f0's.
    deep = named(report["functions"], "f1" if kind == "distinct" else "down")
    assert lost["total_s"] == pytest.approx(deep["total_s"], rel=0.1)
    (check,) = (row for row in report["quality"] if row["check"] == "lost_stacks")
    assert (check["value"], check["passed"]) == (lost["total_share"], False)
    assert max(row["depth"] for row in report["top_down"]) <= 160


def test_a_name_of_a_million_bytes(work):
    name = "n" * 10**6
    text = f"void {name}(void) {{ {SPIN} }}\nint main(void) {{ {name}(); }}"
    summary = capped(work, "eaves", "run", compiled(work, text)).stderr
    assert len(summary) < 10000
    assert work.report("functions")["functions"][0]["name"] == name


def test_more_than_a_segment_holds(work, linked):
    """The cap makes it small: a segment takes a 64th of the address space at most."""
    finished = capped(work, "eaves", "run", linked("growth.c"), 1, 100000, 1, 1, megabytes=500)
    assert int(finished.stdout) > 0
    report = work.report()
    assert not report["run"]["complete"]
    assert any("ulimit -v" in text for text in report["warnings"])
    assert 1000 < len(report["regions"]) < 100000


def test_four_thousand_threads_at_once(work, linked):
    script = 'ulimit -s 256; exec eaves run "$@"'
    capped(work, "sh", "-c", script, "sh", linked("growth.c"), 4000, 1, 1, 1, megabytes=8000)
    report = work.report()
    assert (len(report["threads"]), report["run"]["complete"]) == (4001, True)
    assert named(report["regions"], "region 0")["calls"] == 4000


@pytest.mark.parametrize(
    ("command", "file", "status", "words"),
    [
        ("report huge.eaves", "huge.eaves", 1, "result"),
        ("compare huge.json huge.json", "huge.json", 1, "1 GiB"),
        ("check stored.eaves --rules huge.txt", "huge.txt", 2, "1 MiB"),
        ("run -g ./huge.txt true", "huge.txt", 2, "256"),
        ("advise --device ./huge.txt true", "huge.txt", 2, "huge.txt"),
    ],
)
def test_a_file_of_100_gigabytes(work, command, file, status, words):
    stored = max((ROOT / "tests/results").glob("*.eaves"))
    (work / "stored.eaves").write_bytes(stored.read_bytes())
    (work / file).touch()
    os.truncate(work / file, 100 << 30)
    finished = capped(work, "eaves", *command.split(), check=False, timeout=10)
    one_line_error(finished, status, words)

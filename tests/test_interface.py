"""The first promise: what a release offered, later ones offer too.

interface.txt has a line for each symbol, member, constant, flag, column and key. Lines are never
changed or removed. With EAVES_RECORD=1 this test adds those that are new.
"""

import json
import os
import re
import shutil
import subprocess

import pytest
from harness import ROOT

pytestmark = pytest.mark.untimed

RECORD = ROOT / "tests/interface.txt"
HEADERS = ["eaves.h", "dlb.h", "dlb_talp.h", "likwid.h", "TAU.h"]
PUBLIC = r"(?:eaves_|dlb_|Cpu|Gpu|Numa|HWThread|CacheLevel|Likwid_)\w*"


def output(*command, text=None):
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def symbols(prefix):
    for path in [prefix / "lib/libeaves.so", *(prefix / "lib/eaves/compat/lib").glob("*.so")]:
        for name in re.findall(r" [TWDBi] (\S+)", output("nm", "-D", "--defined-only", path)):
            if not name.startswith(("eaves_private", "eaves_talp_")):
                yield f"symbol {path.name} {name}"


def declarations(prefix):
    text = "".join(f"#include <{header}>\n" for header in HEADERS)
    clang = ["clang", f"-I{prefix}/include", f"-I{prefix}/lib/eaves/compat/include", "-xc", "-"]
    macros = output(*clang, "-E", "-dM", text=text)
    for name, value in re.findall(
        r"#define ((?:EAVES|DLB|LIKWID|TAU|NVMON|ROCMON)_\w*[A-Z])\b(.*)", macros
    ):
        is_constant = re.fullmatch(r" \(?-?\d+\)?", value) and "VERSION" not in name
        yield f"macro {name}{value if is_constant else ''}"
    structs = re.findall(rf"}} ({PUBLIC})[,;]", output(*clang, "-E", text=text))
    for struct in structs:
        layout = ["-fsyntax-only", "-Xclang", "-fdump-record-layouts"]
        dump = output(*clang, *layout, text=f"{text}int size = sizeof({struct});")
        own = dump.rpartition("*** Dumping")[2]
        for offset, member in re.findall(r"(\d+) \|   (\S.*)", own):
            yield f"member {struct} {offset} {member}"
    for name, value in re.findall(
        r"\b((?:EAVES|DLB)_\w+) = (-?\d+)", output(*clang, "-E", text=text)
    ):
        yield f"constant {name} {value}"


def flags(work):
    for verb in re.findall(r"^  (\w+) +[A-Z]", work.run("eaves", "--help").stdout, re.MULTILINE):
        for forms in re.findall(
            r"^  ((?:-\w, |    )--\S+(?: [A-Z][A-Z=]+\b| N\b)?)",
            work.run("eaves", verb, "--help").stdout,
            re.MULTILINE,
        ):
            yield f"flag {verb} {forms.strip()}"


def keys(name, value):
    for key, inner in value.items():
        yield f"key {name}.{key}"
        if key not in ("sources", "events"):
            first = inner[0] if isinstance(inner, list) and inner else inner
            yield from keys(f"{name}.{key}", first) if isinstance(first, dict) else ()


def reports(work):
    shutil.copy(ROOT / "tests/results/version-3-advice.eaves", work / "profile.eaves")
    views = work.run("eaves", "report", "--help").stdout.partition("Views")[2].partition("\n\n")[0]
    for view in set(re.findall(r"^  (\S+)", views, re.MULTILINE)) - {"summary"}:
        header = work.run("eaves", "report", "profile", view, "--format", "csv").stdout.split()[0]
        yield from (f"column {view} {place} {key}" for place, key in enumerate(header.split(",")))
    for name, value in work.report().items():
        yield from keys("report", {name: value if isinstance(value, dict) else None})
    for command in [["compare", "profile", "profile"], ["check", "profile", "run.elapsed_s > 0"]]:
        yield from keys(
            command[0], json.loads(work.run("eaves", *command, "--format", "json").stdout)
        )


def test_nothing_is_lost_and_all_is_recorded(work, prefix):
    found = {*symbols(prefix), *declarations(prefix), *flags(work), *reports(work)}
    recorded = set(RECORD.read_text().splitlines())
    assert sorted(recorded - found) == []
    if os.environ.get("EAVES_RECORD"):
        RECORD.write_text("".join(f"{line}\n" for line in sorted(found)))
    else:
        assert sorted(found - recorded) == [], "record them with EAVES_RECORD=1"

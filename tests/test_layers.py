"""scripts/check-layers, with the real layers.txt, on a tiny tree that breaks one rule at a time."""

import json
import shutil
import subprocess

import pytest
from harness import ROOT

pytestmark = pytest.mark.untimed

SOUND = {
    "common/base/text.h": [],
    "common/base/pages.h": [],
    "model/table.h": [],
    "inside/runtime/thread.h": ["base/pages.h"],
    "inside/runtime/process_life.h": [],
    "inside/runtime/process_life.c": ["runtime/thread_life.h"],
    "inside/runtime/thread_life.h": ["runtime/process_life.h"],
    "outside/merge/fold.h": ["base/text.h", "model/table.h"],
    "sources/old/records.h": [],
    "sources/new/records.h": [],
    "sources/new/views.h": [],
    "sources/new/fold.c": ["merge/fold.h", "sources/new/records.h"],
    "sources/new/probe/probe.c": ["runtime/thread.h", "sources/new/records.h"],
    "passes/waits/waits.h": ["sources/new/views.h", "sources/old/records.h"],
}
TARGETS = {"sources/new/fold.c": "tool", "sources/new/probe/probe.c": "runtime_core"}


def check(folder, includes=None, targets=None, libraries=()):
    source, runtime = folder / "src", folder / "lib/eaves/libeaves-runtime.so"
    for name, headers in (SOUND | (includes or {})).items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text("".join(f'#include "{header}"\n' for header in headers))
    shutil.copy(ROOT / "src/layers.txt", source)
    commands = [
        {"file": str(source / name), "command": f"cc -o src/CMakeFiles/{target}.dir/x.o"}
        for name, target in (TARGETS | (targets or {})).items()
    ]
    (folder / "compile_commands.json").write_text(json.dumps(commands))
    runtime.parent.mkdir(parents=True)
    link = ["gcc", "-shared", "-xc", "/dev/null", "-o", runtime, "-Wl,--no-as-needed", *libraries]
    subprocess.run(link, check=True)
    command = [ROOT / "scripts/check-layers", folder, source]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert finished.returncode == (1 if finished.stderr else 0)
    return finished.stderr


def test_a_new_source_needs_no_line(tmp_path):
    assert check(tmp_path) == ""


@pytest.mark.parametrize(
    ("file", "header", "fault"),
    [
        ("common/base/text.h", "model/table.h", "model is not below common/base"),
        ("sources/new/fold.c", "sources/old/records.h", "sources/old is not below sources/new"),
        ("inside/runtime/x.c", "sources/old/records.h", "sources/old is not below inside/runtime"),
        ("outside/merge/x.c", "passes/waits/waits.h", "passes/waits is not below outside/merge"),
        ("sources/new/fold.c", "runtime/thread.h", "only for inside the program"),
        ("outside/unknown/x.c", "base/text.h", "outside/unknown/x.c: is in no layer"),
        ("inside/runtime/thread_life.h", "base/pages.h", "thread_life no longer includes"),
        ("sources/new/records.h", "sources/new/views.h", "gets sources/new/views.h from"),
        ("sources/new/probe/probe.c", "merge/fold.h", "gets outside/merge/fold.h from"),
        ("common/base/pages.h", "base/text.h", "no heap or stdio, but gets common/base/text.h"),
    ],
)
def test_a_wrong_include(tmp_path, file, header, fault):
    assert fault in check(tmp_path, {file: [header]})


def test_a_cycle_through_a_header_and_its_c_file(tmp_path):
    includes = {"common/base/text.c": ["base/pages.h"], "common/base/pages.c": ["base/text.h"]}
    assert "a cycle: common/base/" in check(tmp_path, includes)


def test_outer_code_in_a_new_library(tmp_path):
    faults = check(tmp_path, targets={"sources/new/fold.c": "stand-in"})
    assert "stand-in: runs inside the program, but gets sources/new/fold.c" in faults


def test_a_runtime_that_links_more_than_libc(tmp_path):
    assert "links libm.so.6" in check(tmp_path, libraries=["-lm"])

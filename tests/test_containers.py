"""Programs in containers: in bare namespaces, and under the real Apptainer."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import EMULATION, caps_memory, loop_at, named, needs_counting
from images import (
    APPTAINER,
    PROGRAM,
    apptainer_exec,
    copy_libraries,
    entering,
    make_image,
    needs_apptainer,
    sysroot,
)

pytestmark = [
    caps_memory,
    pytest.mark.untimed,
    pytest.mark.skipif(platform.machine() != "x86_64" or bool(EMULATION), reason="x86-64 images"),
]


@pytest.fixture
def image(work):
    return lambda libc: make_image(work / "image", libc)


def assert_named(report):
    assert report["run"]["complete"], report["warnings"]
    for name in ("in_thread", "in_child"):
        row = named(report["functions"], name)
        assert (row["module"], Path(row["file"]).name) == (PROGRAM, "contained.c")
        assert row["total_s"] == pytest.approx(0.08, abs=0.03)
    assert {row["fate"] for row in report["ranks"]} <= {"exited", "exec"}


@pytest.mark.parametrize("libc", ["2.17", "2.28", "host"])
def test_an_image_with_its_own_glibc_and_paths(work, image, libc):
    finished, report = work.profile(*entering(image(libc)), PROGRAM)
    own = os.confstr("CS_GNU_LIBC_VERSION")
    assert finished.stdout == (own if libc == "host" else f"glibc {libc}") + "\n"
    assert finished.stderr.startswith("eaves: ")
    assert_named(report)


def test_a_program_of_musl_starts_and_the_report_says_that_it_was_not_seen(work, image):
    finished, report = work.profile(*entering(image("musl")), PROGRAM)
    assert finished.stdout == "another libc\n"
    assert finished.stderr.startswith("eaves: ")
    assert not report["run"]["complete"]
    assert "unseen_processes" in report["warning_codes"]


def test_an_image_without_the_shared_memory(work, image):
    finished, report = work.profile("unshare", "-r", "chroot", image("2.28"), PROGRAM)
    assert finished.stdout == "glibc 2.28\n"
    assert finished.stderr.startswith("eaves: ")
    assert not report["run"]["complete"]
    assert any("A container could not reach eaves" in text for text in report["warnings"])


def test_the_image_is_gone_before_the_merge(work, image):
    folder = image("2.28")
    work.run("cp", "-r", folder, "own")
    script = '"$@" && rm -r own'
    _, report = work.profile("sh", "-c", script, "sh", *entering(work / "own"), PROGRAM)
    assert_named(report)


def test_eaves_inside_the_image(work, image):
    folder = image("host")
    shutil.copytree(work.prefix / "lib", folder / "opt/eaves/lib", symlinks=True)
    shutil.copytree(work.prefix / "bin", folder / "opt/eaves/bin")
    shutil.copytree(work.prefix / "share/eaves", folder / "opt/eaves/share/eaves")
    copy_libraries(folder, work.eaves)
    (folder / "tmp").chmod(0o777)
    work.run(*entering(folder), "/opt/eaves/bin/eaves", "run", "-o", "/tmp/inside", PROGRAM)
    assert_named(work.report(result=folder / "tmp/inside.eaves"))


@needs_counting
def test_counting_in_an_image_without_zydis(work, image, build):
    folder = image("host")
    program = build("kernels.c", "gcc", "-w", "-lm")
    shutil.copy(program, folder / "opt/app")
    copy_libraries(folder, program)
    report = work.count(*entering(folder), "/opt/app/kernels", 16, 1)
    assert loop_at(report, "kernels.c", "triad")["flops"] == 2 * 16


def symbols(*options):
    listing = subprocess.run(["nm", "-D", *options], capture_output=True, text=True, check=True)
    return re.findall(r"^(\w*) +([A-Za-z]) (\w+)@*(\S*)$", listing.stdout, re.MULTILINE)


def test_the_runtime_needs_nothing_that_glibc_2_17_lacks(prefix):
    names = ["libc.so.6", "libdl.so.2", "libpthread.so.0", "ld-linux-x86-64.so.2"]
    old = symbols("--defined-only", *(sysroot("2.17") / "lib64" / name for name in names))
    imports = symbols("--undefined-only", *prefix.glob("lib/eaves/libeaves-runtime*.so"))
    needed = {name for _, kind, name, _ in imports if kind == "U"}
    assert len(needed) > 50
    assert needed - {name for _, _, name, _ in old} == set()
    assert {version for *_, version in imports} == {""}


def test_no_import_has_an_oldest_version_that_behaves_otherwise(prefix):
    """A name without a version gets the base version, if it has one. That memcpy is memmove."""
    needed = {row[2] for row in symbols("-u", prefix / "lib/eaves/libeaves-runtime.so")}
    libc = [row for row in symbols("/lib/x86_64-linux-gnu/libc.so.6") if row[2] in needed]
    base = {name: address for address, _, name, version in libc if version == "GLIBC_2.2.5"}
    assert {name for address, _, name, _ in libc if base.get(name, address) != address} == {
        "memcpy"
    }


@needs_apptainer
@pytest.mark.parametrize("options", [[], ["--pid"]], ids=["plain", "pid"])
def test_apptainer(work, image, options):
    finished, report = work.profile(*apptainer_exec(image("2.17"), *options), PROGRAM)
    assert finished.stdout == "glibc 2.17\n"
    assert finished.stderr.startswith("eaves: ")
    assert_named(report)


@needs_apptainer
@pytest.mark.parametrize("option", ["--cleanenv", "--contain", "-C"])
def test_a_container_that_shuts_eaves_out_runs_as_ever(work, image, option):
    finished, report = work.profile(*apptainer_exec(image("2.28"), option), PROGRAM)
    assert finished.stdout == "glibc 2.28\n"
    assert finished.stderr.startswith("eaves: ")
    assert not report["run"]["complete"]


@needs_apptainer
def test_apptainer_s_own_exit_is_no_crash(work):
    assert work.profile(APPTAINER, "--version")[1]["run"]["complete"]

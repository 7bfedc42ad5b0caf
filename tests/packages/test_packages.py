"""Each package of `make dist`, and a clone, installed as a user would, with the checkout gone."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, ROOT, mpirun, named, needs_root

pytestmark = needs_root

BUILD = Path(os.environ["EAVES_BUILD"])
DIST = BUILD / "dist"
BUILD_AND_INSTALL = """cmake -S "$1" -B made && cmake --build made -j 3 &&
                       cmake --install made --prefix "$PWD/my tools" && rm -r made "$1" """


@pytest.fixture(scope="session")
def prefix(public):
    return public / "no eaves"


@pytest.fixture
def job(build):
    return [*mpirun("openmpi", 2), build("bindings.c", "mpicc.openmpi")]


def package(pattern):
    (path,) = DIST.glob(pattern)
    return path


def assert_profiles(work, eaves, job, preparation="true"):
    script = f"""{preparation} >&2 && mount -t tmpfs none '{ROOT}' && eaves=$1 && shift &&
        "$eaves" run --count -- "$@" >&2 && "$eaves" report profile --format json"""
    report = json.loads(work.run("unshare", "-m", "sh", "-c", script, "sh", eaves, *job).stdout)
    assert named(report["mpi"], "MPI_Alltoallv")["bytes"] == 128
    assert named(report["functions"], "main")["instructions"] > 0


def test_the_source_tarball_builds_offline(root_work, job):
    root_work.run("tar", "xf", package("eaves-*[0-9].[0-9].tar.gz"))
    (source,) = root_work.folder.glob("eaves-*")
    root_work.run("unshare", "--net", "sh", "-c", BUILD_AND_INSTALL, "sh", source, timeout=600)
    assert_profiles(root_work, root_work / "my tools/bin/eaves", job)


def test_a_clone(root_work, job):
    root_work.run("git", "-c", "safe.directory=*", "clone", ROOT.as_uri(), "a clone")
    root_work.run("sh", "-c", BUILD_AND_INSTALL, "sh", "a clone", timeout=600)
    assert_profiles(root_work, root_work / "my tools/bin/eaves", job)


def unpack_binaries(work, folder):
    folder.mkdir()
    work.run("tar", "xf", package("eaves-*-linux-*.tar.gz"), "--strip-components=1", "-C", folder)
    return folder / "bin/eaves"


def test_the_binary_tarball(root_work, job):
    assert_profiles(root_work, unpack_binaries(root_work, root_work / "my tools"), job)


def test_the_binary_tarball_with_nothing_but_glibc_2_28(root_work):
    work, (compiler,) = root_work, BUILD.glob("dist-tools/bin/*-conda-linux-gnu-g++")
    (sysroot,) = BUILD.glob("dist-tools/*/sysroot")
    root = work / "root"
    shutil.copytree(sysroot / "lib64", root / "lib64", symlinks=True)
    for library in ("libstdc++.so.6", "libgcc_s.so.1"):
        shutil.copy(BUILD / "dist-tools/lib" / library, root / "lib64")
    unpack_binaries(work, root / "eaves")
    work.run(
        compiler, "-O2", "-g", "-pthread", PROGRAMS / "mixture.cpp", "-ldl", "-o", root / "app"
    )
    work.run(compiler, "-xc", "-shared", "-fPIC", PROGRAMS / "plugin.c", "-o", root / "plugin.so")

    def inside(*command):
        script = """cd root && mkdir -p proc dev sys tmp && for d in proc dev sys; do
                    mount --rbind /$d $d; done && exec chroot . "$@" """
        return work.run("unshare", "-m", "sh", "-c", script, "sh", *command).stdout

    assert "version 2.28" in inside("/lib64/libc.so.6")
    for seed, option in enumerate(["--quiet", "--count"] * 5):
        command = ["/app", seed, "/plugin.so"]
        assert inside("/eaves/bin/eaves", "run", option, *command) == inside(*command)
        report = json.loads(inside("/eaves/bin/eaves", "report", "profile", "--format", "json"))
        assert report["run"]["complete"]
        assert any(row["name"].startswith("mix") for row in report["top_down"])


def test_the_debian_package(root_work, job):
    """dpkg installs it for real, on layers that only this test sees."""
    layers = """mkdir layers && mount -t tmpfs none layers && for d in usr etc var; do
        mkdir layers/$d layers/$d.work && mount -t overlay none /$d \
            -o lowerdir=/$d,upperdir=$PWD/layers/$d,workdir=$PWD/layers/$d.work || exit; done"""
    assert_profiles(root_work, "eaves", job, f"{layers} && dpkg -i '{package('*.deb')}'")


def test_the_wheel(root_work):
    work = root_work
    eaves = unpack_binaries(work, work / "tools")
    work.run("/usr/bin/python3", "-m", "venv", "my python")
    work.run(work / "my python/bin/python", "-m", "pip", "install", "--no-index", package("*.whl"))
    script = "import eaves\nwith eaves.region('step'): pass"
    work.run(eaves, "run", work / "my python/bin/python", "-c", script)
    report = json.loads(work.run(eaves, "report", "profile", "--format", "json").stdout)
    assert named(report["regions"], "step")["calls"] == 1

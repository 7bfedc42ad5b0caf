"""Folders that serve as containers' images. Nothing in them is at the path that it has outside."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAMS, ROOT

BUILD = Path(os.environ.get("EAVES_BUILD", ROOT / "build")).resolve()
APPTAINER = BUILD / "apptainer/bin/apptainer"
PROGRAM = "/opt/app/contained"

needs_apptainer = pytest.mark.skipif(not APPTAINER.exists(), reason="no Apptainer")

# Enters the image as another user id, with only the kernel's own folders.
ENTER = """for folder in dev proc sys; do mount --rbind /$folder "$0/$folder"; done
           exec chroot "$0" "$@" """


def copy_into(image, path):
    copy = image / Path(path).relative_to("/")
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(path, copy)


def copy_libraries(image, program):
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    for path in re.findall(r"(/\S+) \(0x", listing):
        copy_into(image, path)


def sysroot(version):
    root = next((BUILD / f"sysroot-{version}").glob("*/sysroot"), None)
    return root or pytest.skip(f"no glibc {version}")


def old_glibc(image, version):
    """Returns the compiler's words."""
    root = sysroot(version)
    (image / "lib64").mkdir()
    for name in ("ld-linux-x86-64.so.2", "libc.so.6", "libdl.so.2", "libpthread.so.0", "libm.so.6"):
        shutil.copy(root / "lib64" / name, image / "lib64")
    return ["gcc", f"--sysroot={root}", f"-B{root}/usr/lib64", f"-L{root}/lib64"]


def make_image(image, libc):
    """`libc` is a version of glibc, "musl", or "host" for only what ldd lists."""
    for folder in ("bin", "dev", "etc", "opt/app", "proc", "sys", "tmp", "var/tmp"):
        (image / folder).mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), image / "bin/sh")
    compiler = {"host": ["gcc"], "musl": ["musl-gcc"]}.get(libc) or old_glibc(image, libc)
    program = image / PROGRAM[1:]
    options = ["-O2", "-g", "-D_GNU_SOURCE", "-pthread", "-o", program]
    subprocess.run([*compiler, PROGRAMS / "contained.c", *options], check=True)
    if libc == "host":
        copy_libraries(image, program)
    if libc == "musl":
        copy_into(image, "/lib/ld-musl-x86_64.so.1")
    return image


def entering(image):
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", ENTER, image]


def apptainer_exec(image, *options):
    """Without the host's /tmp, where the tests install eaves."""
    return [
        APPTAINER,
        "--silent",
        "exec",
        "--no-mount",
        "tmp,home,cwd",
        "--cwd",
        "/",
        *options,
        image,
    ]

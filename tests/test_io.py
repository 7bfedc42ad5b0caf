"""Requests and bytes by file, against strace and against what the program did."""

import re
from collections import Counter

import pytest
from harness import MPIS, mpirun, named
from pytest import approx

pytestmark = pytest.mark.untimed

FIO = ["fio", "--name=job", "--filename=data.bin", "--size=4m", "--bs=4k", "--rw=randrw"]
H5PY = """import h5py, numpy
with h5py.File("data.bin", "w") as file:
    for step in range(50):
        file.create_dataset(f"step{step}", data=numpy.arange(1000.0 * step + 1), chunks=True)
with h5py.File("data.bin") as file:
    print(sum(file[name][:].sum() for name in file))"""
COMMANDS = {
    "dd": ["dd", "if=/dev/zero", "of=data.bin", "bs=1000", "count=3000"],
    "fio": [*FIO, "--ioengine=psync"],
    "fio with vectors and threads": [*FIO, "--ioengine=pvsync", "--thread"],
    "h5py": ["/usr/bin/python3", "-c", H5PY],
    "stdio": ["sh", "-c", "seq 100000 | sort -o data.bin && sed -n 1p data.bin"],
}
REQUEST = re.compile(r"^p?(read|write)\w*\(\d+<[^>]*/data\.bin>.* = (\d+)$", re.MULTILINE)


@pytest.mark.parametrize("name", COMMANDS)
def test_requests_and_bytes_equal_straces(work, name):
    work.run("strace", "-ff", "-y", "-s0", "-o", "trace", *COMMANDS[name])
    traced = Counter()
    for path in work.folder.glob("trace.*"):
        for operation, size in REQUEST.findall(path.read_text()):
            traced[f"{operation}s"] += 1
            traced["bytes_read" if operation == "read" else "bytes_written"] += int(size)
    (work / "data.bin").unlink()
    _, report = work.profile(*COMMANDS[name])
    row = named(report["files"], str(work / "data.bin"))
    assert traced["writes"] > 100
    assert (
        +Counter({x: row[x] for x in ["reads", "writes", "bytes_read", "bytes_written"]}) == traced
    )


def test_a_descriptor_that_is_used_again_names_its_new_file(work, build):
    _, report = work.profile(build("files.c"), "reuse")
    rows = {row["name"].removeprefix(f"{work.folder}/"): row for row in report["files"]}
    written = {name: row["bytes_written"] for name, row in rows.items() if row["writes"]}
    assert written == {"first": 1, "second": 2, "folder/third": 3, "folder/fourth": 4}
    assert (rows["folder/third"]["syncs"], rows["folder/missing"]["stats"]) == (1, 1)


def test_many_files_go_by_their_pattern(work, build):
    _, report = work.profile(build("files.c"), "many")
    assert len(report["files"]) < 100
    assert named(report["files"], str(work / "out_####.h5"))["opens"] == 3000 - 64
    assert sum(row["bytes_written"] for row in report["files"]) == 30000
    assert report["run"]["complete"]


@pytest.mark.parametrize("mpi", MPIS)
def test_mpi_io_is_file_io_at_the_users_call(work, build, mpi):
    program = build("files.c", f"mpicc.{mpi}", "-DWITH_MPI")
    finished, report = work.profile(*mpirun(mpi, 2), program)
    rows = [row for row in report["io"] if row["path"] == str(work / "shared.bin")]
    assert {row["function"] for row in rows} == {"checkpoint"}
    assert sum(row["writes"] for row in rows) == 40
    assert sum(row["bytes_written"] for row in rows) == 40 << 20
    own = sum(map(float, finished.stdout.split()))
    assert report["regions"][0]["time"]["io_s"] == approx(own, rel=0.05, abs=0.02)


def test_timing_a_call_does_not_enter_the_programs_own_mmap(work, build):
    _, report = work.profile(build("hooked_mmap.c", "gcc", "-rdynamic"))
    assert named(report["files"], "/dev/null")["opens"] == 1


@pytest.mark.parametrize("binding", ["-Wl,-z,lazy", "-Wl,-z,now"])
def test_a_librarys_own_select_is_not_taken_for_libcs(work, build, binding):
    library = build("namesakes.c", "gcc", "-fno-builtin", "-DLIBRARY", "-shared", "-fPIC", binding)
    program = build("namesakes.c", "gcc", library, binding)
    assert work.profile(program)[0].stdout == work.run(program).stdout == "8 3\n"


@pytest.mark.parametrize(
    ("case", "flags"), [("jumps", []), ("raw_fork", []), ("two_threads", ["-fsanitize=thread"])]
)
def test_calls_are_still_timed_after(work, build, case, flags):
    program = build("interrupted.c", "gcc", *flags)
    _, report = work.profile("setarch", "-R", program, case)
    assert named(report["files"], str(work / "after"))["writes"] == 1

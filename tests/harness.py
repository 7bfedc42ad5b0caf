"""Building test programs, and running them under eaves as a user would."""

import json
import os
import platform
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROGRAMS = ROOT / "tests/programs"
INPUTS = ROOT / "tests/inputs"
MPIS = ["openmpi", "mpich"]
NOBODY = 65534

IS_SOAK = "EAVES_SOAK" in os.environ
# `make test-stacks` names a folder whose compilers and launchers come before Debian's.
STACK = os.environ.get("EAVES_STACK")
EMULATION = {name: value for name, value in os.environ.items() if name == "QEMU_LD_PREFIX"}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, for namespaces")
needs_counting = pytest.mark.skipif(
    platform.machine() != "x86_64" or bool(EMULATION), reason="counting needs x86-64"
)
needs_quota = pytest.mark.skipif(
    not os.access("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", os.W_OK), reason="needs a cgroup to write"
)
caps_memory = pytest.mark.skipif("EAVES_SANITIZED" in os.environ, reason="ASan owns the memory")
loads_cupti = pytest.mark.skipif("EAVES_SANITIZED" in os.environ, reason="ASan refuses its dlopen")
CPU_FLAGS = set(Path("/proc/cpuinfo").read_text().split())


def needs_event(work, build, name):
    """Not by eaves's own word, or a fault in it would skip these tests."""
    if work.run(build("offers_event.c"), name, check=False).returncode:
        pytest.skip(f"this kernel does not offer {name}")


def mpirun(mpi, ranks, *options):
    """The launcher's words, with ranks unpinned so that their threads can spread."""
    own = ["--oversubscribe", "--bind-to", "none"] if mpi == "openmpi" else []
    return [f"mpirun.{mpi}", *own, *options, "-n", ranks]


def line_of(source, marker):
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (i + 1 for i, line in enumerate(lines) if line.rstrip(" */").endswith(marker))
    return number


def loop_at(report, source, marker):
    """Where gfortran leaves no code of a do statement, the loop has its body's first line."""
    line = line_of(source, marker)
    lines = [line, line + 1] if source.endswith(".F90") else [line]
    loops = [x for x in report["loops"] if x["line"] in lines and x["file"].endswith(source)]
    return min(loops, key=lambda x: (x["line"], -(x["total_s"] or 0)))


def named(rows, name):
    (row,) = (row for row in rows if row["name"] == name)
    return row


def total(rows, key, name):
    return sum(row[key] for row in rows if row["name"] == name)


def path_to(report, name):
    """The callers of a function's heaviest node, from the outermost."""
    rows = report["top_down"]
    row = max((row for row in rows if row["name"] == name), key=lambda row: row["total_s"])
    names = []
    while row:
        names.insert(0, row["name"])
        row = None if row["parent"] is None else rows[row["parent"]]
    return names


def near(seconds):
    """Three standard errors of its samples, and one at each end."""
    return pytest.approx(seconds, abs=3 * (0.004 * seconds) ** 0.5 + 0.008)


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


def losses(report):
    """The warnings, but for that of a noisy machine."""
    return [warning for warning in report["warnings"] if "may have disturbed" not in warning]


def undisturbed(profile, share):
    """Calls `profile`, which returns a pair that ends in a report. A worker that another job keeps
    from its core is truly behind, so a run that lost that share of its time so is repeated."""
    for _ in range(3):
        outcome, report = profile()
        spent = report["regions"][0]["time"]
        if spent["no_core_s"] < share * spent["total_s"]:
            break
    return outcome, report


def wait_until(condition, seconds=30, pause=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)


def processes_with(word):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if os.fsencode(word) in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
        except OSError:
            continue
    return found


def one_line_error(finished, status, *words):
    assert finished.returncode == status
    assert len(finished.stderr.splitlines()) == 1, finished.stderr
    for word in words:
        assert word in finished.stderr


def reject_constant(name):
    raise AssertionError(f"{name} in JSON")


class Workspace:
    """An empty folder and a clean environment, for one user."""

    def __init__(self, folder, prefix, user):
        self.folder, self.prefix, self.user = folder, prefix, user
        self.eaves = prefix / "bin/eaves"
        self.started = []
        self.environment = {
            "PATH": f"{prefix}/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "OMPI_ALLOW_RUN_AS_ROOT": "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            # Open MPI leaves its own segments behind when mpirun is killed.
            "OMPI_MCA_btl_vader_backing_directory": str(folder),
            # Else each rank loads PoCL, which writes in HOME and hangs a rank that crashes.
            "OCL_ICD_VENDORS": "/nonexistent",
            "OMP_NUM_THREADS": "2",
            "OPENBLAS_NUM_THREADS": "1",
        } | EMULATION
        if STACK:
            self.environment["PATH"] = f"{STACK}:{self.environment['PATH']}"

    def __truediv__(self, name):
        return self.folder / name

    def start(self, *command, **environment):
        process = subprocess.Popen(
            [word if isinstance(word, bytes) else str(word) for word in command],
            cwd=self.folder,
            env=self.environment | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="backslashreplace",
            start_new_session=True,
            **({"user": self.user, "group": self.user, "extra_groups": []} if self.user else {}),
        )
        self.started.append(process)
        return process

    def finish(self, process, stdin="", timeout=120):
        output, errors = process.communicate(stdin, timeout)
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def run(self, *command, stdin="", check=True, timeout=120, **environment):
        finished = self.finish(self.start(*command, **environment), stdin, timeout)
        assert not check or finished.returncode == 0, finished.stderr
        return finished

    def report(self, *options, result="profile.eaves"):
        text = self.run("eaves", "report", result, "--format", "json", *options).stdout
        return json.loads(text, parse_constant=reject_constant)

    def profile(self, *command, **options):
        """Returns what the command did, and the whole report."""
        finished = self.run("eaves", "run", "--", *command, **options)
        return finished, self.report()

    def count(self, *command, **options):
        """Returns the report of a counted run. Options of eaves may come first."""
        self.run("eaves", "run", "--count", *command, **options)
        return self.report()

    def shared_memory(self):
        """The folders that this workspace's runs have in /dev/shm."""
        ours = []
        for board in Path("/dev/shm").glob("eaves-*/board"):
            try:
                if bytes(self.folder) in board.read_bytes():
                    ours.append(board.parent)
            except OSError:
                continue
        return ours

    def close(self):
        for process in self.started:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()

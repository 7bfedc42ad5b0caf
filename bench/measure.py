"""Paired measurements that hold up on a noisy machine."""

import contextlib
import ctypes
import math
import os
import random
import select
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

SLICE_SECONDS = 0.05
FEWEST_SAMPLES = 6  # that give a 95% interval
PR_SET_CHILD_SUBREAPER = 36
INPUTS = {"argon.lmp", "topol.tpr", "stencil.py", "hpccinf.txt"}  # and the programs


@dataclass
class Estimate:
    """A median, with its 95% confidence interval, and the least value."""

    value: float
    low: float
    high: float
    best: float
    count: int


def estimate(samples: Sequence[float]) -> Estimate:
    """The interval comes from order statistics, so it assumes no distribution."""
    ordered, count = sorted(samples), len(samples)
    outside, tail = 0, 1 + count
    while tail <= 2**count // 40:
        outside += 1
        tail += math.comb(count, outside + 1)
    middle = statistics.median(ordered)
    return Estimate(middle, ordered[outside], ordered[-1 - outside], ordered[0], count)


def decide(
    sample: Callable[[], float], target: float | None, least: int, seconds: float
) -> Estimate:
    """Samples until the interval lies on one side of the target, or the time is used up.

    It looks only when the samples have doubled, since each look is a chance to be wrong.
    """
    began = time.monotonic()
    samples: list[float] = []
    while True:
        samples.append(sample())
        by_next = (time.monotonic() - began) * (1 + 1 / len(samples))
        if len(samples) >= FEWEST_SAMPLES and by_next > seconds:
            return estimate(samples)
        if len(samples) == least:
            found = estimate(samples)
            if target is None or not found.low <= target < found.high:
                return found
            least *= 2


def output_of(command: Sequence[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def children_of(pid: int) -> list[int]:
    lists = []
    with contextlib.suppress(OSError):
        lists += [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    return [int(word) for word in " ".join(lists).split()]


def families_of(pids: list[int]) -> list[int]:
    return [member for pid in pids for member in [pid, *families_of(children_of(pid))]]


class SlicedJob:
    """A command that runs only when it is given a slice of time, and so does its collector.

    It has a folder of its own, with links to the inputs, where its output stays if it fails.
    """

    def __init__(self, front: Sequence[str], command: Sequence[str], inputs: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="job-", dir=inputs))
        for path in filter(Path.is_file, inputs.iterdir()):
            if path.name in INPUTS or os.access(path, os.X_OK):
                (self.folder / path.name).symlink_to(path)
        # The echo marks the command's own end, before eaves writes its summary.
        script = 'kill -STOP $$; "$@" 2>summary; exit', 'echo $$ >pid; "$@" >output 2>&1; echo $?'
        self.process = subprocess.Popen(
            ["sh", "-c", script[0], "sh", *front, "sh", "-c", script[1], "sh", *command],
            cwd=self.folder,
            env=os.environ | {"TMPDIR": str(self.folder)},  # Open MPI's session folder
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1),
        )
        os.waitpid(self.process.pid, os.WUNTRACED)
        self.members: list[int] = []
        self.seconds = 0.0
        self.afterwards = 0.0  # from the command's end to that of `front`
        self.has_ended = False

    def send(self, number: int) -> None:
        for pid in self.members:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def run_slice(self) -> None:
        assert self.process.stdout
        began = time.monotonic()
        if not self.seconds:
            self.process.send_signal(signal.SIGCONT)
        self.send(signal.SIGCONT)
        self.has_ended = bool(select.select([self.process.stdout], [], [], SLICE_SECONDS)[0])
        if not self.has_ended:
            self.send(signal.SIGSTOP)
        self.seconds += time.monotonic() - began
        if self.has_ended:
            self.finish()
        elif (members := self.workers()) != self.members:
            self.members = members
            self.send(signal.SIGSTOP)

    def workers(self) -> list[int]:
        """The command and the collector. Signals to those that only wait would add to the cost."""
        try:
            shell = int((self.folder / "pid").read_text())
        except (FileNotFoundError, ValueError):
            return []
        return families_of(children_of(shell) + children_of(self.process.pid)[1:])

    def finish(self) -> None:
        began = time.monotonic()
        status = self.process.communicate()[0]
        self.afterwards = time.monotonic() - began
        if status != b"0\n" or self.process.returncode:
            raise RuntimeError(f"{self.process.args!r} failed; its output is in {self.folder}")
        shutil.rmtree(self.folder)


def take_turns(jobs: Sequence[SlicedJob]) -> None:
    """All meet the same noise. Chance decides which goes first."""
    jobs = random.sample(jobs, len(jobs))
    while running := [job for job in jobs if not job.has_ended]:
        for job in running:
            job.run_slice()

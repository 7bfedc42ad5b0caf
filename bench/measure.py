"""Paired measurements that hold up on a noisy machine."""

import contextlib
import math
import os
import select
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SLICE_SECONDS = 0.05


@dataclass
class Estimate:
    """A median, with its 95% confidence interval, and the least value."""

    value: float
    low: float
    high: float
    best: float


def estimate(samples: Sequence[float]) -> Estimate:
    """The interval comes from order statistics, so it assumes no distribution."""
    ordered, count = sorted(samples), len(samples)
    outside = 0
    while sum(math.comb(count, k) for k in range(outside + 2)) <= 2**count // 40:
        outside += 1
    return Estimate(statistics.median(ordered), ordered[outside], ordered[-1 - outside], ordered[0])


def output_of(command: Sequence[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


class SlicedJob:
    """A command that runs only when it is given a slice of time."""

    def __init__(self, front: Sequence[str], command: Sequence[str], folder: Path) -> None:
        # The echo marks the command's own end, before eaves writes its summary.
        script = 'kill -STOP $$; exec "$@"', '"$@" >/dev/null 2>&1; echo $?'
        words = ["sh", "-c", script[0], "sh", *front, "sh", "-c", script[1], "sh", *command]
        # Two Open MPI jobs that start at once would race for one session folder.
        environment = os.environ | {"TMPDIR": tempfile.mkdtemp(dir=folder)}
        self.process = subprocess.Popen(
            words, cwd=folder, env=environment, stdout=subprocess.PIPE, start_new_session=True
        )
        os.waitpid(self.process.pid, os.WUNTRACED)
        self.members = [self.process.pid]
        self.seconds = 0.0
        self.afterwards = 0.0  # from the command's end to that of `front`
        self.has_ended = False

    def send(self, number: int) -> None:
        for pid in self.members:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def find_members(self) -> None:
        self.members = []
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            with contextlib.suppress(ProcessLookupError):
                if os.getsid(pid) == self.process.pid:
                    self.members.append(pid)

    def run_slice(self) -> None:
        assert self.process.stdout
        began = time.monotonic()
        self.send(signal.SIGCONT)
        self.has_ended = bool(select.select([self.process.stdout], [], [], SLICE_SECONDS)[0])
        if not self.has_ended:
            self.find_members()
            self.send(signal.SIGSTOP)
        ended = time.monotonic()
        self.seconds += ended - began
        if self.has_ended and self.process.communicate()[0] != b"0\n":
            raise RuntimeError(f"{self.process.args!r} failed")
        self.afterwards = time.monotonic() - ended


def take_turns(jobs: Sequence[SlicedJob]) -> None:
    while running := [job for job in jobs if not job.has_ended]:
        for job in running:
            job.run_slice()


def sliced_slowdown(
    front: Sequence[str], command: Sequence[str], folder: Path, flip: bool
) -> float:
    """Percent by which `front` slows a command down.

    The two runs take turns on the machine, 50 ms at a time, so both meet the same noise.
    """
    plain, profiled = SlicedJob([], command, folder), SlicedJob(front, command, folder)
    take_turns([profiled, plain] if flip else [plain, profiled])
    return 100 * (profiled.seconds / plain.seconds - 1)

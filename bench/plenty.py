"""plenty KIND COUNT: makes that many of something that eaves keeps track of, on two ranks."""

import os
import sys
import time

from mpi4py import MPI

WORLD = MPI.COMM_WORLD
OTHER = 1 - WORLD.rank


def files(count: int) -> None:
    for number in range(count):
        name = f"plenty-{WORLD.rank}-{chr(97 + number % 26)}{chr(97 + number // 26 % 26)}-{number}"
        with open(name, "w") as file:
            file.write(name)
        os.unlink(name)


def communicators(count: int) -> None:
    for made in [WORLD.Dup() for _ in range(count)]:
        made.sendrecv(None, OTHER)


def messages(count: int) -> None:
    for number in range(count):
        WORLD.Sendrecv(b"1", OTHER, number % 30000, bytearray(1), OTHER)


def functions(count: int) -> None:
    for number in range(count):
        exec(f"def step_{number}():\n for _ in range(20000): pass\nstep_{number}()")


def seconds(count: int) -> None:
    until = time.monotonic() + count
    while WORLD.bcast(time.monotonic() < until):
        sum(range(20000))


globals()[sys.argv[1]](int(sys.argv[2]))

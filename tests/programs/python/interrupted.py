"""Has its stack read at tens of thousands of random instants, while it makes and frees frames.

Python's signal handler writes to a pipe, and eaves looks for the path of each such call.
"""

import contextlib
import gc
import os
import signal
import sys
import threading
import time


def dive(depth):
    """Deep enough that the interpreter maps and unmaps memory for frames."""
    return dive(depth - 1) + 1 if depth else 0


def nested(depth):
    yield depth
    if depth:
        yield from nested(depth - 1)


class Node:
    def __init__(self, depth):
        self.child = Node(depth - 1) if depth else None


def fail(depth):
    return list(map(fail, [depth - 1])) if depth else 1 / 0


def stir():
    dive(400)
    sum(nested(20))
    Node(20)
    with contextlib.suppress(ZeroDivisionError):
        fail(10)
    exec("x = [i for i in range(3)]\n" * 40, {})


def forever():
    while True:
        stir()
        os.stat(".")


reader, writer = os.pipe()
os.set_blocking(writer, False)
signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 1e-4, 1e-4)
threading.Thread(target=forever, daemon=True).start()
end = time.monotonic() + float(sys.argv[1])
while time.monotonic() < end:
    stir()
    gc.collect(0)
signal.setitimer(signal.ITIMER_REAL, 0)
print("survived")

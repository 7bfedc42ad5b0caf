"""Burns CPU time in functions of every sort, and prints each one's by its own clock."""

import collections
import ctypes
import json
import os
import threading
import time

SPENT = collections.Counter()
COMPARE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
MADE = "def {}():\n    total = 0\n    for i in range({}):\n        total += i\n"


def timed(name, function, *arguments):
    began = time.thread_time()
    function(*arguments)
    SPENT[name] += time.thread_time() - began


def two_lines(steps):
    for _ in range(steps):
        sum(range(30000))  # three parts
        sum(range(10000))  # one part


def numbers(count):
    for i in range(count):
        yield sum(range(1000 + i % 2))


def consume(count):
    for _ in numbers(count):
        pass


def größe_λ(count):
    sum(range(count))


def in_thread(count):
    sum(range(count))


def in_child(count):
    sum(range(count))


def called_back(left, right):
    return sum(range(5000)) & 0


def sort_in_c(count):
    items = (ctypes.c_long * count)()
    ctypes.CDLL(None).qsort(items, count, 8, COMPARE(called_back))


def descend(depth, count):
    return descend(depth - 1, count) if depth else sum(range(count))


def churn(rounds):
    """Each function is freed before the next is made, which then gets its address."""
    for _ in range(rounds):
        for name, count in (("made_long", 30000), ("made_brief", 10000)):
            space = {}
            exec(compile(MADE.format(name, count), "<made>", "exec"), space)
            timed(name, space.pop(name))


def fork(count):
    reader, writer = os.pipe()
    if not os.fork():
        timed("in_child", in_child, count)
        os.write(writer, str(SPENT["in_child"]).encode())
        os._exit(0)
    SPENT["in_child"] = float(os.read(reader, 100))
    os.wait()


fork(15_000_000)
timed("two_lines", two_lines, 1000)
timed("numbers", consume, 15000)
timed("größe_λ", größe_λ, 15_000_000)
timed("sort_in_c", sort_in_c, 800)
timed("descend", descend, 900, 15_000_000)
churn(350)
thread = threading.Thread(target=timed, args=("in_thread", in_thread, 15_000_000))
thread.start()
thread.join()
print(json.dumps(SPENT))

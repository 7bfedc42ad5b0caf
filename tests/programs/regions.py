"""Regions through the Python package."""

import json
import time

import eaves
from mpi4py import MPI

own = {}


def work(name, seconds):
    began = time.monotonic()
    time.sleep(seconds)
    worked = time.monotonic() - began
    MPI.COMM_WORLD.Barrier()
    own[name] = worked, time.monotonic() - began


@eaves.region("even")
def even():
    work("even", 0.2)


@eaves.region
def failing():
    yield 1
    raise ValueError


with eaves.region("uneven") as uneven:
    work("uneven", 0.1 * (1 + 3 * MPI.COMM_WORLD.rank))
even()
try:
    list(failing())
except ValueError:
    everyone = MPI.COMM_WORLD.gather({"own": own, "queried": uneven.metrics()})
if MPI.COMM_WORLD.rank == 0:
    print(json.dumps(everyone))

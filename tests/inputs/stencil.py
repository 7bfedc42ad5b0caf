"""Heat flow on strips of unequal height, with mpi4py. Prints each rank's own times."""

import json
import sys
import time

import numpy as np
from mpi4py import MPI

world = MPI.COMM_WORLD
other = 1 - world.rank
plate = np.linspace(0, 1, 400_000 * (world.rank + 1)).reshape(-1, 800)
around, edge = np.empty_like(plate[2:]), np.empty(800)
computing = 0.0
world.Barrier()
began = time.monotonic()
for _ in range(int(sys.argv[1])):
    step_began = time.monotonic()
    np.add(plate[:-2], plate[2:], out=around)
    np.multiply(around, 0.5, out=plate[1:-1])
    computing += time.monotonic() - step_began
    world.Sendrecv(plate[-2], other, recvbuf=edge, source=other)
    plate[-1] = edge
times = {"computing": computing, "elapsed": time.monotonic() - began, "heat": plate.sum()}
everyone = world.gather(times)
if world.rank == 0:
    print(json.dumps(everyone))

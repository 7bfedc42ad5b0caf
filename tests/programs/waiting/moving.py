"""As moving.c, with pickled messages. The work is in the library that the argument names."""

import ctypes
import sys
import time

from mpi4py import MPI

world, library, arrivals = MPI.COMM_WORLD, ctypes.CDLL(sys.argv[1]), []
for step in range(30):
    library.transport()
    library.chemistry(4 if step % 2 == world.rank else 1)
    arrivals.append(time.monotonic())
    world.sendrecv([step], 1 - world.rank, source=MPI.ANY_SOURCE)
sys.stdout.write(" ".join(map(str, arrivals)) + "\n")

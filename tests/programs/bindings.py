"""A known number of MPI calls from mpi4py."""

import numpy as np
from mpi4py import MPI

total = np.full(4, 10.0 * (MPI.COMM_WORLD.rank + 1))
MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, total)
for _ in range(1000):
    MPI.COMM_WORLD.Barrier()
if MPI.COMM_WORLD.rank == 0:
    print(total[0])

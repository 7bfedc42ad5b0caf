/* The collective calls of eaves's stand-in for GPTL 8. See gptl.h. */
#ifndef GPTLMPI_H
#define GPTLMPI_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rank 0 writes each timer's figures over all ranks. The first writes timing.summary. */
int GPTLpr_summary(MPI_Comm communicator);
int GPTLpr_summary_file(MPI_Comm communicator, const char *path);

/* MPI_Barrier inside a timer. */
int GPTLbarrier(MPI_Comm communicator, const char *name);

#ifdef __cplusplus
}
#endif
#endif

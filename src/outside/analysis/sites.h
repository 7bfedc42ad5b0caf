/* MPI call sites and OpenMP constructs, with their spread over ranks. */
#pragma once

#include "analysis/places.h"

struct site_row {
    const char *name;
    struct place place;
    int64_t id, role, calls, bytes, address, threads, ranks, max_rank;
    int64_t sizes[SIZE_CLASSES], messages, mean_bytes;
    double time_s, mean_call_s, min_s, mean_s, max_s, imbalance_s, scheduling_s;
};

typedef LIST(struct site_row) site_list;

/* Each has the most time first. */
struct sites {
    site_list mpi, openmp;
};
const struct sites *sites_of(const struct analysis *analysis);

/* The MPI call that costs all ranks the most, or NULL. */
const struct site_row *communication_site(const struct analysis *analysis);

#define SITE_COLUMNS                                               \
    COLUMN_AS("function", place.function, "Function", NAME, NULL), \
        COLUMN_AS("file", place.file, "Source", PATH, NULL),       \
        COLUMN_AS("line", place.line, NULL, ID, NULL), COLUMN(address, NULL, ID, NULL)

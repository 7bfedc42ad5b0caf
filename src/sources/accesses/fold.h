/* What the files that fold a process's traced addresses share. Not thread-safe. */
#pragma once

#include "merge/fold.h"
#include "sources/accesses/tables.h"

void fold_traces(struct fold *fold, void *unused);

struct traffic_sums;
void fold_dependences(struct fold *fold);
void fold_accesses(struct fold *fold, struct traffic_sums *traffic);

/* The misses of one instruction in the first cache; NAN if it was never simulated. */
double traffic_miss_rate(struct traffic_sums *sums, const struct code *code);
/* The context of the struct segment_step at that offset, or NONE. */
int64_t fold_step_context(struct fold *fold, uint32_t offset);

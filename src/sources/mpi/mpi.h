/* The parts of this source; see model/source.h. */
#pragma once

#include "model/source.h"

int64_t mpi_call_context(struct fold *fold, const struct segment_tally *tally);
void review_mpi(const struct review *review, void *unused);

void rule_rank_imbalance(const struct analysis *analysis, struct conclusions *conclusions);
void rule_communication(const struct analysis *analysis, struct conclusions *conclusions);

/* The parts of this source; see model/source.h. */
#pragma once

#include "model/source.h"

int64_t openmp_call_context(struct fold *fold, const struct segment_tally *tally);
void review_openmp(const struct review *review, void *unused);

void rule_serial(const struct analysis *analysis, struct conclusions *conclusions);
void rule_fine_grain(const struct analysis *analysis, struct conclusions *conclusions);
void rule_thread_imbalance(const struct analysis *analysis, struct conclusions *conclusions);

/* Threads that wait for such tasks are not imbalanced. */
extern const struct finding_kind fine_tasks_kind;

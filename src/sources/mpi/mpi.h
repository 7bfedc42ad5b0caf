/* The parts of this source; see model/source.h. */
#pragma once

#include "model/view.h"

void fold_messages(struct fold *fold, void *unused);
int64_t mpi_call_context(struct fold *fold, const struct segment_tally *tally);
void review_mpi(const struct review *review, void *unused);

extern const struct view mpi_view, sizes_view, messages_view, node_messages_view, matrix_view;

/* The parts of this pass; see model/source.h. */
#pragma once

#include "model/view.h"
#include "result/result.h"

/* An instruction of a hot loop, with the CPU time of the whole run's samples that found it next. */
struct result_instruction {
    char *text;
    int64_t part, address, file, line, cpu;
};

/* Where the samples of all processes fell. */
struct sampled_code {
    struct catalogue *catalogue;
    LIST(struct sampled_address) addresses;
    struct map places;
};

void fold_addresses(struct fold *fold, void *sampled);
void copy_hot_loops(const struct review *review, void *sampled);
void copy_hot_lines(const struct review *review);

extern const struct view source_view, assembly_view;

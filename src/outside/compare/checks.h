/* Thresholds held against a run. A figure that was not honestly measured fails. Starts zeroed. */
#pragma once

#include "base/files.h"
#include "compare/subject.h"
#include "compare/threshold.h"

struct check_row {
    const char *threshold, *outcome, *note;
    const char *value_text, *baseline_text, *limit_text;
    int64_t passed;
    double value, baseline, limit;
};

struct checks {
    LIST(struct threshold) thresholds;
    LIST(struct check_row) rows;
    size_t failed;
    const char *verdict;
    text_list texts;
};

/* `baseline` is NULL only if no threshold uses one. */
void checks_run(struct checks *checks, struct subject *run, struct subject *baseline);
struct table checks_table(const struct checks *checks);
void checks_free(struct checks *checks);

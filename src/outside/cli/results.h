/* What the verbs that read or show a result share. */
#pragma once

#include "base/error.h"
#include "cli/verb.h"
#include "merge/publish.h"
#include "report/report.h"

/* `eaves run -o NAME` adds the suffix, so NAME is enough here too. The caller frees. */
char *find_result(const char *name);

/* Refuses an output that would replace a result. `output` may be NULL. */
bool check_output(const char *output, const char *result, struct error *error);

typedef void renderer(const struct report *report);

struct format {
    const char *name; /* NULL ends a list */
    renderer *render;
};

/* The first if the name is NULL. An unknown one is a usage error. */
renderer *format_named(const struct verb *verb, const struct format *formats, const char *name);

/* From the options at those positions. */
struct query selection_of(const struct arguments *arguments, int region, int ranks);

/* Whole or not at all; to stdout if `output` is NULL. */
bool write_report(struct report *report, renderer *render, const char *output, struct error *error);

/* On stderr: the advice or the roofline if the result has one, else the summary. */
void print_summary(struct publication *publication);

/* Folded stacks: a line for each call path, with its own CPU time in microseconds. */
#include <stdlib.h>
#include <string.h>

#include "analysis/parts.h"
#include "base/text.h"
#include "report/report.h"

/* The format has no escapes. */
static const char *frame_name(struct analysis *analysis, const char *name)
{
    char *plain = text_for_terminal(name);
    for (char *at = plain; (at = strchr(at, ';'));)
        *at = ':';
    return analysis_keep(analysis, plain);
}

void report_folded(const struct report *report)
{
    struct analysis *analysis = report->analysis;
    const char **path = NEW(const char *, top_down_table(analysis).count);
    LIST_EACH (row, analysis->top_down) {
        long microseconds = lround(row->self.cpu * 1e6);
        path[row->depth] = frame_name(analysis, row->place.function);
        for (int64_t depth = 0; microseconds && depth <= row->depth; depth++)
            fprintf(report->stream, "%s%s", depth ? ";" : "", path[depth]);
        if (microseconds)
            fprintf(report->stream, " %ld\n", microseconds);
    }
    free(path);
}

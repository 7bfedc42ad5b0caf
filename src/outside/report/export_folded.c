/* Folded stacks: a line for each call path, with its own CPU or wall time in microseconds. */
#include <stdlib.h>
#include <string.h>

#include "analysis/hotspots.h"
#include "base/text.h"
#include "report/report.h"
#include "sources/cpu/cpu.h"

/* The format has no escapes. */
static const char *frame_name(const struct analysis *analysis, const char *name)
{
    char *plain = text_for_terminal(name);
    for (char *at = plain; (at = strchr(at, ';'));)
        *at = ':';
    return analysis_keep(analysis, plain);
}

void report_folded(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    const struct table *tree = analysis_get(analysis, &top_down_view);
    const struct hotspot_row *rows = tree->rows;
    const char **path = NEW(const char *, tree->count);
    for (const struct hotspot_row *row = rows; row < rows + tree->count; row++) {
        long microseconds = lround(row->self.cpu * 1e6);
        path[row->depth] = frame_name(analysis, row->place.function);
        for (int64_t depth = 0; microseconds && depth <= row->depth; depth++)
            fprintf(report->stream, "%s%s", depth ? ";" : "", path[depth]);
        if (microseconds)
            fprintf(report->stream, " %ld\n", microseconds);
    }
    free(path);
}

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/text.h"
#include "merge/review.h"
#include "passes/listing/listing.h"
#include "sources/accesses/tables.h"

#define HOT_SHARE 0.001
#define LINES_AROUND 3
#define LONGEST_LINE 400

struct hot_line {
    int64_t file, line;
};
typedef LIST(struct hot_line) hot_lines;

static int compare_lines(const void *left, const void *right)
{
    const struct hot_line *a = left, *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

static void add_busy_lines(const struct result *result, hot_lines *hot)
{
    double *totals = NEW(double, result->contexts.count), all = 0;
    LIST_EACH (row, result->work) {
        double instructions = (double)row->work.of[WORK_INSTRUCTIONS];
        totals[row->context] += instructions;
        all += result->contexts.items[row->context].file == NONE ? 0 : instructions;
    }
    LIST_EACH (context, result->contexts)
        if (context->file != NONE && context->line != NONE &&
            totals[context - result->contexts.items] > HOT_SHARE * all)
            *LIST_ADD(*hot) = (struct hot_line){context->file, context->line};
    free(totals);
}

/* Advice may be about a loop that has no time of its own. */
static void add_traced_loops(const struct result *result, hot_lines *hot)
{
    LIST_EACH (traced, result->traced_loops) {
        const struct result_loop *loop =
            &result->loops.items[result->loop_parts.items[traced->part].loop];
        if (loop->file != NONE && loop->line != NONE && traced->trips >= FEWEST_TRACED_TRIPS)
            *LIST_ADD(*hot) = (struct hot_line){loop->file, loop->line};
    }
}

static hot_lines find_hot_lines(const struct result *result)
{
    int64_t *totals = NEW(int64_t, result->contexts.count), all = 0;
    LIST_EACH (sample, result->samples) {
        totals[sample->context] += sample->cpu;
        all += sample->cpu;
    }
    hot_lines hot = {0};
    struct map by_line = {0};
    for (size_t i = result->contexts.count; i--;) {
        const struct result_context *context = &result->contexts.items[i];
        if (context->parent != NONE)
            totals[context->parent] += totals[i];
        int64_t *total = map_at(&by_line, KEY(context->file, context->line));
        *total += totals[i];
        if (context->file != NONE && context->line != NONE &&
            (double)*total >= HOT_SHARE * (double)all)
            *LIST_ADD(hot) = (struct hot_line){context->file, context->line};
    }
    map_free(&by_line);
    free(totals);
    add_busy_lines(result, &hot);
    add_traced_loops(result, &hot);
    LIST_SORT(hot, compare_lines);
    return hot;
}

/* A file that was edited after the run began would show the wrong text. */
static FILE *open_source(const char *path, int64_t run_started)
{
    struct stat status;
    return path[0] == '/' && !stat(path, &status) && S_ISREG(status.st_mode) &&
                   clock_nanoseconds(status.st_mtim) <= run_started
               ? fopen(path, "re")
               : NULL;
}

static void copy_lines(struct result *result, const struct hot_line *hot,
                       const struct hot_line *end)
{
    FILE *source = open_source(result->files.items[hot->file].path, result->runs.items->started);
    if (!source)
        return;
    char *text = NULL;
    size_t capacity = 0;
    for (int64_t line = 1; hot < end && getline(&text, &capacity, source) >= 0; line++) {
        text[MIN(strcspn(text, "\r\n"), LONGEST_LINE)] = '\0';
        if (line >= hot->line - LINES_AROUND)
            *LIST_ADD(result->source_lines) =
                (struct result_source_line){text_valid(text), hot->file, line};
        while (hot < end && line >= hot->line + LINES_AROUND)
            hot++;
    }
    free(text);
    fclose(source);
}

void copy_hot_lines(const struct review *review)
{
    struct result *result = review->result;
    if (!review->may_copy_source)
        return;
    hot_lines hot = find_hot_lines(result);
    for (size_t first = 0, end = 0; first < hot.count; first = end) {
        while (end < hot.count && hot.items[end].file == hot.items[first].file)
            end++;
        copy_lines(result, hot.items + first, hot.items + end);
    }
    free(hot.items);
}

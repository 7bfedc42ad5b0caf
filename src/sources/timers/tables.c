#include "sources/timers/tables.h"

#include <string.h>

#include "model/schema.h"

/* clang-format off */
#define ROW struct result_timer
STORED_TABLE(timers, SCOPE_CATALOGUE, FIELDS(
    FIELD(name, KEY), FIELD(groups, SAME),
    REFERENCE(function, functions, KEY, OPTIONAL)));
#undef ROW

#define ROW struct result_timer_path
STORED_TABLE(timer_paths, SCOPE_THREAD, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(parent, timer_paths, KEY, OPTIONAL),
    REFERENCE(timer, timers, KEY), FIELD(calls, SUM), FIELD(subroutines, SUM),
    FIELD(exclusive, SUM), FIELD(inclusive, SUM)));
#undef ROW

#define ROW struct result_timer_count
STORED_TABLE(timer_counts, SCOPE_THREAD, FIELDS(
    REFERENCE(path, timer_paths, KEY), REFERENCE(event, events, KEY), REAL_FIELD(exclusive, SUM),
    REAL_FIELD(inclusive, SUM)));
#undef ROW

#define ROW struct result_statistic
STORED_TABLE(statistics, SCOPE_THREAD, FIELDS(
    REFERENCE(thread, threads, KEY), FIELD(name, KEY),
    REFERENCE(path, timer_paths, KEY, OPTIONAL), FIELD(count, SUM), REAL_FIELD(least, LEAST),
    REAL_FIELD(most, MOST), REAL_FIELD(sum, SUM), REAL_FIELD(squares, SUM)));
#undef ROW

#define ROW struct result_note
STORED_TABLE(notes, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), FIELD(key, KEY), FIELD(value, SAME)));
#undef ROW
/* clang-format on */

const char *result_note(const struct result *result, const char *key)
{
    LIST_EACH (note, result->notes)
        if (!strcmp(note->key, key))
            return note->value;
    return NULL;
}

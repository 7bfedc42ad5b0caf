#include "result/result.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "result/rows.h"
#include "segment/layout.h"

void result_warn(struct result *result, struct warning_kind kind, const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    *LIST_ADD(result->warnings) = (struct result_warning){text_valid(line), text_copy(kind.code)};
    if (kind.is_missing_data)
        result->runs.items->complete = false;
    if (kind.unseen)
        result->runs.items->unseen |= kind.unseen;
}

void result_free(struct result *result)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        rows_drop(result, stored_tables[i], 0);
        free(rows_in(result, stored_tables[i])->items);
    }
    free(result->origin);
    free(result->known_code);
    *result = (struct result){0};
}

/* Where a source is gone, the result's own file tells who may read it. */
mode_t result_withheld_mode(const struct result *result, const char *path)
{
    mode_t withheld = 0;
    int64_t previous = NONE;
    LIST_EACH (line, result->source_lines) {
        if (line->file == previous)
            continue;
        const char *source = result->files.items[previous = line->file].path;
        withheld |= file_withheld_mode(
            result->origin && access(source, R_OK) ? result->origin : source, path);
    }
    return withheld;
}

char *result_name(const char *name)
{
    return text_format("%s%s", name, text_ends_with(name, RESULT_SUFFIX) ? "" : RESULT_SUFFIX);
}

void result_begin(struct result *result, const char *command)
{
    *result = (struct result){0};
    *LIST_ADD(result->runs) = (struct result_run){.command = text_copy(command),
                                                  .eaves_version = text_copy(EAVES_VERSION),
                                                  .exit_code = NONE,
                                                  .added = NONE,
                                                  .doubt = NONE,
                                                  .allocated_cores = NONE,
                                                  .complete = true};
}

id_list result_sets_with(const struct result *result, int64_t region)
{
    id_list sets = {0};
    LIST_EACH (member, result->region_members)
        if (member->region == region)
            *LIST_ADD(sets) = member->region_set;
    LIST_SORT(sets, list_compare_keys);
    return sets;
}

id_list result_counted_sets(const struct result *result)
{
    const char *name = result->runs.items->counted_region;
    LIST_EACH (region, result->regions)
        if (name && !strcmp(region->name, name))
            return result_sets_with(result, region - result->regions.items);
    return (id_list){0};
}

bool result_counts_events(const struct result *result)
{
    LIST_EACH (event, result->events)
        if (event->source == EVENT_COUNTED)
            return true;
    return false;
}

void result_begin_empty(struct result *result)
{
    result_begin(result, UNKNOWN_COMMAND);
    LIST_ADD(result->regions)->name = text_copy(GLOBAL_NAME);
}

#include "analysis/analysis.h"

#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"

struct built {
    const void *key, *value; /* a view or a part's builder, and what it made */
};

struct analysis_cache {
    LIST(struct built) built; /* a few dozen at most, and the most used come first */
    LIST(void *) owned;
    struct analysis child;
};

struct analysis_cache *analysis_cache_new(void)
{
    return NEW(struct analysis_cache, 1);
}

struct analysis *analysis_child(const struct analysis *analysis)
{
    return &analysis->cache->child;
}

void analysis_free(struct analysis *analysis)
{
    if (!analysis->cache)
        return;
    analysis_free(&analysis->cache->child);
    LIST_EACH (owned, analysis->cache->owned)
        free(*owned);
    free(analysis->cache->owned.items);
    free(analysis->cache->built.items);
    free(analysis->cache);
    analysis->cache = NULL;
}

static const void *recall(const struct analysis *analysis, const void *key)
{
    LIST_EACH (built, analysis->cache->built)
        if (built->key == key)
            return built->value;
    return NULL;
}

static const void *remember(const struct analysis *analysis, const void *key, const void *value)
{
    *LIST_ADD(analysis->cache->built) = (struct built){key, value};
    return value;
}

const void *analysis_part(const struct analysis *analysis, size_t size,
                          void (*build)(const struct analysis *analysis, void *part))
{
    const void *known = recall(analysis, build);
    if (known)
        return known;
    void *part = analysis_new(analysis, 1, size);
    build(analysis, part);
    return remember(analysis, build, part);
}

const struct table *analysis_get(const struct analysis *analysis, const struct view *view)
{
    const struct table *known = recall(analysis, view);
    if (known)
        return known;
    struct table *table = analysis_new(analysis, 1, sizeof *table);
    *table = view->build(analysis);
    return remember(analysis, view, table);
}

bool selects_process(const struct analysis *analysis, int64_t process)
{
    if (analysis->rank == NONE)
        return true;
    const struct result_pool *pool = result_pool_of(analysis->result, process);
    int64_t rank = analysis->result->processes.items[process].rank;
    return (pool ? pool->first_rank : rank) >= analysis->rank &&
           (pool ? pool->last_rank : rank) <= analysis->last_rank;
}

bool selects_all_ranks(const struct analysis *analysis)
{
    for (size_t i = 0; analysis->rank != NONE && i < analysis->result->processes.count; i++)
        if (analysis->result->processes.items[i].rank != NONE &&
            !selects_process(analysis, (int64_t)i))
            return false;
    return true;
}

bool selects_thread(const struct analysis *analysis, int64_t thread)
{
    return selects_process(analysis, analysis->result->threads.items[thread].process);
}

bool is_in_focus(const struct analysis *analysis, int64_t region_set)
{
    return id_list_has(&analysis->focus_sets, region_set);
}

bool selects(const struct analysis *analysis, int64_t thread, int64_t region_set)
{
    return selects_thread(analysis, thread) &&
           (analysis->region == NONE || is_in_focus(analysis, region_set));
}

bool selects_moment(const struct analysis *analysis, const struct result_moment *moment)
{
    return selects_process(analysis, moment->process) &&
           (analysis->region == NONE || is_in_focus(analysis, moment->region_set));
}

void *analysis_own(const struct analysis *analysis, void *owned)
{
    return *LIST_ADD(analysis->cache->owned) = owned;
}

const char *analysis_keep(const struct analysis *analysis, char *owned)
{
    return analysis_own(analysis, owned);
}

void *analysis_new(const struct analysis *analysis, size_t count, size_t size)
{
    return analysis_own(analysis, memory_new(count, size));
}

const char *analysis_text(const struct analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return analysis_keep(analysis, text);
}

const char *duration_text(const struct analysis *analysis, double time)
{
    return analysis_keep(analysis, text_duration(time));
}

const char *number_text(const struct analysis *analysis, double value)
{
    return analysis_keep(analysis, text_number(value));
}

const char *bytes_text(const struct analysis *analysis, double bytes)
{
    return analysis_keep(analysis, text_bytes((int64_t)fmin(fmax(bytes, 0), 0x1p62)));
}

const char *date_of(const struct analysis *analysis, int64_t nanoseconds)
{
    char text[32];
    struct tm parts;
    time_t moment = nanoseconds / SECOND;
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&moment, &parts));
    return analysis_text(analysis, "%s", text);
}

#include "merge/pack_member.h"

#include <stdlib.h>

#include "result/packing.h"

/* A function needs a row of its own more than a path does. */
#define FUNCTIONS_FOR_EACH_PATH 4

struct member {
    struct catalogue *catalogue;
    const size_t *marks;
    LIST(struct result_thread) threads; /* one for each role */
    LIST(struct result_sample) samples;
    struct map roles, places;
};

static struct rows rows_since(const struct result *result, const size_t *marks, enum table_id id)
{
    const struct stored_table *table = stored_tables[id];
    size_t count = rows_in(result, table)->count - marks[id];
    return (struct rows){count ? row_at(result, table, marks[id]) : NULL, count};
}

static size_t count_rows(const struct result *result, const size_t *marks)
{
    size_t count = 0;
    for (enum table_id id = 0; id < TABLE_COUNT; id++)
        count += table_is_packed(stored_tables[id]) ? rows_since(result, marks, id).count : 0;
    return count;
}

static int64_t thread_of_role(struct member *member, int64_t thread)
{
    int64_t role = member->catalogue->result->threads.items[thread].role;
    return LIST_AT(member->threads, &member->roles, KEY(role), {.role = role}) -
           member->threads.items;
}

static void add_sample(struct member *member, struct result_sample sample)
{
    size_t count = member->samples.count;
    struct result_sample *row = LIST_AT(
        member->samples, &member->places,
        KEY(sample.thread, sample.context, sample.region_set, sample.state, sample.cause), sample);
    if (member->samples.count == count)
        row_combine(&stored_samples, row, &sample);
}

static void add_up_by_role(struct member *member)
{
    const struct result *result = member->catalogue->result;
    for (size_t i = member->marks[TABLE_ID_threads]; i < result->threads.count; i++) {
        int64_t role = thread_of_role(member, (int64_t)i);
        row_combine(&stored_threads, &member->threads.items[role], &result->threads.items[i]);
        member->threads.items[role].pooled++;
    }
    for (size_t i = member->marks[TABLE_ID_samples]; i < result->samples.count; i++) {
        struct result_sample sample = result->samples.items[i];
        sample.thread = thread_of_role(member, sample.thread);
        add_sample(member, sample);
    }
}

/* The samples with less than that share of the time go under a label: by function, or as one. */
static void lighten_samples(struct member *member, double share, const char *name,
                            bool keeps_functions)
{
    struct catalogue *catalogue = member->catalogue;
    __typeof__(member->samples) samples = member->samples;
    int64_t label = catalogue_label(catalogue, NONE, FUNCTION_OTHER, name);
    double least = 0;
    LIST_EACH (sample, samples)
        least += share * (double)MAX(sample->cpu, sample->wall);
    member->samples = (__typeof__(samples)){0};
    map_free(&member->places);
    LIST_EACH (sample, samples) {
        int64_t function = catalogue->result->contexts.items[sample->context].function;
        if ((double)MAX(sample->cpu, sample->wall) < least)
            sample->context =
                keeps_functions ? catalogue_function_alone(catalogue, label, function) : label;
        add_sample(member, *sample);
    }
    free(samples.items);
}

static void pack_hotspots(byte_list *bytes, struct catalogue *catalogue, const size_t *marks,
                          size_t most_rows)
{
    struct member member = {catalogue, .marks = marks};
    add_up_by_role(&member);
    if (member.samples.count > most_rows)
        lighten_samples(&member, 1 / (double)most_rows, POOLED_CALLERS_NAME, true);
    if (member.samples.count > most_rows)
        lighten_samples(&member, 1 / (double)(FUNCTIONS_FOR_EACH_PATH * most_rows),
                        POOLED_REST_NAME, false);
    pack_rows(bytes, &stored_threads,
              (struct rows){(char *)member.threads.items, member.threads.count}, 0);
    pack_rows(bytes, &stored_samples,
              (struct rows){(char *)member.samples.items, member.samples.count}, 0);
    map_free(&member.roles);
    map_free(&member.places);
    free(member.threads.items);
    free(member.samples.items);
}

void pack_member(struct catalogue *catalogue, int64_t process, const size_t marks[TABLE_COUNT],
                 size_t most_rows)
{
    struct result *result = catalogue->result;
    struct result_packed_process packed = {process,
                                           .is_whole = count_rows(result, marks) <= most_rows};
    for (enum table_id id = 0; packed.is_whole && id < TABLE_COUNT; id++)
        if (table_is_packed(stored_tables[id]))
            pack_rows(&packed.rows, stored_tables[id], rows_since(result, marks, id),
                      (int64_t)marks[TABLE_ID_threads]);
    if (!packed.is_whole)
        pack_hotspots(&packed.rows, catalogue, marks, most_rows);
    /* Nothing is added to it, so it needs no room to grow. */
    packed.rows.items = memory_check(realloc(packed.rows.items, packed.rows.count));
    *LIST_ADD(result->packed_processes) = packed;
}

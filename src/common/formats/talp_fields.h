/* The fields of TALP's records, for the writers of each format. */
#pragma once

#include "formats/talp.h"

#define MOST_TALP_FIELDS 48

struct talp_field {
    const char *key;
    const char *heading; /* in CSV; NULL leaves it out */
    const char *label;   /* in a text file, likewise; it may start with whole lines */
    const char *text;    /* NULL for a number */
    long double number;
    int decimals;
};

/* Ends with a field that has no key. */
struct talp_fields {
    struct talp_field items[MOST_TALP_FIELDS];
};

struct talp_fields talp_application_fields(const struct talp_metrics *metrics);
struct talp_fields talp_process_fields(const struct talp_process *process,
                                       const struct talp_sample *sample);

static inline int64_t talp_occupied_cpus(const struct talp_process *process, int64_t threads)
{
    return process->node_cpus > 0 ? MIN(threads, process->node_cpus) : threads;
}

/* A region's samples. Start with only `profile` set, whose samples must be sorted. */
struct talp_cursor {
    const struct talp_profile *profile;
    const struct talp_sample *first;
    size_t count;
};
bool talp_next_region(struct talp_cursor *cursor);

/* Zeroes for a process that does not know the region. */
struct talp_sample talp_sample_of(const struct talp_cursor *cursor, size_t process);

/* No samples if there is no Global. */
struct talp_cursor talp_global(const struct talp_profile *profile);

struct talp_node {
    double mean_useful, mean_mpi, most_useful, most_mpi;
    LIST(const struct talp_sample *) samples;
};
typedef LIST(struct talp_node) talp_nodes;

/* By their numbers. */
talp_nodes talp_nodes_of(const struct talp_cursor *global);
void talp_nodes_free(talp_nodes *nodes);

void talp_sort(struct talp_profile *profile);

/* With a point, whatever the program's locale. */
void talp_print_number(FILE *stream, long double number, int decimals);
void talp_print_timestamp(FILE *stream, time_t timestamp);

void talp_write_text(struct talp_profile *profile, FILE *stream);
void talp_write_csv(struct talp_profile *profile, FILE *stream, enum talp_option summary,
                    bool with_header);

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/talp_fields.h"

static void print_text(FILE *stream, const char *text, bool always_quoted)
{
    char *field = text_for_csv(text, always_quoted);
    fputs(field, stream);
    free(field);
}

static void print_header(FILE *stream, const char *first, struct talp_fields fields)
{
    fputs(first, stream);
    for (const struct talp_field *field = fields.items; field->key; field++)
        if (field->heading)
            fprintf(stream, ",%s", field->heading);
    fputc('\n', stream);
}

static void print_fields(FILE *stream, struct talp_fields fields)
{
    for (const struct talp_field *field = fields.items; field->key; field++) {
        if (!field->heading)
            continue;
        fputc(',', stream);
        if (field->text)
            print_text(stream, field->text, !strcmp(field->key, "cpuset"));
        else
            talp_print_number(stream, field->number, field->decimals);
    }
    fputc('\n', stream);
}

static void write_metrics(const struct talp_profile *profile, FILE *stream, bool with_header)
{
    if (with_header)
        print_header(stream, "name", talp_application_fields(&(struct talp_metrics){0}));
    for (struct talp_cursor cursor = {.profile = profile}; talp_next_region(&cursor);) {
        struct talp_metrics metrics = talp_metrics_of(profile, cursor.first, cursor.count);
        print_text(stream, metrics.region, true);
        print_fields(stream, talp_application_fields(&metrics));
    }
}

static void write_processes(const struct talp_profile *profile, FILE *stream, bool with_header)
{
    if (with_header)
        print_header(stream, "Region",
                     talp_process_fields(&(struct talp_process){0}, &(struct talp_sample){0}));
    for (struct talp_cursor cursor = {.profile = profile}; talp_next_region(&cursor);) {
        for (size_t i = 0; i < profile->processes.count; i++) {
            struct talp_sample sample = talp_sample_of(&cursor, i);
            print_text(stream, sample.region, false);
            print_fields(stream, talp_process_fields(&profile->processes.items[i], &sample));
        }
    }
}

static void write_nodes(const struct talp_profile *profile, FILE *stream, bool with_header)
{
    struct talp_cursor global = talp_global(profile);
    if (with_header)
        fputs("NodeId,ProcessId,ProcessUsefulTime,ProcessMPITime,NodeAvgUsefulTime,NodeAvgMPITime,"
              "NodeMaxUsefulTime,NodeMaxMPITime\n",
              stream);
    talp_nodes nodes = talp_nodes_of(&global);
    LIST_EACH (node, nodes)
        LIST_EACH (sample, node->samples)
            fprintf(stream, "%td,%d,%lu,%lu,%.0f,%.0f,%.0f,%.0f\n", node - nodes.items,
                    profile->processes.items[(*sample)->process].pid, (*sample)->times.useful,
                    (*sample)->times.mpi, node->mean_useful, node->mean_mpi, node->most_useful,
                    node->most_mpi);
    talp_nodes_free(&nodes);
}

void talp_write_csv(struct talp_profile *profile, FILE *stream, enum talp_option summary,
                    bool with_header)
{
    talp_sort(profile);
    (summary == TALP_POP_METRICS ? write_metrics
     : summary == TALP_PROCESS   ? write_processes
                                 : write_nodes)(profile, stream, with_header);
}

/* By hand, because the stand-in links nothing but libc, and TALP's numbers have fixed decimals. */
#include <stdlib.h>

#include "base/text.h"
#include "formats/talp_fields.h"

static void print_string(FILE *stream, const char *raw)
{
    char *text = text_valid(raw);
    fputc('"', stream);
    for (const unsigned char *at = (unsigned char *)text; *at; at++)
        fprintf(stream, *at < ' ' ? "\\u%04x" : *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    fputc('"', stream);
    free(text);
}

/* Starts a member, or with no key an element, of the innermost open object or array. */
static void begin(FILE *stream, bool is_first, int depth, const char *key)
{
    fprintf(stream, "%s\n%*s", is_first ? "" : ",", 2 * depth, "");
    if (key) {
        print_string(stream, key);
        fputs(": ", stream);
    }
}

static void end(FILE *stream, int depth, char bracket)
{
    fprintf(stream, "\n%*s%c", 2 * depth, "", bracket);
}

static void print_object(FILE *stream, int depth, const struct talp_field *fields)
{
    fputc('{', stream);
    for (const struct talp_field *field = fields; field->key; field++) {
        begin(stream, field == fields, depth + 1, field->key);
        if (field->text)
            print_string(stream, field->text);
        else
            talp_print_number(stream, field->number, field->decimals);
    }
    end(stream, depth, '}');
}
#define OBJECT(...) ((const struct talp_field[]){__VA_ARGS__, {0}})
#define TIMES(useful, mpi)              \
    {"usefulTime", .number = (useful)}, \
    {                                   \
        "mpiTime", .number = (mpi)      \
    }

static void print_application(FILE *stream, const struct talp_cursor *cursor)
{
    struct talp_metrics metrics = talp_metrics_of(cursor->profile, cursor->first, cursor->count);
    struct talp_fields fields = talp_application_fields(&metrics);
    print_object(stream, 2, fields.items);
}

static void print_processes(FILE *stream, const struct talp_cursor *cursor)
{
    fputc('[', stream);
    for (size_t i = 0; i < cursor->profile->processes.count; i++) {
        struct talp_sample sample = talp_sample_of(cursor, i);
        struct talp_fields fields =
            talp_process_fields(&cursor->profile->processes.items[i], &sample);
        begin(stream, !i, 3, NULL);
        print_object(stream, 3, fields.items);
    }
    end(stream, 2, ']');
}

static void print_by_region(FILE *stream, const struct talp_profile *profile, const char *key,
                            void (*print)(FILE *, const struct talp_cursor *))
{
    begin(stream, false, 1, key);
    fputc('{', stream);
    for (struct talp_cursor cursor = {.profile = profile}; talp_next_region(&cursor);) {
        begin(stream, cursor.first == profile->samples.items, 2, cursor.first->region);
        print(stream, &cursor);
    }
    end(stream, 1, '}');
}

static void print_node(FILE *stream, const struct talp_profile *profile, size_t id,
                       struct talp_node times)
{
    fprintf(stream, "{\n      \"id\": \"%zu\",\n      \"process\": [", id);
    for (size_t i = 0; i < times.samples.count; i++) {
        const struct talp_sample *sample = times.samples.items[i];
        begin(stream, !i, 4, NULL);
        print_object(stream, 4,
                     OBJECT({"id", .number = profile->processes.items[sample->process].pid},
                            TIMES(sample->times.useful, sample->times.mpi)));
    }
    end(stream, 3, ']');
    begin(stream, false, 3, "nodeAvg");
    print_object(stream, 3, OBJECT(TIMES(times.mean_useful, times.mean_mpi)));
    begin(stream, false, 3, "nodeMax");
    print_object(stream, 3, OBJECT(TIMES(times.most_useful, times.most_mpi)));
    end(stream, 2, '}');
}

static void print_nodes(FILE *stream, const struct talp_cursor *global)
{
    begin(stream, false, 1, "node");
    fputc('[', stream);
    talp_nodes nodes = talp_nodes_of(global);
    for (size_t node = 0; node < nodes.count; node++) {
        begin(stream, !node, 2, NULL);
        print_node(stream, global->profile, node, nodes.items[node]);
    }
    talp_nodes_free(&nodes);
    end(stream, 1, ']');
}

void talp_write_json(struct talp_profile *profile, FILE *stream)
{
    talp_sort(profile);
    struct talp_cursor global = talp_global(profile);
    struct talp_metrics all = talp_metrics_of(profile, global.first, global.count);
    const struct talp_process *first = profile->processes.items;
    fputs("{\n  \"dlbVersion\": \"" TALP_VERSION "\",\n  \"timestamp\": \"", stream);
    talp_print_timestamp(stream, profile->timestamp);
    fputc('"', stream);
    begin(stream, false, 1, "resources");
    print_object(stream, 1,
                 OBJECT({"numCpus", .number = all.occupied_cpus}, {"numNodes", .number = all.nodes},
                        {"numMpiRanks", .number = all.ranks},
                        {"numGpus", .number = all.devices.count}));
    if (!profile->ranks && first) {
        begin(stream, false, 1, "processInfo");
        print_object(stream, 1,
                     OBJECT({"hostname", .text = first->host}, {"pid", .number = first->pid}));
    }
    if (profile->options & TALP_POP_METRICS)
        print_by_region(stream, profile, "Application", print_application);
    if (profile->options & TALP_NODE)
        print_nodes(stream, &global);
    if (profile->options & TALP_PROCESS)
        print_by_region(stream, profile, "Process", print_processes);
    fputs(profile->is_cut_short ? ",\n  \"incomplete\": true\n}\n" : "\n}\n", stream);
}

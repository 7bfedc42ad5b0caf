/* pprof's profile.proto, compressed with gzip. Ids count from 1. */
#include <stdlib.h>
#include <zlib.h>

#include "analysis/places.h"
#include "report/protobuf.h"
#include "report/report.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define PIECE_SIZE (1 << 16)

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
    PROFILE_DEFAULT_TYPE
};
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { ID = 1, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_FIRST_FLAG, MAPPING_LAST_FLAG = 10 };
enum { LABEL_KEY = 1, LABEL_NUMBER = 3, LABEL_UNIT };
enum { LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_START };

struct writer {
    const struct result *result;
    FILE *stream;
    z_stream zip;
    message profile; /* what has not been compressed yet */
    struct map strings, mappings, functions, locations;
    int64_t *location_of; /* for each context */
};

static void compress_pending(struct writer *writer, int flush)
{
    unsigned char piece[PIECE_SIZE];
    writer->zip.next_in = writer->profile.items;
    writer->zip.avail_in = (uInt)writer->profile.count;
    do {
        writer->zip.next_out = piece;
        writer->zip.avail_out = sizeof piece;
        deflate(&writer->zip, flush);
        fwrite(piece, 1, sizeof piece - writer->zip.avail_out, writer->stream);
    } while (!writer->zip.avail_out);
    free(writer->profile.items);
    writer->profile = (message){0};
}

static int64_t string_index(struct writer *writer, const char *text)
{
    int64_t *index = map_at(&writer->strings, TEXT_KEY(text ? text : "", 0));
    if (*index == NONE) {
        *index = (int64_t)writer->strings.count - 1;
        message_text(&writer->profile, PROFILE_STRING, text ? text : "");
    }
    return *index;
}

/* A ValueType and a Line both have their two members in fields 1 and 2. */
static void add_pair(message *to, int field, int64_t first, int64_t second)
{
    message pair = {0};
    message_number(&pair, 1, first);
    message_number(&pair, 2, second);
    message_nest(to, field, &pair);
}

static void add_texts(struct writer *writer, message *to, int field, const char *a, const char *b)
{
    int64_t first = string_index(writer, a);
    add_pair(to, field, first, string_index(writer, b));
}

/* Starts the message if the key is new. */
static int64_t id_of(struct map *ids, struct map_key key, message *fresh)
{
    int64_t *id = map_at(ids, key);
    if (*id == NONE)
        message_number(fresh, ID, *id = (int64_t)ids->count);
    return *id;
}

/* Its flags tell pprof not to look for the binary. */
static int64_t mapping_id(struct writer *writer, int64_t module)
{
    const struct result_module *stored = &writer->result->modules.items[module];
    message mapping = {0};
    int64_t id = id_of(&writer->mappings, KEY(module), &mapping);
    if (!mapping.count)
        return id;
    message_number(&mapping, MAPPING_FILE, string_index(writer, stored->path));
    message_number(&mapping, MAPPING_BUILD_ID, string_index(writer, stored->build_id));
    for (int flag = MAPPING_FIRST_FLAG; flag <= MAPPING_LAST_FLAG; flag++)
        message_number(&mapping, flag, true);
    message_nest(&writer->profile, PROFILE_MAPPING, &mapping);
    return id;
}

static int64_t function_id(struct writer *writer, const struct result_context *context)
{
    const struct result_function *stored = &writer->result->functions.items[context->function];
    struct place place = place_at(writer->result, context->function, context->file, stored->line);
    message function = {0};
    int64_t id = id_of(&writer->functions, KEY(context->function, context->file), &function);
    if (!function.count)
        return id;
    message_number(&function, FUNCTION_NAME, string_index(writer, place.function));
    message_number(&function, FUNCTION_FILE, string_index(writer, place.file));
    message_number(&function, FUNCTION_START, MAX(place.line, 0));
    message_nest(&writer->profile, PROFILE_FUNCTION, &function);
    return id;
}

static int64_t location_id(struct writer *writer, const struct result_context *context)
{
    message location = {0};
    int64_t module = writer->result->functions.items[context->function].module;
    int64_t id =
        id_of(&writer->locations, KEY(context->function, context->file, context->line), &location);
    if (!location.count)
        return id;
    message_number(&location, LOCATION_MAPPING, mapping_id(writer, module));
    add_pair(&location, LOCATION_LINE, function_id(writer, context), MAX(context->line, 0));
    message_nest(&writer->profile, PROFILE_LOCATION, &location);
    return id;
}

/* Without a unit, pprof would drop a label of 0. */
static void add_label(struct writer *writer, message *sample, const char *key, int64_t number)
{
    message label = {0};
    if (number == NONE)
        return;
    message_number(&label, LABEL_KEY, string_index(writer, key));
    message_number(&label, LABEL_NUMBER, number);
    message_number(&label, LABEL_UNIT, string_index(writer, key));
    message_nest(sample, SAMPLE_LABEL, &label);
}

static void add_sample(struct writer *writer, const struct result_sample *stored)
{
    const struct result *result = writer->result;
    const struct result_thread *thread = &result->threads.items[stored->thread];
    message sample = {0}, list = {0};
    for (int64_t at = stored->context; at != NONE; at = result->contexts.items[at].parent) {
        if (!writer->location_of[at])
            writer->location_of[at] = location_id(writer, &result->contexts.items[at]);
        message_varint(&list, (uint64_t)writer->location_of[at]);
    }
    message_nest(&sample, SAMPLE_LOCATIONS, &list);
    message_varint(&list, (uint64_t)stored->count);
    message_varint(&list, (uint64_t)stored->cpu);
    if (result->runs.items->has_causes)
        message_varint(&list, (uint64_t)(is_counted_thread(result, stored->thread) ? stored->wall
                                                                                   : stored->cpu));
    message_nest(&sample, SAMPLE_VALUES, &list);
    add_label(writer, &sample, "rank", result->processes.items[thread->process].rank);
    add_label(writer, &sample, "thread", thread->pooled ? NONE : thread->tid);
    message_nest(&writer->profile, PROFILE_SAMPLE, &sample);
}

static void add_heading(struct writer *writer)
{
    const struct result *result = writer->result;
    const struct result_run *run = result->runs.items;
    message *profile = &writer->profile;
    string_index(writer, "");
    add_texts(writer, profile, PROFILE_SAMPLE_TYPE, "samples", "count");
    add_texts(writer, profile, PROFILE_SAMPLE_TYPE, "cpu", "nanoseconds");
    if (run->has_causes)
        add_texts(writer, profile, PROFILE_SAMPLE_TYPE, "wall", "nanoseconds");
    message_number(profile, PROFILE_DEFAULT_TYPE, string_index(writer, "cpu"));
    add_texts(writer, profile, PROFILE_PERIOD_TYPE, "cpu", "nanoseconds");
    message_number(profile, PROFILE_PERIOD, run->sample_period);
    message_number(profile, PROFILE_TIME, run->started);
    message_number(profile, PROFILE_DURATION, run->elapsed);
    message_number(profile, PROFILE_COMMENT, string_index(writer, run->command));
    LIST_EACH (warning, result->warnings)
        message_number(profile, PROFILE_COMMENT, string_index(writer, warning->text));
    /* The first mapping is taken for the program. */
    LIST_EACH (process, result->processes)
        if (process->job != NONE && process->program != NONE)
            mapping_id(writer, process->program);
}

void report_pprof(const struct report *report)
{
    const struct result *result = report->analysis->result;
    struct writer writer = {result, report->stream,
                            .location_of = NEW(int64_t, result->contexts.count)};
    if (deflateInit2(&writer.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        memory_exhausted();
    add_heading(&writer);
    LIST_EACH (sample, result->samples) {
        if (selects(report->analysis, sample->thread, sample->region_set))
            add_sample(&writer, sample);
        if (writer.profile.count > PIECE_SIZE)
            compress_pending(&writer, Z_NO_FLUSH);
    }
    compress_pending(&writer, Z_FINISH);
    deflateEnd(&writer.zip);
    map_free(&writer.strings);
    map_free(&writer.mappings);
    map_free(&writer.functions);
    map_free(&writer.locations);
    free(writer.location_of);
}

/* What the program says about itself in keys and values. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compat/tau/tau.h"

#define DEEPEST_VALUE 16 /* ends a value that holds itself */

struct tau_metadata_value {
    Tau_metadata_type_t type;
    const char *text;
    double number;
    size_t count;
    struct member {
        const char *key;
        const Tau_metadata_value_t *value;
    } * members;
};

void Tau_metadata(const char *key, const char *value)
{
    runtime()->report_note(key, value);
}

/* As with a context event, the timer follows the name. */
static void note_within(const char *key, const char *value, const char *timer)
{
    name_buffer topic;
    snprintf(topic, sizeof topic, "%s : ", key ? key : "");
    tau_note(topic, timer, value);
}

void Tau_context_metadata(const char *key, const char *value)
{
    note_within(key, value, tau_innermost(false));
}

void Tau_phase_metadata(const char *key, const char *value)
{
    note_within(key, value, tau_innermost(true));
}

void Tau_iteration_metadata(const char *key, int iteration, const char *value)
{
    char number[24];
    snprintf(number, sizeof number, "_|_%d", iteration);
    tau_note(key ? key : "", number, value);
}

/* TAU.h does not declare this, since programs do, each in its own way. */
EXPORT void Tau_metadata_task(const char *key, const char *value, int task)
{
    char topic[24];
    snprintf(topic, sizeof topic, " : task %d", task);
    tau_note(key ? key : "", topic, value);
}

static bool lengthen(Tau_metadata_value_t *value, size_t count)
{
    KEEP_ERRNO;
    if (count <= value->count)
        return true;
    struct member *members = reallocarray(value->members, count, sizeof *members);
    if (!members)
        return false;
    memset(members + value->count, 0, (count - value->count) * sizeof *members);
    value->members = members;
    value->count = count;
    return true;
}

/* The number of an array is its length. */
Tau_metadata_value_t *Tau_metadata_new(Tau_metadata_type_t type, const char *text, double number)
{
    KEEP_ERRNO;
    Tau_metadata_value_t *value = malloc(sizeof *value);
    if (!value)
        return NULL;
    *value = (Tau_metadata_value_t){type, tau_kept(text), .number = number};
    if (type == TAU_METADATA_TYPE_ARRAY && number > 0)
        lengthen(value, (size_t)number);
    return value;
}

void Tau_metadata_object_put(Tau_metadata_value_t *object, const char *key,
                             Tau_metadata_value_t *value)
{
    if (object && lengthen(object, object->count + 1))
        object->members[object->count - 1] = (struct member){tau_kept(key), value};
}

void Tau_metadata_array_put(Tau_metadata_value_t *array, int index, Tau_metadata_value_t *value)
{
    if (array && index >= 0 && lengthen(array, (size_t)index + 1))
        array->members[index].value = value;
}

static void print_string(FILE *stream, const char *text)
{
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++)
        fprintf(stream, *at < ' ' ? "\\u%04x" : strchr("\"\\", *at) ? "\\%c" : "%c", *at);
    fputc('"', stream);
}

/* With a point, whatever the program's locale. */
static void print_number(FILE *stream, double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.16g", number);
    for (char *comma = text; (comma = strchr(comma, ','));)
        *comma = '.';
    fputs(isfinite(number) ? text : "null", stream);
}

static void print_value(FILE *stream, const Tau_metadata_value_t *value, int depth);

static void print_members(FILE *stream, const Tau_metadata_value_t *value, int depth)
{
    bool has_keys = value->type == TAU_METADATA_TYPE_OBJECT;
    fputc(has_keys ? '{' : '[', stream);
    for (size_t i = 0; i < value->count; i++) {
        fputs(i ? ", " : "", stream);
        if (has_keys) {
            print_string(stream, value->members[i].key);
            fputs(": ", stream);
        }
        print_value(stream, value->members[i].value, depth + 1);
    }
    fputc(has_keys ? '}' : ']', stream);
}

static void print_value(FILE *stream, const Tau_metadata_value_t *value, int depth)
{
    if (!value || depth > DEEPEST_VALUE || value->type == TAU_METADATA_TYPE_NULL)
        fputs("null", stream);
    else if (value->type == TAU_METADATA_TYPE_STRING && !depth)
        fputs(value->text, stream);
    else if (value->type == TAU_METADATA_TYPE_STRING)
        print_string(stream, value->text);
    else if (value->type == TAU_METADATA_TYPE_OBJECT || value->type == TAU_METADATA_TYPE_ARRAY)
        print_members(stream, value, depth);
    else if (value->type == TAU_METADATA_TYPE_INTEGER || value->type == TAU_METADATA_TYPE_DOUBLE)
        print_number(stream, value->number);
    else
        fputs(value->type == TAU_METADATA_TYPE_TRUE ? "true" : "false", stream);
}

void Tau_metadata_structure(const char *key, const Tau_metadata_value_t *value)
{
    KEEP_ERRNO;
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return;
    print_value(stream, value, 0);
    if (!fclose(stream))
        Tau_metadata(key, text);
    free(text);
}

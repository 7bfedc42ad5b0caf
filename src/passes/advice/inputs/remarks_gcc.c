/* GCC's file is an array of three: about the compiler, its passes, and the records. The reason that
 * it prints for a loop is that of its last try, with the smallest vectors, and mostly misleads. The
 * real one lies among the children of the record in which it analyses the loop. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "passes/advice/inputs/remarks.h"

#define LONGEST_TEXT 200
#define END_OF_TRY "***** Analysis"
#define ALIAS_CHECKS "vect_prune_runtime_alias_test_list"

static const struct remark_phrase phrases[] = {
    {"possible dependence between data-refs", REMARK_CAUSE_DEPENDENCE},
    {"bad data dependence", REMARK_CAUSE_DEPENDENCE},
    {"run-time tests exceeds", REMARK_CAUSE_ALIASING},
    {"would need a runtime alias check", REMARK_CAUSE_ALIASING},
    {"runtime alias check not supported", REMARK_CAUSE_ALIASING},
    {"versioning for alias not supported", REMARK_CAUSE_ALIASING},
    {"possible alias involving", REMARK_CAUSE_ALIASING},
    {"unsafe fp math", REMARK_CAUSE_FLOAT_ORDER},
    {"in-order", REMARK_CAUSE_FLOAT_ORDER},
    {"contains function calls", REMARK_CAUSE_CALL},
    {"statement clobbers memory", REMARK_CAUSE_CALL},
    {"function is not vectorizable", REMARK_CAUSE_CALL},
    {"def-use cycle", REMARK_CAUSE_SCALAR_CYCLE},
    {"reduction used in loop", REMARK_CAUSE_SCALAR_CYCLE},
    {"unsupported use in stmt", REMARK_CAUSE_SCALAR_CYCLE},
    {"control flow in loop", REMARK_CAUSE_BRANCHES},
    {"multiple exits", REMARK_CAUSE_BRANCHES},
    {"number of iterations cannot be computed", REMARK_CAUSE_TRIPS_UNKNOWN},
    {"complicated access pattern", REMARK_CAUSE_LAYOUT},
    {"not suitable for", REMARK_CAUSE_LAYOUT},
    {"data ref analysis failed", REMARK_CAUSE_LAYOUT},
    {"not profitable", REMARK_CAUSE_COST},
    {"iteration count too small", REMARK_CAUSE_COST},
    {"would need to be peeled", REMARK_CAUSE_COST},
    {"not worthwhile", REMARK_CAUSE_COST},
    {"relevant stmt not supported", REMARK_CAUSE_STATEMENT},
    {"no vectype", REMARK_CAUSE_STATEMENT},
    {"nested loops", REMARK_CAUSE_NESTED},
    {"inner loops", REMARK_CAUSE_NESTED},
    {0},
};

static bool has_kind(const json_t *record, const char *kind)
{
    const char *own = json_string_value(json_object_get(record, "kind"));
    return own && !strcmp(own, kind);
}

/* Its words, without the statements and expressions between them. The caller frees. */
static char *message_of(const json_t *record)
{
    char *text = text_copy("");
    size_t i;
    json_t *part;
    json_array_foreach (json_object_get(record, "message"), i, part)
        text_append(&text, "%s", json_is_string(part) ? json_string_value(part) : "...");
    return text;
}

/* The line of a message that has the cause. */
static char *telling_line(char *message, enum remark_cause cause)
{
    char *rest = NULL, *line = strtok_r(message, "\n", &rest);
    while (line && remark_cause_in(line, phrases) != cause)
        line = strtok_r(NULL, "\n", &rest);
    return text_format("%.*s", LONGEST_TEXT, line ? line : "");
}

static bool starts_about(const json_t *record, const char *words)
{
    const char *start = json_string_value(json_array_get(json_object_get(record, "message"), 0));
    return start && strstr(start, words);
}

/* A failure to check for overlap at run time is recorded without its words. */
static bool fails_alias_checks(const json_t *record)
{
    size_t i;
    json_t *child;
    json_array_foreach (json_object_get(record, "children"), i, child)
        if (has_kind(child, "failure") && starts_about(record, ALIAS_CHECKS))
            return true;
    return false;
}

static void find_cause(const json_t *record, struct remark *remark)
{
    size_t i;
    json_t *child;
    json_array_foreach (json_object_get(record, "children"), i, child) {
        if (remark->cause > REMARK_CAUSE_STATEMENT && starts_about(child, END_OF_TRY))
            return;
        find_cause(child, remark);
    }
    if (remark->cause < REMARK_CAUSE_ALIASING && fails_alias_checks(record)) {
        free(remark->text);
        remark->text = text_copy(ALIAS_CHECKS " failed");
        remark->cause = REMARK_CAUSE_ALIASING;
    }
    if (!has_kind(record, "failure"))
        return;
    char *message = message_of(record);
    enum remark_cause cause = remark_cause_in(message, phrases);
    if (cause > remark->cause || !remark->text || !*remark->text) {
        free(remark->text);
        remark->text = telling_line(message, remark->cause = cause);
    }
    free(message);
}

/* Where it gives up at once, as for a loop's form, the reason comes only after the analysis. */
static void complete(struct remark *remark, char *message)
{
    if (remark->cause != REMARK_CAUSE_OTHER)
        return;
    free(remark->text);
    remark->cause = remark_cause_in(message, phrases);
    remark->text = telling_line(message, remark->cause);
}

/* A loop that OpenMP has touched may be named by a line of a function that it calls. */
static void add_call_sites(const json_t *record, const struct remark *remark, remark_list *remarks)
{
    size_t i;
    json_t *call;
    json_array_foreach (json_object_get(record, "inlining_chain"), i, call) {
        const char *file;
        json_int_t line;
        if (remark->cause != REMARK_CAUSE_OTHER &&
            !json_unpack(call, "{s:{s:s,s:I}}", "site", "file", &file, "line", &line))
            *LIST_ADD(*remarks) = (struct remark){text_copy(file), text_copy(remark->text), line,
                                                  remark->cause, false};
    }
}

static void add_record(const json_t *record, remark_list *remarks)
{
    const char *file = NULL;
    json_int_t line = 0;
    if (json_unpack((json_t *)record, "{s:{s:s,s:I}}", "location", "file", &file, "line", &line))
        return;
    struct remark remark = {.line = line, .is_at_loop = true};
    char *message = message_of(record);
    if (has_kind(record, "success") && strstr(message, "loop vectorized")) {
        remark.cause = REMARK_CAUSE_VECTORIZED;
        remark.text = telling_line(message, REMARK_CAUSE_OTHER);
    } else if (has_kind(record, "scope") && strstr(message, "analyze_loop_nest")) {
        find_cause(record, &remark);
        remark.text = remark.text ? remark.text : text_copy("");
    } else if (has_kind(record, "failure") && strstr(message, "not vectorized") && remarks->count) {
        complete(&remarks->items[remarks->count - 1], message);
    }
    if (remark.text) {
        remark.file = text_copy(file);
        add_call_sites(record, &remark, remarks);
        *LIST_ADD(*remarks) = remark;
    }
    free(message);
}

struct cursor {
    const char *at, *end;
};

static bool skip(struct cursor *cursor, char mark)
{
    cursor->at += strspn(cursor->at, " \t\r\n");
    bool is_there = *cursor->at == mark;
    cursor->at += is_there;
    return is_there;
}

/* One value at a time, because as a whole the file takes many times its size. */
static json_t *next_value(struct cursor *cursor)
{
    json_error_t error;
    json_t *value =
        json_loadb(cursor->at, (size_t)(cursor->end - cursor->at), JSON_DISABLE_EOF_CHECK, &error);
    cursor->at += value ? error.position : 0;
    return value;
}

static bool read_head(struct cursor *cursor)
{
    const char *format = NULL;
    json_t *about = skip(cursor, '[') ? next_value(cursor) : NULL;
    json_t *passes = about && skip(cursor, ',') ? next_value(cursor) : NULL;
    bool is_known =
        passes && !json_unpack(about, "{s:s}", "format", &format) && !strcmp(format, "1");
    json_decref(about);
    json_decref(passes);
    return is_known && skip(cursor, ',') && skip(cursor, '[');
}

bool remarks_read_gcc(const char *text, size_t size, remark_list *remarks, struct error *error)
{
    struct cursor cursor = {text, text + size};
    if (!read_head(&cursor))
        return fail(error, "is not in version 1 of GCC's format");
    while (!skip(&cursor, ']')) {
        json_t *record = next_value(&cursor);
        if (!record)
            return fail(error, "is damaged or cut short");
        add_record(record, remarks);
        json_decref(record);
        skip(&cursor, ',');
    }
    return true;
}

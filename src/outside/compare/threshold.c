#include "compare/threshold.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/conclusion_views.h"
#include "analysis/region_views.h"
#include "base/text.h"

#define BLANKS " \t\r\n"
#define EVENTS_KEY "events."

struct reading {
    struct threshold *threshold;
    struct error *error;
};

static bool refuse(const struct reading *reading, const char *at, const char *cause)
{
    return fail(reading->error, "column %td of \"%.200s\": %s", at - reading->threshold->text + 1,
                reading->threshold->text, cause);
}

static const char *after_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static char *trimmed(const char *from, const char *to)
{
    from = MIN(after_blanks(from), to);
    while (to > from && strchr(BLANKS, to[-1]))
        to--;
    return text_format("%.*s", (int)(to - from), from);
}

/* The columns do not depend on the run. */
static struct table empty_table(const struct view *view)
{
    struct result result;
    struct analysis analysis;
    struct error never;
    result_begin_empty(&result);
    analysis_open(&analysis, &result, WHOLE_RUN, &never);
    const struct table *table = analysis_get(&analysis, view);
    struct table found = {table->name, .columns = table->columns};
    analysis_free(&analysis);
    result_free(&result);
    return found;
}

static const struct column *column_named(const struct table *table, const char *key,
                                         struct nearest *nearest)
{
    for (const struct column *column = table->columns; column->key; column++) {
        bool is_events = column->type == COLUMN_EVENTS;
        if (is_events ? !strncasecmp(key, EVENTS_KEY, strlen(EVENTS_KEY))
                      : !column_is_text(column) && !strcasecmp(key, column->key))
            return column;
        if (!column_is_text(column))
            nearest_consider(nearest, column->key);
    }
    return NULL;
}

static bool read_key(const struct reading *reading, const char *from, const char *to)
{
    struct threshold *threshold = reading->threshold;
    char *key = trimmed(from, to), cause[300];
    struct nearest nearest = {.wanted = key};
    struct table table = empty_table(threshold->view);
    threshold->column = column_named(&table, key, &nearest);
    if (threshold->column && threshold->column->type == COLUMN_EVENTS)
        threshold->event = text_copy(key + strlen(EVENTS_KEY));
    snprintf(cause, sizeof cause, "%s has no figure \"%.80s\"; did you mean %s?", table.name, key,
             nearest.found);
    free(key);
    return threshold->column || refuse(reading, from, cause);
}

static bool refuse_table(const struct reading *reading)
{
    char *cause = text_copy("the tables are run");
    EACH_VIEW (view)
        if (view->is_checked)
            text_append(&cause, ", %s", view->name);
    refuse(reading, reading->threshold->text, cause);
    free(cause);
    return false;
}

/* A name may hold any character, so it ends at the last bracket. */
static bool read_figure(const struct reading *reading, const char *end, const char *region)
{
    struct threshold *threshold = reading->threshold;
    const char *text = threshold->text, *open = memchr(text, '[', (size_t)(end - text));
    const char *close = memrchr(text, ']', (size_t)(end - text));
    if (!open) {
        bool is_of_run = !strncasecmp(text, "run.", strlen("run."));
        threshold->view = is_of_run ? &run_view : &regions_view;
        threshold->row = is_of_run ? NULL : text_copy(region);
        return read_key(reading, is_of_run ? text + strlen("run.") : text, end);
    }
    char *name = trimmed(text, open);
    threshold->view = view_named(name);
    free(name);
    if (!threshold->view || !threshold->view->is_checked)
        return refuse_table(reading);
    if (!close || close < open || *after_blanks(close + 1) != '.')
        return refuse(reading, close ? close : open, "write a row as TABLE[NAME].KEY");
    threshold->row = trimmed(open + 1, close);
    return read_key(reading, after_blanks(close + 1) + 1, end);
}

static bool read_amount(const struct reading *reading, const char *text, double *amount,
                        bool *is_percent)
{
    enum kind { ANY, TIME, COUNT };
    static const struct {
        const char *name;
        double factor;
        enum kind kind;
    } units[] = {{"", 1, ANY},       {"%", 0.01, ANY},   {"s", 1, TIME},    {"ms", 1e-3, TIME},
                 {"us", 1e-6, TIME}, {"ns", 1e-9, TIME}, {"min", 60, TIME}, {"h", 3600, TIME},
                 {"k", 1e3, COUNT},  {"M", 1e6, COUNT},  {"G", 1e9, COUNT}, {"T", 1e12, COUNT}};
    char *end = NULL;
    *amount = strtod(text, &end);
    if ((!isdigit((unsigned char)*text) && *text != '.') || end == text || !isfinite(*amount))
        return refuse(reading, text, "a number or \"baseline\" must come here");
    enum kind wanted = reading->threshold->column->type == COLUMN_SECONDS ? TIME : COUNT;
    for (size_t i = 0; i < LENGTH(units); i++) {
        if (!strcasecmp(after_blanks(end), units[i].name) &&
            (!units[i].kind || units[i].kind == wanted)) {
            *amount *= units[i].factor;
            *is_percent = units[i].name[0] == '%';
            return true;
        }
    }
    return refuse(reading, after_blanks(end),
                  *end == ','      ? "write decimals with a point, and one threshold at a time"
                  : wanted == TIME ? "only %, ns, us, ms, s, min or h may follow a time"
                                   : "only %, k, M, G or T may follow this number");
}

static bool read_limit(const struct reading *reading, const char *text)
{
    struct threshold *threshold = reading->threshold;
    enum column_type type = threshold->column->type;
    bool is_percent = false;
    threshold->uses_baseline = !strncasecmp(text, "baseline", strlen("baseline"));
    if (!threshold->uses_baseline)
        return read_amount(reading, text, &threshold->amount, &is_percent) &&
               (!is_percent || type == COLUMN_SHARE || type == COLUMN_RATIO ||
                refuse(reading, text,
                       "this figure is no share; for a change, write baseline + 5%"));
    const char *sign = after_blanks(text + strlen("baseline"));
    double amount = 0;
    threshold->factor = 1;
    if (!*sign)
        return true;
    if (!strchr("+-", *sign))
        return refuse(reading, sign, "only + or - may follow \"baseline\"");
    if (!read_amount(reading, after_blanks(sign + 1), &amount, &is_percent))
        return false;
    *(is_percent ? &threshold->factor : &threshold->amount) += *sign == '+' ? amount : -amount;
    return true;
}

bool threshold_read(struct threshold *threshold, const char *text, const char *region,
                    struct error *error)
{
    static const struct {
        const char *sign;
        unsigned relations;
    } signs[] = {{"<=", BELOW | EQUAL}, {">=", ABOVE | EQUAL}, {"==", EQUAL}, {"!=", BELOW | ABOVE},
                 {"<", BELOW},          {">", ABOVE},          {"=", EQUAL}};
    char *valid = text_valid(text);
    *threshold = (struct threshold){.text = trimmed(valid, valid + strlen(valid))};
    free(valid);
    struct reading reading = {threshold, error};
    const char *close = strrchr(threshold->text, ']');
    const char *at = strpbrk(close ? close : threshold->text, "<>=!");
    for (size_t i = 0; at && i < LENGTH(signs); i++) {
        if (text_starts_with(at, signs[i].sign)) {
            threshold->relations = signs[i].relations;
            return read_figure(&reading, at, region) &&
                   read_limit(&reading, after_blanks(at + strlen(signs[i].sign)));
        }
    }
    return refuse(&reading, at ? at : threshold->text + strlen(threshold->text),
                  "one of <, <=, ==, !=, >= and > must come here; in a shell, quote the threshold");
}

void threshold_free(struct threshold *threshold)
{
    free(threshold->text);
    free(threshold->row);
    free(threshold->event);
}

#include "planner/group.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/installation.h"
#include "base/map.h"
#include "base/text.h"
#include "events/plan.h"
#include "formats/likwid_helper.h"
#include "planner/family.h"

#define LARGEST_FILE (256 << 10)
/* A file may list an event for each of a socket's units, of which fitting makes one. */
#define MOST_LISTED_EVENTS 512
#define NO_BREAK_SPACE "\xc2\xa0"

enum section { SECTION_NONE, SECTION_EVENTS, SECTION_METRICS, SECTION_HELP };

struct reading {
    struct group *group;
    enum section section;
    int line;
    struct error *error;
    bool forgives; /* a slip in a formula costs only its metric */
};

/* Blanks of any kind become single ones, and none is left at the ends. */
static void tidy(char *line)
{
    char *to = line;
    for (const char *from = line; *from; from++) {
        bool is_no_break = text_starts_with(from, NO_BREAK_SPACE);
        from += is_no_break;
        if (!is_no_break && *from != ' ' && !iscntrl((unsigned char)*from))
            *to++ = *from;
        else if (to > line && to[-1] != ' ')
            *to++ = ' ';
    }
    to[-(to > line && to[-1] == ' ')] = '\0';
}

static bool refuse(const struct reading *reading, int line, const char *cause, const char *text)
{
    return fail(reading->error, "%s:%d: %s \"%.60s\"", reading->group->path, line, cause, text);
}

/* The rest of the line if it starts with that word; else NULL. */
static const char *after_word(const char *line, const char *word)
{
    size_t length = strlen(word);
    return !strncasecmp(line, word, length) && (!line[length] || line[length] == ' ')
               ? line + length + !!line[length]
               : NULL;
}

void group_add_event(struct group *group, const char *name, const char *counter)
{
    char *own = counter ? text_in_capitals(counter) : text_format("PMC%zu", group->events.count);
    *LIST_ADD(group->events) =
        (struct group_event){text_for_terminal(name), text_for_terminal(own), .line = 0};
    free(own);
}

/* A counter's options, as in "PMC0:EDGEDETECT", pass to its event. */
static bool read_event(struct reading *reading, char *line)
{
    char *name = strchr(line, ' ');
    if (!name || strchr(name + 1, ' '))
        return refuse(reading, reading->line, "an event's line is a counter and a name, not", line);
    *name++ = '\0';
    size_t length = strcspn(line, ":");
    char *with_options = text_format("%s%s", name, line + length);
    line[length] = '\0';
    bool is_new = true;
    LIST_EACH (event, reading->group->events)
        is_new &= strcasecmp(event->counter, line) != 0;
    group_add_event(reading->group, with_options, line);
    reading->group->events.items[reading->group->events.count - 1].line = reading->line;
    free(with_options);
    return is_new || refuse(reading, reading->line, "a second event uses the counter", line);
}

/* LIKWID's formulas repeat a counter's options. */
static char *without_options(const char *formula)
{
    char *plain = text_valid(formula), *to = plain;
    for (const char *from = plain; *from;) {
        if (*from == ':')
            from += strcspn(from, "+-*/(),");
        else
            *to++ = *from++;
    }
    *to = '\0';
    return plain;
}

/* It is split when all counters are known. */
static bool read_metric(struct reading *reading, char *line)
{
    *LIST_ADD(reading->group->metrics) =
        (struct group_metric){text_valid(line), NULL, reading->line};
    return true;
}

static bool read_line(struct reading *reading, char *line)
{
    static const char *const headings[] = {
        [SECTION_EVENTS] = "EVENTSET", [SECTION_METRICS] = "METRICS", [SECTION_HELP] = "LONG"};
    if (reading->section == SECTION_HELP) {
        text_append(&reading->group->help, "%s\n", line);
        return true;
    }
    tidy(line);
    if (!*line || *line == '#' || after_word(line, "REQUIRE_NOHT"))
        return true;
    for (enum section section = SECTION_EVENTS; section <= SECTION_HELP; section++) {
        if (!strcasecmp(line, headings[section])) {
            reading->section = section;
            return true;
        }
    }
    const char *summary = reading->section ? NULL : after_word(line, "SHORT");
    if (summary) {
        free(reading->group->summary);
        reading->group->summary = text_valid(summary);
        return true;
    }
    if (!reading->section)
        return refuse(reading, reading->line, "SHORT, EVENTSET, METRICS or LONG is due, not", line);
    return (reading->section == SECTION_EVENTS ? read_event : read_metric)(reading, line);
}

struct group_variables group_variables(const struct group *group)
{
    size_t count = FORMULA_SETTINGS + group->events.count;
    struct group_variables variables = {NEW(struct formula_variable, count), count};
    formula_set(variables.items, (struct formula_setting){0});
    for (size_t i = 0; i < group->events.count; i++)
        variables.items[FORMULA_SETTINGS + i].name = group->events.items[i].counter;
    return variables;
}

/* Of the word that starts there, with `more` joined to it. */
static bool is_formula(const char *word, const char *more, struct group_variables variables)
{
    char *joined = text_format("%.*s%s", (int)strcspn(word, " "), word, more);
    char *plain = without_options(joined);
    bool is_one = !formula_evaluate(plain, variables.items, variables.count).fault;
    free(plain);
    free(joined);
    return is_one;
}

/* A label may hold such signs too, but not after a formula. */
static void cut_comment(char *line, struct group_variables variables)
{
    for (char *word = strchr(line, ' '), *next; word && (next = strchr(word + 1, ' '));
         word = next) {
        if (text_matches(next, " @(#|//|;|!)*", 0) && is_formula(word + 1, "", variables) &&
            strspn(word + 1, "0123456789") < (size_t)(next - word - 1)) {
            *next = '\0';
            return;
        }
    }
}

/* Whether the end of the label is really the start of a formula that has blanks. */
static bool runs_into_formula(const struct group_metric *metric, struct group_variables variables)
{
    const char *last_word = strrchr(metric->label, ' ');
    return text_matches(metric->label, "*[-+*/(,]", 0) ||
           (last_word && strchr("+-(", metric->formula[0]) &&
            (is_formula(last_word + 1, metric->formula, variables) ||
             (metric->formula[0] != '(' && text_matches(last_word, "*[0-9)]", 0))));
}

/* Drops the blanks that follow an operator at the line's end. */
static void join_formula(char *line)
{
    for (char *blank; (blank = strrchr(line, ' ')) && strchr("+-*/", blank[-1]);)
        memmove(blank, blank + 1, strlen(blank));
}

/* As in LIKWID, the formula is the last word. */
static bool split_metric(const struct reading *reading, struct group_metric *metric,
                         struct group_variables variables)
{
    cut_comment(metric->label, variables);
    if (reading->forgives)
        join_formula(metric->label);
    char *formula = strrchr(metric->label, ' ');
    if (!formula)
        return refuse(reading, metric->line, "a metric's line is a label and a formula, not",
                      metric->label);
    *formula++ = '\0';
    metric->formula = without_options(formula);
    return !runs_into_formula(metric, variables) ||
           refuse(reading, metric->line, "a formula must have no blank; remove those before",
                  formula);
}

/* For a counter that a formula uses and the EVENTSET lacks. The fixed ones always mean the same. */
static bool supply_counter(const struct reading *reading, const char *at)
{
    static const char *const fixed[] = {"INSTR_RETIRED_ANY", "CPU_CLK_UNHALTED_CORE",
                                        "MAX_CPU_CLOCK"};
    struct group *group = reading->group;
    char *counter = text_format("%.*s", (int)formula_name_length(at), at);
    bool is_fixed = text_matches(counter, "FIXC[012]", FNM_CASEFOLD);
    bool is_supplied = (is_fixed || reading->forgives) && group->events.count < MOST_LISTED_EVENTS;
    if (is_supplied) {
        group_add_event(group, is_fixed ? fixed[counter[4] - '0'] : counter, counter);
        group->events.items[group->events.count - 1].is_unlisted = !is_fixed;
    }
    free(counter);
    return is_supplied;
}

static bool check_formula(const struct reading *reading, const struct group_metric *metric)
{
    struct formula_outcome outcome;
    do {
        struct group_variables variables = group_variables(reading->group);
        outcome = formula_evaluate(metric->formula, variables.items, variables.count);
        free(variables.items);
    } while (outcome.fault && !strcmp(outcome.fault, FORMULA_NO_COUNTER) &&
             supply_counter(reading, outcome.fault_at));
    return !outcome.fault ||
           fail(reading->error,
                "%s:%d: %s at \"%.40s\" in the formula %.200s, which must have no blank",
                reading->group->path, metric->line, outcome.fault, outcome.fault_at,
                metric->formula);
}

static bool split_metrics(const struct reading *reading)
{
    struct group_variables variables = group_variables(reading->group);
    bool is_sound = true;
    LIST_EACH (metric, reading->group->metrics)
        is_sound =
            is_sound && split_metric(reading, metric, variables) && check_formula(reading, metric);
    free(variables.items);
    return is_sound;
}

/* As LIKWID's groups/SPR/MEM.txt. A few of those have slips, and are not the user's to mend. */
static bool is_in_collection(const char *path)
{
    char *whole = realpath(path, NULL);
    bool is_in = whole && text_matches(whole, "*groups/+([!/])/+([!/])", 0);
    free(whole);
    return is_in;
}

static char *read_text(const char *path, struct error *error)
{
    struct stat status;
    errno = 0;
    char *text =
        !stat(path, &status) && S_ISREG(status.st_mode) ? file_read_text(path, LARGEST_FILE) : NULL;
    if (!text)
        fail(error,
             errno == EFBIG    ? "%s is over 256 KiB, which is too large for a group"
             : errno == EILSEQ ? "%s is UTF-16, or no text; save it as UTF-8"
                               : "cannot read %s as a file; check the group's path",
             path);
    return text;
}

bool group_read(struct group *group, const char *path, struct error *error)
{
    *group =
        (struct group){group_name_of(path), text_copy(""), text_copy(""), .path = text_copy(path)};
    struct reading reading = {group, SECTION_NONE, 0, error, is_in_collection(path)};
    char *text = read_text(path, error), *rest = text;
    bool is_sound = text != NULL;
    while (is_sound && *rest) {
        reading.line++;
        is_sound = read_line(&reading, text_next_line(&rest));
        if (is_sound &&
            (group->events.count > MOST_LISTED_EVENTS || group->metrics.count > MOST_PLAN_ROWS))
            is_sound = fail(error, "%s:%d: a group has at most %d events and %d metrics", path,
                            reading.line, MOST_LISTED_EVENTS, MOST_PLAN_ROWS);
    }
    free(text);
    if (is_sound && !group->events.count)
        return fail(error, "%s:%d: the file ends with no event; list some under EVENTSET", path,
                    reading.line);
    return is_sound && split_metrics(&reading);
}

/* What follows an event's colon may also be one of libpfm4's unit masks. */
static bool is_counter(const char *word)
{
    return text_matches(word,
                        "@(@(PMC|FIXC|CPMC|DFC|PWR|TMP|TMA|GPU|MEM|UMC|HBM|UPI|MDEV|SCF|M2MC|?BOX)"
                        "+([0-9])?(C+([0-9])|FIX)|UBOXFIX)",
                        FNM_CASEFOLD);
}

static void add_listed(struct group *group, char *item)
{
    tidy(item);
    char *counter = strchr(item, ':');
    char *word = counter ? memory_check(strndup(counter + 1, strcspn(counter + 1, ":"))) : NULL;
    bool has_counter = word && is_counter(word);
    if (has_counter)
        memmove(counter, counter + 1 + strlen(word), strlen(counter + strlen(word)));
    if (*item)
        group_add_event(group, item, has_counter ? word : NULL);
    free(word);
}

/* The kernel's own form, "pmu/event=1,umask=2/", has commas between its slashes. */
void group_of_list(struct group *group, const char *list)
{
    *group = (struct group){text_copy("Custom"), text_copy("Events as they were listed"),
                            .help = text_copy("")};
    char *copy = text_copy(list), *item = copy;
    bool is_between_slashes = false;
    for (char *at = copy; *at; at++) {
        is_between_slashes ^= *at == '/';
        if (*at == ',' && !is_between_slashes) {
            *at = '\0';
            add_listed(group, item);
            item = at + 1;
        }
    }
    add_listed(group, item);
    free(copy);
}

void group_free(struct group *group)
{
    LIST_EACH (event, group->events) {
        free(event->name);
        free(event->counter);
    }
    LIST_EACH (metric, group->metrics) {
        free(metric->label);
        free(metric->formula);
    }
    void *owned[] = {group->name, group->summary,      group->help,
                     group->path, group->events.items, group->metrics.items};
    for (size_t i = 0; i < LENGTH(owned); i++)
        free(owned[i]);
}

char *group_name_of(const char *path)
{
    char *name = text_for_terminal(path_base(path)), *dot = strrchr(name, '.');
    if (dot && !strcasecmp(dot, ".txt"))
        *dot = '\0';
    return name;
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(path_base(*(char *const *)a), path_base(*(char *const *)b));
}

static void add_folder(text_list *files, const char *root, const char *name)
{
    char *folder = text_format("%s/%s", root, name);
    text_list names = folder_names(folder, "");
    LIST_EACH (file, names) {
        bool is_wanted = text_matches(*file, "*.txt", FNM_CASEFOLD);
        LIST_EACH (known, *files)
            is_wanted &= compare_names(known, file) != 0;
        if (is_wanted)
            *LIST_ADD(*files) = text_format("%s/%s", folder, *file);
    }
    text_list_free(&names);
    free(folder);
}

static void add_family(text_list *files, const char *root, const struct family *family)
{
    for (const char *const *name = family->names; *name; name++)
        add_folder(files, root, *name);
}

text_list group_files(bool has_counters)
{
    text_list files = {0};
    const struct family *own = family_of_this_cpu();
    const char *home = getenv("HOME");
    char *users = text_format("%s/.likwid/groups", home ? home : ""),
         *ours = installation_data("groups");
    add_family(&files, users, own);
    add_folder(&files, users, ".");
    if (!has_counters && !getenv(FAMILY_VARIABLE))
        add_family(&files, ours, family_for_counting());
    add_family(&files, ours, own);
    LIST_SORT(files, compare_names);
    free(users);
    free(ours);
    return files;
}

text_list gpu_group_files(void)
{
    text_list files = {0};
    const char *home = getenv("HOME");
    char *users = text_format("%s/.likwid/groups", home ? home : ""),
         *ours = installation_data("groups");
    add_folder(&files, users, GPU_FAMILY);
    add_folder(&files, ours, GPU_FAMILY);
    LIST_SORT(files, compare_names);
    free(users);
    free(ours);
    return files;
}

bool group_open(struct group *group, const char *request, const text_list *files,
                struct error *error)
{
    bool is_path =
        (strchr(request, '/') && !text_ends_with(request, "/") && !strchr(request, ',')) ||
        text_ends_with(request, ".txt");
    const char *path = is_path ? request : NULL;
    LIST_EACH (file, *files) {
        char *name = group_name_of(*file);
        path = strcasecmp(name, request) ? path : *file;
        free(name);
    }
    if (!path)
        group_of_list(group, request);
    return !path || group_read(group, path, error);
}

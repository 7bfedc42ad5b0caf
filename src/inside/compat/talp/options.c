#include "compat/talp/options.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/talp.h"

#define BLANKS " \t\r\n"

struct choice {
    const char *name;
    unsigned bits;
};
#define CHOICES(...) ((const struct choice[]){__VA_ARGS__, {0}})

enum flag_type { FLAG_SWITCH, FLAG_CHOICES, FLAG_TEXT, FLAG_WITHOUT_EFFECT, FLAG_FOR_LENDING };

#define AT(member) offsetof(struct talp_options, member)

/* A flag with choices and no value takes the first. */
static const struct flag {
    const char *name;
    enum flag_type type;
    size_t offset;
    const struct choice *choices;
} flags[] = {
    {"talp", FLAG_CHOICES, AT(components),
     CHOICES({"default", COMPONENT_MPI | COMPONENT_OPENMP | COMPONENT_GPU | COMPONENT_ALL},
             {"none", 0}, {"mpi", COMPONENT_MPI}, {"openmp", COMPONENT_OPENMP},
             {"gpu", COMPONENT_GPU}, {"hwc", COMPONENT_COUNTERS}, {"omp", COMPONENT_OPENMP},
             {"cuda", COMPONENT_GPU}, {"papi", COMPONENT_COUNTERS})},
    {"talp-summary", FLAG_CHOICES, AT(summaries),
     CHOICES({"pop-metrics", TALP_POP_METRICS}, {"none", 0}, {"process", TALP_PROCESS},
             {"all", TALP_POP_METRICS | TALP_PROCESS}, {"pop-raw", TALP_POP_METRICS},
             {"node", TALP_NODE})},
    {"talp-model", FLAG_CHOICES, AT(model),
     CHOICES({"hybrid-v2", 0}, {"hybrid-v1", TALP_MODEL_V1})},
    {"verbose-format", FLAG_CHOICES, AT(prefix),
     CHOICES({"node", PREFIX_NODE}, {"spid", PREFIX_PID}, {"mpirank", PREFIX_RANK},
             {"mpinode", PREFIX_NODE}, {"thread", PREFIX_THREAD}, {"timestamp", PREFIX_TIME})},
    {"talp-output-file", FLAG_TEXT, AT(output), NULL},
    {"talp-region-select", FLAG_TEXT, AT(selection), NULL},
    {"shm-key", FLAG_TEXT, AT(key), NULL},
    {"talp-partial-output", FLAG_SWITCH, AT(partial_output), NULL},
    {"talp-external-profiler", FLAG_SWITCH, AT(external_profiler), NULL},
    {"ompt", FLAG_SWITCH, AT(ompt), NULL},
    {"barrier", FLAG_SWITCH, AT(barrier), NULL},
    {"quiet", FLAG_SWITCH, AT(quiet), NULL},
    {"silent", FLAG_SWITCH, AT(silent), NULL},
    {"verbose", .type = FLAG_WITHOUT_EFFECT},
    {"shm-size-multiplier", .type = FLAG_WITHOUT_EFFECT},
    {"talp-gpu-backend", .type = FLAG_WITHOUT_EFFECT},
    {"talp-openmp", .type = FLAG_WITHOUT_EFFECT},
    {"talp-papi", FLAG_SWITCH, AT(papi), NULL},
    {"talp-regions-per-proc", .type = FLAG_WITHOUT_EFFECT},
    {"plugin", .type = FLAG_WITHOUT_EFFECT},
    {"lewi", .type = FLAG_FOR_LENDING},
    {"drom", .type = FLAG_FOR_LENDING},
};

/* 1, 0, or -1 if it is neither. */
static int truth_of(const char *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "0", "1"};
    for (size_t i = 0; i < LENGTH(words); i++)
        if (!strcasecmp(value, words[i]))
            return (int)(i % 2);
    return -1;
}

/* Each setter returns a complaint, or NULL. */
static char *set_choices(const struct flag *flag, char *value, unsigned *target)
{
    unsigned bits = 0;
    if (!value || (flag == flags && truth_of(value) >= 0)) {
        *target = value && !truth_of(value) ? 0 : flag->choices->bits;
        return NULL;
    }
    char *complaint = NULL;
    bool any = false;
    for (char *item; (item = strsep(&value, ":,"));) {
        struct nearest nearest = {.wanted = item};
        const struct choice *choice = flag->choices;
        for (; choice->name && strcasecmp(choice->name, item) != 0; choice++)
            nearest_consider(&nearest, choice->name);
        bits |= choice->bits;
        any |= choice->name != NULL;
        if (!choice->name && *item && !complaint)
            complaint = text_format("--%s has no value \"%s\"; did you mean %s?", flag->name, item,
                                    nearest.found);
    }
    *target = any ? bits : *target;
    return complaint;
}

static char *set_flag(struct talp_options *options, const struct flag *flag, char *value)
{
    void *target = (char *)options + flag->offset;
    options->names_talp |= flag == flags;
    if (flag->type == FLAG_CHOICES)
        return set_choices(flag, value, target);
    if (flag->type == FLAG_FOR_LENDING)
        return text_format("--%s is ignored: eaves stands in for TALP only, and lends no CPUs",
                           flag->name);
    if (flag->type == FLAG_TEXT && (!value || strlen(value) >= PATH_MAX))
        return text_format("--%s needs =VALUE, of under %d bytes", flag->name, PATH_MAX);
    if (flag->type == FLAG_TEXT)
        snprintf(target, PATH_MAX, "%s", value);
    if (flag->type == FLAG_SWITCH && value && truth_of(value) < 0)
        return text_format("--%s takes yes or no, not \"%s\"", flag->name, value);
    if (flag->type == FLAG_SWITCH)
        *(bool *)target = !value || truth_of(value);
    return NULL;
}

static char *read_word(struct talp_options *options, char *word)
{
    char *value = word, no[] = "no";
    const char *name = strsep(&value, "=");
    name += strspn(name, "-");
    if (text_starts_with(name, "no-") && !value) {
        name += strlen("no-");
        value = no;
    }
    struct nearest nearest = {.wanted = name};
    for (const struct flag *flag = flags; flag < flags + LENGTH(flags); flag++) {
        if (!strcasecmp(flag->name, name) && (value != no || flag->type != FLAG_TEXT))
            return set_flag(options, flag, value);
        nearest_consider(&nearest, flag->name);
    }
    return text_format("DLB_ARGS has an unknown flag %s; did you mean --%s?", word, nearest.found);
}

static void read_text(struct talp_options *options, const char *text, text_list *complaints)
{
    char *copy = text_copy(text);
    for (char *rest = copy, *word; (word = strsep(&rest, BLANKS));) {
        char *complaint = *word ? read_word(options, word) : NULL;
        if (complaint)
            *LIST_ADD(*complaints) = complaint;
    }
    free(copy);
}

text_list talp_options_read(struct talp_options *options, const char *given)
{
    text_list complaints = {0};
    *options = (struct talp_options){.summaries = TALP_POP_METRICS,
                                     .prefix = PREFIX_NODE | PREFIX_PID,
                                     .ompt = true,
                                     .barrier = true};
    read_text(options, given, &complaints);
    read_text(options, getenv(getenv("DLB_ARGS") ? "DLB_ARGS" : "LB_ARGS"), &complaints);
    if (options->partial_output && !strcasestr(path_base(options->output), ".json")) {
        options->partial_output = false;
        *LIST_ADD(complaints) =
            text_copy("--talp-partial-output needs a --talp-output-file that ends in .json");
    }
    return complaints;
}

bool talp_options_select(const struct talp_options *options, const char *region)
{
    const char *item = options->selection;
    bool excludes = !strncasecmp(item, "exclude:", strlen("exclude:")), is_listed = false;
    if (!*item)
        return true;
    if (excludes || !strncasecmp(item, "include:", strlen("include:")))
        item = strchr(item, ':') + 1;
    for (size_t length; *item; item += length + !!item[length]) {
        length = strcspn(item, ",");
        int (*compare)(const char *, const char *, size_t) =
            strcmp(region, GLOBAL_NAME) ? strncmp : strncasecmp;
        is_listed |= (length == strlen("all") && !strncasecmp(item, "all", length)) ||
                     (length == strlen(region) && !compare(item, region, length));
    }
    return is_listed != excludes;
}

/* The one choice that has all the bits, or else a list. */
static void spell_choices(const struct choice *choices, unsigned bits, char *value)
{
    char *end = value;
    const unsigned all = bits;
    for (const struct choice *choice = choices; choice->name; choice++) {
        if (choice->bits == all) {
            stpcpy(value, choice->name);
            return;
        }
        if (choice->bits && (choice->bits & bits) == choice->bits) {
            end = stpcpy(stpcpy(end, end == value ? "" : ":"), choice->name);
            bits &= ~choice->bits;
        }
    }
}

bool talp_options_spell(const struct talp_options *options, const char *name, char *value)
{
    for (const struct flag *flag = flags; flag < flags + LENGTH(flags); flag++) {
        const void *source = (const char *)options + flag->offset;
        if (strcasecmp(flag->name, name + strspn(name, "-")) != 0 ||
            flag->type == FLAG_WITHOUT_EFFECT)
            continue;
        if (flag->type == FLAG_CHOICES)
            spell_choices(flag->choices, *(const unsigned *)source, value);
        else if (flag->type == FLAG_TEXT)
            stpcpy(value, source);
        else
            stpcpy(value, flag->type == FLAG_SWITCH && *(const bool *)source ? "yes" : "no");
        return true;
    }
    return false;
}

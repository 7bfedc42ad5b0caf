/* A verb of the command line, with its options as a table. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"
#include "base/memory.h"

#define EXIT_USAGE 2
#define MOST_OPTIONS 32

struct verb_option {
    const char *name;  /* NULL ends the table */
    char letter;       /* or 0 */
    const char *value; /* its name in the help; NULL for a switch */
    const char *help;  /* NULL hides it */
};

struct given {
    int option;
    const char *value;
};

struct arguments {
    const struct verb *verb;
    /* By position in the table; "" for a switch; NULL if absent. */
    const char *values[MOST_OPTIONS];
    LIST(struct given) given; /* all of them, in order, for options that may be repeated */
    char **rest;              /* ends with NULL */
    int rest_count;
};

struct verb {
    const char *name;
    const char *usage, *summary, *examples; /* no summary: internal, and not in the help */
    const struct verb_option *options;
    bool takes_command; /* options end at the first other word */
    bool takes_view;    /* its help then lists them */
    int (*run)(const struct arguments *arguments);
};

extern const struct verb run_verb, roofline_verb, advise_verb, join_verb, machine_verb, report_verb,
    top_verb, compare_verb, check_verb, export_verb, config_verb, doctor_verb, perfctr_verb,
    step_verb, collect_verb, plan_verb, tau_verb, likwid_verb, manual_verb;
extern const struct verb *const verbs[]; /* ends with NULL */

/* Parses and runs; `words[0]` is the verb's name. Returns the exit status. */
int verb_run(const struct verb *verb, int count, char **words);
void verb_help(const struct verb *verb);

/* Prints one line and exits with EXIT_USAGE. `verb` may be NULL. */
void usage_error(const struct verb *verb, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((noreturn));

/* The option's value, or `otherwise` if it is absent. Anything else is a usage error. */
int64_t option_number(const struct arguments *arguments, int option, int64_t least, int64_t most,
                      int64_t otherwise);

#include "cli/verb.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "model/view.h"

/* What getopt returns for an option that has no letter. */
#define FIRST_CODE 256

void usage_error(const struct verb *verb, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    say("%s; see `eaves %s%s--help`", cause, verb ? verb->name : "", verb ? " " : "");
    exit(EXIT_USAGE);
}

int64_t option_number(const struct arguments *arguments, int option, int64_t least, int64_t most,
                      int64_t otherwise)
{
    const char *text = arguments->values[option];
    if (!text)
        return otherwise;
    char *end = NULL;
    int64_t number = strtoll(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        usage_error(arguments->verb, "--%s takes a whole number from %ld to %ld, not \"%s\"",
                    arguments->verb->options[option].name, least, most, text);
    return number;
}

static void list_views(void)
{
    printf("\nViews:\n  %-12s %s\n", "summary", "one screen (the default); in JSON, every table");
    EACH_VIEW (view)
        if (view->name)
            printf("  %-12s %s\n", view->name, view->summary);
}

void verb_help(const struct verb *verb)
{
    printf("Usage: eaves %s %s\n\n%s\n\nOptions:\n", verb->name, verb->usage, verb->summary);
    for (const struct verb_option *option = verb->options; option && option->name; option++) {
        if (!option->help)
            continue;
        char letter[] = {'-', option->letter, ',', '\0'};
        char *form = text_format("%3s --%s %s", option->letter ? letter : "", option->name,
                                 option->value ? option->value : "");
        printf("  %-27s %s\n", form, option->help);
        free(form);
    }
    printf("  %-27s %s\n", "-h, --help", "Show this help");
    if (verb->takes_view)
        list_views();
    printf("\nExamples:\n%s", verb->examples);
}

static char *describe_to_getopt(const struct verb *verb, struct option *longs)
{
    char *letters = text_copy(verb->takes_command ? "+:h" : ":h");
    *longs++ = (struct option){"help", no_argument, NULL, 'h'};
    for (const struct verb_option *option = verb->options; option && option->name; option++) {
        int code = option->letter ? option->letter : FIRST_CODE + (int)(option - verb->options);
        *longs++ = (struct option){option->name, option->value ? required_argument : no_argument,
                                   NULL, code};
        if (option->letter)
            text_append(&letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    return letters;
}

static void store(struct arguments *arguments, int code)
{
    const struct verb_option *options = arguments->verb->options;
    for (int i = 0; options && options[i].name; i++) {
        if (code != options[i].letter && code != FIRST_CODE + i)
            continue;
        if (optarg && !*optarg)
            usage_error(arguments->verb, "--%s needs a value", options[i].name);
        arguments->values[i] = optarg ? optarg : "";
        *LIST_ADD(arguments->given) = (struct given){i, arguments->values[i]};
    }
}

int verb_run(const struct verb *verb, int count, char **words)
{
    struct option longs[MOST_OPTIONS + 2] = {0};
    struct arguments arguments = {.verb = verb};
    char *letters = describe_to_getopt(verb, longs);
    bool wants_help = false;
    for (int code; (code = getopt_long(count, words, letters, longs, NULL)) != -1;) {
        if (code == ':')
            usage_error(verb, "%s needs a value", words[optind - 1]);
        if (code == '?' && optopt && optopt < FIRST_CODE)
            usage_error(verb, "unknown option -%c", optopt);
        if (code == '?')
            usage_error(verb, "unknown option %s", words[optind - 1]);
        wants_help |= code == 'h';
        store(&arguments, code);
    }
    free(letters);
    arguments.rest = words + optind;
    arguments.rest_count = count - optind;
    wants_help &= verb->summary != NULL;
    if (wants_help)
        verb_help(verb);
    int status = wants_help ? EXIT_SUCCESS : verb->run(&arguments);
    free(arguments.given.items);
    return status;
}

/* Writes the manual pages and the shell's completion from the tables of options, for the build. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/verb.h"
#include "model/view.h"

#define EACH_VERB(verb)                                                   \
    for (const struct verb *const *at = verbs, *verb; (verb = *at); at++) \
        if (verb->summary)
#define EACH_OPTION(option, verb)                                                              \
    for (const struct verb_option *option = (verb)->options; option && option->name; option++) \
        if (option->help)

/* As lines of roff that hold no request. */
static void print_roff(FILE *file, const char *text, size_t length)
{
    for (const char *at = text; *at && at < text + length; at++) {
        if ((at == text || at[-1] == '\n') && strchr(".'", *at))
            fputs("\\&", file);
        fprintf(file, *at == '\\' ? "\\e" : *at == '-' ? "\\-" : *at == '`' ? "\\(ga" : "%c", *at);
    }
    fputc('\n', file);
}

static void print_item(FILE *file, char *owned_term, const char *text)
{
    fputs(".TP\n.B ", file);
    print_roff(file, owned_term, strlen(owned_term));
    print_roff(file, text, strcspn(text, "\n"));
    free(owned_term);
}

static void print_page(FILE *file, const struct verb *verb)
{
    fprintf(file, ".TH EAVES-%s 1 \"\" \"eaves " EAVES_VERSION "\"\n.SH NAME\neaves\\-%s \\- ",
            verb->name, verb->name);
    print_roff(file, verb->summary, strcspn(verb->summary, "\n"));
    fprintf(file, ".SH SYNOPSIS\n.B eaves %s\n", verb->name);
    print_roff(file, verb->usage, strlen(verb->usage));
    fputs(".SH DESCRIPTION\n", file);
    print_roff(file, verb->summary, strlen(verb->summary));
    fputs(".SH OPTIONS\n", file);
    EACH_OPTION (option, verb)
        print_item(file,
                   text_format("%s--%s %s",
                               option->letter ? (char[]){'-', option->letter, ',', ' ', 0} : "",
                               option->name, option->value ? option->value : ""),
                   option->help);
    print_item(file, text_copy("-h, --help"), "Show this help");
    fputs(verb->takes_view ? ".SH VIEWS\n" : "", file);
    EACH_VIEW (view)
        if (verb->takes_view && view->name)
            print_item(file, text_copy(view->name), view->summary);
    fputs(".SH EXAMPLES\n.nf\n", file);
    print_roff(file, verb->examples, strlen(verb->examples) - 1);
    fputs(".fi\n.SH SEE ALSO\n.BR eaves (1)\n", file);
}

static void print_overview(FILE *file, const struct verb *unused)
{
    (void)unused;
    fputs(".TH EAVES 1 \"\" \"eaves " EAVES_VERSION
          "\"\n.SH NAME\neaves \\- profile an unmodified MPI, OpenMP, GPU or serial program\n"
          ".SH SYNOPSIS\n.B eaves\nCOMMAND [OPTIONS]\n.SH COMMANDS\n",
          file);
    EACH_VERB (verb)
        print_item(file, text_format("eaves-%s(1)", verb->name), verb->summary);
    fputs(".SH SEE ALSO\nThe manual, in share/doc/eaves of the folder that\n.B eaves config "
          "\\-\\-prefix\nprints.\n",
          file);
}

/* After "--" come the user's own words, which the shell completes as it would anyway. */
static void print_completion(FILE *file, const struct verb *unused)
{
    (void)unused;
    fputs("# Completion of eaves, for bash, and for zsh after `autoload bashcompinit; "
          "bashcompinit`.\n"
          "_eaves() {\n    local word=${COMP_WORDS[COMP_CWORD]} options='' others=''\n"
          "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
          "    case $((COMP_CWORD > 1)):${COMP_WORDS[1]} in\n    0:* | 1:help) options=--version "
          "others='",
          file);
    EACH_VERB (verb)
        fprintf(file, " %s", verb->name);
    EACH_VERB (verb) {
        fprintf(file, "' ;;\n    1:%s) options='", verb->name);
        EACH_OPTION (option, verb)
            fprintf(file, " --%s", option->name);
        fputs(verb->takes_view
                  ? "'; [[ ${COMP_WORDS[COMP_CWORD-1]} == *.eaves ]] && others='summary"
                  : "",
              file);
        EACH_VIEW (view)
            if (verb->takes_view && view->name)
                fprintf(file, " %s", view->name);
    }
    fputs("' ;;\n    esac\n    [[ $word == -* ]] && others=\"$options --help\"\n"
          "    COMPREPLY=($(compgen -W \"$others\" -- \"$word\"))\n}\ncomplete -o default -F "
          "_eaves eaves\n",
          file);
}

static bool write_file(char *owned_path, void (*print)(FILE *, const struct verb *),
                       const struct verb *verb)
{
    FILE *file = fopen(owned_path, "we");
    if (file)
        print(file, verb);
    bool is_written = file && !fclose(file);
    if (!is_written)
        say("cannot write %s: %s", owned_path, strerror(errno));
    free(owned_path);
    return is_written;
}

static int run(const struct arguments *arguments)
{
    if (arguments->rest_count != 2)
        usage_error(NULL, "give the folders for the pages and for the completion");
    const char *pages = arguments->rest[0];
    bool is_written =
        write_file(text_format("%s/eaves.1", pages), print_overview, NULL) &&
        write_file(text_format("%s/eaves", arguments->rest[1]), print_completion, NULL);
    EACH_VERB (verb)
        is_written = is_written &&
                     write_file(text_format("%s/eaves-%s.1", pages, verb->name), print_page, verb);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb manual_verb = {.name = "_manual", .run = run};

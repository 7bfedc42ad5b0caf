#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/verb.h"

const struct verb *const verbs[] = {&run_verb,      &report_verb,  &compare_verb, &check_verb,
                                    &roofline_verb, &advise_verb,  &join_verb,    &machine_verb,
                                    &top_verb,      &perfctr_verb, &export_verb,  &config_verb,
                                    &doctor_verb,   &step_verb,    &collect_verb, &plan_verb,
                                    &tau_verb,      &likwid_verb,  &manual_verb,  NULL};

static const struct verb *verb_named(const char *name)
{
    for (size_t i = 0; verbs[i]; i++)
        if (!strcmp(verbs[i]->name, name))
            return verbs[i];
    usage_error(NULL, "unknown %s \"%s\"", name[0] == '-' ? "option" : "command", name);
}

static void show_help(void)
{
    puts("Usage: eaves COMMAND [OPTIONS]\n\n"
         "Profiles an unmodified MPI, OpenMP, GPU or serial program.\n\nCommands:");
    for (size_t i = 0; verbs[i]; i++)
        if (verbs[i]->summary)
            printf("  %-9s %.*s\n", verbs[i]->name, (int)strcspn(verbs[i]->summary, "\n"),
                   verbs[i]->summary);
    puts("\nExamples:\n"
         "  eaves run -- mpirun -n 4 ./app\n"
         "  eaves report profile.eaves top-down\n"
         "  eaves roofline -- ./app\n"
         "  eaves run --help\n"
         "  eaves --version");
}

int main(int count, char **words)
{
    if (count < 2)
        usage_error(NULL, "no command given; try `eaves run -- PROGRAM`");
    const char *first = words[1];
    bool wants_help = !strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help");
    if (!strcmp(first, "--version"))
        puts("eaves " EAVES_VERSION);
    else if (wants_help && count > 2 && verb_named(words[2])->summary)
        verb_help(verb_named(words[2]));
    else if (wants_help)
        show_help();
    else
        return verb_run(verb_named(first), count - 1, words + 1);
    return EXIT_SUCCESS;
}

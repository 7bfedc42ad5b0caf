#include <stdio.h>
#include <stdlib.h>

#include "base/installation.h"
#include "base/text.h"
#include "cli/verb.h"

static const struct verb_option options[] = {
    {"prefix", 0, NULL, "The folder with eaves's own bin, include and lib"},
    {"compat-prefix", 0, NULL, "The folder that stands in for DLB's, GPTL's, LIKWID's and TAU's"},
    {"python-package", 0, NULL, "The Python package, for pip or PYTHONPATH"},
    {0},
};

static int run(const struct arguments *arguments)
{
    static const char *const places[] = {"", "/lib/eaves/compat", "/share/eaves/python"};
    if (arguments->rest_count ||
        !(arguments->values[0] || arguments->values[1] || arguments->values[2]))
        usage_error(arguments->verb, "name what to print, such as --compat-prefix");
    char *prefix = installation_prefix();
    for (size_t i = 0; i < LENGTH(places); i++)
        if (arguments->values[i])
            printf("%s%s\n", prefix, places[i]);
    free(prefix);
    return EXIT_SUCCESS;
}

const struct verb config_verb = {
    .name = "config",
    .usage = "OPTION",
    .summary = "Print where the parts of eaves are",
    .examples = "  export DLB_PREFIX=$(eaves config --compat-prefix)\n"
                "  export PKG_CONFIG_PATH=$(eaves config --prefix)/lib/pkgconfig\n"
                "  pip install $(eaves config --python-package)\n",
    .options = options,
    .run = run,
};

#include "cli/rates.h"

static const struct verb_option options[] = {RATES_OPTIONS, {0}};

static int run(const struct arguments *arguments)
{
    run_options_check(arguments);
    return rates_run(&(struct rates_request){.arguments = arguments});
}

const struct verb roofline_verb = {
    .name = "roofline",
    .usage = "[OPTIONS] -- COMMAND...",
    .summary = "Show how far each loop is from the machine's limits\n\n"
               "COMMAND runs once, counted, and the time that counting added is taken out.\n"
               "The first use on a CPU model also measures its roofs, for some seconds.",
    .examples = "  eaves roofline -- ./app input.dat\n"
                "  eaves roofline --count-ranks 0 -- mpirun -n 64 ./app\n"
                "  eaves report profile.eaves roofline --format svg -o roofline.svg\n",
    .options = options,
    .takes_command = true,
    .run = run,
};

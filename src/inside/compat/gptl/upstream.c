/* What only GPTL 8 has, and not the fork in CESM and E3SM. */
#include <stdio.h>
#include <stdlib.h>

#include "compat/gptl/fortran.h"

const bool gptl_refuses_early_timers = true;

int GPTLinit_handle(const char *name, int *handle)
{
    (void)name;
    *handle = 1;
    return 0;
}

int GPTLstartstop_val(const char *name, double seconds)
{
    return gptl_add(name, seconds, 1);
}

int GPTLget_memusage(float *resident_megabytes)
{
    return GPTLget_procsiz(&(float){0}, resident_megabytes);
}

FORTRAN(gptlget_memusage, GPTLget_memusage(resident), float *resident)
FORTRAN_WITH_TEXT(gptlinit_handle, GPTLinit_handle(text, handle), TEXT, int *handle)
FORTRAN_WITH_TEXT(gptlstartstop_val, gptl_add(text, *seconds, 1), TEXT, const double *seconds)

/* The cost of a parallel loop: NAME_OUT is timed around it, and NAME_INN inside. NAME_FNL is the
 * inside of the latest loop only. */

struct name {
    char text[LONGEST_NAME + 1];
};

static struct name with_end(const char *name, const char *end)
{
    struct name whole;
    snprintf(whole.text, sizeof whole.text, "%.*s%s", LONGEST_NAME - 8, name, end);
    return whole;
}
#define NAMED(end) with_end(text, end).text

static int stop_outer(const char *text)
{
    double outer = 0, inner = 0, imbalance = 0;
    return -(GPTLstop(NAMED("_OUT")) || GPTLget_threadwork(NAMED("_FNL"), &inner, &imbalance) ||
             GPTLget_wallclock_latest(NAMED("_OUT"), -1, &outer) ||
             gptl_add(NAMED("_imbal"), imbalance, 1) ||
             gptl_add(NAMED("_thdovr"), MAX(outer - inner, 0), 1));
}

FORTRAN_WITH_TEXT(gptlstart_threadohd_outer,
                  GPTLstart(NAMED("_OUT")) | GPTLreset_timer(NAMED("_FNL")), TEXT)
FORTRAN_WITH_TEXT(gptlstart_threadohd_inner,
                  -(GPTLstart(NAMED("_INN")) || GPTLstart(NAMED("_FNL"))), TEXT)
FORTRAN_WITH_TEXT(gptlstop_threadohd_inner, -(GPTLstop(NAMED("_FNL")) || GPTLstop(NAMED("_INN"))),
                  TEXT)
FORTRAN_WITH_TEXT(gptlstop_threadohd_outer, stop_outer(text), TEXT)

/* The namelist */

#define SEPARATORS " \t\r\n,=/"

/* What lasts from one word to the next. Only the options that act are taken. */
struct namelist {
    bool is_in_group;
    int option;
};

static int read_word(struct namelist *namelist, const char *word)
{
    static const char *const keys[] = {[GPTLcpu] = "cpu",
                                       [GPTLabort_on_error] = "abort_on_error",
                                       [GPTLdepthlimit] = "depthlimit"};
    int option = namelist->option;
    namelist->option = 0;
    if (option)
        return GPTLsetoption(option,
                             strchr("tT", word[*word == '.']) ? 1 : (int)strtol(word, NULL, 10));
    if (*word == '&')
        namelist->is_in_group = !strcasecmp(word, "&gptlnl");
    for (size_t i = 0; namelist->is_in_group && i < LENGTH(keys); i++)
        if (keys[i] && !strcasecmp(word, keys[i]))
            namelist->option = (int)i;
    return 0;
}

EXPORT void gptlprocess_namelist_(const char *given, const int *unit, int *status, int length)
{
    (void)unit;
    WITH_NULL(path, given, length);
    struct namelist namelist = {0};
    char line[1024];
    FILE *file = fopen(path, "re");
    *status = file ? 0 : gptl_fail("cannot read %s", path);
    while (file && fgets(line, sizeof line, file)) {
        line[strcspn(line, "!")] = '\0';
        for (char *rest = line, *word; (word = strtok_r(rest, SEPARATORS, &rest));)
            *status |= read_word(&namelist, word);
    }
    if (file)
        fclose(file);
}

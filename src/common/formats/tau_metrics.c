#include "formats/tau_metrics.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "formats/tau.h"

#define MOST_COUNTERS 25
#define BLANKS " \t\r\n"

static void add_name(text_list *names, char *name)
{
    name += strspn(name, BLANKS);
    for (size_t length = strlen(name); length && strchr(BLANKS, name[length - 1]);)
        name[--length] = '\0';
    LIST_EACH (known, *names)
        if (!strcasecmp(*known, name))
            return;
    if (*name)
        *LIST_ADD(*names) = text_for_terminal(name);
}

text_list tau_metrics_in(const char *list)
{
    const char *separators = strpbrk(list, ",|") ? ",|" : ":";
    text_list names = {0};
    char *name = NEW(char, strlen(list) + 1);
    for (const char *at = list; *at; at += !!*at) {
        size_t length = 0;
        for (; *at && !strchr(separators, *at); at++) {
            at += at[0] == '\\' && at[1];
            name[length++] = *at;
        }
        name[length] = '\0';
        add_name(&names, name);
    }
    free(name);
    return names;
}

static void add_variable(text_list *names, const char *variable)
{
    char *value = text_copy(getenv(variable));
    if (value)
        add_name(names, value);
    free(value);
}

text_list tau_metrics_asked(void)
{
    const char *list = getenv(TAU_METRICS_VARIABLE);
    text_list names = tau_metrics_in(list ? list : "");
    for (int number = 1; !list && number <= MOST_COUNTERS; number++) {
        char *variable = text_format("COUNTER%d", number);
        add_variable(&names, variable);
        free(variable);
    }
    if (!names.count)
        add_variable(&names, TAU_OLD_METRIC_VARIABLE);
    return names;
}

bool tau_metric_is_wall_time(const char *name)
{
    return text_matches(name,
                        "@(TIME|GET_TIME_OF_DAY|CLOCK_GET_TIME|LINUX_TIMERS|P_WALL_CLOCK_TIME)",
                        FNM_CASEFOLD);
}

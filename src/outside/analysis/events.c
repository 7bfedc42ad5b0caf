#include "analysis/events.h"

#include <strings.h>

#include "model/table.h"

const char *source_of_event(const struct result_event *event, const char *if_measured)
{
    bool is_simulated = event->measure && measure_is_simulated(measure_named(event->measure));
    const char *sources[EVENT_SOURCE_COUNT] = {NULL, if_measured,
                                               is_simulated ? SIMULATED : COUNTED};
    return sources[event->source];
}

const char *doubt_text(enum doubt doubt)
{
    static const char *const texts[DOUBT_COUNT] = {
        [DOUBT_NOT_OPEN] = "it was not measured there",
        [DOUBT_NEVER_RAN] = "it never had its turn on a counter; ask for fewer events",
        [DOUBT_IMPOSSIBLE] = "the counter gave a value that cannot be",
    };
    return texts[doubt];
}

const struct result_event *metric_named(const struct result *result, const char *name,
                                        const char **reason)
{
    *reason = "the run did not measure it";
    LIST_EACH (event, result->events) {
        if (!strcasecmp(event->name, name) && !event->reason)
            return event;
        if (!strcasecmp(event->name, name))
            *reason = event->reason;
    }
    return NULL;
}

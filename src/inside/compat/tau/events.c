/* TAU's user events: numbers that the program reports. A handle is a struct tau_name. */
#include "compat/tau/tau.h"

void *Tau_get_userevent(const char *name)
{
    struct tau_name *event = tau_name_of(name);
    if (event)
        STORE(event->region, runtime()->timer(name, NULL));
    return event;
}

void Tau_get_context_userevent(void **event, const char *name)
{
    if (!LOAD(*event))
        STORE(*event, Tau_get_userevent(name));
}

static void report(const struct tau_name *event, double value, bool has_context)
{
    if (event)
        runtime()->report_number(event->region, value, has_context && !event->ignores_context);
}

void Tau_userevent(void *event, double value)
{
    report(event, value, false);
}

void Tau_context_userevent(void *event, double value)
{
    report(event, value, true);
}

void Tau_trigger_userevent(const char *name, double value)
{
    runtime()->report_number(runtime()->timer(name, NULL), value, false);
}

void Tau_trigger_context_event(const char *name, double value)
{
    runtime()->report_number(runtime()->timer(name, NULL), value, true);
}

void Tau_set_event_name(void *event, const char *name)
{
    if (event)
        tau_note(TAU_EVENT_NAME_NOTE, ((struct tau_name *)event)->text, name);
}

void Tau_enable_context_event(void *event)
{
    if (event)
        ((struct tau_name *)event)->ignores_context = false;
}

void Tau_disable_context_event(void *event)
{
    if (event)
        ((struct tau_name *)event)->ignores_context = true;
}

void Tau_trace_sendmsg(int tag, int destination, int bytes)
{
    (void)tag, (void)destination;
    Tau_trigger_userevent("Message size sent to all nodes", bytes);
}

void Tau_trace_recvmsg(int tag, int source, int bytes)
{
    (void)tag, (void)source;
    Tau_trigger_userevent("Message size received from all nodes", bytes);
}

/* The events that libpfm4 knows by name, for this CPU or for its twin. Not thread-safe. */
#pragma once

#include "base/text.h"
#include "events/plan.h"

/* Of a thread's own code, which needs no privilege. False if there is no such event. */
bool native_source(const char *name, struct plan_source *source);

void native_add_names(text_list *names);

/* What a program needs to name its triggers. eaves loads no plug-ins, so none can be built with
 * this. */
#ifndef TAU_PLUGIN_TYPES_H
#define TAU_PLUGIN_TYPES_H

#include "../TAU.h"

enum { TAU_PLUGIN_EVENT_TRIGGER = 18 };

#define Tau_enable_plugin_for_trigger_event(event, trigger, plugin) ((void)(trigger))
#define Tau_disable_plugin_for_trigger_event(event, trigger, plugin) ((void)(trigger))

#endif

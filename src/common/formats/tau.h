/* TAU's names, for all who use them. Pure. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <strings.h>

#define ROOT_TIMER ".TAU application"

/* A result keeps those that were set as notes of the process, under the same names. */
#define TAU_METRICS_VARIABLE "TAU_METRICS"
#define TAU_FOLDER_VARIABLE "PROFILEDIR"
#define TAU_PATHS_VARIABLE "TAU_CALLPATH"
#define TAU_DEPTH_VARIABLE "TAU_CALLPATH_DEPTH"
#define TAU_SAMPLING_VARIABLE "TAU_SAMPLING"
#define TAU_OLD_METRIC_VARIABLE "PAPI_EVENT"

/* Notes of what the program set through the API. */
#define TAU_NODE_NOTE "TAU Node"
#define TAU_CONTEXT_NOTE "TAU Context"
#define TAU_PARENT_NOTE "TAU Parent pid"
/* Each of these is followed by the name under which the timer or event is measured. */
#define TAU_TIMER_NAME_NOTE "TAU Name of timer "
#define TAU_TIMER_GROUPS_NOTE "TAU Groups of timer "
#define TAU_EVENT_NAME_NOTE "TAU Name of event "

#define TAU_PHASE_GROUP "|TAU_PHASE" /* follows a phase's other groups */

static inline bool tau_is_phase(const char *groups)
{
    return strstr(groups, TAU_PHASE_GROUP) != NULL;
}

static inline bool tau_is_on(const char *value)
{
    return value && (!strcasecmp(value, "1") || !strcasecmp(value, "on") ||
                     !strcasecmp(value, "yes") || !strcasecmp(value, "true"));
}

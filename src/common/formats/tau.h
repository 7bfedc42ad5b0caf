/* TAU's names, for all who use them. Pure. */
#pragma once

#include <stdbool.h>
#include <strings.h>

#define ROOT_TIMER ".TAU application"

/* A result keeps those that were set as notes of the process, under the same names. */
#define TAU_METRICS_VARIABLE "TAU_METRICS"
#define TAU_FOLDER_VARIABLE "PROFILEDIR"
#define TAU_PATHS_VARIABLE "TAU_CALLPATH"
#define TAU_DEPTH_VARIABLE "TAU_CALLPATH_DEPTH"
#define TAU_OLD_METRIC_VARIABLE "PAPI_EVENT"

/* Notes of what the program set through the API. */
#define TAU_NODE_NOTE "TAU Node"
#define TAU_CONTEXT_NOTE "TAU Context"

static inline bool tau_is_on(const char *value)
{
    return value && (!strcasecmp(value, "1") || !strcasecmp(value, "on") ||
                     !strcasecmp(value, "yes") || !strcasecmp(value, "true"));
}

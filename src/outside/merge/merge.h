/* Turns the node files in a spool into a result. Changes nothing on disk. */
#pragma once

#include "result/result.h"

/* `claim` is renewed as the work goes on, and may be NULL. Free the result either way. */
bool merge_spool(const char *spool, const char *claim, struct result *result, struct error *error);

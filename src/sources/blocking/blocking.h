/* The parts of this source; see model/source.h. */
#pragma once

#include "model/source.h"

void rule_off_cpu(const struct analysis *analysis, struct conclusions *conclusions);
void rule_idle_workers(const struct analysis *analysis, struct conclusions *conclusions);
void rule_lone_worker(const struct analysis *analysis, struct conclusions *conclusions);

/* The parts of this source; see model/source.h. */
#pragma once

#include "model/source.h"

void rule_imports(const struct analysis *analysis, struct conclusions *conclusions);
void rule_interpreter(const struct analysis *analysis, struct conclusions *conclusions);

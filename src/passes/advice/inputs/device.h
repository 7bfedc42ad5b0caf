/* Files that describe an accelerator: see docs/advice.md. */
#pragma once

#include "passes/advice/tables.h"

/* The device's name then belongs to the caller. The error gives the line and the cause. */
bool device_read(const char *path, struct result_device *device, struct error *error);

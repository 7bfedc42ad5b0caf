/* Numbers and text that a program reports about itself. Call from the thread that is given, outside
 * signal handlers. They keep errno. */
#pragma once

#include "runtime/thread.h"

/* A region only lends its name. With `by_path`, the number is also kept for the open timers. */
void report_number(struct thread *thread, const struct eaves_region *name, double number,
                   bool by_path);

void report_note(struct thread *thread, const char *key, const char *value);

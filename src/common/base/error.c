#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

bool fail(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

void say(const char *format, ...)
{
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char *harmless = text_for_terminal(line);
    fprintf(stderr, "eaves: %s\n", harmless);
    free(harmless);
}

void memory_exhausted(void)
{
    fputs("eaves: out of memory; raise the limit (ulimit -v) and run `eaves report` again\n",
          stderr);
    _exit(EXIT_FAILURE); /* The caller may be a library, in the middle of anything. */
}

void progress(const char *task, unsigned long done, unsigned long total)
{
    static int64_t due; /* Quick work shows nothing. */
    static bool shown;
    if (!total) {
        if (shown)
            fputs("\r\033[K", stderr);
        due = 0;
        shown = false;
    } else if (!due) {
        due = clock_now() + 500 * MILLISECOND;
    } else if (clock_now() > due && isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r\033[Keaves: %s (%lu of %lu)", task, done, total);
        due = clock_now() + 100 * MILLISECOND;
        shown = true;
    }
}

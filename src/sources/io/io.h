/* The parts of this source; see model/source.h. */
#pragma once

#include "analysis/places.h"

/* Of a file, of a call, or of both. */
struct io_row {
    const char *path, *call;
    struct place place;
    int64_t calls[OPERATION_FILE + 1];
    double times[OPERATION_FILE + 1];
    int64_t bytes_read, bytes_written, small_calls, mean_bytes, most_bytes;
    double time_s, bytes_per_s, small_share;
    double longest; /* the time of the part that gave it `call`, and a whole's path */
};

/* All calls of the function at that place, on any file. */
struct io_row io_of_function(const struct analysis *analysis, struct place place);

extern const struct view io_view, files_view;

void rule_io(const struct analysis *analysis, struct conclusions *conclusions);

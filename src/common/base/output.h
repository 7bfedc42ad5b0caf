/* A file that is written whole or not at all, for code outside the profiled program. Failures leave
 * their cause in errno. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct output {
    FILE *stream;
    char *path, *partial;
    off_t start; /* what a failure in place cuts the file back to */
};

/* The file keeps its earlier contents until the close. A NULL path is stdout. It gets none of
 * the `withheld` permissions. */
bool output_open(struct output *output, const char *path, mode_t withheld);

/* For a file that is appended to, or read as it grows. `mode` is fopen's. */
bool output_open_in_place(struct output *output, const char *path, const char *mode);

/* Only after a successful open. False if any write failed. */
bool output_close(struct output *output);

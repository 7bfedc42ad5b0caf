/* Where `eaves perfctr` prints, in which form, and the notes that go with its tables. */
#pragma once

#include "base/output.h"
#include "perfctr/grids.h"

struct perfctr_output {
    struct output file;
    FILE *stream;
    char *path; /* NULL for stdout */
    grid_printer *print;
    struct cpu_description cpu;
    struct grid_options options;
    char name[128], clock[32];
    grid_list of_gpus; /* the next print adds these, and frees them */
};

/* Start zeroed, but for the options. `pattern` may be NULL. In text, the CPU is printed at once. */
bool perfctr_output_open(struct perfctr_output *output, const char *pattern, bool is_csv,
                         struct error *error);

/* `result` may be NULL. */
void perfctr_output_print(struct perfctr_output *output, const struct plan *plan,
                          const sheet_list *sheets, const struct result *result);
bool perfctr_output_close(struct perfctr_output *output, struct error *error);

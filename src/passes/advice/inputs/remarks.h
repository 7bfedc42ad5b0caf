/* What compilers record of the loops that they try to vectorize. Not thread-safe. */
#pragma once

#include "passes/advice/tables.h"

#define LARGEST_RECORDS ((size_t)1 << 30)

struct remark {
    char *file, *text;
    int64_t line;
    enum remark_cause cause;
    bool is_at_loop; /* and not at one of its statements */
};

typedef LIST(struct remark) remark_list;

/* Each takes the whole of a file, with a null after it, and adds to the list. The error completes
 * the sentence "The file ...". */
bool remarks_read_gcc(const char *text, size_t size, remark_list *remarks, struct error *error);
bool remarks_read_llvm(const char *text, size_t size, remark_list *remarks, struct error *error);

void remarks_free(remark_list *remarks);

/* A list ends with NULL. */
struct remark_phrase {
    const char *words;
    enum remark_cause cause;
};

/* The most telling cause among those whose words the text has. */
enum remark_cause remark_cause_in(const char *text, const struct remark_phrase *phrases);

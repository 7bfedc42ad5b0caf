/* What compilers record of the loops that they try to vectorize. Not thread-safe. */
#pragma once

#include "passes/advice/tables.h"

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

struct record_format {
    const char *ending, *compiler;
    bool (*read)(const char *text, size_t size, remark_list *remarks, struct error *error);
};
/* NULL if the name is not that of a file of records. */
const struct record_format *record_format_of(const char *path);
/* The whole of one, unpacked, for those functions; or NULL. The caller frees. */
char *records_read(const char *path, size_t *size, struct error *error);

void remarks_free(remark_list *remarks);

/* A list ends with NULL. */
struct remark_phrase {
    const char *words;
    enum remark_cause cause;
};

/* The most telling cause among those whose words the text has. */
enum remark_cause remark_cause_in(const char *text, const struct remark_phrase *phrases);

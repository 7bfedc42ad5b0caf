#include "passes/advice/inputs/remarks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/text.h"

#define LARGEST_RECORDS ((size_t)1 << 30)
#define READ_SIZE (1U << 20)

const struct record_format *record_format_of(const char *path)
{
    static const struct record_format formats[] = {
        {".opt-record.json.gz", "GCC", remarks_read_gcc},
        {".opt-record.json", "GCC", remarks_read_gcc},
        {".opt.yaml", "LLVM", remarks_read_llvm},
        {".opt.bitstream", "LLVM", remarks_read_llvm},
    };
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (text_ends_with(path, formats[i].ending))
            return &formats[i];
    return NULL;
}

/* zlib reads a plain file as it is. */
char *records_read(const char *path, size_t *size, struct error *error)
{
    gzFile file = gzopen(path, "rbe");
    char *text = NULL;
    int got = file ? 1 : -1;
    for (*size = 0; got > 0 && *size <= LARGEST_RECORDS; *size += (size_t)MAX(got, 0)) {
        text = memory_check(realloc(text, *size + READ_SIZE + 1));
        got = gzread(file, text + *size, READ_SIZE);
        text[*size + (size_t)MAX(got, 0)] = '\0';
    }
    if (!file)
        fail(error, "cannot be read: %s", strerror(errno));
    else if (gzclose(file) != Z_OK || got)
        fail(error, *size > LARGEST_RECORDS ? "has more than the 1 GiB that eaves reads"
                                            : "is damaged or cut short");
    else
        return text;
    free(text);
    return NULL;
}

void remarks_free(remark_list *remarks)
{
    LIST_EACH (remark, *remarks) {
        free(remark->file);
        free(remark->text);
    }
    free(remarks->items);
}

enum remark_cause remark_cause_in(const char *text, const struct remark_phrase *phrases)
{
    enum remark_cause cause = REMARK_CAUSE_OTHER;
    for (; phrases->words; phrases++)
        if (phrases->cause > cause && strstr(text, phrases->words))
            cause = phrases->cause;
    return cause;
}

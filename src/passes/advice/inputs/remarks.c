#include "passes/advice/inputs/remarks.h"

#include <stdlib.h>
#include <string.h>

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

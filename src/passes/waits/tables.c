#include "passes/waits/tables.h"

#include "model/schema.h"

/* clang-format off */
#define ROW struct result_wait
STORED_TABLE(waits, SCOPE_RUN, FIELDS(
    REFERENCE(process, processes, KEY), REFERENCE(site, sites, KEY), REGION_SET,
    ONE_OF(kind, WAIT_KIND_COUNT, KEY), FIELD(time, SUM), REAL_FIELD(variance, SUM)));
#undef ROW

#define ROW struct result_critical_part
STORED_TABLE(critical_path, SCOPE_RUN, FIELDS(
    REFERENCE(context, contexts, KEY, OPTIONAL), REGION_SET, ONE_OF(cause, CAUSE_COUNT, KEY),
    FIELD(time, SUM)));
#undef ROW

#define ROW struct result_logged_call
STORED_TABLE(logged_calls, SCOPE_RUN, FIELDS(
    REFERENCE(process, processes, KEY), REFERENCE(site, sites, SAME), FIELD(began, KEY),
    FIELD(length, SAME), FIELD(work, SAME), REFERENCE(context, contexts, SAME, OPTIONAL),
    ONE_OF(cause, CAUSE_COUNT, SAME, OPTIONAL), ONE_OF(kind, WAIT_KIND_COUNT, SAME),
    FIELD(wait, SAME), REFERENCE(late_process, processes, SAME, OPTIONAL),
    FLAG_FIELD(follows, SAME)));
#undef ROW

#define ROW struct result_logged_message
STORED_TABLE(logged_messages, SCOPE_RUN, FIELDS(
    REFERENCE(sender, logged_calls, KEY), REFERENCE(receiver, logged_calls, KEY),
    FIELD(bytes, SUM)));
#undef ROW
/* clang-format on */

#include "sources/mpi/tables.h"

#include "model/schema.h"

/* clang-format off */
#define ROW struct result_message
STORED_TABLE(messages, SCOPE_PROCESS, FIELDS(
    REFERENCE(process, processes, KEY), FIELD(receiver, KEY, OPTIONAL), FIELD(messages, SUM),
    FIELD(bytes, SUM)));
#undef ROW
/* clang-format on */

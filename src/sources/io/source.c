/* File I/O: the requests that reach the kernel, and the calls of MPI-IO. */
#include "segment/layout.h"
#include "sources/io/io.h"

const struct source io_source = {
    .losses =
        LOSSES(LOSS_KIND(STDIO, "This libc does not let eaves see stdio's reads and writes. Their "
                                "time on a CPU counts as I/O, but they are in no file's figures.")),
    .rules = RULES({rule_io, BEARS_ALL}),
    .views = VIEWS(&io_view, &files_view),
};

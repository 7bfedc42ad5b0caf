/* This source's rows in a result. The rules of result/result.h hold. */
#pragma once

#include "result/result.h"

/* The program's own point-to-point messages from one rank to another, over the whole run. */
struct result_message {
    int64_t process;
    int64_t receiver; /* a rank of MPI_COMM_WORLD; NONE for the lightest ones of a huge matrix */
    int64_t messages, bytes;
};

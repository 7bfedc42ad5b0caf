/* Stand-ins for task bodies: number N calls task_run(data, N). libgomp copies and interprets a
 * task's data, so nothing can be added to it; only the function pointer is ours to change. */
#include "runtime/arch/stubs.h"

function_begin task_thunks
    .hidden task_thunks
.set number, 0
.rept TASK_THUNKS
    .balign TASK_THUNK_SIZE
    jump_with_second_argument number, task_run
    .set number, number + 1
.endr
function_end task_thunks

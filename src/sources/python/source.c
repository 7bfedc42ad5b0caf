/* Python: its frames in the call paths, and what is slow only there. */
#include "segment/layout.h"
#include "sources/python/python.h"

const struct source python_source = {
    .losses = LOSSES(LOSS_KIND(
        PYTHON_VERSION,
        "This Python's functions and lines are not shown, only the interpreter's own. eaves "
        "reads those of CPython 3.9 to 3.14.",
        .is_harmless = true)),
    .rules = RULES({rule_imports, BEARS_ALL}, {rule_interpreter, BEARS_ALL}),
};

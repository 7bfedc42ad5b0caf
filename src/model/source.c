#include "model/source.h"

#define SOURCE(name) extern const struct source name##_source;
#define PASS(name) extern const struct source name##_pass;
#include "model/ids.def"

const struct source *const sources[] = {
#define SOURCE(name) &name##_source,
#define PASS(name) &name##_pass,
#include "model/ids.def"
    NULL,
};

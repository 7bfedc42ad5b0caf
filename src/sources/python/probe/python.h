/* The CPython in this process. Set once, before process.interpreter says that it is readable. */
#pragma once

#include "runtime/dynamic.h"
#include "sources/python/probe/layouts.h"

struct python {
    struct layout layout;
    uint8_t header;      /* the size of an object's; its type comes last */
    uint8_t state_shift; /* of a text's bits: three for its width, compact, ASCII */
    bool has_copies;     /* see FRAME_COPY */
    uintptr_t code_type;
    struct address_range evaluator; /* the function that runs frames */
    /* Both only read a word or two, so a signal handler may call them. */
    int (*is_running)(void);
    const char *(*own_thread)(void);
    uint64_t first_bytes; /* of the latter, which tell that it is still loaded */
};

extern struct python python __attribute__((visibility("hidden")));

/* What the probe has for these; see runtime/probe.h. */
struct cursor;
struct script;
void python_read_frames(struct script *script, const struct cursor *from, unsigned most);
void python_hash_frames(uint64_t *hash, unsigned most);

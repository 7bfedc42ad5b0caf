#include "isa/instruction.h"

static struct shape_memo memo;

struct shape shape_of(const uint8_t *bytes, size_t size)
{
    const struct shape *shape = isa_shape(&memo, bytes, size);
    return shape->length ? *shape : (struct shape){.length = 1, .flow = FLOW_TRAP};
}

/* Work, like a shape, depends only on an instruction's head. */
const struct instruction_work *work_of(const uint8_t *bytes, size_t size)
{
    static struct instruction_work remembered[MEMO_SHAPES], unremembered;
    const struct shape *shape = isa_shape(&memo, bytes, size);
    struct instruction_work *work =
        shape == &memo.unremembered ? &unremembered : &remembered[shape - memo.shapes];
    if (work == &unremembered || !work->fixed.of[WORK_INSTRUCTIONS])
        *work = isa_work(bytes, size);
    return work;
}

#include "count/trace/nests.h"

#include "base/pages.h"
#include "count/areas.h"
#include "count/guest.h"
#include "count/store.h"
#include "count/trace/scratch.h"
#include "isa/nesting.h"

#define KEPT_SIZE ((size_t)64 << 20)
#define LARGEST_FUNCTION ((uintptr_t)1 << 20)

struct span {
    uint64_t start, last; /* its first and last instructions */
    struct traced_loop *loop;
    bool is_exit;
};

struct nest {
    struct address_range function;
    LIST(struct span) spans;
};

static struct {
    char *start;
    size_t used;
} kept;
static struct index nests_by_function; /* to offsets in `kept` */

bool nests_start(void)
{
    kept.used = sizeof(struct nest); /* one without loops */
    return (kept.start = pages_new(KEPT_SIZE)) && scratch_start();
}

static void *keep(size_t size)
{
    kept.used += size;
    return kept.start + kept.used - size;
}

/* The address of a jump table is a guess, so it may lead anywhere. */
static const uint8_t *read_memory(void *context, uint64_t address, size_t *size)
{
    const struct address_range *function = context;
    uintptr_t end = address;
    if (range_holds(*function, address))
        end = function->high;
    else
        for (int page = 0; page < 2 && page_is_readable(end); page++)
            end = (end | (SMALL_PAGE - 1)) + 1;
    *size = end - address;
    return (const uint8_t *)address;
}

static bool leaves_loop(const struct flow_graph *graph, const struct flow_block *block)
{
    size_t inside = 0;
    EACH_EDGE (edge, graph, block)
        inside += nesting_holds(graph, block->loop, graph->blocks.items[edge->to].loop);
    return block->loop >= 0 && flow_is_conditional(block->flow) && inside < 2;
}

static void keep_loops(struct nest *nest, const struct area *area, const struct flow_graph *graph)
{
    struct traced_loop *loops = keep(graph->loops.count * sizeof *loops);
    LIST_EACH (loop, graph->loops) {
        uint64_t head = graph->blocks.items[loop->head_block].start;
        loops[loop - graph->loops.items] =
            (struct traced_loop){.parent = loop->parent < 0 ? NULL : &loops[loop->parent],
                                 .code = {head - area->code.bias, area->code.module,
                                          (uint32_t)(head - nest->function.low)},
                                 .head = head,
                                 .area = area};
    }
    LIST_EACH (block, graph->blocks)
        if (flow_is_conditional(block->flow) && !leaves_loop(graph, block))
            for (int loop = block->loop; loop >= 0; loop = graph->loops.items[loop].parent)
                loops[loop].has_branches = true;
    nest->spans.items = keep(graph->blocks.count * sizeof *nest->spans.items);
    LIST_EACH (block, graph->blocks)
        nest->spans.items[nest->spans.count++] =
            (struct span){block->start, block->last, block->loop < 0 ? NULL : &loops[block->loop],
                          leaves_loop(graph, block)};
}

struct request {
    const struct area *area;
    struct address_range function;
    uint32_t nest; /* the answer */
};

static void add_nest(void *argument)
{
    struct request *request = argument;
    struct address_range range = request->function;
    struct flow_graph graph =
        flow_graph_of((struct code_reader){read_memory, &range}, range.low, range.high);
    nesting_find(&graph);
    size_t size = sizeof(struct nest) + graph.loops.count * sizeof(struct traced_loop) +
                  graph.blocks.count * sizeof(struct span);
    if (!graph.loops.count || kept.used + size > KEPT_SIZE)
        return;
    struct nest *nest = keep(sizeof *nest);
    nest->function = range;
    keep_loops(nest, request->area, &graph);
    request->nest = (uint32_t)((char *)nest - kept.start);
}

static void answer(struct request *request)
{
    const struct area *area = request->area;
    struct address_range function = request->function;
    if (!area->is_file || area_may_change(area, function) ||
        function.high - function.low > LARGEST_FUNCTION)
        return;
    uint32_t *known = index_at(&nests_by_function, area_key(area, function.low));
    if (known && !*known) {
        scratch_run(add_nest, request);
        *known = 1 + request->nest;
    }
    request->nest = known ? *known - 1 : 0;
}

static const struct nest *nest_around(const struct area *area, uintptr_t address)
{
    static struct request last;
    if (last.area != area || !range_holds(last.function, address)) {
        last = (struct request){area, area_function_around(area, address), 0};
        answer(&last);
    }
    return (const struct nest *)(kept.start + last.nest);
}

struct nest_place nest_find(const struct area *area, uintptr_t address)
{
    const struct span *span = LIST_FLOOR(nest_around(area, address)->spans, address);
    if (!span || !span->loop)
        return (struct nest_place){0};
    return (struct nest_place){span->loop, span->loop->head == address,
                               span->is_exit && span->last == address};
}

/* From the edges between traced instructions to each loop's dependences. */
#include <stdlib.h>

#include "sources/accesses/fold.h"
#include "sources/accesses/proof.h"
#include "sources/accesses/values.h"

struct own_edges {
    LIST(const struct segment_edge *) edges;
    sweep_list sweeps;
    size_t stamp; /* of the last search that came here */
};

struct study {
    struct fold *fold;
    struct own_edges *loops;    /* in the reader's order */
    struct dataflow *dataflows; /* of the steps, likewise */
    struct step_value {
        size_t stamp, value;
    } * steps;
    struct map rows;
    struct executed executed;

    /* Of the loop at hand. */
    size_t stamp;
    const struct segment_loop *loop;
    int64_t part;
    struct value_graph graph;
    struct proving proving;
};

static long step_index(const struct study *study, uint32_t offset)
{
    return segment_reader_index(study->fold->reader, BLOCK_STEPS, offset);
}

static void note_callee(struct study *study, long index)
{
    const struct segment_step *step = fold_record(study->fold, BLOCK_STEPS, index);
    if (executed_function(&study->executed, &step->code) !=
        executed_function(&study->executed, &study->loop->head))
        *LIST_ADD(study->proving.callees) =
            study->fold->reader->records[BLOCK_STEPS].items[index].offset;
}

static size_t value_of(struct study *study, long step)
{
    if (study->steps[step].stamp != study->stamp) {
        study->steps[step] = (struct step_value){study->stamp, study->graph.values.count};
        LIST_ADD(study->graph.values)->flow = &study->dataflows[step];
        note_callee(study, step);
    }
    return study->steps[step].value;
}

static void add_flows(struct study *study, long index, bool is_own, id_list *pending)
{
    const struct segment_loop *loop = fold_record(study->fold, BLOCK_LOOPS, index);
    LIST_EACH (each, study->loops[index].edges) {
        const struct edge_key *key = &(*each)->key;
        long from = step_index(study, key->source), to = step_index(study, key->sink);
        long inner = segment_reader_index(study->fold->reader, BLOCK_LOOPS, key->source);
        if (key->kind == EDGE_NESTING && inner >= 0 && study->loops[inner].stamp != study->stamp)
            study->loops[*LIST_ADD(*pending) = inner].stamp = study->stamp;
        if (key->kind != EDGE_FLOW || from < 0 || to < 0)
            continue;
        struct value_flow flow = {
            value_of(study, from), value_of(study, to), *each, key->is_carried && is_own,
            key->is_carried && !is_own && loop->least_trips != loop->most_trips};
        *LIST_ADD(study->graph.flows) = flow;
    }
}

static void build_graph(struct study *study, long index)
{
    id_list pending = {0};
    study->graph.values.count = study->graph.flows.count = 0;
    study->loops[*LIST_ADD(pending) = index].stamp = study->stamp;
    for (size_t i = 0; i < pending.count; i++)
        add_flows(study, pending.items[i], !i, &pending);
    free(pending.items);
    values_classify(&study->graph);
}

/* Vector code does each statement for all its lanes before the next, and reads before it writes.
 * The source's order counts, because the compiler is free to change it where it sees no conflict.
 */
static bool is_forward(const struct study *study, const struct edge_key *key,
                       const struct result_dependence *row)
{
    if (row->source == NONE || !row->in_memory)
        return false;
    const struct result_context *contexts = study->fold->result->contexts.items;
    const struct result_context *source = &contexts[row->source], *sink = &contexts[row->sink];
    const struct segment_step *from =
                                  segment_reader_get(study->fold->reader, BLOCK_STEPS, key->source),
                              *to = segment_reader_get(study->fold->reader, BLOCK_STEPS, key->sink);
    if (source->parent != sink->parent || source->function != sink->function ||
        source->file != sink->file)
        return false;
    if (source->line == NONE || sink->line == NONE)
        return from->code.address < to->code.address;
    return source->line < sink->line || (source->line == sink->line && key->kind == EDGE_ANTI);
}

static void add_row(struct study *study, const struct segment_edge *edge, enum dependence_kind kind,
                    const struct value *source)
{
    enum effect operation = source ? source->operation : EFFECT_OTHER;
    static const enum reduction reductions[EFFECT_RETURN + 1] = {
        [EFFECT_ADD] = REDUCTION_SUM,         [EFFECT_MULTIPLY] = REDUCTION_PRODUCT,
        [EFFECT_EXTREME] = REDUCTION_EXTREME, [EFFECT_AND] = REDUCTION_AND,
        [EFFECT_OR] = REDUCTION_OR,           [EFFECT_XOR] = REDUCTION_XOR};
    struct result *result = study->fold->result;
    struct result_dependence row = {
        .part = study->part,
        .kind = kind,
        .source = fold_step_context(study->fold, edge->key.source),
        .sink = fold_step_context(study->fold, edge->key.sink),
        .in_memory = edge->key.via == VIA_MEMORY,
        .on_stack = edge->key.via == VIA_MEMORY && !edge->off_stack,
        .moves = edge->moves,
        .is_stored = source && source->is_stored,
        .direction = kind < DEPENDENCE_KIND_COUNT && kind >= DEPENDENCE_PRIVATE
                         ? proof_direction(&study->proving, &edge->key)
                         : DIRECTION_UNKNOWN,
        .reduction = kind == DEPENDENCE_REDUCTION || kind == DEPENDENCE_SHARED_UPDATE
                         ? (int64_t)reductions[operation]
                         : NONE,
        .least_distance = edge->least_distance ? edge->least_distance : NONE,
        .most_distance = edge->most_distance ? edge->most_distance : NONE,
    };
    if (kind == DEPENDENCE_INDUCTION)
        row.sink = row.source;
    if (row.sink == NONE || kind == DEPENDENCE_KIND_COUNT)
        return;
    row.is_forward =
        kind >= DEPENDENCE_FLOW && kind <= DEPENDENCE_OUTPUT && is_forward(study, &edge->key, &row);
    struct result_dependence *same =
        LIST_AT(result->dependences, &study->rows,
                KEY(row.part, kind, row.source, row.sink, row.in_memory), row);
    same->least_distance = MIN(same->least_distance, row.least_distance);
    same->most_distance = MAX(same->most_distance, row.most_distance);
    same->is_forward &= row.is_forward;
    same->on_stack &= row.on_stack;
    same->moves |= row.moves;
    same->is_stored |= row.is_stored;
    same->direction = same->direction && row.direction ? MAX(same->direction, row.direction) : 0;
}

static bool is_own_slot(const struct study *study, const struct segment_edge *edge)
{
    const struct result *result = study->fold->result;
    int64_t sink = fold_step_context(study->fold, edge->key.sink),
            loop = result->loop_parts.items[study->part].loop;
    return sink == NONE ||
           result->contexts.items[sink].function == result->loops.items[loop].function;
}

/* Where each trip uses the same places, any true conflict shows as a flow too. */
static enum dependence_kind kind_of_overwriting(const struct study *study,
                                                const struct segment_edge *edge)
{
    bool is_local = !edge->off_stack && !edge->moves;
    if (!is_local && (edge->shifts || !edge->recurs))
        return edge->key.kind == EDGE_REUSE ? DEPENDENCE_OUTPUT : DEPENDENCE_ANTI;
    return edge->key.kind == EDGE_REUSE && !(is_local && is_own_slot(study, edge))
               ? DEPENDENCE_PRIVATE
               : DEPENDENCE_KIND_COUNT;
}

static bool depends_on_data(const struct study *study, const struct segment_edge *exit)
{
    long step = step_index(study, exit->key.sink);
    return step >= 0 && study->steps[step].stamp == study->stamp &&
           study->graph.values.items[study->steps[step].value].variation > VARIES_WITH_INDEX;
}

/* A check for errors that never failed ties no trips. Returns the traits. */
static unsigned add_exits(struct study *study, const struct own_edges *own)
{
    unsigned traits = 0;
    LIST_EACH (edge, own->edges) {
        if ((*edge)->key.kind != EDGE_EXIT || !depends_on_data(study, *edge))
            continue;
        const struct segment_step *step =
            segment_reader_get(study->fold->reader, BLOCK_STEPS, (*edge)->key.sink);
        const struct executed_instruction *test = executed_at(&study->executed, &step->code);
        if (!test || takes_both_ways(test))
            add_row(study, *edge, DEPENDENCE_EXIT, NULL);
        else
            traits |= TRAIT(CHECK);
    }
    return traits;
}

/* Of its own code. One branch is the loop's own. */
static void add_counted(const struct study *study, struct result_traced_loop *row)
{
    const struct executed_instruction *head = executed_at(&study->executed, &study->loop->head);
    int branches = 0;
    if (!head || head->count <= 0)
        return;
    LIST_EACH (each, executed_function(&study->executed, &study->loop->head)->instructions) {
        if (each->loop != head->loop)
            continue;
        row->divisions += each->flow.divides * (double)each->count / (double)head->count;
        row->traits |= each->flow.is_atomic ? TRAIT(ATOMIC) : 0;
        branches += takes_both_ways(each);
    }
    row->traits |= branches > 1 ? TRAIT(BRANCH) : 0;
}

static bool is_frame_slot(const struct dataflow *flow)
{
    return flow->operand_count && flow->operands->base == RBP &&
           flow->operands->index == NO_REGISTER;
}

/* Without optimisation every variable has its place in the frame, and few registers are used. */
static int64_t traits_of_code(const struct study *study)
{
    const uint64_t later_registers = 0xfc00;
    size_t slots = 0, legacy = 0, extended = 0;
    bool counts_in_memory = false;
    uint64_t registers = 0;
    LIST_EACH (value, study->graph.values) {
        slots += is_frame_slot(value->flow);
        registers |= value->flow->writes;
        legacy += value->flow->is_floating && !value->flow->is_extended;
        extended += value->flow->is_extended;
    }
    LIST_EACH (flow, study->graph.flows)
        counts_in_memory |= flow->is_carried && flow->edge->key.via == VIA_MEMORY &&
                            is_frame_slot(study->graph.values.items[flow->to].flow) &&
                            values_kind_of(&study->graph, flow) == DEPENDENCE_INDUCTION;
    bool is_unoptimised = counts_in_memory && !(registers & later_registers) && slots >= 4;
    return (is_unoptimised ? TRAIT(UNOPTIMISED) : 0) | (legacy > extended ? TRAIT(ONLY_SSE) : 0);
}

static unsigned traits_of_totals(const struct value_graph *graph)
{
    LIST_EACH (flow, graph->flows) {
        const struct value *total = &graph->values.items[flow->from];
        if (!flow->is_carried || values_kind_of(graph, flow) != DEPENDENCE_REDUCTION)
            continue;
        LIST_EACH (value, graph->values)
            if (value->cycle == total->cycle && value->flow->truncates)
                return TRAIT(TRUNCATES);
    }
    return 0;
}

static void add_rows(struct study *study, const struct own_edges *own)
{
    static const enum dependence_kind far_kinds[EDGE_KIND_COUNT] = {[EDGE_FLOW] = DEPENDENCE_FLOW,
                                                                    [EDGE_ANTI] = DEPENDENCE_ANTI,
                                                                    [EDGE_REUSE] =
                                                                        DEPENDENCE_OUTPUT};
    LIST_EACH (flow, study->graph.flows)
        if (flow->is_carried)
            add_row(study, flow->edge, values_kind_of(&study->graph, flow),
                    &study->graph.values.items[flow->from]);
    LIST_EACH (edge, own->edges)
        if ((*edge)->key.kind == EDGE_ANTI || (*edge)->key.kind == EDGE_REUSE)
            add_row(study, *edge, kind_of_overwriting(study, *edge), NULL);
    LIST_EACH (edge, study->proving.far_edges)
        add_row(study, edge, far_kinds[edge->key.kind], NULL);
}

static void study_loop(struct study *study, long index)
{
    const struct segment_loop *loop = study->loop = fold_record(study->fold, BLOCK_LOOPS, index);
    study->stamp = (size_t)index + 1;
    study->part = catalogue_part(study->fold->catalogue, fold_location(study->fold, &loop->head));
    if (study->part == NONE)
        return;
    struct proving *proving = &study->proving;
    *proving = (struct proving){study->fold, &study->executed, loop, study->part,
                                .sweeps = study->loops[index].sweeps};
    build_graph(study, index);
    prove(proving);
    add_rows(study, &study->loops[index]);
    struct result_traced_loop row = {
        study->part,
        loop->traits | traits_of_code(study) | traits_of_totals(&study->graph) |
            add_exits(study, &study->loops[index]),
        (int64_t)MIN(loop->trips, INT64_MAX),
        loop->longest_trips,
        {loop->first.touched, loop->first.written},
        {loop->longest.touched, loop->longest.written},
        proving->proof,
        proving->doubted.module ? catalogue_frame(study->fold->catalogue, NONE,
                                                  fold_location(study->fold, &proving->doubted))
                                : NONE,
        .chain_cycles = values_chain_cycles(&study->graph),
    };
    add_counted(study, &row);
    *LIST_ADD(study->fold->result->traced_loops) = row;
    proof_add_extents(proving);
    free(proving->callees.items);
    free(proving->far_edges.items);
}

int64_t fold_step_context(struct fold *fold, uint32_t offset)
{
    const struct segment_step *step = segment_reader_get(fold->reader, BLOCK_STEPS, offset);
    return step ? catalogue_frame(fold->catalogue, NONE, fold_location(fold, &step->code)) : NONE;
}

void fold_dependences(struct fold *fold)
{
    size_t loop_count = fold_count(fold, BLOCK_LOOPS), step_count = fold_count(fold, BLOCK_STEPS);
    struct study study = {fold, NEW(struct own_edges, loop_count), NEW(struct dataflow, step_count),
                          .steps = NEW(struct step_value, step_count),
                          .executed = executed_find(fold)};
    for (size_t i = 0; i < step_count; i++) {
        const struct segment_step *step = fold_record(fold, BLOCK_STEPS, i);
        study.dataflows[i] = isa_dataflow(step->bytes, step->length);
    }
    for (size_t i = 0; i < fold_count(fold, BLOCK_EDGES); i++) {
        const struct segment_edge *edge = fold_record(fold, BLOCK_EDGES, i);
        long loop = segment_reader_index(fold->reader, BLOCK_LOOPS, edge->key.loop);
        if (loop >= 0)
            *LIST_ADD(study.loops[loop].edges) = edge;
    }
    for (size_t i = 0; i < fold_count(fold, BLOCK_SWEEPS); i++) {
        const struct segment_sweep *sweep = fold_record(fold, BLOCK_SWEEPS, i);
        long loop = segment_reader_index(fold->reader, BLOCK_LOOPS, sweep->loop);
        if (loop >= 0 && sweep->reach.depth)
            *LIST_ADD(study.loops[loop].sweeps) = sweep;
    }
    for (size_t i = 0; i < loop_count; i++)
        study_loop(&study, (long)i);
    for (size_t i = 0; i < loop_count; i++) {
        free(study.loops[i].edges.items);
        free(study.loops[i].sweeps.items);
    }
    executed_free(&study.executed);
    free(study.loops);
    free(study.dataflows);
    free(study.steps);
    free(study.graph.values.items);
    free(study.graph.flows.items);
    map_free(&study.rows);
}

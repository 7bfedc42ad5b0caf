#include "sources/accesses/values.h"

#include <stdlib.h>

#include "base/components.h"

struct classifier {
    struct value_graph *graph;
    size_t *first_input; /* of each value, among the flows */
    bool *is_used;       /* it does more than wait for the loop's end */
    struct offset {
        bool is_known;
        int64_t amount; /* of an index, from its value at the start of the trip */
    } * offsets;
};

/* The values of one cycle, or a single one outside any. */
struct group {
    const size_t *first, *end;
};

#define EACH_VALUE(id, group) for (const size_t *id = (group).first; id < (group).end; id++)
#define EACH_INPUT(flow, classifier, id)                                       \
    for (const struct value_flow *flow =                                       \
             (classifier)->graph->flows.items + (classifier)->first_input[id]; \
         flow < (classifier)->graph->flows.items + (classifier)->first_input[(id) + 1]; flow++)

static struct value *value_at(const struct classifier *classifier, size_t id)
{
    return &classifier->graph->values.items[id];
}

static bool is_in_cycle(const struct value_graph *graph, const struct value_flow *flow)
{
    return graph->values.items[flow->from].cycle == graph->values.items[flow->to].cycle;
}

static bool has_moving_operand(const struct classifier *classifier, size_t id, bool writes)
{
    const struct dataflow *own = value_at(classifier, id)->flow;
    bool has_operand = false;
    for (unsigned i = 0; i < own->operand_count; i++)
        has_operand |= writes ? own->operands[i].writes : own->operands[i].reads;
    EACH_INPUT (flow, classifier, id)
        if (has_operand && own->addresses >> flow->edge->key.via & 1 &&
            (value_at(classifier, flow->from)->variation || is_in_cycle(classifier->graph, flow)))
            return true;
    return false;
}

/* From what comes into it from outside its cycle. */
static enum variation variation_of(const struct classifier *classifier, size_t id)
{
    bool copies = value_at(classifier, id)->flow->effect == EFFECT_MOVE;
    enum variation variation = VARIES_NOT;
    EACH_INPUT (flow, classifier, id)
        if (!is_in_cycle(classifier->graph, flow))
            variation = MAX(variation, value_at(classifier, flow->from)->variation);
    if (has_moving_operand(classifier, id, false))
        return copies ? VARIES_AS_LOADED : VARIES_WITH_DATA;
    return variation == VARIES_AS_LOADED && !copies ? VARIES_WITH_DATA : variation;
}

/* What the instructions of a cycle do to the value that goes round. */
struct habits {
    unsigned effects; /* a bit for each */
    enum variation intake;
    bool is_cycle, is_carried;
    bool is_tangled;   /* the value is not simply passed on, or is used twice */
    bool is_irregular; /* it does not go round once in each trip */
    bool moves;        /* it lives in elements of an array */
};

static void note_habits(const struct classifier *classifier, size_t id, struct habits *habits)
{
    const struct dataflow *own = value_at(classifier, id)->flow;
    uint64_t ways = 0;
    EACH_INPUT (flow, classifier, id) {
        if (!is_in_cycle(classifier->graph, flow))
            continue;
        ways |= REGISTER_BIT(flow->edge->key.via);
        habits->is_carried |= flow->is_carried;
        habits->is_irregular |= flow->is_uneven || flow->edge->most_distance > 1;
        habits->moves |= flow->edge->moves;
    }
    bool chooses = own->effect == EFFECT_SELECT || own->effect == EFFECT_MOVE;
    habits->is_cycle |= ways != 0;
    habits->is_tangled |=
        chooses ? ways & own->addresses : ways & ~own->accumulators || ways & (ways - 1);
    habits->effects |= 1U << own->effect;
    habits->intake = MAX(habits->intake, variation_of(classifier, id));
}

/* EFFECT_OTHER unless the cycle has one operation, whose order does not matter. */
static enum effect operation_of(const struct habits *habits)
{
    unsigned effects = habits->effects & ~(1U << EFFECT_MOVE | 1U << EFFECT_SELECT);
    if (habits->is_tangled || effects & (effects - 1))
        return EFFECT_OTHER;
    enum effect effect = effects ? (enum effect)__builtin_ctz(effects) : EFFECT_MOVE;
    return effect == EFFECT_COMPARE  ? EFFECT_EXTREME
           : effect < EFFECT_COMPARE ? effect
                                     : EFFECT_OTHER;
}

/* Returns whether that told something new. */
static bool pass_offset(struct classifier *classifier, const struct value_flow *flow, bool *agrees)
{
    struct offset from =
        flow->is_carried ? (struct offset){true, 0} : classifier->offsets[flow->from];
    struct offset *to = &classifier->offsets[flow->to];
    if (!is_in_cycle(classifier->graph, flow) || !from.is_known ||
        flow->is_carried != flow->edge->key.is_carried)
        return false;
    int64_t amount = from.amount + value_at(classifier, flow->to)->flow->step;
    bool is_new = !to->is_known;
    *agrees &= is_new || to->amount == amount;
    *to = is_new ? (struct offset){true, amount} : *to;
    return is_new;
}

static bool ends_agree(const struct classifier *classifier, size_t id)
{
    const struct value_flow *first = NULL;
    EACH_INPUT (flow, classifier, id) {
        if (!flow->is_carried || !is_in_cycle(classifier->graph, flow))
            continue;
        first = first ? first : flow;
        if (classifier->offsets[first->from].amount != classifier->offsets[flow->from].amount)
            return false;
    }
    return true;
}

/* An index has moved as far by every path through a trip. Distances alone cannot tell, because an
 * unrolled loop takes some step in nearly every trip. */
static bool moves_evenly(struct classifier *classifier, struct group group)
{
    bool agrees = true;
    for (bool changed = true; changed && agrees;) {
        changed = false;
        EACH_VALUE (id, group)
            EACH_INPUT (flow, classifier, *id)
                changed |= pass_offset(classifier, flow, &agrees);
    }
    EACH_VALUE (id, group)
        agrees &= ends_agree(classifier, *id);
    return agrees;
}

static void classify_group(struct classifier *classifier, struct group group)
{
    struct habits habits = {0};
    EACH_VALUE (id, group)
        note_habits(classifier, *id, &habits);
    enum effect operation = operation_of(&habits);
    bool is_plain = !habits.intake && !habits.moves && !(habits.effects >> EFFECT_SELECT & 1);
    bool is_kept = is_plain && operation == EFFECT_MOVE;
    bool counts = is_plain && operation == EFFECT_ADD && !habits.is_irregular &&
                  moves_evenly(classifier, group);
    EACH_VALUE (id, group) {
        struct value *value = value_at(classifier, *id);
        value->operation = operation;
        value->kind = is_kept                     ? DEPENDENCE_KIND_COUNT
                      : counts                    ? DEPENDENCE_INDUCTION
                      : operation == EFFECT_OTHER ? DEPENDENCE_RECURRENCE
                      : habits.moves              ? DEPENDENCE_SHARED_UPDATE
                                                  : DEPENDENCE_REDUCTION;
        value->variation = !habits.is_cycle || is_kept    ? habits.intake
                           : habits.is_carried && !counts ? VARIES_WITH_DATA
                                                          : MAX(habits.intake, VARIES_WITH_INDEX);
    }
}

/* A total may be copied, and stored in one place; anything else needs its value in each trip. */
static void find_uses(struct classifier *classifier, struct group group)
{
    bool is_read = false, is_used = false;
    EACH_VALUE (id, group) {
        is_read |= classifier->is_used[*id] || has_moving_operand(classifier, *id, true);
        is_used |= value_at(classifier, *id)->flow->effect != EFFECT_MOVE;
    }
    EACH_VALUE (id, group) {
        struct value *value = value_at(classifier, *id);
        if (is_read && value->kind == DEPENDENCE_REDUCTION)
            value->kind = DEPENDENCE_RECURRENCE;
        if (value->operation == EFFECT_MOVE && value->kind == DEPENDENCE_SHARED_UPDATE)
            value->kind = DEPENDENCE_RECURRENCE;
        EACH_INPUT (flow, classifier, *id)
            if (!is_in_cycle(classifier->graph, flow))
                classifier->is_used[flow->from] |=
                    is_read || is_used || value->flow->addresses >> flow->edge->key.via & 1;
    }
}

/* Copies of a value lie both ways from the one that is stored. */
static void find_stored(struct classifier *classifier)
{
    struct value_graph *graph = classifier->graph;
    LIST_EACH (value, graph->values)
        value->is_stored = has_moving_operand(classifier, value - graph->values.items, true);
    for (bool changed = true; changed;) {
        changed = false;
        LIST_EACH (flow, graph->flows) {
            struct value *from = value_at(classifier, flow->from),
                         *to = value_at(classifier, flow->to);
            if (to->flow->effect != EFFECT_MOVE || to->flow->addresses >> flow->edge->key.via & 1 ||
                from->is_stored == to->is_stored)
                continue;
            changed = from->is_stored = to->is_stored = true;
        }
    }
}

/* A compiler may copy the step of a counter or a total into each side of a branch. If the branch
 * changes sides only once, values flow from one copy to the other and never back. */
static void join_copied_steps(struct value_graph *graph)
{
    for (size_t i = graph->flows.count; i--;) {
        struct value_flow flow = graph->flows.items[i];
        const struct dataflow *from = graph->values.items[flow.from].flow,
                              *to = graph->values.items[flow.to].flow;
        uint64_t bit = REGISTER_BIT(flow.edge->key.via);
        if (flow.edge->key.is_carried && flow.from != flow.to && from->effect == EFFECT_ADD &&
            to->effect == EFFECT_ADD && from->step == to->step &&
            from->accumulators & to->accumulators & from->writes & to->writes & bit)
            *LIST_ADD(graph->flows) =
                (struct value_flow){flow.to, flow.from, flow.edge, flow.is_carried, flow.is_uneven};
    }
}

static int compare_sinks(const void *a, const void *b)
{
    return COMPARE(((const struct value_flow *)a)->to, ((const struct value_flow *)b)->to);
}

/* Sources come before the values that they flow into. */
static size_t *order_values(struct classifier *classifier)
{
    struct value_graph *graph = classifier->graph;
    size_t count = graph->values.count;
    size_t *sources = NEW(size_t, graph->flows.count), *cycles = NEW(size_t, count);
    LIST_SORT(graph->flows, compare_sinks);
    LIST_EACH (flow, graph->flows) {
        sources[flow - graph->flows.items] = flow->from;
        classifier->first_input[flow->to + 1]++;
    }
    for (size_t id = 0; id < count; id++)
        classifier->first_input[id + 1] += classifier->first_input[id];
    size_t *order =
        components_find((struct adjacency){count, classifier->first_input, sources}, cycles);
    for (size_t id = 0; id < count; id++)
        graph->values.items[id].cycle = cycles[id];
    free(sources);
    free(cycles);
    return order;
}

void values_classify(struct value_graph *graph)
{
    size_t count = graph->values.count;
    join_copied_steps(graph);
    struct classifier classifier = {graph, NEW(size_t, count + 1), NEW(bool, count),
                                    NEW(struct offset, count)};
    size_t *order = order_values(&classifier);
    LIST(struct group) groups = {0};
    for (size_t i = 0; i < count; i++) {
        if (!i || graph->values.items[order[i]].cycle != graph->values.items[order[i - 1]].cycle)
            LIST_ADD(groups)->first = order + i;
        groups.items[groups.count - 1].end = order + i + 1;
    }
    LIST_EACH (group, groups)
        classify_group(&classifier, *group);
    for (size_t i = groups.count; i--;)
        find_uses(&classifier, groups.items[i]);
    find_stored(&classifier);
    free(groups.items);
    free(order);
    free(classifier.first_input);
    free(classifier.is_used);
    free(classifier.offsets);
}

enum dependence_kind values_kind_of(const struct value_graph *graph, const struct value_flow *flow)
{
    const struct value *source = &graph->values.items[flow->from];
    bool is_scalar = !flow->edge->moves && (flow->edge->key.via != VIA_MEMORY ||
                                            flow->edge->recurs || !flow->edge->off_stack);
    if (is_in_cycle(graph, flow))
        return source->kind;
    if (!is_scalar)
        return DEPENDENCE_FLOW;
    /* A register may be filled again on a rare path. A number that is set there is a flag. */
    if (!source->variation &&
        (flow->edge->most_distance == 1 || source->flow->reads || source->flow->operand_count ||
         source->flow->is_floating) &&
        !(flow->edge->off_stack && flow->edge->most_distance > 1))
        return DEPENDENCE_KIND_COUNT;
    if (flow->edge->most_distance > 1 || source->variation == VARIES_WITH_DATA)
        return DEPENDENCE_CARRIED_SCALAR;
    return source->variation == VARIES_AS_LOADED ? DEPENDENCE_KEPT_LOAD : DEPENDENCE_INDUCTION;
}

static double latency_of(const struct dataflow *flow)
{
    if (flow->divides)
        return 14;
    if (flow->effect == EFFECT_MOVE)
        return flow->operand_count && flow->operands->reads ? 5 : 0;
    return flow->is_floating || flow->effect == EFFECT_MULTIPLY ? 4 : 1;
}

double values_chain_cycles(const struct value_graph *graph)
{
    double *cycles = NEW(double, graph->values.count), longest = 0;
    LIST_EACH (value, graph->values)
        cycles[value->cycle] += latency_of(value->flow);
    LIST_EACH (flow, graph->flows)
        if (flow->is_carried && is_in_cycle(graph, flow))
            longest = MAX(longest, cycles[graph->values.items[flow->from].cycle] /
                                       MAX(flow->edge->least_distance, 1));
    free(cycles);
    return longest;
}

#include "binary/loop_sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "binary/loop_statements.h"

#define LINES_TO_DO 6 /* between a do statement and its body, as comments and directives */

enum { LINE_HAS_CODE = 1, LINE_BRANCHES = 2, LINE_WORKS = 4 };

/* A loop's own instructions that share one place in the source. */
struct stretch {
    uint64_t start, end;
    struct source_stack stack;
};

struct describing {
    struct binary *binary;
    const struct flow_graph *graph;
    struct function_loops *function;
    struct source_stack *statements; /* for each loop */
    struct work *trips;              /* what its blocks would do if each ran once */
    struct line_span *work_lines;    /* likewise, where they compute */
    struct map lines;                /* what each does, once a Fortran loop has asked */
    LIST(struct loop_span) straight; /* starts and ends of remainders */
};

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && !strcmp(a, b));
}

/* How many frames, from the outermost, are the same calls of the same functions. */
static size_t common_depth(const struct source_stack *a, const struct source_stack *b)
{
    size_t depth = 0;
    while (depth < MIN(a->depth, b->depth) &&
           same_text(a->frames[depth].function, b->frames[depth].function) &&
           (!depth || a->frames[depth - 1].line == b->frames[depth - 1].line))
        depth++;
    return depth;
}

/* Start with `end` at the block's start. */
static bool next_stretch(struct binary *binary, const struct flow_block *block,
                         struct stretch *stretch)
{
    stretch->start = stretch->end;
    if (stretch->start >= block->end)
        return false;
    binary_look_up(binary, stretch->start, false, &stretch->stack);
    stretch->end = MIN(stretch->stack.until, block->end);
    return true;
}

static struct work work_between(struct binary *binary, uint64_t start, uint64_t end)
{
    struct work sum = {0};
    size_t size = 0;
    const uint8_t *code = binary_bytes(binary, start, &size);
    for (size_t at = 0; at < MIN(end - start, size); at += shape_of(code + at, size - at).length) {
        const struct instruction_work *one = work_of(code + at, size - at);
        work_add(&sum, &one->fixed, 1);
        work_add(&sum, &one->per_unit, one->lanes);
    }
    return sum;
}

static bool decides(const struct describing *state, const struct flow_block *block, bool any_way)
{
    int head = state->function->loops.items[block->loop].head_block;
    EACH_EDGE (edge, state->graph, block)
        if ((any_way || flow_is_conditional(block->flow)) &&
            (edge->to == head ||
             !loop_holds(state->function, block->loop, state->graph->blocks.items[edge->to].loop)))
            return true;
    return false;
}

/* Compilers give the branches that repeat or end a loop the line of its statement, or a later one.
 */
static void find_statement(struct describing *state, int loop, bool any_way)
{
    struct source_stack *statement = &state->statements[loop], stack;
    LIST_EACH (block, state->graph->blocks) {
        if (block->loop != loop || !decides(state, block, any_way))
            continue;
        binary_look_up(state->binary, block->last, false, &stack);
        size_t depth = statement->depth ? common_depth(statement, &stack) : stack.depth;
        if (!depth || !stack.frames[depth - 1].line ||
            (statement->depth && !statement->frames[depth - 1].line))
            continue;
        if (!statement->depth || stack.frames[depth - 1].line < statement->frames[depth - 1].line)
            *statement = stack;
        statement->depth = depth;
    }
}

static bool does_work(const struct work *work)
{
    return work_flops(work) || work_bytes(work) > work->of[WORK_LOCAL_BYTES];
}

static bool is_fortran_file(const char *file)
{
    const char *suffix = file ? strrchr(file, '.') : NULL;
    return suffix && (suffix[1] == 'f' || suffix[1] == 'F');
}

static void survey_lines(struct describing *state)
{
    struct stretch stretch;
    LIST_EACH (block, state->graph->blocks) {
        for (stretch.end = block->start; next_stretch(state->binary, block, &stretch);) {
            if (!stretch.stack.depth)
                continue;
            const struct source_frame *frame = &stretch.stack.frames[stretch.stack.depth - 1];
            struct work work = work_between(state->binary, stretch.start, stretch.end);
            int64_t *does = map_at(&state->lines, TEXT_KEY(frame->file, frame->line));
            *does = MAX(*does, 0) | LINE_HAS_CODE | does_work(&work) * LINE_WORKS |
                    (stretch.end == block->end && flow_is_conditional(block->flow)) * LINE_BRANCHES;
        }
    }
}

/* The first line on which the loop's own blocks work, if its statement is such a line; else 0. */
static int first_working_line(struct describing *state, int loop)
{
    const struct source_stack *statement = &state->statements[loop];
    const struct source_frame *own = &statement->frames[statement->depth - 1];
    int first = own->line;
    bool statement_works = false;
    struct stretch stretch;
    LIST_EACH (block, state->graph->blocks) {
        stretch.end = block->start;
        while (block->loop == loop && next_stretch(state->binary, block, &stretch)) {
            const struct source_frame *frame = &stretch.stack.frames[statement->depth - 1];
            struct work work = work_between(state->binary, stretch.start, stretch.end);
            if (common_depth(statement, &stretch.stack) == statement->depth && does_work(&work) &&
                same_text(frame->file, own->file) && frame->line) {
                statement_works |= frame->line == own->line;
                first = MIN(first, frame->line);
            }
        }
    }
    return statement_works ? first : 0;
}

/* gfortran gives a vector loop's branch a line of its body. The do statement is then the nearest
 * line above that has code, if all it does is test for no trips. */
static void find_do_statement(struct describing *state, int loop)
{
    struct source_frame *own = &state->statements[loop].frames[state->statements[loop].depth - 1];
    int first = is_fortran_file(own->file) ? first_working_line(state, loop) : 0;
    if (!first)
        return;
    if (!state->lines.count)
        survey_lines(state);
    int parent = state->function->loops.items[loop].parent, line = first - 1;
    while (line > first - LINES_TO_DO && map_get(&state->lines, TEXT_KEY(own->file, line)) == NONE)
        line--;
    bool is_do =
        map_get(&state->lines, TEXT_KEY(own->file, line)) == (LINE_HAS_CODE | LINE_BRANCHES) &&
        (parent < 0 || state->function->loops.items[parent].source.line != line);
    own->line = is_do ? line : first;
}

/* Loads may have been moved in from anywhere, so only arithmetic counts. */
static void note_work(struct describing *state, int loop, const struct stretch *stretch)
{
    const struct source_stack *statement = &state->statements[loop];
    const struct source_frame *frame = &stretch->stack.frames[statement->depth - 1];
    struct work work = work_between(state->binary, stretch->start, stretch->end);
    struct line_span *lines = &state->work_lines[loop];
    if (work_flops(&work) && frame->line &&
        same_text(frame->file, statement->frames[statement->depth - 1].file))
        *lines = (struct line_span){lines->first ? MIN(lines->first, frame->line) : frame->line,
                                    MAX(lines->last, frame->line)};
}

/* The test itself may be an inlined function, such as an iterator's. Most of the loop is not. */
static void find_extent(struct describing *state, int loop)
{
    struct source_stack *statement = &state->statements[loop];
    uint64_t bytes[MOST_INLINED_FRAMES + 1] = {0};
    int last_lines[MOST_INLINED_FRAMES] = {0};
    struct stretch stretch;
    LIST_EACH (block, state->graph->blocks) {
        stretch.end = block->start;
        while (loop_holds(state->function, loop, block->loop) &&
               next_stretch(state->binary, block, &stretch)) {
            size_t depth = common_depth(statement, &stretch.stack);
            for (size_t level = 0; level <= depth; level++)
                bytes[level] += stretch.end - stretch.start;
            if (depth == statement->depth && block->loop == loop)
                note_work(state, loop, &stretch);
            for (size_t level = 0; level < depth; level++)
                if (same_text(stretch.stack.frames[level].file, statement->frames[level].file))
                    last_lines[level] = MAX(last_lines[level], stretch.stack.frames[level].line);
        }
    }
    while (statement->depth > 1 && statement->frames[statement->depth - 2].line &&
           2 * bytes[statement->depth] < bytes[0])
        statement->depth--;
    struct binary_loop *described = &state->function->loops.items[loop];
    described->level = statement->depth - 1;
    described->source = statement->frames[described->level];
    described->end_line = MAX(last_lines[described->level], described->source.line);
}

/* The blocks that can run after a loop, within one trip of its parent. The caller frees. */
static bool *find_followers(const struct describing *state, int loop)
{
    const struct binary_loop *loops = state->function->loops.items;
    int parent = loops[loop].parent;
    bool *follows = NEW(bool, state->graph->blocks.count);
    int *pending = NEW(int, state->graph->blocks.count + 1), count = 0;
    for (pending[count++] = loops[loop].head_block; count;) {
        const struct flow_block *block = &state->graph->blocks.items[pending[--count]];
        EACH_EDGE (edge, state->graph, block) {
            if (!follows[edge->to] && (parent < 0 || edge->to != loops[parent].head_block) &&
                loop_holds(state->function, parent, state->graph->blocks.items[edge->to].loop)) {
                follows[edge->to] = true;
                pending[count++] = edge->to;
            }
        }
    }
    free(pending);
    return follows;
}

static bool are_siblings(const struct describing *state, int a, int b)
{
    const struct binary_loop *loops = state->function->loops.items;
    return loops[a].source.line && loops[a].parent == loops[b].parent &&
           loops[a].source.line == loops[b].source.line && loops[a].level == loops[b].level &&
           common_depth(&state->statements[a], &state->statements[b]) > loops[a].level;
}

static int64_t size_of_trip(const struct describing *state, int loop)
{
    return work_flops(&state->trips[loop]) + work_bytes(&state->trips[loop]) -
           state->trips[loop].of[WORK_LOCAL_BYTES];
}

/* Of the copies of one source loop, the body does the most in a trip. */
static void find_kind(struct describing *state, int loop, int count)
{
    struct binary_loop *loops = state->function->loops.items;
    int body = loop;
    for (int other = 0; other < count; other++)
        if (are_siblings(state, loop, other) &&
            size_of_trip(state, other) > size_of_trip(state, body))
            body = other;
    if (body == loop)
        return;
    bool *after_body = find_followers(state, body), *after_it = find_followers(state, loop);
    loops[loop].kind = after_body[loops[loop].head_block] ? PART_REMAINDER
                       : after_it[loops[body].head_block] ? PART_PEEL
                                                          : PART_VERSION;
    free(after_body);
    free(after_it);
}

static bool is_in_statement(const struct describing *state, int loop,
                            const struct source_stack *stack)
{
    const struct binary_loop *own = &state->function->loops.items[loop];
    const struct source_frame *frame = &stack->frames[own->level];
    return common_depth(&state->statements[loop], stack) > own->level &&
           same_text(frame->file, own->source.file) && frame->line >= own->source.line &&
           frame->line <= own->end_line;
}

/* A trip loads and computes. What only sums up a reduction's lanes, or stores it, is none. */
static void claim_if_trip(struct describing *state, int loop, const struct flow_block *block,
                          int remainder)
{
    size_t before = state->straight.count;
    struct work work = {0};
    struct stretch stretch = {.end = block->start};
    while (next_stretch(state->binary, block, &stretch)) {
        if (!is_in_statement(state, loop, &stretch.stack))
            continue;
        struct work part = work_between(state->binary, stretch.start, stretch.end);
        work_add(&work, &part, 1);
        *LIST_ADD(state->straight) = (struct loop_span){stretch.start, remainder};
        *LIST_ADD(state->straight) = (struct loop_span){stretch.end, block->loop};
    }
    if (!work_flops(&work) || work.of[WORK_BYTES_LOADED] <= work.of[WORK_LOCAL_BYTES])
        state->straight.count = before;
}

static bool is_claimed(const struct describing *state, const struct flow_block *block)
{
    LIST_EACH (span, state->straight)
        if (span->loop != block->loop && span->start >= block->start && span->start < block->end)
            return true;
    return false;
}

/* GCC writes out the few trips that a vector loop leaves over. */
static void find_straight_remainder(struct describing *state, int loop)
{
    struct binary_loop remainder = state->function->loops.items[loop];
    if (remainder.kind != PART_BODY || !remainder.source.line ||
        work_main_width(&state->trips[loop]) == WIDTH_SCALAR)
        return;
    size_t before = state->straight.count;
    bool *follows = find_followers(state, loop);
    LIST_EACH (block, state->graph->blocks)
        if (follows[block - state->graph->blocks.items] && block->loop == remainder.parent &&
            !is_claimed(state, block))
            claim_if_trip(state, loop, block, (int)state->function->loops.count);
    free(follows);
    if (state->straight.count == before)
        return;
    remainder.head = state->straight.items[before].start;
    remainder.kind = PART_REMAINDER;
    remainder.is_straight = true;
    *LIST_ADD(state->function->loops) = remainder;
}

static void add_span(struct function_loops *function, struct loop_span span)
{
    if (function->spans.count &&
        function->spans.items[function->spans.count - 1].start == span.start)
        function->spans.count--;
    if (!function->spans.count ||
        function->spans.items[function->spans.count - 1].loop != span.loop)
        *LIST_ADD(function->spans) = span;
}

static void add_spans(struct describing *state)
{
    LIST_EACH (block, state->graph->blocks) {
        add_span(state->function, (struct loop_span){block->start, block->loop});
        for (size_t i = 0; i < state->straight.count; i += 2) {
            if (state->straight.items[i].start - block->start < block->end - block->start) {
                add_span(state->function, state->straight.items[i]);
                add_span(state->function, state->straight.items[i + 1]);
            }
        }
    }
}

static void locate(struct describing *state, int loop)
{
    find_statement(state, loop, false);
    if (!state->statements[loop].depth)
        find_statement(state, loop, true);
    if (!state->statements[loop].depth)
        return;
    find_do_statement(state, loop);
    find_extent(state, loop);
    LIST_EACH (block, state->graph->blocks) {
        if (loop_holds(state->function, loop, block->loop)) {
            struct work work = work_between(state->binary, block->start, block->end);
            work_add(&state->trips[loop], &work, 1);
        }
    }
}

/* A loop with two ways back to its start looks like a nest, whose outer loop decides nothing. */
static void lend_statement(struct describing *state, int loop)
{
    struct binary_loop *loops = state->function->loops.items;
    int parent = loops[loop].parent;
    if (parent < 0 || state->statements[parent].depth || !state->statements[loop].depth)
        return;
    state->statements[parent] = state->statements[loop];
    find_extent(state, parent);
}

void loops_describe(struct binary *binary, const struct flow_graph *graph,
                    struct function_loops *function)
{
    int count = binary_has_lines(binary) ? (int)function->loops.count : 0;
    struct describing state = {binary,
                               graph,
                               function,
                               NEW(struct source_stack, count),
                               .trips = NEW(struct work, count),
                               .work_lines = NEW(struct line_span, count)};
    for (int loop = 0; loop < count; loop++)
        locate(&state, loop);
    for (int loop = count; loop--;)
        lend_statement(&state, loop);
    if (count)
        loops_find_statements(binary, function, state.work_lines);
    for (int loop = 0; loop < count; loop++)
        find_kind(&state, loop, count);
    for (int loop = 0; loop < count; loop++)
        find_straight_remainder(&state, loop);
    add_spans(&state);
    free(state.statements);
    free(state.trips);
    free(state.work_lines);
    map_free(&state.lines);
    free(state.straight.items);
}

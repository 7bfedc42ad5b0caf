#include "passes/advice/read_loops.h"

#include <stdlib.h>

#include "analysis/loops.h"
#include "language/reading.h"
#include "passes/advice/tables.h"
#include "sources/accesses/records.h"
#include "sources/accesses/tables.h"

#define LINES_AROUND 3 /* as a patch has them */

struct loop_reader {
    struct result *result;
    struct binary *binary;
    uint64_t address;
    int64_t loop;
    bool makes_calls; /* that were not inlined */
    struct map lines;
    id_list *inlined; /* for each loop */
};

void fold_traced_heads(struct fold *fold, void *own)
{
    struct traced_heads *traced = own;
    traced->catalogue = fold->catalogue;
    for (size_t i = 0; !fold->wants_only_times && i < fold_count(fold, BLOCK_LOOPS); i++)
        *LIST_ADD(traced->heads) = fold_location(
            fold, &((const struct segment_loop *)fold_record(fold, BLOCK_LOOPS, i))->head);
}

static void copy_lines(struct loop_reader *reader, const struct source_text *text)
{
    const struct result_loop *loop = &reader->result->loops.items[reader->loop];
    for (int64_t line = MAX(loop->line - LINES_AROUND, 1);
         line < MIN(loop->line + LINES_AROUND, (int64_t)text->line_starts.count); line++) {
        if (++*map_at(&reader->lines, KEY(loop->file, line)))
            continue;
        size_t start = text->line_starts.items[line - 1],
               size = text->line_starts.items[line] - start;
        *LIST_ADD(reader->result->exact_lines) = (struct result_exact_line){
            {memcpy(NEW(uint8_t, size), text->bytes.items + start, size), size}, loop->file, line};
    }
}

/* One context of each function that is inlined in a loop, or in a loop inside it. */
static id_list *find_inlined(const struct result *result)
{
    id_list *lists = NEW(id_list, result->loops.count);
    struct map known = {0};
    LIST_EACH (context, result->contexts) {
        int64_t id = context - result->contexts.items;
        for (int64_t loop = context->inlined && context->line != NONE ? loop_of_context(result, id)
                                                                      : NONE;
             loop != NONE; loop = result->loops.items[loop].parent)
            if (context->function != result->loops.items[loop].function &&
                !++*map_at(&known, KEY(loop, context->function)))
                *LIST_ADD(lists[loop]) = id;
    }
    map_free(&known);
    return lists;
}

static const struct routine *routine_at(struct loop_reader *reader,
                                        const struct result_context *context)
{
    const struct result *result = reader->result;
    const struct result_function *function = &result->functions.items[context->function];
    struct source_frame frame = {.function_line = (int)function->line, .line = (int)context->line};
    frame.file = frame.function_file = function->file == NONE || function->file != context->file
                                           ? NULL
                                           : result->files.items[function->file].path;
    return binary_routine(reader->binary, reader->address, &frame);
}

/* The trace shows what other functions do, but not what inlined ones keep in registers. */
static void read_callee(struct loop_reader *reader, const struct result_context *context,
                        note_list *notes)
{
    const struct routine *routine = routine_at(reader, context);
    if (routine) {
        callee_read(routine, reader->result->functions.items[context->function].name, notes);
        return;
    }
    struct loop_note *writes = add_note(notes, NOTE_CALLEE_WRITES, NULL, NULL);
    writes->shapes = SHAPE_WHOLE | SHAPE_ELEMENTS;
    writes->is_sure = true;
}

static void read_store(struct loop_reader *reader, const struct statement *loop, int64_t id,
                       note_list *notes)
{
    const struct result *result = reader->result;
    const struct result_context *context = id == NONE ? NULL : &result->contexts.items[id];
    const struct routine *routine = context ? routine_at(reader, context) : NULL;
    if (routine)
        stores_read(routine,
                    context->function == result->loops.items[reader->loop].function ? loop : NULL,
                    result->functions.items[context->function].name, (int)context->line, notes);
}

/* The trace knows only the lines on which trips overwrite each other's work. */
static void read_stores(struct loop_reader *reader, const struct statement *loop, note_list *notes)
{
    const struct result *result = reader->result;
    LIST_EACH (each, result->dependences) {
        if (result->loop_parts.items[each->part].loop != reader->loop ||
            (each->kind != DEPENDENCE_PRIVATE && each->kind != DEPENDENCE_OUTPUT))
            continue;
        read_store(reader, loop, each->sink, notes);
        read_store(reader, loop, each->source, notes);
    }
}

static bool repeats(const struct result *result, int64_t loop)
{
    double excess = 0;
    LIST_EACH (row, result->work)
        if (loop_of_context(result, row->context) == loop)
            excess += (double)row->trips - (double)row->entries;
    return excess > 0;
}

/* An array statement, or a loop that was inlined, may seem to be on the line of another loop. */
static bool shares_line(const struct result *result, const struct result_loop *loop)
{
    LIST_EACH (other, result->loops)
        if (other->file == loop->file && other->line == loop->line &&
            (other->parent == loop - result->loops.items ||
             loop->parent == other - result->loops.items) &&
            repeats(result, other - result->loops.items))
            return true;
    return false;
}

/* A compiler that peels a loop may give the rest a line of the body. A macro's loop has one too,
 * but then the loop around it is there as well. */
static void read_fragment(const struct loop_reader *reader, const struct routine *routine, int line,
                          note_list *notes)
{
    const struct result_loop *loops = reader->result->loops.items;
    const struct statement *around = routine_loop_around(routine, line, line);
    if (!around || around->first->line >= line)
        return;
    for (int64_t outer = reader->loop; (outer = loops[outer].parent) != NONE;)
        if (loops[outer].line == around->first->line)
            return;
    add_note(notes, NOTE_FRAGMENT, NULL, around->first);
}

static void read_loop(struct loop_reader *reader, const struct source_frame *frame, bool may_read)
{
    struct result *result = reader->result;
    struct compilation compilation = binary_compilation(reader->binary, reader->address);
    const struct routine *routine =
        may_read ? binary_routine(reader->binary, reader->address, frame) : NULL;
    const struct statement *statement =
        routine && !shares_line(result, &result->loops.items[reader->loop])
            ? routine_loop_at(routine, frame->line)
            : NULL;
    *LIST_ADD(result->readings) =
        (struct result_reading){text_valid(compilation.producer),
                                text_valid(compilation.folder),
                                reader->loop,
                                dialect_of(frame->file, compilation.producer),
                                statement != NULL,
                                .last_line = statement ? statement->last->line : 0};
    note_list notes = {0};
    if (statement) {
        loop_read(routine, statement, &notes);
        LIST_EACH (context, reader->inlined[reader->loop])
            read_callee(reader, &result->contexts.items[*context], &notes);
        if (!reader->makes_calls)
            local_callees_read(routine, statement, &notes);
        read_stores(reader, statement, &notes);
        copy_lines(reader, routine->text);
    } else if (routine && routine_has_array_syntax(routine, frame->line)) {
        add_note(&notes, NOTE_ARRAY_STATEMENT, NULL, NULL);
    } else if (routine) {
        read_fragment(reader, routine, frame->line, &notes);
    }
    LIST_EACH (note, notes)
        *LIST_ADD(result->loop_notes) = (struct result_loop_note){*note, reader->loop};
    free(notes.items);
}

void read_traced_loops(const struct review *review, void *own)
{
    struct traced_heads *traced = own;
    struct result *result = review->result;
    if (!traced->heads.count)
        return;
    struct loop_reader reader = {result, .inlined = find_inlined(result)};
    size_t count = result->loops.count;
    bool *is_done = NEW(bool, count);
    LIST_EACH (head, traced->heads) {
        int64_t part = catalogue_part(traced->catalogue, *head);
        reader.loop = part == NONE ? NONE : result->loop_parts.items[part].loop;
        if ((size_t)reader.loop >= count || is_done[reader.loop] ||
            result->loops.items[reader.loop].file == NONE)
            continue;
        const struct function_loops *function = catalogue_loops(traced->catalogue, *head);
        uint64_t until;
        reader.binary = catalogue_binary(traced->catalogue, head->module);
        reader.address = head->address;
        is_done[reader.loop] = true;
        reader.makes_calls = false;
        LIST_EACH (each, result->traced_loops)
            reader.makes_calls |= each->part == part && each->traits & TRAIT(OWN_CALL);
        read_loop(&reader, &function->loops.items[loop_at(function, head->address, &until)].source,
                  review->may_copy_source);
    }
    map_free(&reader.lines);
    for (size_t i = 0; i < count; i++)
        free(reader.inlined[i].items);
    free(reader.inlined);
    free(is_done);
    free(traced->heads.items);
}

/* The clause that each variable of a loop needs, or why none will do. */
#include <stdlib.h>

#include "language/reader.h"

#define LARGEST_COPY 250000 /* elements; a thread's stack usually has 8 MiB */

/* Over all uses of one variable in the loop's body. */
struct habits {
    const struct name_use *first, *whole_write, *part_write;
    const struct name_use *fixed_write; /* of a part that is the same in every trip */
    const struct name_use *passed;      /* likewise */
    bool has_moving_write, has_moving_part, has_odd_part, has_subscripts;
    bool has_reads, writes_after_reads;
    bool has_steady_write, all_writes_steady;
    bool is_optional; /* the preprocessor may remove all of them */
};

/* Whether a copy of the variable is a copy of that part. */
static bool is_plain_part(const struct name_use *use)
{
    const struct token *member = tokens_find(selectors_of(use), ". % ->");
    bool has_subscripts = token_is_any(use->name + 1, "( [");
    return use->end > use->name + 1 && !token_is(member, "->") &&
           !(traits_of(use) & NAME_POINTER) && (!has_subscripts || traits_of(use) & NAME_ARRAY) &&
           tokens_find((struct tokens){member, use->end}, "( [ ->") == use->end;
}

static bool part_moves(const struct reader *reader, const struct name_use *use)
{
    return tokens_vary(reader, selectors_of(use));
}

static struct habits habits_of(const struct reader *reader, const struct name_use *variable)
{
    struct habits habits = {variable, .all_writes_steady = true, .is_optional = true};
    EACH_BODY_USE (use, reader) {
        if (!is_same_variable(use, variable))
            continue;
        bool moves = part_moves(reader, use);
        const struct name_use **write = use->is_part ? &habits.part_write : &habits.whole_write;
        *write = *write || !use->writes ? *write : use;
        if (use->writes && use->is_part && !moves && !habits.fixed_write)
            habits.fixed_write = use;
        habits.passed = use->is_passed && !moves ? use : habits.passed;
        habits.has_reads |= use->reads;
        habits.writes_after_reads |= use->writes && habits.has_reads;
        habits.has_moving_part |= moves;
        habits.has_moving_write |= moves && use->writes;
        habits.has_odd_part |= use->is_part && !use->is_call && !is_plain_part(use);
        habits.has_subscripts |=
            use->is_part && !use->is_call && token_is_any(use->name + 1, "( [");
        habits.has_steady_write |= use->writes && is_steady(reader, use);
        habits.all_writes_steady &= !use->writes || is_steady(reader, use);
        habits.is_optional &= use->name->conditions > reader->loop->first->conditions;
    }
    return habits;
}

static bool is_local(const struct reader *reader, const struct name_use *use)
{
    return use->declaration ? !(traits_of(use) & (NAME_LASTS | NAME_REFERENCE))
                            : reader->routine->names_are_implicit;
}

static bool is_integer(const struct reader *reader, const struct name_use *use)
{
    if (!is_fortran(reader->routine->text))
        return traits_of(use) & (NAME_INTEGER | NAME_POINTER) && !(traits_of(use) & NAME_ARRAY);
    return use->declaration ? traits_of(use) & NAME_INTEGER && !(traits_of(use) & NAME_ARRAY)
                            : is_local(reader, use) && strchr("ijklmn", *use->name->text);
}

static bool has_calls(const struct reader *reader)
{
    EACH_BODY_USE (use, reader)
        if (use->is_call && !is_pure_function(use->name))
            return true;
    return false;
}

/* Under another name, or in a function that the loop calls, it would still be the shared one. */
static bool can_be_copied(const struct reader *reader, const struct name_use *variable)
{
    LIST_EACH (use, reader->routine->uses)
        if (use->is_aliased && is_same_variable(use, variable) &&
            !statement_holds(reader->loop, use->name))
            return false;
    bool is_seen_by_callees =
        !is_local(reader, variable) && !(traits_of(variable) & NAME_REFERENCE);
    return !(is_seen_by_callees && has_calls(reader)) && !(traits_of(variable) & NAME_HAS_ALIAS) &&
           !(variable->declaration && statement_holds(reader->loop, variable->declaration->name));
}

static bool is_used_outside(const struct reader *reader, const struct name_use *variable)
{
    LIST_EACH (use, reader->routine->uses)
        if (is_same_variable(use, variable) && !statement_holds(reader->loop, use->name))
            return true;
    return !is_local(reader, variable);
}

static bool is_live(const struct reader *reader, const struct name_use *variable)
{
    return !is_local(reader, variable) || is_read_afterwards(reader, variable);
}

static struct loop_note *note(const struct reader *reader, enum note_kind kind,
                              const struct name_use *use)
{
    return add_note(reader->notes, kind, use->name, use->name);
}

static bool has_template_type(const struct reader *reader, const struct name_use *use)
{
    const struct token *type = use->declaration ? use->declaration->name : NULL;
    while (type && type[-1].kind != TOKEN_END && !token_is_any(type - 1, "; { } ("))
        type--;
    for (const struct token *token = reader->routine->text->all.first; type && token < type;
         token++)
        if (token_is_any(token, "typename class") && token_is_any(token - 1, "< ,") &&
            token_is(token + 1, type->text))
            return true;
    return false;
}

static void read_carried(const struct reader *reader, const struct habits *habits,
                         const struct name_use *read)
{
    const char *operation = traits_of(read) & NAME_OBJECT ? NULL : reduction_of(reader, read);
    char *step = operation || !is_integer(reader, read) ? NULL : linear_step_of(reader, read);
    if (step && strpbrk(step, "0123456789") != step + (*step == '-'))
        add_note(reader->notes, NOTE_VARIABLE_STRIDE, NULL, read->name);
    if (operation || step) {
        struct loop_note *clause =
            note(reader, operation ? NOTE_REDUCTION : NOTE_LINEAR, habits->whole_write);
        clause->detail = operation ? text_copy(operation) : step;
        clause->is_sure = has_template_type(reader, read);
        return;
    }
    bool is_sure = habits->whole_write >= read || habits->whole_write->reads;
    note(reader, is_sure ? NOTE_CARRIED : NOTE_MAY_BE_CARRIED, read)->other_line =
        habits->whole_write->name->line;
}

static void read_whole(const struct reader *reader, const struct habits *habits)
{
    const struct name_use *write = habits->whole_write;
    struct value_flow_in_text flow = flow_in_trip(reader, write);
    bool is_scalar = !(traits_of(write) & (NAME_ARRAY | NAME_OBJECT));
    if (flow.early_read)
        read_carried(reader, habits, flow.early_read);
    else if (!is_live(reader, write))
        note(reader, traits_of(write) & NAME_OBJECT ? NOTE_FIRST_PRIVATE : NOTE_PRIVATE, write);
    else if (flow.is_always_set)
        note(reader, NOTE_LAST_PRIVATE, write);
    else
        note(reader,
             habits->has_steady_write ? NOTE_FIRST_AND_LAST
             : is_scalar              ? NOTE_LAST_IF_SET
                                      : NOTE_SHARED,
             write);
    /* In Fortran, assigning to a pointer writes to its target. */
    bool writes_target = is_fortran(reader->routine->text) && traits_of(write) & NAME_POINTER &&
                         write->assignment && token_is(write->assignment, "=");
    if (!can_be_copied(reader, write) || writes_target ||
        (traits_of(write) & NAME_ARRAY && !is_local(reader, write)))
        note(reader, NOTE_SHARED, write);
}

/* Over many elements, by an inner loop or as a section. */
static bool sweeps(const struct reader *reader, const struct name_use *use)
{
    EACH_TOKEN (token, selectors_of(use))
        if (token_is(token, ":") || (token->kind == TOKEN_NAME && !token_is_any(token - 1, ". %") &&
                                     is_written_in(reader, token->text)))
            return true;
    return !use->is_part;
}

/* The first read of a part that some trip writes, and this one maybe has not; or NULL. What an
 * inner loop does in every trip is left to the trace. */
static const struct name_use *early_read_of_part(const struct reader *reader,
                                                 const struct name_use *variable)
{
    EACH_BODY_USE (read, reader) {
        bool is_set = false, is_set_elsewhere = false;
        if (!read->reads || !is_same_variable(read, variable))
            continue;
        EACH_BODY_USE (write, reader) {
            if (!write->writes || !is_same_variable(write, variable))
                continue;
            bool covers =
                tokens_equal(selectors_of(read), selectors_of(write)) || sweeps(reader, write);
            bool comes_first = write < read && runs_whenever(write, read);
            is_set |= covers && comes_first;
            is_set_elsewhere |= (covers || sweeps(reader, read)) && !comes_first &&
                                !(sweeps(reader, write) && is_steady(reader, write));
        }
        if (is_set_elsewhere && !is_set)
            return read;
    }
    return NULL;
}

static bool is_read_next(const struct reader *reader, const struct name_use *variable)
{
    LIST_EACH (use, reader->routine->uses)
        if (use->name > reader->loop->last && is_same_variable(use, variable))
            return use->reads;
    return false;
}

/* A work array, of which every trip uses the same elements. */
static void read_fixed_parts(const struct reader *reader, const struct habits *habits)
{
    const struct name_use *write = habits->fixed_write;
    const struct name_use *early =
        habits->has_moving_part ? NULL : early_read_of_part(reader, write);
    bool has_copies =
        !habits->has_odd_part && is_local(reader, write) && can_be_copied(reader, write);
    if (habits->first->reads)
        note(reader, NOTE_SHARED_TOTAL, write);
    else if (early)
        note(reader, NOTE_MAY_BE_CARRIED, early);
    else if (has_copies && !is_used_outside(reader, write))
        note(reader,
             traits_of(write) & (NAME_CONTAINER | NAME_OBJECT) ? NOTE_FIRST_PRIVATE : NOTE_PRIVATE,
             write);
    else if (has_copies && habits->all_writes_steady && !habits->has_moving_part)
        note(reader, NOTE_FIRST_AND_LAST, write)->is_sure = is_read_next(reader, write);
    else
        note(reader, NOTE_SHARED, write);
}

/* Of a pointer whose only subscript is the index, counting up to a bound. */
static char *section_of(const struct reader *reader, const struct name_use *variable)
{
    const struct counting *counting = &reader->loop->counting;
    EACH_BODY_USE (use, reader)
        if (is_same_variable(use, variable) &&
            (use->end != use->name + 4 || !is_index(reader, use->name + 2)))
            return NULL;
    if (counting->descends)
        return NULL;
    char *bound = tokens_text(counting->bound),
         *section = text_format("[0:%s%s]", bound, counting->has_bound ? " + 1" : "");
    free(bound);
    return section;
}

static void read_data(const struct reader *reader, const struct habits *habits)
{
    const struct name_use *use = habits->first;
    struct loop_note *data =
        note(reader, habits->part_write ? NOTE_WRITES_ARRAY : NOTE_READS_ARRAY, use);
    bool is_sized = is_fortran(reader->routine->text) ||
                    (traits_of(use) & (NAME_ARRAY | NAME_POINTER | NAME_CONTAINER)) == NAME_ARRAY;
    if (!is_sized && !(traits_of(use) & NAME_POINTER && (data->detail = section_of(reader, use))))
        note(reader, NOTE_UNSIZED, use);
}

/* As far as its declaration has numbers, or constants that are. */
static bool is_large(const struct reader *reader, const struct name_use *variable)
{
    double elements = 1;
    const struct token *bracket =
        traits_of(variable) & NAME_ARRAY ? variable->declaration->name + 1 : NULL;
    for (; bracket && bracket->partner > 0; bracket = token_after(bracket))
        for (struct tokens rest = tokens_inside(bracket); rest.first < rest.end;) {
            const struct token *size = tokens_next_item(&rest).end - 1;
            const struct declaration *constant = routine_look_up(reader->routine, size);
            size = constant && token_is(constant->name + 1, "=") ? constant->name + 2 : size;
            elements *= size->kind == TOKEN_NUMBER ? strtod(size->text, NULL) : 1;
        }
    return elements > LARGEST_COPY;
}

static int64_t shapes_passed(const struct name_use *use)
{
    if (use->is_part || token_is(use->name - 1, "&") || traits_of(use) & NAME_CONTAINER)
        return SHAPE_WHOLE | SHAPE_ELEMENTS;
    return traits_of(use) & (NAME_ARRAY | NAME_POINTER) ? SHAPE_ELEMENTS : SHAPE_WHOLE;
}

static void read_passed(const struct reader *reader, const struct name_use *use)
{
    bool is_array = traits_of(use) & (NAME_ARRAY | NAME_POINTER);
    bool points = traits_of(use) & NAME_POINTER && !is_fortran(reader->routine->text);
    struct loop_note *passed = note(reader, NOTE_PASSED, use);
    passed->amount = points                        ? PASSES_POINTER
                     : traits_of(use) & NAME_LASTS ? PASSES_GLOBAL
                                                   : PASSES_LOCAL;
    passed->shapes = shapes_passed(use);
    if (use->is_aliased && !is_array)
        add_note(reader->notes, NOTE_CALLEE_WRITES, NULL, NULL)->shapes =
            SHAPE_WHOLE | SHAPE_ELEMENTS;
}

static void read_variable(const struct reader *reader, const struct name_use *variable)
{
    struct habits habits = habits_of(reader, variable);
    bool points = traits_of(variable) & NAME_POINTER && !is_fortran(reader->routine->text);
    size_t before = reader->notes->count;
    /* One that is not local may be a function after all. */
    bool may_change = habits.passed &&
                      !(traits_of(variable) & (NAME_CONSTANT | NAME_POINTS_TO_CONSTANT)) &&
                      (variable->declaration || is_local(reader, variable));
    /* As in `if (i == 0) a[0] = 0`. That cannot stay in a register, so the trace decides. */
    bool is_special_case =
        habits.fixed_write && habits.has_moving_write && !is_steady(reader, habits.fixed_write);
    if (habits.whole_write)
        read_whole(reader, &habits);
    else if (habits.fixed_write && !is_special_case)
        read_fixed_parts(reader, &habits);
    else if (may_change && !points && !habits.part_write && !is_used_outside(reader, variable))
        note(reader, traits_of(variable) & NAME_OBJECT ? NOTE_FIRST_PRIVATE : NOTE_PRIVATE,
             variable)
            ->shapes = shapes_passed(habits.passed);
    else if (may_change)
        read_passed(reader, habits.passed);
    bool has_clause =
        reader->notes->count > before && reader->notes->items[before].kind <= NOTE_REDUCTION;
    if (has_clause && is_large(reader, variable))
        note(reader, NOTE_LARGE, variable);
    if (has_clause)
        reader->notes->items[before].amount =
            habits.whole_write && !(traits_of(variable) & (NAME_ARRAY | NAME_OBJECT))
                ? (is_integer(reader, variable) ? COPIES_INTEGER : COPIES_NUMBER)
            : habits.writes_after_reads || !is_steady(reader, variable) ? COPIES_MIXED_ARRAY
                                                                        : COPIES_ARRAY;
    if (has_clause &&
        (habits.is_optional || (!variable->declaration && !is_fortran(reader->routine->text))))
        note(reader, NOTE_UNDECLARED, variable);
    if (!has_clause && (habits.has_subscripts || habits.has_odd_part) &&
        (!variable->is_call || habits.part_write))
        read_data(reader, &habits);
}

static void read_index(const struct reader *reader)
{
    const struct statement *loop = reader->loop;
    if (!loop->counting.index)
        add_note(reader->notes, NOTE_ITERATOR, NULL, loop->first);
    for (size_t i = loop->first_use; i < loop->end_use; i++) {
        const struct name_use *use = &reader->routine->uses.items[i];
        if (use->name != loop->counting.index)
            continue;
        bool is_inside = is_declared_inside(reader, use);
        if (traits_of(use) & NAME_ITERATOR)
            note(reader, NOTE_ITERATOR, use);
        note(reader, NOTE_INDEX, use)->amount = !is_inside && is_live(reader, use);
        if (!is_inside && !can_be_copied(reader, use))
            note(reader, NOTE_UNDECLARED, use);
    }
}

void read_variables(const struct reader *reader)
{
    read_index(reader);
    EACH_BODY_USE (use, reader) {
        const struct name_use *earlier = reader->first_use;
        while (!is_same_variable(earlier, use))
            earlier++;
        if (earlier == use && !is_declared_inside(reader, use) && !is_index(reader, use->name))
            read_variable(reader, use);
    }
}

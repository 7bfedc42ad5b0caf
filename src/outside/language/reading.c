#include "language/reading.h"

#include <stdlib.h>

#include "language/reader.h"

#define MOST_USES 20000 /* several steps take time by their square */

/* An inner loop's index is the same in each trip if it starts there. */
static bool makes_varying(const struct reader *reader, const struct name_use *use)
{
    const struct statement *statement = use->statement;
    if (use->is_call)
        return !is_pure_function(use->name);
    if (use->is_passed && !(traits_of(use) & (NAME_CONSTANT | NAME_LASTS | NAME_REFERENCE)))
        return true;
    if (!use->writes)
        return false;
    if (statement->counting.index && token_is(use->name, statement->counting.index->text))
        return tokens_vary(reader, statement->counting.start);
    return tokens_vary(reader, use->value) || tokens_vary(reader, selectors_of(use)) ||
           (!use->is_part && !is_declared_inside(reader, use) &&
            flow_in_trip(reader, use).early_read);
}

static void find_varying(struct reader *reader)
{
    if (reader->loop->counting.index)
        *LIST_ADD(reader->varying) = reader->loop->counting.index;
    LIST_EACH (declared, reader->routine->declarations)
        if (declared->name > reader->loop->first && declared->name < reader->loop->head.end)
            *LIST_ADD(reader->varying) = declared->name;
    for (size_t known = 0; known < reader->varying.count;) {
        known = reader->varying.count;
        EACH_BODY_USE (use, reader)
            if (!tokens_vary(reader, (struct tokens){use->name, use->name + 1}) &&
                !token_is_any(use->name - 1, ". ->") && makes_varying(reader, use))
                *LIST_ADD(reader->varying) = use->name;
    }
}

static bool has_fractions(const struct reader *reader)
{
    const struct statement *loop = reader->loop;
    const struct token *index = loop->counting.index;
    const struct declaration *declared = index ? routine_look_up(reader->routine, index) : NULL;
    if (declared ? declared->traits & NAME_FLOATING
                 : index && reader->routine->names_are_implicit && !strchr("ijklmn", *index->text))
        return true;
    EACH_OUTER_TOKEN (token, loop->counting.bound) {
        declared = token->kind == TOKEN_NAME ? routine_look_up(reader->routine, token) : NULL;
        if (declared ? (declared->traits & (NAME_FLOATING | NAME_CONTAINER)) == NAME_FLOATING
                     : token->kind == TOKEN_NUMBER && strpbrk(token->text, ".e"))
            return true;
    }
    return false;
}

/* The bound must not change, and only the header may move the index. */
static bool is_counted(const struct reader *reader)
{
    const struct counting *counting = &reader->loop->counting;
    const char *index = counting->index ? counting->index->text : "";
    EACH_BODY_USE (use, reader)
        if (use->writes && !use->is_part &&
            (token_is(use->name, index)
                 ? !is_declared_inside(reader, use) || use->declaration->name == counting->index
                 : !is_declared_inside(reader, use) &&
                       (tokens_have_name(counting->bound, use->name->text) ||
                        tokens_have_name(counting->step, use->name->text))))
            return false;
    return counting->is_counted && !has_fractions(reader) &&
           !tokens_have_name(counting->bound, index) && !tokens_have_name(counting->step, index);
}

static bool is_for_compiler(const struct token *token)
{
    return token->kind == TOKEN_DIRECTIVE &&
           (*token->text != '#' || text_matches(token->text, "#*([ \t])pragma*", 0));
}

/* How many loops the directives before a loop take, or 0. A macro there may be one. */
static long loops_taken(const struct routine *routine, const struct statement *loop)
{
    long count = 0;
    for (const struct token *token = loop->first - 1; token->kind == TOKEN_DIRECTIVE; token--) {
        const char *collapse = strstr(token->text, "collapse"),
                   *size = collapse ? strchr(collapse, '(') : NULL;
        if (is_for_compiler(token) &&
            !text_matches(token->text, "*omp+([ \t])@(end|barrier|single|master)*", 0))
            count = MAX(count, size ? MAX(strtol(size + 1, NULL, 10), 2) : 1);
    }
    LIST_EACH (each, routine->statements)
        if ((*each)->kind == STATEMENT_DIRECTIVE && (*each)->next == loop &&
            (*each)->first->kind == TOKEN_NAME)
            count = MAX(count, 1);
    return count;
}

static void read_place(const struct reader *reader)
{
    const struct statement *loop = reader->loop;
    long depth = 0;
    for (const struct statement *outer = loop; outer; outer = loop_around(outer), depth++) {
        if (loops_taken(reader->routine, outer) <= depth)
            continue;
        struct loop_note *note = add_note(reader->notes, NOTE_DIRECTIVE, NULL, outer->first - 1);
        note->amount = depth > 0;
        note->is_sure |= strstr(outer->first[-1].text, "simd") != NULL;
    }
    bool is_bare = loop->first->starts_line && !loop->shares_end &&
                   (!loop_around(loop) || loop_around(loop)->first->line < loop->first->line);
    if (reader->routine->is_pure)
        add_note(reader->notes, NOTE_PURE, NULL, NULL);
    if (reader->routine->is_constexpr)
        add_note(reader->notes, NOTE_CONSTEXPR, NULL, NULL);
    if (!is_bare)
        add_note(reader->notes, NOTE_NO_ROOM, NULL, loop->first);
}

static void read_statements(const struct reader *reader)
{
    const struct statement *loop = reader->loop;
    LIST_EACH (each, reader->routine->statements) {
        const struct statement *statement = *each;
        const struct statement *target =
            statement->kind >= STATEMENT_NEXT_TRIP ? jump_target(reader->routine, statement) : NULL;
        bool is_inside = statement != loop && statement_holds(loop, statement->first);
        bool lands_inside = target && statement_holds(loop, target->first) &&
                            (target != loop || statement->kind == STATEMENT_NEXT_TRIP);
        if (statement->kind >= STATEMENT_NEXT_TRIP && is_inside != lands_inside)
            add_note(reader->notes, NOTE_LEAVES, statement->first, statement->first);
        if (is_inside && statement->counting.index && tokens_vary(reader, statement->head))
            add_note(reader->notes, NOTE_UNEVEN, NULL, statement->first);
        if (is_inside && is_for_compiler(statement->first) &&
            strstr(statement->first->text, "omp") && !strstr(statement->first->text, "simd"))
            add_note(reader->notes, NOTE_INNER_DIRECTIVE, NULL, statement->first);
    }
}

static bool is_thread_private(const struct reader *reader, const struct name_use *use)
{
    for (const struct token *token = reader->routine->text->all.first; token < reader->loop->first;
         token++)
        if (token->kind == TOKEN_DIRECTIVE && strstr(token->text, "threadprivate") &&
            strstr(token->text, use->name->text))
            return true;
    return false;
}

/* What a lambda that was defined before the loop writes, and did not declare. */
static void read_lambda(const struct reader *reader, const struct name_use *call)
{
    LIST_EACH (use, reader->routine->uses)
        if (use->writes && use->is_aliased && !use->is_part &&
            statement_holds(use->statement, call->declaration->name) && use->declaration &&
            use->declaration->name < call->declaration->name)
            add_note(reader->notes, NOTE_STATE, use->name, use->name);
}

static void read_hidden(const struct reader *reader)
{
    bool has_macros = !is_fortran(reader->routine->text), may_be_private = false;
    EACH_TOKEN (token, reader->routine->text->all)
        may_be_private |= token->kind == TOKEN_DIRECTIVE && strstr(token->text, "threadprivate");
    EACH_BODY_USE (use, reader) {
        if (has_macros && use->name == use->statement->first && !use->writes && !use->declaration &&
            text_matches(use->name->text, "+([[:upper:][:digit:]_])", 0) &&
            !strstr(use->name->text, "ASSERT"))
            add_note(reader->notes, NOTE_MACRO, use->name, use->name);
        if (traits_of(use) & NAME_THREAD_LOCAL ||
            (may_be_private && traits_of(use) & NAME_LASTS && is_thread_private(reader, use)))
            add_note(reader->notes, NOTE_THREAD_LOCAL, use->name, use->name);
        if (traits_of(use) & NAME_OBJECT && token_is(use->name + 1, "("))
            read_lambda(reader, use);
    }
}

static void read_nest(const struct reader *reader)
{
    const struct statement *inner = reader->loop->body;
    while (inner && inner->kind == STATEMENT_BLOCK && !inner->next)
        inner = inner->body;
    if (inner && !inner->next && inner->counting.index && inner->counting.is_counted &&
        !tokens_vary(reader, inner->head))
        add_note(reader->notes, NOTE_HOLDS_ONLY, NULL, inner->first);
}

void loop_read(const struct routine *routine, const struct statement *loop, note_list *notes)
{
    const struct name_use *first = routine->uses.items + loop->end_use, *end = first;
    while (end < routine->uses.items + routine->uses.count && statement_holds(loop, end->name))
        end++;
    struct reader reader = {routine, loop, first, end, .notes = notes};
    if (end - first > MOST_USES || !is_counted(&reader)) {
        add_note(notes, NOTE_UNCOUNTED, NULL, loop->first);
        return;
    }
    find_varying(&reader);
    read_place(&reader);
    read_statements(&reader);
    read_nest(&reader);
    read_variables(&reader);
    read_subscripts(&reader);
    read_hidden(&reader);
    read_habits(&reader);
    free(reader.varying.items);
}

static bool has_fixed_subscripts(const struct name_use *use)
{
    EACH_TOKEN (token, selectors_of(use))
        if (token->kind == TOKEN_NAME && !token_is_any(token - 1, ". -> %"))
            return false;
    return true;
}

/* What it writes ends with the routine. */
static bool is_own(const struct routine *routine, const struct name_use *use)
{
    unsigned traits = traits_of(use);
    return use->declaration ? !(traits & (NAME_LASTS | NAME_REFERENCE)) &&
                                  !(use->is_part &&
                                    (traits & (NAME_POINTER | NAME_CONTAINER)) == NAME_POINTER) &&
                                  !(traits & NAME_OBJECT && !(traits & NAME_ARRAY) &&
                                    tokens_find(selectors_of(use), "[ ( ->") < use->end)
                            : routine->names_are_implicit;
}

static enum shape_bit shape_of_store(const struct name_use *use)
{
    return traits_of(use) & (NAME_ARRAY | NAME_POINTER) ? SHAPE_ELEMENTS : SHAPE_WHOLE;
}

void stores_read(const struct routine *routine, const struct statement *loop, const char *function,
                 int line, note_list *notes)
{
    struct token place = {(char *)function, TOKEN_NAME, .line = line};
    LIST_EACH (note, *notes)
        if (note->kind == NOTE_LINE_READ && note->line == line && !strcmp(note->name, function))
            return;
    *LIST_ADD(*notes) =
        (struct loop_note){text_valid(function), .kind = NOTE_LINE_READ, .line = line};
    LIST_EACH (use, routine->uses) {
        bool is_inside =
            !loop || (use->declaration && statement_holds(loop, use->declaration->name));
        if (!use->writes || (is_own(routine, use) && (is_inside || !use->is_part)) ||
            line < use->statement->first->line || line > use->statement->head.end->line)
            continue;
        struct loop_note *store = add_note(notes, NOTE_STORE, use->name, &place);
        store->shapes = shape_of_store(use);
        store->detail = store->detail ? store->detail : text_valid(function);
    }
}

static bool is_filled(const struct routine *routine, const struct name_use *write)
{
    const struct name_use *first = routine->uses.items;
    while (!is_same_variable(first, write) || (write->is_part && !first->is_part))
        first++;
    return write->is_part ? !first->reads && runs_whenever(first, NULL)
                          : is_always_filled(routine, write);
}

/* A name that C++ does not declare is taken for a member, which is passed with its object. */
void callee_read(const struct routine *routine, const char *name, note_list *notes)
{
    bool has_members = routine->text->dialect == DIALECT_CPP && !strstr(name, "lambda@");
    LIST_EACH (use, routine->uses) {
        unsigned traits = traits_of(use);
        bool is_result = is_fortran(routine->text) && text_ends_with(name, use->name->text);
        if (!use->writes || is_own(routine, use) || is_result)
            continue;
        if (!has_fixed_subscripts(use) ||
            !(use->declaration ? traits & NAME_LASTS : !has_members)) {
            struct loop_note *writes = add_note(notes, NOTE_CALLEE_WRITES, NULL, NULL);
            writes->shapes |= shape_of_store(use);
            writes->is_sure |= !is_filled(routine, use);
            continue;
        }
        struct loop_note *state = add_note(notes, NOTE_STATE, use->name, use->name);
        state->detail = state->detail ? state->detail : text_valid(name);
    }
}

/* Its line, if the file has its one definition; else 0. */
static int line_of_definition(const struct source_text *text, const struct token *name)
{
    int line = 0;
    EACH_TOKEN (token, text->all) {
        bool defines =
            is_fortran(text)
                ? token_is_any(token - 1, "subroutine function") && !token_is(token - 2, "end")
                : token[1].partner > 0 && token_is(token_after(token + 1), "{");
        if (defines && token_is(token, name->text))
            line = line ? -1 : token->line;
    }
    return MAX(line, 0);
}

void local_callees_read(const struct routine *routine, const struct statement *loop,
                        note_list *notes)
{
    struct reader reader = {routine, .loop = loop};
    LIST_EACH (use, routine->uses) {
        if (!use->is_call || is_pure_function(use->name) || use->name <= loop->head.end ||
            !statement_holds(loop, use->name) || !is_steady(&reader, use))
            continue;
        int line = line_of_definition(routine->text, use->name);
        struct routine *callee = line ? routine_parse(routine->text, line, 0) : NULL;
        if (callee)
            callee_read(callee, use->name->text, notes);
        routine_free(callee);
    }
}

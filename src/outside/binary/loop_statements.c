#include "binary/loop_statements.h"

#include <stdlib.h>

#include "language/routine.h"

struct match {
    const struct routine *routine;
    const struct statement *statement;
};

/* Whether a machine loop inside that one has the statement already, or one around it. */
static bool is_taken_inside(const struct function_loops *function, const struct match *matches,
                            int loop, const struct statement *statement)
{
    for (int inner = loop + 1; inner < (int)function->loops.count; inner++)
        if (matches[inner].statement && matches[inner].routine == matches[loop].routine &&
            loop_holds(function, loop, inner) &&
            statement_holds(matches[inner].statement, statement->first))
            return true;
    return false;
}

static bool is_taken_outside(const struct function_loops *function, const struct match *matches,
                             int loop, const struct statement *statement)
{
    for (int outer = loop; (outer = function->loops.items[outer].parent) >= 0;)
        if (matches[outer].statement && matches[outer].routine == matches[loop].routine &&
            statement_holds(statement, matches[outer].statement->first))
            return true;
    return false;
}

static void match_by_body(const struct function_loops *function, struct match *matches, int loop,
                          struct line_span work)
{
    const struct routine *routine = matches[loop].routine;
    int line = function->loops.items[loop].source.line;
    if (routine_has_array_syntax(routine, line) &&
        work.last <= function->loops.items[loop].end_line &&
        (!work.first || (routine_has_array_syntax(routine, work.first) &&
                         routine_has_array_syntax(routine, work.last))) &&
        !(loop + 1 < (int)function->loops.count && function->loops.items[loop + 1].parent == loop))
        return;
    const struct statement *statement = routine_loop_around(
        routine, MIN(line, work.first ? work.first : line), MAX(line, work.last));
    if (!statement || is_taken_outside(function, matches, loop, statement))
        statement = routine_loop_around(routine, line, line);
    while (statement && is_taken_inside(function, matches, loop, statement))
        statement = loop_around(statement);
    if (statement && !is_taken_outside(function, matches, loop, statement))
        matches[loop].statement = statement;
}

void loops_find_statements(struct binary *binary, struct function_loops *function,
                           const struct line_span *work_lines)
{
    struct match *matches = NEW(struct match, function->loops.count);
    LIST_EACH (loop, function->loops) {
        struct match *match = &matches[loop - function->loops.items];
        const char *file = loop->source.file;
        if (file && (loop->source.construct_line || dialect_of(file, NULL) > DIALECT_CPP) &&
            (match->routine = binary_routine(binary, loop->head, &loop->source)))
            match->statement = routine_loop_at(match->routine, loop->source.line);
    }
    for (int loop = (int)function->loops.count; loop--;) {
        struct match *match = &matches[loop];
        if (match->statement && is_taken_inside(function, matches, loop, match->statement))
            match->statement = NULL;
        if (match->routine && !match->statement)
            match_by_body(function, matches, loop, work_lines[loop]);
        if (match->statement)
            function->loops.items[loop].source.line = match->statement->first->line;
    }
    free(matches);
}

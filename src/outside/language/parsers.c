#include "language/parsers.h"

struct routine *routine_parse(const struct source_text *text, int first_line, int line)
{
    struct routine *routine = NEW(struct routine, 1);
    struct parser parser = {routine, text->all.first, .end = text->all.end};
    routine->text = text;
    if (is_fortran(text))
        parse_fortran(&parser, first_line);
    else
        parse_c(&parser, first_line, line);
    if (parser.has_failed || !routine->body || routine->body->last->line < line) {
        routine_free(routine);
        return NULL;
    }
    LIST_EACH (statement, routine->statements)
        find_uses(routine, *statement);
    return routine;
}

#include "language/reader.h"

static bool name_one_variable(const struct reader *reader, const struct token *a,
                              const struct token *b)
{
    return token_is(a, b->text) &&
           routine_look_up(reader->routine, a) == routine_look_up(reader->routine, b);
}

bool is_index(const struct reader *reader, const struct token *name)
{
    return reader->loop->counting.index &&
           name_one_variable(reader, name, reader->loop->counting.index);
}

bool is_written_in(const struct reader *reader, const char *name)
{
    EACH_BODY_USE (use, reader)
        if (use->writes && token_is(use->name, name))
            return true;
    return false;
}

bool tokens_vary(const struct reader *reader, struct tokens tokens)
{
    EACH_TOKEN (token, tokens)
        LIST_EACH (name, reader->varying)
            if (token->kind == TOKEN_NAME && name_one_variable(reader, token, *name) &&
                !token_is_any(token - 1, ". ->"))
                return true;
    return false;
}

bool is_steady(const struct reader *reader, const struct name_use *use)
{
    for (const struct statement *at = use->statement->parent; at != reader->loop; at = at->parent)
        if (at->kind != STATEMENT_BLOCK &&
            (at->kind != STATEMENT_LOOP || !at->counting.is_counted ||
             tokens_vary(reader, at->head)))
            return false;
    LIST_EACH (jump, reader->routine->statements)
        if ((*jump)->kind >= STATEMENT_NEXT_TRIP && (*jump)->kind != STATEMENT_RETURN &&
            (*jump)->first > reader->loop->first && (*jump)->first < use->name)
            return false;
    return !use->is_conditional && use->name->conditions == reader->loop->first->conditions;
}

bool runs_whenever(const struct name_use *use, const struct name_use *other)
{
    for (const struct statement *at = use->statement; at->parent; at = at->parent) {
        const struct statement *guard = at->parent;
        if (guard->kind != STATEMENT_IF && guard->kind != STATEMENT_SWITCH)
            continue;
        const struct token *turn = guard->otherwise ? guard->otherwise->first : guard->last + 1;
        if (!other || !statement_holds(guard, other->name) ||
            (use->name < turn) != (other->name < turn))
            return false;
    }
    return !use->is_conditional;
}

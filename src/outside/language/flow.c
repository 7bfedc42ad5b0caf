/* Where a variable is surely set, on every path through the statements. */
#include "language/reader.h"

struct walk {
    const struct reader *reader;
    const struct name_use *variable, *early_read;
    bool returns_unset;
    bool skips_loop;    /* the loop at hand only unsets the variable */
    bool set_at_jumps;  /* at all of those so far that may lead to a label, or end the trip */
    bool set_at_breaks; /* of the innermost loop or switch */
    bool set_at_cases;  /* of the innermost switch */
};

static bool walk_head(struct walk *walk, const struct statement *statement, bool is_set)
{
    const struct name_use *uses = walk->reader->routine->uses.items;
    for (size_t i = statement->first_use; i < statement->end_use; i++) {
        const struct name_use *use = &uses[i];
        if (!is_same_variable(use, walk->variable))
            continue;
        if ((use->reads || use->is_part) && !is_set && !walk->early_read)
            walk->early_read = use;
        is_set |= use->writes && !use->is_part && !use->is_conditional;
    }
    return is_set;
}

static bool walk_list(struct walk *walk, const struct statement *first, bool is_set);

/* It may make no trip. Its second sees what its first has unset. */
static bool walk_loop(struct walk *walk, const struct statement *loop, bool is_set)
{
    bool outer_breaks = walk->set_at_breaks;
    bool repeats = walk->skips_loop && statement_holds(loop, walk->reader->loop->first);
    walk->set_at_breaks = true;
    for (int trip = 0; trip <= repeats; trip++)
        is_set &= walk_list(walk, loop->body, is_set) && walk->set_at_breaks;
    walk->set_at_breaks = outer_breaks;
    return is_set;
}

static bool walk_switch(struct walk *walk, const struct statement *choice, bool is_set)
{
    bool outer_breaks = walk->set_at_breaks, outer_cases = walk->set_at_cases, has_default = false;
    for (const struct statement *each = choice->body->body; each; each = each->next)
        has_default |= each->kind == STATEMENT_LABEL && token_is(each->name, "default");
    walk->set_at_breaks = has_default || is_set;
    walk->set_at_cases = is_set;
    is_set = walk_list(walk, choice->body, true) && walk->set_at_breaks;
    walk->set_at_breaks = outer_breaks;
    walk->set_at_cases = outer_cases;
    return is_set;
}

static const struct statement *breakable_around(const struct statement *statement)
{
    do
        statement = statement->parent;
    while (statement && statement->kind != STATEMENT_LOOP && statement->kind != STATEMENT_SWITCH);
    return statement;
}

/* After a jump nothing runs, so anything may be taken as set. */
static bool walk_jump(struct walk *walk, const struct statement *jump, bool is_set)
{
    const struct statement *target = jump_target(walk->reader->routine, jump);
    if (target && target == breakable_around(jump) && target != walk->reader->loop)
        walk->set_at_breaks &= is_set;
    else if (jump->kind != STATEMENT_RETURN)
        walk->set_at_jumps &= is_set;
    else
        walk->returns_unset |= !is_set;
    return true;
}

static bool walk_statement(struct walk *walk, const struct statement *statement, bool is_set)
{
    is_set = walk_head(walk, statement, is_set);
    switch (statement->kind) {
    case STATEMENT_SIMPLE:
    case STATEMENT_DIRECTIVE:
        return is_set;
    case STATEMENT_BLOCK:
        return walk_list(walk, statement->body, is_set);
    case STATEMENT_IF: {
        bool is_set_if_true = walk_list(walk, statement->body, is_set);
        return walk_list(walk, statement->otherwise, is_set) && is_set_if_true;
    }
    case STATEMENT_SWITCH:
        return walk_switch(walk, statement, is_set);
    case STATEMENT_LOOP:
        return statement != walk->reader->loop && walk_loop(walk, statement, is_set);
    case STATEMENT_LABEL:
        return is_set && (token_is_any(statement->name, "case default") ? walk->set_at_cases
                                                                        : walk->set_at_jumps);
    default:
        return walk_jump(walk, statement, is_set);
    }
}

static bool walk_list(struct walk *walk, const struct statement *first, bool is_set)
{
    for (; first; first = first->next)
        is_set = walk_statement(walk, first, is_set);
    return is_set;
}

struct value_flow_in_text flow_in_trip(const struct reader *reader, const struct name_use *variable)
{
    struct walk walk = {reader, variable, .set_at_jumps = true};
    bool is_set = walk_list(&walk, reader->loop->body, false);
    return (struct value_flow_in_text){walk.early_read, is_set && walk.set_at_jumps};
}

bool is_always_filled(const struct routine *routine, const struct name_use *variable)
{
    struct walk walk = {&(struct reader){routine, .loop = NULL}, variable, .set_at_jumps = true};
    bool is_set = walk_statement(&walk, routine->body, false);
    return is_set && !walk.early_read && !walk.returns_unset;
}

/* A jump may lead backwards, which the second walk follows. */
bool is_read_afterwards(const struct reader *reader, const struct name_use *variable)
{
    struct walk walk = {reader, variable, .skips_loop = true, .set_at_jumps = true};
    for (int round = 0; round < 2; round++)
        walk_statement(&walk, reader->routine->body, true);
    return walk.early_read;
}

const struct statement *jump_target(const struct routine *routine, const struct statement *jump)
{
    if (jump->kind == STATEMENT_GOTO) {
        LIST_EACH (label, routine->statements)
            if ((*label)->kind == STATEMENT_LABEL && token_is((*label)->name, jump->name->text))
                return *label;
        return NULL;
    }
    const struct statement *outer = jump->kind == STATEMENT_RETURN ? NULL : jump->parent;
    while (outer &&
           (jump->name ? !outer->name || !token_is(outer->name, jump->name->text)
                       : outer->kind != STATEMENT_LOOP &&
                             (outer->kind != STATEMENT_SWITCH || jump->kind != STATEMENT_BREAK)))
        outer = outer->parent;
    return outer;
}

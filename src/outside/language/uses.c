/* How a statement uses each name. */
#include <ctype.h>
#include <stdlib.h>

#include "language/parsers.h"

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>="
#define C_WORDS                                                                                  \
    "return throw const constexpr static struct auto unsigned signed long short char int float " \
    "double bool void true false new delete volatile register restrict __restrict__ __restrict"
#define READING_METHODS "size length at data begin end rows cols extent empty real imag"

struct finder {
    struct routine *routine;
    const struct statement *statement;
    bool is_fortran;
    LIST(struct name_use) writes; /* of the present expression, which wait for its reads */
};

static const struct token *end_of_designator(const struct finder *finder, const struct token *name,
                                             const struct token *end)
{
    const struct token *token = name + 1;
    while (token < end) {
        if (token_is_any(token, "( [") && token->partner)
            token = token_after(token);
        else if (token_is_any(token, finder->is_fortran ? "%" : ". ->") && token + 1 < end)
            token += 2;
        else
            break;
    }
    return token;
}

/* The bracket that holds a token, within those tokens; or NULL. */
static const struct token *bracket_around(const struct token *token, struct tokens tokens)
{
    for (token--; token >= tokens.first; token += MIN(token->partner, 0) - 1)
        if (token->partner > 0)
            return token;
    return NULL;
}

static bool is_unary(const struct token *mark, struct tokens tokens)
{
    return mark == tokens.first || token_is(mark - 1, "return") ||
           (mark[-1].kind == TOKEN_MARK && !token_is_any(mark - 1, ") ] ++ --"));
}

static bool is_in_capitals(const char *name)
{
    while (*name && !islower((unsigned char)*name))
        name++;
    return !*name;
}

/* C passes values, unless the function is a macro. */
static bool may_change_arguments(const struct finder *finder, const struct token *bracket)
{
    const struct token *callee = bracket - 1;
    if (!token_is(bracket, "(") || callee->kind != TOKEN_NAME || is_pure_function(callee) ||
        callee < finder->statement->head.first)
        return false;
    const struct declaration *declared = routine_look_up(finder->routine, callee);
    if (finder->is_fortran)
        return !(declared && declared->traits & (NAME_ARRAY | NAME_POINTER)) &&
               !token_is_any(callee, "write print while") &&
               (callee > finder->statement->head.first ||
                !fortran_assignment(finder->statement->head));
    return finder->routine->text->dialect == DIALECT_CPP || is_in_capitals(callee->text);
}

static void note_surroundings(const struct finder *finder, struct name_use *use,
                              struct tokens tokens)
{
    const struct token *bracket = bracket_around(use->name, tokens);
    bool is_argument =
        bracket && token_is_any(use->name - 1, "( , =") && token_is_any(use->end, ", )");
    use->is_passed |= is_argument && may_change_arguments(finder, bracket);
    use->is_passed |= bracket && traits_of(use) & NAME_POINTER && !use->is_part &&
                      token_is(bracket, "(") && bracket[-1].kind == TOKEN_NAME &&
                      bracket > tokens.first;
    bool is_in_call = false;
    for (; bracket; bracket = bracket_around(bracket, tokens)) {
        const struct declaration *declared = routine_look_up(finder->routine, bracket - 1);
        is_in_call |=
            token_is(bracket, "(") && bracket > tokens.first && bracket[-1].kind == TOKEN_NAME;
        use->is_aliased |= token_is(bracket, "{") && token_is_any(bracket - 1, ") ] mutable");
        use->is_in_subscript |=
            token_is(bracket, "[") || (declared && declared->traits & (NAME_ARRAY | NAME_POINTER));
    }
    bool gives_address = finder->is_fortran
                             ? token_is(use->name - 1, "=>")
                             : (token_is(use->name - 1, "&") && is_unary(use->name - 1, tokens)) ||
                                   (traits_of(use) & NAME_ARRAY && !use->is_part);
    /* As in `double &other = name`. */
    gives_address |= !finder->is_fortran && !use->is_part && token_is_any(use->name - 1, "= {") &&
                     token_is(use->name - 3, "&") && !token_is(use->name - 5, "const");
    if (gives_address && (!use->declaration || use->declaration->name != use->name)) {
        use->is_passed = true;
        use->is_aliased |= !is_in_call;
    }
    for (const struct token *token = tokens.first; token < use->name; token++)
        use->is_conditional |= token_is_any(token, "? && ||");
}

static void note_c_writing(struct name_use *use, struct tokens tokens)
{
    const struct token *before = use->name - 1, *after = use->end;
    bool is_bracketed = token_is(before, "*") && token_is(before - 1, "(") &&
                        before[-1].partner == after - before + 1;
    if (is_bracketed && (before[-2].kind != TOKEN_NAME || token_is(before - 2, "return"))) {
        use->is_part = true;
        before -= 2;
        after++;
    }
    bool is_declared_here = use->declaration && use->declaration->name == use->name;
    bool is_stepped = (before >= tokens.first && token_is_any(before, "++ --")) ||
                      (after < tokens.end && token_is_any(after, "++ --"));
    use->is_part |= !is_declared_here && !is_stepped && before >= tokens.first &&
                    token_is(before, "*") && is_unary(before, tokens);
    if (is_stepped) {
        use->assignment = token_is_any(after, "++ --") ? after : before;
    } else if (after < tokens.end && token_is_any(after, ASSIGNMENTS)) {
        use->assignment = after;
        use->value = (struct tokens){after + 1,
                                     tokens_find((struct tokens){after + 1, tokens.end}, ", ) ]")};
    }
    use->writes = use->assignment;
    use->reads = use->assignment ? !token_is(use->assignment, "=") : !is_declared_here;
}

static void note_fortran_writing(struct name_use *use, struct tokens tokens)
{
    const struct token *bracket = bracket_around(use->name, tokens);
    bool is_listed = bracket && bracket == tokens.first + 1 && token_is(tokens.first, "allocate");
    if (use->name == tokens.first && (use->assignment = fortran_assignment(tokens)))
        use->value = (struct tokens){use->assignment + 1, tokens.end};
    use->is_part &= !is_listed || tokens_have_name((struct tokens){use->name, use->end}, "%");
    use->writes = use->assignment || is_listed;
    use->reads = !use->writes;
}

static bool is_variable_or_call(const struct finder *finder, const struct token *name,
                                struct tokens tokens)
{
    if (name->kind != TOKEN_NAME || token_is(name + 1, "::") ||
        token_is_any(name - 1, finder->is_fortran ? "%" : ". ->"))
        return false;
    if (!finder->is_fortran)
        return !token_is_any(name, C_WORDS);
    return name == tokens.first
               ? fortran_assignment(tokens) || finder->statement->kind != STATEMENT_SIMPLE
               : !token_is_any(name + 1, "= =>");
}

static void add_use(struct finder *finder, const struct token *name, struct tokens tokens)
{
    struct name_use use = {name, end_of_designator(finder, name, tokens.end), finder->statement,
                           .declaration = routine_look_up(finder->routine, name)};
    use.is_part = use.end > name + 1;
    (finder->is_fortran ? note_fortran_writing : note_c_writing)(&use, tokens);
    bool is_data =
        use.declaration && !(traits_of(&use) & NAME_FUNCTION) &&
        (!finder->is_fortran || traits_of(&use) & (NAME_ARRAY | NAME_POINTER | NAME_OBJECT));
    use.is_call = !use.writes && ((token_is(name + 1, "(") && !is_data) ||
                                  (token_is(name - 1, "call") && !token_is(name + 1, "%")));
    /* A method may change its object. */
    const struct token *method = use.end[-1].partner ? use.end + use.end[-1].partner - 2 : name;
    use.is_passed = method > name && !use.writes && !token_is_any(method, READING_METHODS) &&
                    (finder->is_fortran ? token_is(name - 1, "call") : token_is(use.end - 1, ")"));
    note_surroundings(finder, &use, tokens);
    if (use.writes)
        *LIST_ADD(finder->writes) = use;
    else if (use.reads)
        *LIST_ADD(finder->routine->uses) = use;
}

static void add_expression(struct finder *finder, struct tokens tokens)
{
    finder->writes.count = 0;
    EACH_TOKEN (token, tokens)
        if (is_variable_or_call(finder, token, tokens))
            add_use(finder, token, tokens);
    LIST_EACH (use, finder->writes)
        *LIST_ADD(finder->routine->uses) = *use;
}

void find_uses(struct routine *routine, struct statement *statement)
{
    struct finder finder = {routine, statement, .is_fortran = is_fortran(routine->text)};
    statement->first_use = routine->uses.count;
    for (struct tokens rest = statement->head; rest.first < rest.end;) {
        struct tokens expression = {rest.first, tokens_find(rest, finder.is_fortran ? "" : ", ;")};
        add_expression(&finder, expression);
        rest.first = expression.end + 1;
    }
    statement->end_use = routine->uses.count;
    free(finder.writes.items);
}

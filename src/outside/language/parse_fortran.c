/* The statements of a Fortran procedure or main program. */
#include "language/parsers.h"

#define UNITS "subroutine function program module submodule procedure"
#define DEEPEST_UNIT 16

struct fortran_parser {
    struct parser *base;
    const struct token *label; /* of the statement that was parsed last, or NULL */
    bool saves_all;
};

const struct token *after_words(const struct token *token, const char *first, const char *second)
{
    if (token_is(token, first))
        return token_is(token + 1, second) ? token + 2 : NULL;
    return token->kind == TOKEN_NAME && text_starts_with(token->text, first) &&
                   !strcmp(token->text + strlen(first), second)
               ? token + 1
               : NULL;
}

const struct token *fortran_assignment(struct tokens tokens)
{
    const struct token *token = tokens.first + 1;
    while (token < tokens.end && token_is_any(token, "( [ %"))
        token = token_is(token, "%") ? token + 2 : token_after(token);
    return token < tokens.end && tokens.first->kind == TOKEN_NAME && token_is_any(token, "= =>")
               ? token
               : NULL;
}

/* Without its label and its construct's name. */
static struct tokens statement_at(const struct token *token)
{
    struct tokens tokens = {token, token};
    if (token->kind == TOKEN_DIRECTIVE)
        return tokens;
    tokens.first += token->kind == TOKEN_NUMBER;
    tokens.first += tokens.first->kind == TOKEN_NAME && token_is(tokens.first + 1, ":") ? 2 : 0;
    for (tokens.end = tokens.first; tokens.end->kind != TOKEN_END;)
        tokens.end++;
    return tokens;
}

static bool ends_unit(struct tokens tokens)
{
    const struct token *first = tokens.first;
    if (fortran_assignment(tokens) || first == tokens.end || !text_starts_with(first->text, "end"))
        return false;
    struct token rest = {first->text + strlen("end"), .kind = TOKEN_NAME};
    return token_is(first, "end")
               ? first + 1 == tokens.end || token_is_any(first + 1, UNITS " type")
               : token_is_any(&rest, UNITS " type");
}

/* The token that names what it starts; or NULL. A derived type has a scope too. */
static const struct token *starts_unit(struct tokens tokens)
{
    const struct token *first = tokens.first, *word = tokens_find(tokens, "subroutine function");
    if (fortran_assignment(tokens) || first == tokens.end || ends_unit(tokens))
        return NULL;
    if (word + 1 < tokens.end && word[1].kind == TOKEN_NAME &&
        tokens_find(tokens, "::") == tokens.end)
        return word + 1;
    bool is_type = token_is(first, "type") && !token_is_any(first + 1, "( is");
    bool is_unit =
        token_is_any(first, "program submodule module") && !token_is(first + 1, "procedure");
    return is_type || is_unit ? tokens.end - 1 : NULL;
}

static bool is_closing(struct tokens tokens)
{
    const struct token *first = tokens.first;
    if (fortran_assignment(tokens) || first == tokens.end || after_words(first, "end", "file"))
        return false;
    return text_starts_with(first->text, "end") || text_starts_with(first->text, "else") ||
           token_is_any(first, "contains case") ||
           (token_is_any(first, "type class") && token_is_any(first + 1, "is default"));
}

static struct statement *parse_statement(struct fortran_parser *parser, struct statement *parent);

/* Up to a statement that closes a construct, or through the one with that label. */
static struct statement *parse_list(struct fortran_parser *parser, struct statement *parent,
                                    const struct token *label)
{
    struct parser *base = parser->base;
    struct statement *first = NULL, **link = &first;
    while (!(base->has_failed |= base->at >= base->end)) {
        const struct token *own = base->at->kind == TOKEN_NUMBER ? base->at : NULL;
        if (own) {
            *link = statement_new(base, STATEMENT_LABEL, parent);
            (*link)->name = base->at++;
            link = &(*link)->next;
        }
        if (is_closing(statement_at(base->at)))
            break;
        parser->label = own;
        *link = parse_statement(parser, parent);
        link = &(*link)->next;
        if (label && parser->label && token_is(parser->label, label->text))
            return first;
    }
    parser->label = NULL;
    return first;
}

static void take_closing(struct fortran_parser *parser)
{
    struct tokens closing = statement_at(parser->base->at);
    parser->base->has_failed |= !text_starts_with(closing.first->text, "end") || ends_unit(closing);
    parser->base->at = closing.end + 1;
}

static void parse_do(struct fortran_parser *parser, struct statement *loop, struct tokens tokens)
{
    const struct token *label = tokens.first[1].kind == TOKEN_NUMBER ? tokens.first + 1 : NULL;
    tokens.first += 1 + !!label;
    tokens.first += token_is(tokens.first, ",");
    loop->kind = STATEMENT_LOOP;
    loop->head = tokens;
    if (tokens.first < tokens.end && token_is(tokens.first + 1, "=")) {
        struct tokens rest = {tokens.first + 2, tokens.end};
        loop->counting = (struct counting){true, tokens.first, .has_bound = true};
        loop->counting.start = tokens_next_item(&rest);
        loop->counting.bound = tokens_next_item(&rest);
        loop->counting.step = rest;
    }
    loop->body = parse_list(parser, loop, label);
    if (!parser->label)
        take_closing(parser);
    for (struct statement *inner = loop->body; parser->label && inner; inner = inner->next)
        inner->shares_end = !inner->next && inner->kind == STATEMENT_LOOP;
}

/* The arms of `if`, `where` and `select` all become a chain of conditions. */
static void parse_arms(struct fortran_parser *parser, struct statement *first)
{
    struct parser *base = parser->base;
    struct statement *last = first;
    first->body = parse_list(parser, first, NULL);
    for (struct tokens arm; !base->has_failed && (arm = statement_at(base->at), is_closing(arm)) &&
                            !text_starts_with(arm.first->text, "end");) {
        const struct token *bracket = tokens_find(arm, "(");
        struct statement *next = bracket < arm.end ? statement_new(base, STATEMENT_IF, last) : last;
        /* Nothing comes before the first case, which is so the whole body. */
        bool opens = last->kind == STATEMENT_BLOCK;
        base->has_failed |= last->otherwise != NULL;
        base->at = arm.end + 1;
        if (next != last) {
            next->head = tokens_inside(bracket);
            last = *(opens ? &last->body : &last->otherwise) = next;
        }
        struct statement *list = parse_list(parser, last, NULL);
        *(bracket < arm.end || opens ? &last->body : &last->otherwise) = list;
    }
    take_closing(parser);
    for (; last != first; last = last->parent)
        last->last = base->at - 1;
}

static void parse_simple(struct fortran_parser *parser, struct statement *statement)
{
    struct routine *routine = parser->base->routine;
    struct tokens tokens = statement->head;
    const struct token *first = tokens.first, *target = after_words(first, "go", "to");
    if (fortran_assignment(tokens)) {
        parser->base->has_failed |= tokens_find(tokens, ",") < tokens.end;
        return;
    }
    if (target || token_is_any(first, "cycle exit return")) {
        statement->kind = target                     ? STATEMENT_GOTO
                          : token_is(first, "cycle") ? STATEMENT_NEXT_TRIP
                          : token_is(first, "exit")  ? STATEMENT_BREAK
                                                     : STATEMENT_RETURN;
        statement->name = target ? target : first + 1 < tokens.end ? first + 1 : NULL;
    } else if (token_is_any(first, "use include") || after_words(first, "implicit", "none")) {
        routine->names_are_implicit = false;
    } else if (token_is(first, "save") && first + 1 == tokens.end) {
        parser->saves_all = true;
    } else if (!declare_fortran(routine, tokens, statement->parent->last) &&
               !token_is_any(first, "implicit format intent optional target intrinsic")) {
        /* Fixed form allows blanks inside a name. */
        parser->base->has_failed |= tokens_find(tokens, "=") < tokens.end;
        return;
    }
    statement->head.end = statement->head.first;
}

static void parse_conditional(struct fortran_parser *parser, struct statement *statement,
                              struct tokens tokens)
{
    const struct token *bracket = tokens_find(tokens, "("), *rest = token_after(bracket);
    statement->kind =
        text_starts_with(tokens.first->text, "select") ? STATEMENT_BLOCK : STATEMENT_IF;
    statement->head = tokens_inside(bracket);
    if (rest >= tokens.end || (token_is(rest, "then") && rest + 1 == tokens.end)) {
        parse_arms(parser, statement);
        return;
    }
    parser->base->at = rest;
    statement->body = parse_statement(parser, statement);
    if (rest->kind == TOKEN_NUMBER) { /* an arithmetic if */
        statement->body->kind = STATEMENT_GOTO;
        statement->body->name = rest;
        statement->otherwise = statement_new(parser->base, STATEMENT_GOTO, statement);
        statement->otherwise->first = statement->otherwise->last = statement->otherwise->name =
            tokens.end - 1;
    }
}

static void parse_block(struct fortran_parser *parser, struct statement *block,
                        struct tokens tokens)
{
    struct routine *routine = parser->base->routine;
    size_t first = routine->declarations.count;
    block->kind = STATEMENT_BLOCK;
    block->head.first++;
    block->last = parser->base->end - 1;
    EACH_TOKEN (token, tokens)
        if (token_is(token, "=>"))
            *LIST_ADD(routine->declarations) =
                (struct declaration){token - 1, block->last, NAME_POINTER};
    block->body = parse_list(parser, block, NULL);
    take_closing(parser);
    for (size_t i = first; i < routine->declarations.count; i++)
        routine->declarations.items[i].scope_end =
            MIN(routine->declarations.items[i].scope_end, parser->base->at - 1);
}

static void skip_to_end_of(struct parser *base, const char *word)
{
    while (base->at < base->end && !after_words(base->at, "end", word))
        base->at = statement_at(base->at).end + 1;
    base->at = statement_at(base->at).end + 1;
}

static struct statement *parse_statement(struct fortran_parser *parser, struct statement *parent)
{
    struct parser *base = parser->base;
    struct statement *statement = statement_new(base, STATEMENT_SIMPLE, parent);
    struct tokens tokens = statement->head = statement_at(base->at);
    const struct token *first = tokens.first;
    bool is_keyword = !fortran_assignment(tokens);
    if ((base->has_failed |= base->depth++ == DEEPEST_STATEMENT))
        return statement;
    statement->name = first > base->at ? base->at : NULL;
    base->at = tokens.end + 1;
    if (first->kind == TOKEN_DIRECTIVE)
        statement->kind = STATEMENT_DIRECTIVE;
    else if (is_keyword && token_is(first, "do"))
        parse_do(parser, statement, tokens);
    else if (is_keyword && token_is_any(first, "if where forall select selectcase"))
        parse_conditional(parser, statement, tokens);
    else if (is_keyword && token_is_any(first, "block associate critical"))
        parse_block(parser, statement, tokens);
    else if (is_keyword && (token_is_any(first, "interface abstract enum") || starts_unit(tokens)))
        skip_to_end_of(base, token_is(first, "abstract") ? "interface" : first->text);
    else
        parse_simple(parser, statement);
    statement->last = base->at - 1;
    base->depth--;
    return statement;
}

/* Leaves the declarations of the units around the one on that line, and returns its name. */
static const struct token *find_unit(struct parser *base, int line)
{
    struct routine *routine = base->routine;
    size_t starts[DEEPEST_UNIT], depth = 0;
    for (struct tokens tokens; base->at < base->end; base->at = tokens.end + 1) {
        tokens = statement_at(base->at);
        const struct token *name = starts_unit(tokens);
        if (tokens.first < tokens.end && tokens.end->line >= line) {
            routine->is_pure = tokens_find(tokens, "pure elemental") < tokens.end;
            base->at = name ? tokens.end + 1 : base->at;
            return name;
        }
        if (name && depth < DEEPEST_UNIT)
            starts[depth++] = routine->declarations.count;
        else if (ends_unit(tokens))
            routine->declarations.count = depth ? starts[--depth] : 0;
        else
            declare_fortran(routine, tokens, base->end + depth % 2);
        routine->names_are_implicit = !depth;
    }
    return NULL;
}

static const struct token *end_of_unit(const struct parser *base)
{
    const struct token *token = base->at;
    for (int depth = 1; token < base->end && depth; token = statement_at(token).end + 1)
        depth += !!starts_unit(statement_at(token)) - ends_unit(statement_at(token));
    return token;
}

/* The arguments and the result belong to the caller, and inner routines see all the rest. */
static void complete_traits(struct fortran_parser *parser, size_t first_own, struct tokens heading)
{
    struct routine *routine = parser->base->routine;
    LIST_EACH (each, routine->declarations) {
        bool is_own = each >= routine->declarations.items + first_own;
        if (is_own && tokens_have_name(heading, each->name->text))
            each->traits |= NAME_REFERENCE;
        else if (!is_own || parser->saves_all ||
                 tokens_have_name(routine->inner_routines, each->name->text))
            each->traits |= NAME_LASTS;
    }
}

void parse_fortran(struct parser *base, int first_line)
{
    struct fortran_parser parser = {base, .label = NULL};
    struct routine *routine = base->routine;
    routine->names_are_implicit = true;
    const struct token *name = find_unit(base, first_line);
    struct tokens heading = {name ? name : base->at, base->at};
    size_t first_own = routine->declarations.count;
    struct statement *body = routine->body = statement_new(base, STATEMENT_BLOCK, NULL);
    body->last = end_of_unit(base) - 1;
    EACH_TOKEN (token, heading)
        if (token->kind == TOKEN_NAME)
            *LIST_ADD(routine->declarations) = (struct declaration){token, body->last, 0};
    body->body = parse_list(&parser, body, NULL);
    if (token_is(base->at, "contains")) {
        routine->inner_routines = (struct tokens){base->at, body->last};
        routine->names_are_implicit = false;
    } else {
        base->has_failed |= !ends_unit(statement_at(base->at));
    }
    complete_traits(&parser, first_own, heading);
}

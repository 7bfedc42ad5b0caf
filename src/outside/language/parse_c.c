/* The statements of a function in C or C++. */
#include "language/parsers.h"

static struct statement *parse_statement(struct parser *parser, struct statement *parent);

static struct tokens take_brackets(struct parser *parser)
{
    const struct token *bracket = parser->at;
    parser->has_failed |= !token_is(bracket, "(") || !bracket->partner;
    parser->at = token_after(bracket);
    return tokens_inside(bracket);
}

static struct tokens take_to_semicolon(struct parser *parser)
{
    struct tokens tokens = {parser->at,
                            tokens_find((struct tokens){parser->at, parser->end}, "; }")};
    parser->has_failed |= !token_is(tokens.end, ";");
    parser->at = tokens.end + 1;
    return tokens;
}

static void parse_block(struct parser *parser, struct statement *block)
{
    const struct token *closing = parser->at + parser->at->partner;
    parser->has_failed |= !parser->at->partner;
    block->kind = STATEMENT_BLOCK;
    block->last = closing;
    parser->at++;
    for (struct statement **link = &block->body; parser->at < closing && !parser->has_failed;
         link = &(*link)->next)
        *link = parse_statement(parser, block);
    parser->has_failed |= parser->at++ != closing;
}

/* A directive or a label belongs to the statement after it. */
static struct statement *parse_body(struct parser *parser, struct statement *parent)
{
    struct statement *body = parse_statement(parser, parent);
    for (struct statement *last = body; !parser->has_failed && (last->kind == STATEMENT_DIRECTIVE ||
                                                                last->kind == STATEMENT_LABEL);
         last = last->next)
        last->next = parse_statement(parser, parent);
    return body;
}

static bool read_step(struct tokens step, const char *index, struct counting *counting)
{
    const struct token *first = step.first;
    if (step.end - first == 2) {
        counting->descends = tokens_have_name(step, "--");
        return tokens_have_name(step, index) &&
               (counting->descends || tokens_have_name(step, "++"));
    }
    const struct token *sign =
        token_is(first + 1, "=") && token_is(first + 2, index) ? first + 3 : first + 1;
    counting->descends = *sign->text == '-';
    counting->step = (struct tokens){sign + 1, step.end};
    return sign < step.end && token_is(first, index) &&
           token_is_any(sign, sign == first + 1 ? "+= -=" : "+ -") &&
           tokens_find(counting->step, sign == first + 1 ? "," : ", + -") == step.end;
}

static bool read_bound(struct tokens test, const char *index, struct counting *counting)
{
    const char *comparisons = "< <= > >= !=";
    test = tokens_unbracketed(test);
    if (test.end - test.first < 3 || tokens_find(test, "&& || , ?") != test.end)
        return false;
    bool is_left = token_is(test.first, index) && token_is_any(test.first + 1, comparisons);
    const struct token *comparison = is_left ? test.first + 1 : test.end - 2;
    counting->bound = is_left ? (struct tokens){comparison + 1, test.end}
                              : (struct tokens){test.first, comparison};
    counting->has_bound = token_is_any(comparison, "<= >=");
    return is_left || (token_is(test.end - 1, index) && token_is_any(comparison, comparisons));
}

static struct counting counting_of(struct tokens header)
{
    struct counting counting = {0};
    const struct token *first_end = tokens_find(header, ";");
    if (first_end == header.end)
        return (struct counting){.is_counted = true};
    const struct token *second_end = tokens_find((struct tokens){first_end + 1, header.end}, ";"),
                       *equals = tokens_find((struct tokens){header.first, first_end}, "=");
    if (equals == first_end || equals[-1].kind != TOKEN_NAME || second_end == header.end)
        return counting;
    counting.index = equals - 1;
    counting.start = (struct tokens){equals + 1, first_end};
    counting.is_counted =
        tokens_find((struct tokens){header.first, first_end}, ",") == first_end &&
        read_bound((struct tokens){first_end + 1, second_end}, counting.index->text, &counting) &&
        read_step((struct tokens){second_end + 1, header.end}, counting.index->text, &counting);
    counting.is_counted &= counting.step.first == counting.step.end ||
                           !tokens_have_name((struct tokens){first_end, second_end}, "!=");
    return counting;
}

static void parse_compound(struct parser *parser, struct statement *statement)
{
    const struct token *word = parser->at++;
    statement->kind = token_is(word, "if")       ? STATEMENT_IF
                      : token_is(word, "switch") ? STATEMENT_SWITCH
                                                 : STATEMENT_LOOP;
    parser->at += token_is(parser->at, "constexpr");
    statement->head = take_brackets(parser);
    statement->body = parse_body(parser, statement);
    if (statement->kind == STATEMENT_IF && token_is(parser->at, "else")) {
        parser->at++;
        statement->otherwise = parse_body(parser, statement);
    }
    if (!token_is(word, "for") || parser->has_failed)
        return;
    statement->counting = counting_of(statement->head);
    declare_c(parser->routine,
              (struct tokens){statement->head.first, tokens_find(statement->head, "; :")},
              parser->at - 1, 0);
}

/* Its test becomes the last statement of its body, so that uses stay in the order of the text. */
static void parse_do(struct parser *parser, struct statement *loop)
{
    loop->kind = STATEMENT_LOOP;
    parser->at++;
    struct statement **link = &loop->body;
    for (*link = parse_body(parser, loop); *link;)
        link = &(*link)->next;
    parser->has_failed |= !token_is(parser->at++, "while");
    *link = statement_new(parser, STATEMENT_SIMPLE, loop);
    (*link)->head = take_to_semicolon(parser);
    (*link)->last = parser->at - 1;
}

static void parse_simple(struct parser *parser, struct statement *statement)
{
    static const struct {
        const char *words;
        enum statement_kind kind;
    } jumps[] = {{"continue", STATEMENT_NEXT_TRIP},
                 {"break", STATEMENT_BREAK},
                 {"goto", STATEMENT_GOTO},
                 {"return throw", STATEMENT_RETURN}};
    const struct statement *scope = statement->parent;
    statement->head = take_to_semicolon(parser);
    for (size_t i = 0; i < LENGTH(jumps); i++)
        if (token_is_any(statement->first, jumps[i].words))
            statement->kind = jumps[i].kind;
    if (statement->kind == STATEMENT_GOTO)
        statement->name = statement->head.first = statement->head.end = statement->first + 1;
    declare_c(parser->routine, statement->head,
              scope->kind == STATEMENT_BLOCK ? scope->last : parser->at, 0);
}

static struct statement *parse_statement(struct parser *parser, struct statement *parent)
{
    struct statement *statement = statement_new(parser, STATEMENT_SIMPLE, parent);
    const struct token *first = parser->at;
    if ((parser->has_failed |= first >= parser->end || parser->depth == DEEPEST_STATEMENT))
        return statement;
    parser->depth++;
    if (token_is(first, "{")) {
        parse_block(parser, statement);
    } else if (token_is_any(first, "if for while switch")) {
        parse_compound(parser, statement);
    } else if (token_is(first, "do")) {
        parse_do(parser, statement);
    } else if (first->kind == TOKEN_DIRECTIVE) {
        statement->kind = STATEMENT_DIRECTIVE;
        parser->at++;
    } else if (token_is(first, "case") || (first->kind == TOKEN_NAME && token_is(first + 1, ":"))) {
        statement->kind = STATEMENT_LABEL;
        statement->name = first;
        parser->at = tokens_find((struct tokens){first, parser->end}, ":") + 1;
    } else if (token_is_any(first, "try catch")) {
        parser->at = token_is(first, "try") ? first + 1 : token_after(first + 1);
        statement->kind = STATEMENT_IF;
        statement->body = parse_body(parser, statement);
    } else if (first->kind == TOKEN_NAME && token_is(first + 1, "(") &&
               token_is_any(token_after(first + 1), "{ for if while")) {
        /* A macro that opens a statement may be a pragma, or a loop. */
        statement->kind =
            token_is(token_after(first + 1), "{") ? STATEMENT_LOOP : STATEMENT_DIRECTIVE;
        parser->at = token_after(first + 1);
        statement->body = statement->kind == STATEMENT_LOOP ? parse_body(parser, statement) : NULL;
    } else {
        parse_simple(parser, statement);
    }
    statement->last = parser->at - 1;
    parser->depth--;
    return statement;
}

/* Those of classes and of other functions stay out. */
static void declare_globals(struct routine *routine, const struct token *end)
{
    const struct token *first = routine->text->all.first;
    for (const struct token *token = first; token < end;) {
        bool opens_space =
            token_is(token, "{") && token_is_any(first, "namespace extern") && token - first <= 2;
        bool is_body =
            token_is(token, "{") && tokens_find((struct tokens){first, token}, "=") == token;
        if (token_is(token, ";") || is_body)
            declare_c(routine, (struct tokens){first, token}, routine->text->all.end, NAME_LASTS);
        bool ends = is_body || token_is_any(token, "; }") || token->kind == TOKEN_DIRECTIVE;
        token = opens_space ? token + 1 : token_after(token);
        first = ends ? token : first;
    }
}

/* An array among the parameters is a pointer. */
static void declare_parameters(struct routine *routine, struct tokens heading,
                               const struct token *scope_end)
{
    size_t first = routine->declarations.count;
    const struct token *bracket = heading.end;
    for (const struct token *token = heading.end - 1;
         token >= heading.first && !token_is_any(token, "; { ]");
         token += MIN(token->partner, 0) - 1)
        bracket = token_is(token, ")") && !token_is(token + token->partner - 1, "__attribute__")
                      ? token + token->partner
                      : bracket;
    for (struct tokens rest = tokens_inside(bracket);
         bracket < heading.end && rest.first < rest.end;) {
        struct tokens item = tokens_next_item(&rest);
        declare_c(routine, item, scope_end, 0);
    }
    for (struct declaration *each = routine->declarations.items + first;
         each < routine->declarations.items + routine->declarations.count; each++)
        if (token_is(each->name + 1, "["))
            each->traits =
                NAME_POINTER | (each->traits & NAME_CONSTANT ? NAME_POINTS_TO_CONSTANT : 0);
}

static bool opens_function(const struct token *brace, int line)
{
    const struct token *before = brace - 1;
    while (before->kind == TOKEN_NAME && !token_is_any(before, "struct class namespace"))
        before--;
    return token_is(brace, "{") && brace[brace->partner].line >= line &&
           token_is_any(before, ") ] -> }");
}

void parse_c(struct parser *parser, int first_line, int line)
{
    const struct token *brace = parser->at;
    while (brace < parser->end && (!line || brace->line <= line) &&
           (brace->line < first_line || !opens_function(brace, line)))
        brace++;
    if (!opens_function(brace, line))
        return;
    struct tokens heading = {brace, brace};
    while (heading.first > parser->at && heading.first[-1].kind != TOKEN_DIRECTIVE &&
           !token_is_any(heading.first - 1, "; { }"))
        heading.first += MIN(heading.first[-1].partner, 0) - 1;
    parser->routine->is_constexpr = tokens_find(heading, "constexpr consteval") < brace;
    declare_globals(parser->routine, heading.first);
    declare_parameters(parser->routine, heading, brace + brace->partner);
    parser->at = brace;
    parser->routine->body = parse_statement(parser, NULL);
}

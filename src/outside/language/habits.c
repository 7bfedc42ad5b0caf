/* What an expert sees in a loop at once: its calls, its branches, and some well-known waste. */
#include <stdlib.h>

#include "language/reader.h"

#define LARGEST_EXPONENT 8
/* These have instructions, where the rest of the maths library is called. */
#define SLOW_FUNCTIONS                                                                            \
    "?(d|a)@(sqrt|cbrt|exp|exp2|expm1|log|log2|log10|log1p|pow|?(a)@(sin|cos|tan)?(h)|atan2|erf|" \
    "erfc|hypot|fmod|fmin|fmax|floor|ceil|round)?(f)"

static bool is_fixed_condition(const struct reader *reader, const struct statement *branch)
{
    const struct name_use *uses = reader->routine->uses.items;
    for (size_t i = branch->first_use; i < branch->end_use; i++)
        if (is_written_in(reader, uses[i].name->text))
            return false;
    return branch->end_use > branch->first_use && !tokens_vary(reader, branch->head);
}

static const struct name_use *index_in_condition(const struct reader *reader,
                                                 const struct statement *statement)
{
    const struct name_use *uses = reader->routine->uses.items;
    if (statement->kind != STATEMENT_IF && tokens_find(statement->head, "?") == statement->head.end)
        return NULL;
    for (size_t i = statement->first_use; i < statement->end_use; i++)
        if (!uses[i].is_in_subscript && is_index(reader, uses[i].name))
            return &uses[i];
    return NULL;
}

static void read_branches(const struct reader *reader)
{
    LIST_EACH (each, reader->routine->statements) {
        const struct statement *statement = *each;
        if (loop_around(statement) != reader->loop)
            continue;
        const struct name_use *index = index_in_condition(reader, statement);
        if (index)
            add_note(reader->notes, NOTE_INDEX_BRANCH, NULL, index->name);
        if (statement->kind == STATEMENT_SWITCH ||
            text_starts_with(statement->first->text, "select"))
            add_note(reader->notes, NOTE_SWITCH, NULL, statement->first);
        else if (statement->kind == STATEMENT_IF && is_fixed_condition(reader, statement))
            add_note(reader->notes, NOTE_FIXED_BRANCH, statement->head.first, statement->first);
        else if (statement->kind == STATEMENT_IF ||
                 tokens_find(statement->head, "?") < statement->head.end)
            add_note(reader->notes, NOTE_BRANCH, NULL, statement->first);
    }
}

static void read_exponent(const struct reader *reader, struct tokens exponent)
{
    exponent = tokens_unbracketed(exponent);
    const struct token *token = exponent.end - 1;
    const struct declaration *declared = routine_look_up(reader->routine, token);
    if (token != exponent.first + token_is(exponent.first, "-"))
        return;
    if (declared && declared->traits & NAME_CONSTANT && token_is(declared->name + 1, "=") &&
        declared->name[3].kind != TOKEN_NAME && !token_is_any(declared->name + 3, "+ - * /"))
        token = declared->name + 2;
    bool is_integer = declared && declared->traits & NAME_INTEGER && token->kind == TOKEN_NAME;
    int64_t whole = strtol(token->text, NULL, 10);
    bool is_real = text_matches(token->text, "+([0-9])?(.*(0))?([dDeE]?(+)+(0))?([fFlL]|_*)", 0) &&
                   strpbrk(token->text, is_fortran(reader->routine->text) ? ".de" : "0123456789");
    if ((is_real && whole > 1 && whole <= LARGEST_EXPONENT) ||
        (is_integer && !is_fortran(reader->routine->text)))
        add_note(reader->notes, NOTE_POWER, exponent.first, exponent.first)->amount =
            is_real ? whole : 0;
}

static void read_powers(const struct reader *reader)
{
    EACH_TOKEN (token, ((struct tokens){reader->loop->first, reader->loop->last})) {
        struct tokens arguments = tokens_inside(token + 1);
        if (token_is(token, "**"))
            read_exponent(reader, (struct tokens){token + 1, token_after(token + 1)});
        if (token_is_any(token, "pow powf") && tokens_next_item(&arguments).end < arguments.end)
            read_exponent(reader, arguments);
    }
}

/* Which of the indexes of a nest, the innermost first, an element's subscripts have. */
static unsigned indexes_in(const struct name_use *use, const struct statement *loop)
{
    unsigned bits = 0;
    for (int depth = 0; loop && depth < 3; depth++, loop = loop_around(loop))
        if (loop->counting.index && tokens_have_name(selectors_of(use), loop->counting.index->text))
            bits |= 1U << depth;
    return bits;
}

/* The one statement adds the product of two elements, which share one of the three indexes. */
static void read_product(const struct reader *reader)
{
    unsigned masks[2] = {0}, count = 0;
    const struct name_use *total = NULL;
    EACH_BODY_USE (use, reader) {
        if (use->writes && total)
            return;
        total = use->writes ? use : total;
    }
    EACH_BODY_USE (use, reader) {
        if (!total || !use->is_part || is_same_variable(use, total))
            continue;
        if (count == LENGTH(masks) || !(token_is(use->name - 1, "*") || token_is(use->end, "*")))
            return;
        masks[count++] = indexes_in(use, reader->loop);
    }
    if (count == LENGTH(masks) && (masks[0] | masks[1]) == 7 && __builtin_popcount(masks[0]) == 2 &&
        __builtin_popcount(masks[1]) == 2 &&
        (total->reads || tokens_have_name(total->value, total->name->text)))
        add_note(reader->notes, NOTE_PRODUCT, total->name, total->name);
}

void read_habits(const struct reader *reader)
{
    EACH_BODY_USE (use, reader) {
        if (use->is_call && text_matches(use->name->text, SLOW_FUNCTIONS, 0))
            add_note(reader->notes, NOTE_MATHS, use->name, use->name);
        else if (use->is_call && !is_pure_function(use->name))
            add_note(reader->notes, NOTE_CALL, use->name, use->name);
        if (is_index(reader, use->name) && !use->is_in_subscript)
            add_note(reader->notes, NOTE_STORES_INDEX, NULL, use->name);
    }
    read_branches(reader);
    read_powers(reader);
    read_product(reader);
}

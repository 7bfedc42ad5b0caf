/* Declarations in Fortran, where several statements may each say something of one name. */
#include "language/parsers.h"

#define TYPES "integer real double doubleprecision complex logical character"

static const struct {
    const char *words;
    unsigned traits;
} attributes[] = {
    {"integer", NAME_INTEGER},
    {"type class character", NAME_OBJECT},
    {"dimension", NAME_ARRAY},
    {"allocatable", NAME_CONTAINER},
    {"real double doubleprecision", NAME_FLOATING},
    {"pointer equivalence", NAME_POINTER},
    {"namelist", NAME_HAS_ALIAS},
    {"save common data", NAME_LASTS},
    {"parameter in", NAME_CONSTANT},
    {"external procedure", NAME_FUNCTION},
};

static unsigned traits_of_word(const struct token *word)
{
    for (size_t i = 0; i < LENGTH(attributes); i++)
        if (token_is_any(word, attributes[i].words))
            return attributes[i].traits;
    return 0;
}

static void add_traits(struct routine *routine, const struct token *name,
                       const struct token *scope_end, unsigned traits)
{
    struct declaration *known = (struct declaration *)routine_look_up(routine, name);
    if (!known || known->scope_end != scope_end) {
        known = LIST_ADD(routine->declarations);
        *known = (struct declaration){name, scope_end, 0};
    }
    known->traits |= traits;
}

/* Where the names start, in a statement without `::`. */
static const struct token *after_type(const struct token *token)
{
    token += 1 + token_is(token, "double");
    if (token_is(token, "*"))
        return token_after(token + 1);
    return token_is(token, "(") ? token_after(token) : token;
}

/* As in `parameter (n = 1, m = 2)` and `equivalence (a, b), (c, d)`. */
static void declare_bracketed(struct routine *routine, struct tokens tokens,
                              const struct token *scope_end, unsigned traits)
{
    EACH_OUTER_TOKEN (bracket, tokens)
        for (struct tokens rest = tokens_inside(bracket);
             bracket->partner && rest.first < rest.end;)
            add_traits(routine, tokens_next_item(&rest).first, scope_end, traits);
}

bool declare_fortran(struct routine *routine, struct tokens tokens, const struct token *scope_end)
{
    const struct token *first = tokens.first, *colons = tokens_find(tokens, "::");
    unsigned traits = traits_of_word(first);
    bool is_typed = token_is_any(first, TYPES) ||
                    (token_is_any(first, "type class procedure") && token_is(first + 1, "("));
    if (fortran_assignment(tokens) ||
        (!is_typed && (!traits || token_is_any(first, "type class in"))))
        return false;
    if (token_is_any(first, "parameter equivalence")) {
        declare_bracketed(routine, tokens, scope_end, traits);
        return true;
    }
    for (const struct token *word = first; colons < tokens.end && word < colons;
         word = token_after(word))
        traits |= token_is(word, "intent") && token_is(word + 3, ")") ? traits_of_word(word + 2)
                                                                      : traits_of_word(word);
    tokens.first = colons < tokens.end ? colons + 1 : is_typed ? after_type(first) : first + 1;
    EACH_OUTER_TOKEN (name, tokens) {
        if (name->kind != TOKEN_NAME || (name > tokens.first && !token_is_any(name - 1, ", /")))
            continue;
        bool has_shape = token_is(name + 1, "(");
        bool has_value = token_is(has_shape ? token_after(name + 1) : name + 1, "=");
        add_traits(routine, name, scope_end,
                   traits | (has_shape ? NAME_ARRAY : 0) | (has_value ? NAME_LASTS : 0));
    }
    return true;
}

/* Declarations in C and C++. Types are not known, so one is told by its form: two names in a row.
 */
#include "language/parsers.h"

#define NOT_TYPES "return goto else delete throw case sizeof new using typedef co_return"
#define INTEGERS "int long short char unsigned signed size_t ssize_t ptrdiff_t"

/* Past the arguments of a template; NULL if the `<` opens none. */
static const struct token *after_arguments(const struct token *token, const struct token *end)
{
    for (int depth = 0; token < end && !token_is_any(token, "; && || = ?");
         token = token_after(token))
        if (!(depth += token_is(token, "<") - token_is(token, ">")))
            return token + 1;
    return NULL;
}

static unsigned traits_of_word(const struct token *word)
{
    if (token_is_any(word, "thread_local _Thread_local __thread"))
        return NAME_LASTS | NAME_THREAD_LOCAL;
    if (token_is_any(word, "static extern"))
        return NAME_LASTS;
    if (token_is_any(word, "float double"))
        return NAME_FLOATING;
    if (token_is_any(word, "bool _Bool"))
        return NAME_BOOLEAN;
    if (text_ends_with(word->text, "iterator"))
        return NAME_ITERATOR;
    if (token_is_any(word, "const constexpr"))
        return NAME_CONSTANT;
    if (token_is_any(word, INTEGERS) || text_matches(word->text, "?(u)int*_t", 0))
        return NAME_INTEGER;
    if (token_is(word, "vector") && token_is(word + 1, "<"))
        return NAME_ARRAY | NAME_CONTAINER;
    if (token_is(word, "array") && token_is(word + 1, "<"))
        return NAME_ARRAY;
    return token_is_any(word, "struct union class") || token_is(word + 1, "<") ? NAME_OBJECT : 0;
}

/* Adds the traits of the type, and returns where the first declarator starts; or NULL. */
static const struct token *after_type(struct tokens tokens, unsigned *traits)
{
    const struct token *token = tokens.first, *last_name = NULL;
    int names = 0;
    while (token && token < tokens.end && !token_is_any(token, NOT_TYPES)) {
        if (token_is_any(token, "__attribute__ alignas _Alignas decltype typeof __typeof__")) {
            names += strstr(token->text, "type") != NULL;
            token = token_after(token + 1);
        } else if (token->kind == TOKEN_NAME) {
            *traits |= traits_of_word(token);
            names += !token_is(token - 1, "::") || token == tokens.first + 1;
            last_name = token++;
        } else if (token_is(token, "<")) {
            last_name = NULL;
            token = after_arguments(token, tokens.end);
        } else if (token_is(token, "::") || (token_is(token, "{") && *traits & NAME_OBJECT &&
                                             (token_is_any(token - 1, "struct union") ||
                                              token_is_any(token - 2, "struct union")))) {
            last_name = NULL;
            token = token_after(token);
        } else {
            break;
        }
    }
    if (!token || !names)
        return NULL;
    bool points = token < tokens.end && (token_is_any(token, "* & &&") ||
                                         (token_is(token, "(") && token_is(token + 1, "*") &&
                                          token_is_any(token_after(token), "[ (")));
    return points ? token : names > 1 ? last_name : NULL;
}

/* Of what follows the name. A type that is left to the compiler may be anything. */
static unsigned traits_of_value(struct tokens value, unsigned traits, bool is_inferred)
{
    if (value.first == value.end || !token_is_any(value.first, "= { ("))
        return 0;
    if (traits & NAME_POINTER)
        return tokens_find(value, "malloc calloc aligned_alloc new") < value.end ? NAME_CONTAINER
                                                                                 : 0;
    if (traits & NAME_REFERENCE)
        return NAME_HAS_ALIAS;
    if (!is_inferred || value.first[1].kind == TOKEN_NUMBER)
        return 0;
    return NAME_OBJECT |
           (tokens_find(value, "begin cbegin rbegin") < value.end ? NAME_ITERATOR : 0);
}

static void add_declarator(struct routine *routine, struct tokens tokens,
                           const struct token *scope_end, unsigned traits, bool is_inferred)
{
    const struct token *token = tokens.first;
    for (; token < tokens.end &&
           token_is_any(token, "* & && ( const volatile restrict __restrict __restrict__");
         token++) {
        if (token_is(token, "*"))
            traits = (traits & (NAME_LASTS | NAME_THREAD_LOCAL)) | NAME_POINTER |
                     (traits & NAME_CONSTANT ? NAME_POINTS_TO_CONSTANT : 0);
        traits |= *token->text == '&' ? NAME_REFERENCE : 0;
    }
    if (token >= tokens.end || token->kind != TOKEN_NAME)
        return;
    traits |= token_is(token + 1, "[") ? NAME_ARRAY : 0;
    traits |= token_is(token + 1, "(") && scope_end >= routine->text->all.end ? NAME_FUNCTION : 0;
    traits |= traits_of_value((struct tokens){token + 1, tokens.end}, traits, is_inferred);
    *LIST_ADD(routine->declarations) = (struct declaration){token, scope_end, traits};
}

bool declare_c(struct routine *routine, struct tokens tokens, const struct token *scope_end,
               unsigned traits)
{
    const struct token *type = tokens.first;
    if (!(tokens.first = after_type(tokens, &traits)))
        return false;
    bool is_inferred = tokens_have_name((struct tokens){type, tokens.first}, "auto");
    while (tokens.first < tokens.end)
        add_declarator(routine, tokens_next_item(&tokens), scope_end, traits, is_inferred);
    return true;
}

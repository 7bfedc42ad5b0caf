#include "language/tokens.h"

#include <stdlib.h>

bool token_is_any(const struct token *token, const char *words)
{
    size_t size = strlen(token->text);
    if (token->kind == TOKEN_STRING)
        return false;
    for (size_t length; (length = strcspn(words, " ")); words += length + !!words[length])
        if (length == size && !memcmp(words, token->text, size))
            return true;
    return false;
}

const struct token *tokens_find(struct tokens tokens, const char *words)
{
    EACH_OUTER_TOKEN (token, tokens)
        if (token_is_any(token, words))
            return token;
    return tokens.end;
}

struct tokens tokens_next_item(struct tokens *rest)
{
    struct tokens item = {rest->first, tokens_find(*rest, ",")};
    rest->first = item.end + (item.end < rest->end);
    return item;
}

struct tokens tokens_unbracketed(struct tokens tokens)
{
    while (tokens.end - tokens.first > 1 && token_is(tokens.first, "(") &&
           token_after(tokens.first) == tokens.end)
        tokens = tokens_inside(tokens.first);
    return tokens;
}

bool tokens_equal(struct tokens a, struct tokens b)
{
    a = tokens_unbracketed(a);
    b = tokens_unbracketed(b);
    if (a.end - a.first != b.end - b.first)
        return false;
    EACH_TOKEN (token, a)
        if (strcmp(token->text, b.first[token - a.first].text) != 0)
            return false;
    return true;
}

bool tokens_have_name(struct tokens tokens, const char *name)
{
    EACH_TOKEN (token, tokens)
        if (token_is(token, name))
            return true;
    return false;
}

bool tokens_are_whole(struct tokens tokens, int64_t *value)
{
    tokens = tokens_unbracketed(tokens);
    bool has_sign = tokens.end - tokens.first == 2 && token_is_any(tokens.first, "+ -");
    const struct token *number = tokens.first + has_sign;
    if (number + 1 != tokens.end || number->kind != TOKEN_NUMBER)
        return false;
    char *rest;
    int64_t size = MIN(strtoll(number->text, &rest, 10), INT32_MAX);
    *value = has_sign && token_is(tokens.first, "-") ? -size : size;
    return *rest == '_' || !rest[strspn(rest, "uUlL")];
}

char *tokens_text(struct tokens tokens)
{
    char *text = text_copy("");
    EACH_TOKEN (token, tokens) {
        bool needs_blank =
            token > tokens.first && (token->kind == TOKEN_MARK) == (token[-1].kind == TOKEN_MARK);
        text_append(&text, "%s%s", needs_blank ? " " : "", token->text);
    }
    return text;
}

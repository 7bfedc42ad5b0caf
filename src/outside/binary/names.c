#include "binary/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* The C++ ABI's; <cxxabi.h> is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status); // NOLINT

#define ANONYMOUS "(anonymous namespace)::"

static void erase(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

/* The bracket that the one at `close` ends, or NULL. */
static char *opening_of(const char *name, char *close, char open)
{
    int depth = 0;
    for (char *at = close; at >= name; at--) {
        depth += (*at == *close) - (*at == open);
        if (!depth)
            return at;
    }
    return NULL;
}

static void drop_parameters(char *name)
{
    char *close = strrchr(name, ')');
    char *open = close && !strpbrk(close, ":>}") ? opening_of(name, close, '(') : NULL;
    if (open && open != name)
        *open = '\0';
}

/* Only templates have one. It ends at the last blank outside brackets, before any "operator". */
static void drop_return_type(char *name)
{
    if (!text_ends_with(name, ">"))
        return;
    char *start = name;
    int depth = 0;
    for (char *at = name; *at && (depth || !text_starts_with(at, "operator")); at++) {
        depth += !!strchr("<({", *at) - !!strchr(">)}", *at);
        if (!depth && *at == ' ' && !text_starts_with(at, " const::"))
            start = at + 1;
    }
    erase(name, start);
}

static char *from_cplusplus(const char *symbol)
{
    int status = 0;
    char *name = __cxa_demangle(symbol, NULL, NULL, &status), *at;
    if (!name)
        return NULL;
    while ((at = strstr(name, ANONYMOUS)))
        erase(at, at + strlen(ANONYMOUS));
    while ((at = strstr(name, "[abi:")) && strchr(at, ']'))
        erase(at, strchr(at, ']') + 1);
    drop_parameters(name);
    drop_return_type(name);
    return name;
}

static char *from_fortran_module(const char *symbol)
{
    static const struct {
        const char *prefix, *separator, *suffix;
    } compilers[] = {
        {"__", "_MOD_", ""}, /* GNU */
        {"", "_mp_", "_"},   /* Intel */
        {"_QM", "P", ""},    /* LLVM */
    };
    for (size_t i = 0; i < LENGTH(compilers); i++) {
        if (!text_starts_with(symbol, compilers[i].prefix) ||
            !text_ends_with(symbol, compilers[i].suffix))
            continue;
        const char *module = symbol + strlen(compilers[i].prefix);
        const char *separator = strstr(module, compilers[i].separator);
        const char *routine = separator ? separator + strlen(compilers[i].separator) : "";
        if (separator != module && *routine)
            return text_format("%.*s::%.*s", (int)(separator - module), module,
                               (int)(strlen(routine) - strlen(compilers[i].suffix)), routine);
    }
    return NULL;
}

char *name_from_symbol(const char *symbol, bool is_fortran)
{
    /* What follows a dot marks a clone, and what follows @ is a version. */
    int length = symbol[0] ? (int)strcspn(symbol + 1, ".@") + 1 : 0;
    char *plain = text_format("%.*s", length, symbol);
    char *name = text_starts_with(plain, "_Z") ? from_cplusplus(plain) : from_fortran_module(plain);
    if (name) {
        free(plain);
        return name;
    }
    if (!strcmp(plain, "MAIN__"))
        plain[strlen("MAIN")] = '\0';
    else if (is_fortran && islower((unsigned char)plain[0]) && text_ends_with(plain, "_"))
        plain[length - 1] = '\0';
    return plain;
}

char *name_gcc_outlined_from(const char *symbol)
{
    return strstr(symbol, "._omp_") ? text_format("%.*s", (int)strcspn(symbol, "."), symbol) : NULL;
}

bool name_is_clang_outlined(const char *symbol)
{
    return text_starts_with(symbol, ".omp") || strstr(symbol, ".omp_outlined");
}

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

/* Where the name of a lambda's type starts, outside all brackets; or NULL. */
static char *lambda_in(char *name)
{
    int depth = 0;
    for (char *at = name; *at; at++) {
        if (!depth && (at == name || at[-1] == ':') &&
            (text_starts_with(at, "{lambda") || text_starts_with(at, "$_")))
            return at;
        depth = MAX(depth + !!strchr("<({", *at) - !!strchr(">)}", *at), 0);
    }
    return NULL;
}

/* A symbol has no line, only a number. That of "{lambda(int)#2}" may count only the function's
 * lambdas with those parameters, so they stay in the name. */
static char *with_lambda_named(char *name)
{
    char *lambda = lambda_in(name), *call = lambda ? strstr(lambda, "::operator()") : NULL;
    if (lambda && !strstr(lambda, "::") && text_ends_with(lambda, "}")) /* the type itself */
        call = strchr(lambda, '\0');
    if (!call)
        return name;
    const char *number = call - (call[-1] == '}');
    while (isdigit((unsigned char)number[-1]))
        number--;
    char *outer = text_format("%.*s", (int)MAX(lambda - name - 2, 0), name);
    drop_parameters(outer);
    const char *parameters = *lambda == '{' ? lambda + strlen("{lambda") : number;
    char *named =
        text_format("%s%s" LAMBDA_NAME "#%ld%.*s", outer, *outer ? "::" : "",
                    strtol(number, NULL, 10), (int)MAX(number - 1 - parameters, 0), parameters);
    free(outer);
    free(name);
    return named;
}

/* Numba writes a Python name as C++'s, with a tag for its version. A wrapper has one more scope. */
static char *from_numba(const char *symbol)
{
    char *name = NULL, *at = (char *)symbol + strlen("_ZN");
    for (size_t length; (length = strtoul(at, &at, 10)) && length <= strlen(at); at += length) {
        char *part = text_format("%.*s", (int)length, at);
        if (text_starts_with(part, "__numba_parfor") ||
            text_starts_with(part, "__numba_array_expr"))
            part[strstr(part, "_0x") ? (size_t)(strstr(part, "_0x") - part) : length] = '\0';
        if (!text_matches(part, "@(cpython|__main__|_3c*_3e)", 0))
            text_append(&name, "%s%s", name ? "." : "", part);
        free(part);
    }
    return name;
}

/* Julia's has a number that differs from run to run. */
static char *from_julia(const char *symbol)
{
    const char *name = strchr(symbol, '_') + 1;
    return text_format("%.*s", (int)(strrchr(name, '_') - name), name);
}

char *name_of_generated(const char *symbol)
{
    const char *mangled = strstr(symbol, "_ZN");
    char *name = NULL;
    if (mangled && text_matches(mangled, "*B[2-9]v+([0-9])B*", 0))
        name = from_numba(mangled);
    else if (symbol[0] == 'j' && text_matches(symbol, "@(julia|japi1|japi3|jfptr)_?*_+([0-9])", 0))
        name = from_julia(symbol);
    return name;
}

static char *from_cplusplus(const char *symbol)
{
    int status = 0;
    char *name = __cxa_demangle(symbol, NULL, NULL, &status), *at;
    if (!name)
        return NULL;
    while ((at = strstr(name, ANONYMOUS)))
        erase(at, at + strlen(ANONYMOUS));
    while ((at = strstr(name, ", ,"))) /* an empty pack */
        erase(at, at + 2);
    while ((at = strstr(name, "[abi:")) && strchr(at, ']'))
        erase(at, strchr(at, ']') + 1);
    drop_parameters(name);
    drop_return_type(name);
    return with_lambda_named(name);
}

/* Cray's is ROUTINE$MODULE_. A second $ marks code that the compiler has outlined. */
static char *from_cray_module(const char *symbol)
{
    const char *separator = strchr(symbol, '$');
    int length = separator ? (int)strlen(separator) - (int)strlen("$_") : 0;
    if (length <= 0 || separator == symbol || strchr(separator + 1, '$') ||
        !text_ends_with(symbol, "_"))
        return NULL;
    return text_format("%.*s::%.*s", length, separator + 1, (int)(separator - symbol), symbol);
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
    return from_cray_module(symbol);
}

char *name_from_symbol(const char *symbol, bool is_fortran)
{
    char *generated = name_of_generated(symbol);
    if (generated)
        return generated;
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

bool name_is_outlined_with_parent(const char *symbol)
{
    return strstr(symbol, "._omp_") || strstr(symbol, ".extracted") || strstr(symbol, ".DIR.OMP.");
}

char *name_outlined_from(const char *symbol)
{
    return name_is_outlined_with_parent(symbol)
               ? text_format("%.*s", (int)strcspn(symbol, "."), symbol)
               : NULL;
}

bool name_is_clang_outlined(const char *symbol)
{
    return text_starts_with(symbol, ".omp") || strstr(symbol, ".omp_outlined");
}

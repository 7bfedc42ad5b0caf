#include "language/routine.h"

#include <stdlib.h>

void routine_free(struct routine *routine)
{
    if (!routine)
        return;
    LIST_EACH (statement, routine->statements)
        free(*statement);
    free(routine->statements.items);
    free(routine->declarations.items);
    free(routine->uses.items);
    free(routine);
}

const struct declaration *routine_look_up(const struct routine *routine, const struct token *name)
{
    const struct declaration *found = NULL;
    LIST_EACH (each, routine->declarations)
        if (each->name <= name && name <= each->scope_end && *each->name->text == *name->text &&
            token_is(each->name, name->text) && (!found || each->name > found->name))
            found = each;
    return found;
}

const struct statement *routine_loop_at(const struct routine *routine, int line)
{
    const struct statement *found = NULL;
    LIST_EACH (each, routine->statements) {
        if ((*each)->kind != STATEMENT_LOOP || (*each)->first->line != line)
            continue;
        if (found)
            return NULL;
        found = *each;
    }
    return found;
}

const struct statement *routine_loop_around(const struct routine *routine, int first, int last)
{
    const struct statement *found = NULL;
    LIST_EACH (each, routine->statements) {
        const struct token *start = (*each)->first, *end = (*each)->last;
        while (start[-1].kind == TOKEN_DIRECTIVE && strstr(start[-1].text, "omp"))
            start--;
        if ((*each)->kind == STATEMENT_LOOP && start->line <= first && last <= end->line)
            found = *each;
    }
    return found;
}

bool routine_has_array_syntax(const struct routine *routine, int line)
{
    LIST_EACH (use, routine->uses) {
        const struct statement *statement = use->statement;
        if (!is_fortran(routine->text) || line < statement->first->line ||
            line > statement->head.end->line)
            continue;
        struct tokens subscripts = tokens_inside(use->name + 1);
        if (use->is_part ? tokens_find(subscripts, ":") < subscripts.end
                         : traits_of(use) & NAME_ARRAY && !use->is_passed)
            return true;
    }
    return false;
}

bool is_pure_function(const struct token *name)
{
    static const char functions[] =
        "abs fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p pow sin cos tan asin acos atan "
        "atan2 sinh cosh tanh erf erfc hypot fma fmin fmax min max floor ceil round trunc rint "
        "fmod mod copysign sign isnan isfinite sizeof modulo real dble int nint float merge size "
        "lbound ubound iand ior ieor ishft cmplx conjg aimag sum product maxval minval dot_product "
        "epsilon huge tiny ceiling amax1 amin1 max0 min0 alog present any all MIN MAX ABS "
        "static_cast double";
    char shorter[8] = "";
    size_t length = strlen(name->text);
    /* As in sinf, and in Fortran's dsin. */
    if (length > 3 && length <= sizeof shorter &&
        (name->text[length - 1] == 'f' || *name->text == 'd'))
        memcpy(shorter, name->text + (*name->text == 'd'), length - 1);
    return token_is_any(name, functions) ||
           token_is_any(&(struct token){shorter, .kind = TOKEN_NAME}, functions);
}

/* The forms in which a variable is a total, or a second counter. */
#include <stdlib.h>

#include "language/reader.h"

#define SUMS "+ -"
#define LOOSER_THAN_SUMS \
    "? < > <= >= == != /= && || << & | ^ = .and. .or. .eq. .ne. .lt. .gt. .le. .ge. .eqv. .neqv."

static bool is_only(struct tokens tokens, const struct name_use *variable)
{
    tokens = tokens_unbracketed(tokens);
    return tokens.end - tokens.first == 1 && token_is(tokens.first, variable->name->text);
}

/* Whether the variable is one of the operands that those operators join, after one of `leading`. */
static bool is_operand(struct tokens value, const struct name_use *variable, const char *operators,
                       const char *leading)
{
    for (struct tokens rest = value; rest.first < rest.end;) {
        struct tokens operand = {rest.first, tokens_find(rest, operators)};
        if (is_only(operand, variable) && operand.end - operand.first < value.end - value.first)
            return operand.first == value.first || token_is_any(operand.first - 1, leading);
        rest.first = operand.end + 1;
    }
    return false;
}

static const char *of_function(struct tokens value, const struct name_use *variable)
{
    static const struct {
        const char *functions, *operation;
    } functions[] = {{"max fmax fmaxf amax1 dmax1 max0 MAX", "max"},
                     {"min fmin fminf amin1 dmin1 min0 MIN", "min"},
                     {"iand", "iand"},
                     {"ior", "ior"},
                     {"ieor", "ieor"}};
    const struct token *name = value.first + (token_is(value.first + 1, "::") ? 2 : 0);
    const struct token *bracket = token_is(name + 1, "<") ? tokens_find(value, "(") : name + 1;
    if (!token_is(bracket, "(") || token_after(bracket) != value.end ||
        !is_operand(tokens_inside(bracket), variable, ",", ","))
        return NULL;
    for (size_t i = 0; i < LENGTH(functions); i++)
        if (token_is_any(name, functions[i].functions))
            return functions[i].operation;
    return NULL;
}

/* The variable takes the candidate if the test holds; or, with `keeps`, if it does not. */
static const char *of_choice(struct tokens test, struct tokens candidate,
                             const struct name_use *variable, bool keeps)
{
    test = tokens_unbracketed(test);
    const struct token *comparison = tokens_find(test, "< <= > >= .lt. .le. .gt. .ge.");
    if (comparison == test.end)
        return NULL;
    struct tokens left = {test.first, comparison}, right = {comparison + 1, test.end};
    bool is_left = is_only(left, variable);
    if (!(is_left || is_only(right, variable)) || !tokens_equal(is_left ? right : left, candidate))
        return NULL;
    return (token_is_any(comparison, "< <= .lt. .le.") == is_left) != keeps ? "max" : "min";
}

/* Other conditions may be joined to the comparison. */
static const char *of_guard(struct tokens test, struct tokens candidate,
                            const struct name_use *variable)
{
    const char *operation = NULL;
    test = tokens_unbracketed(test);
    if (tokens_find(test, "|| .or. ? ,") < test.end)
        return NULL;
    for (const struct token *end; !operation && test.first < test.end; test.first = end + 1) {
        end = tokens_find(test, "&& .and.");
        operation = of_choice((struct tokens){test.first, end}, candidate, variable, false);
    }
    return operation;
}

static const char *of_selection(struct tokens value, const struct name_use *variable)
{
    const struct token *question = tokens_find(value, "?"), *colon = tokens_find(value, ":");
    if (question >= colon || colon == value.end)
        return NULL;
    struct tokens test = {value.first, question}, yes = {question + 1, colon},
                  no = {colon + 1, value.end};
    return is_only(no, variable)    ? of_choice(test, yes, variable, false)
           : is_only(yes, variable) ? of_choice(test, no, variable, true)
                                    : NULL;
}

static const char *of_value(struct tokens value, const struct name_use *variable)
{
    static const char *const joined[] = {"&&", "||", ".and.", ".or.", "&", "|", "^"};
    const struct token *loose = tokens_find(value, "? && || .and. .or. & | ^");
    for (size_t i = 0; i < LENGTH(joined); i++) {
        bool is_pure = loose < value.end;
        EACH_OUTER_TOKEN (token, value)
            is_pure &=
                token_is(token, joined[i]) || !token_is_any(token, "? && || .and. .or. & | ^");
        if (is_pure && is_operand(value, variable, joined[i], joined[i]))
            return joined[i];
    }
    if (tokens_find(value, LOOSER_THAN_SUMS) < value.end)
        return of_function(value, variable);
    if (tokens_find(value, SUMS) < value.end)
        return is_operand(value, variable, SUMS, "+") ? "+" : NULL;
    return tokens_find(value, "/ % **") == value.end && is_operand(value, variable, "*", "*")
               ? "*"
               : of_function(value, variable);
}

/* The `if` whose whole body is that statement, or NULL. */
static const struct statement *guard_of(const struct statement *statement)
{
    const struct statement *parent = statement->parent;
    if (statement->next || parent->body != statement || parent->otherwise)
        return NULL;
    return parent->kind == STATEMENT_BLOCK ? guard_of(parent)
           : parent->kind == STATEMENT_IF  ? parent
                                           : NULL;
}

static bool is_whole_statement(const struct name_use *write)
{
    struct tokens head = write->statement->head;
    const struct token *end =
        write->value.end ? write->value.end : MAX(write->end, write->assignment + 1);
    return write->statement->kind == STATEMENT_SIMPLE &&
           MIN(write->name, write->assignment) == head.first && end == head.end;
}

/* `reads` gets how many other uses of the variable that form has. */
static const char *operation_of(const struct name_use *write, int *reads)
{
    static const struct {
        const char *assignments, *operation;
    } updates[] = {{"+= -= ++ --", "+"}, {"*=", "*"}, {"&=", "&"}, {"|=", "|"}, {"^=", "^"}};
    struct tokens value = tokens_unbracketed(write->value);
    if (!write->assignment || !is_whole_statement(write))
        return NULL;
    for (size_t i = 0; i < LENGTH(updates); i++)
        if (token_is_any(write->assignment, updates[i].assignments))
            return updates[i].operation;
    if (!token_is(write->assignment, "="))
        return NULL;
    const struct statement *guard = guard_of(write->statement);
    const char *selection = of_selection(value, write), *plain = of_value(value, write);
    *reads += selection ? 2 : 1;
    return selection ? selection
           : plain   ? plain
           : guard   ? of_guard(guard->head, value, write)
                     : NULL;
}

const char *reduction_of(const struct reader *reader, const struct name_use *variable)
{
    const char *operation = NULL;
    int reads = 0;
    EACH_BODY_USE (use, reader) {
        if (!is_same_variable(use, variable))
            continue;
        const char *own = use->writes ? operation_of(use, &reads) : operation;
        if (use->is_part || (use->writes && (!own || (operation && strcmp(own, operation) != 0))))
            return NULL;
        operation = own;
        reads -= !use->writes;
    }
    return reads || (operation && *operation == '+' && traits_of(variable) & NAME_BOOLEAN)
               ? NULL
               : operation;
}

/* Empty for a step of one. */
static bool read_step(const struct name_use *write, struct tokens *step, bool *descends)
{
    const struct token *sign = write->assignment;
    *step = write->value;
    if (sign && token_is(sign, "=") && token_is(step->first, write->name->text)) {
        sign = step->first + 1;
        step->first += 2;
        if (tokens_find(*step, SUMS " " LOOSER_THAN_SUMS) < step->end)
            return false;
    }
    *descends = sign && *sign->text == '-';
    return sign && token_is_any(sign, "+ - += -= ++ --");
}

static bool is_fixed(const struct reader *reader, struct tokens tokens)
{
    EACH_TOKEN (token, tokens)
        if (token->kind == TOKEN_NAME && is_written_in(reader, token->text))
            return false;
    return !tokens_vary(reader, tokens);
}

char *linear_step_of(const struct reader *reader, const struct name_use *variable)
{
    int64_t whole = 0;
    char *named = NULL;
    EACH_BODY_USE (use, reader) {
        struct tokens step;
        int64_t size = 1;
        bool descends;
        if (!is_same_variable(use, variable) || !use->writes || use->is_part)
            continue;
        if (!is_steady(reader, use) || loop_around(use->statement) != reader->loop ||
            use->statement->kind != STATEMENT_SIMPLE || !read_step(use, &step, &descends) ||
            !is_fixed(reader, step)) {
            free(named);
            return NULL;
        }
        if (step.first == step.end || tokens_are_whole(step, &size)) {
            whole += descends ? -size : size;
            continue;
        }
        char *text = tokens_text(step);
        text_append(&named, step.end - step.first > 1 ? "%s%s(%s)" : "%s%s%s", named ? " " : "",
                    descends ? "-"
                    : named  ? "+"
                             : "",
                    text);
        free(text);
    }
    if (whole)
        text_append(&named, named ? "%+ld" : "%ld", whole);
    return named;
}

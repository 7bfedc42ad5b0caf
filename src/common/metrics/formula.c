#include "metrics/formula.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"

#define DEEPEST 64
#define MOST_ARGUMENTS 64
#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct parser {
    const char *at;
    const struct formula_variable *variables;
    size_t count;
    int depth;
    struct formula_outcome outcome;
};

struct numbers {
    double items[MOST_ARGUMENTS];
    size_t count;
};

static double sum_of(struct numbers *numbers)
{
    double sum = 0;
    for (size_t i = 0; i < numbers->count; i++)
        sum += numbers->items[i];
    return sum;
}

static double mean_of(struct numbers *numbers)
{
    return sum_of(numbers) / (double)numbers->count;
}

/* These three are given sorted numbers. */
static double least_of(struct numbers *numbers)
{
    return numbers->items[0];
}

static double most_of(struct numbers *numbers)
{
    return numbers->items[numbers->count - 1];
}

static double median_of(struct numbers *numbers)
{
    return (numbers->items[(numbers->count - 1) / 2] + numbers->items[numbers->count / 2]) / 2;
}

/* Of a sample. */
static double variance_of(struct numbers *numbers)
{
    double mean = mean_of(numbers), squares = 0;
    for (size_t i = 0; i < numbers->count; i++)
        squares += (numbers->items[i] - mean) * (numbers->items[i] - mean);
    return squares / (double)(numbers->count - 1);
}

static const struct function {
    const char *name;
    double (*of_one)(double);
    double (*of_many)(struct numbers *);
} functions[] = {
    {"abs", fabs, NULL},         {"floor", floor, NULL},     {"ceil", ceil, NULL},
    {"sqrt", sqrt, NULL},        {"cbrt", cbrt, NULL},       {"exp", exp, NULL},
    {"log", log, NULL},          {"sin", sin, NULL},         {"cos", cos, NULL},
    {"tan", tan, NULL},          {"asin", asin, NULL},       {"acos", acos, NULL},
    {"atan", atan, NULL},        {"min", NULL, least_of},    {"max", NULL, most_of},
    {"sum", NULL, sum_of},       {"avg", NULL, mean_of},     {"mean", NULL, mean_of},
    {"median", NULL, median_of}, {"var", NULL, variance_of},
};

/* Nothing more is read after the first fault. */
static double refuse(struct parser *parser, const char *fault)
{
    if (!parser->outcome.fault) {
        parser->outcome.fault = fault;
        parser->outcome.fault_at = parser->at;
    }
    parser->at = "";
    return NAN;
}

static bool take(struct parser *parser, char sign)
{
    bool is_next = *parser->at == sign;
    parser->at += is_next;
    return is_next;
}

static bool is_name(const char *name, const char *text, size_t length)
{
    return !strncasecmp(name, text, length) && !name[length];
}

static double parse_sum(struct parser *parser);

static double parse_number(struct parser *parser)
{
    double digits = 0, exponent = 0;
    size_t whole = strspn(parser->at, DIGITS);
    size_t decimals = parser->at[whole] == '.' ? strspn(parser->at + whole + 1, DIGITS) : 0;
    if (!whole && !decimals)
        return refuse(parser, "a number, a name or ( is missing");
    for (const char *end = parser->at + whole + (parser->at[whole] == '.') + decimals;
         parser->at < end; parser->at++)
        digits = *parser->at == '.' ? digits : 10 * digits + (*parser->at - '0');
    if (take(parser, 'e') || take(parser, 'E')) {
        char *end = NULL;
        exponent = (double)strtol(parser->at, &end, 10);
        if (end == parser->at)
            return refuse(parser, "the exponent is missing");
        parser->at = end;
    }
    exponent -= (double)decimals;
    return exponent < 0 ? digits / pow(10, -exponent) : digits * pow(10, exponent);
}

static double parse_call(struct parser *parser, const struct function *function)
{
    struct numbers numbers = {.count = 0};
    do {
        double value = parse_sum(parser);
        size_t place = numbers.count++;
        for (; place && numbers.items[place - 1] > value; place--)
            numbers.items[place] = numbers.items[place - 1];
        numbers.items[place] = value;
    } while (function->of_many && numbers.count < MOST_ARGUMENTS && take(parser, ','));
    if (!take(parser, ')'))
        return refuse(parser, ") is missing");
    if (isnan(sum_of(&numbers)))
        return NAN;
    return function->of_many ? function->of_many(&numbers) : function->of_one(numbers.items[0]);
}

static double parse_name(struct parser *parser, size_t length)
{
    const char *name = parser->at;
    for (size_t i = 0; name[length] == '(' && i < LENGTH(functions); i++) {
        if (is_name(functions[i].name, name, length)) {
            parser->at += length + 1;
            return parse_call(parser, &functions[i]);
        }
    }
    for (size_t i = 0; name[length] != '(' && i < parser->count; i++) {
        const struct formula_variable *variable = &parser->variables[i];
        if (is_name(variable->name, name, length)) {
            parser->at += length;
            if (isnan(variable->value) && !parser->outcome.missing)
                parser->outcome.missing = variable;
            return variable->value;
        }
    }
    return refuse(parser, name[length] == '(' ? "there is no such function" : FORMULA_NO_COUNTER);
}

size_t formula_name_length(const char *at)
{
    return strspn(at, DIGITS) ? 0 : strspn(at, NAME_CHARACTERS);
}

static double parse_factor(struct parser *parser)
{
    double sign = 1;
    for (; *parser->at == '-' || *parser->at == '+'; parser->at++)
        sign = *parser->at == '-' ? -sign : sign;
    if (take(parser, '(')) {
        double value = parse_sum(parser);
        return take(parser, ')') ? sign * value : refuse(parser, ") is missing");
    }
    size_t length = formula_name_length(parser->at);
    return sign * (length ? parse_name(parser, length) : parse_number(parser));
}

static double parse_product(struct parser *parser)
{
    double value = parse_factor(parser);
    for (bool divides; (divides = take(parser, '/')) || take(parser, '*');) {
        double factor = parse_factor(parser);
        value = !divides ? value * factor : factor != 0 ? value / factor : NAN;
    }
    return value;
}

static double parse_sum(struct parser *parser)
{
    if (parser->depth++ == DEEPEST)
        return refuse(parser, "the brackets are over 64 deep");
    double value = parse_product(parser);
    while (*parser->at == '+' || *parser->at == '-')
        value += parse_product(parser);
    parser->depth--;
    return value;
}

struct formula_outcome formula_evaluate(const char *formula,
                                        const struct formula_variable *variables, size_t count)
{
    struct parser parser = {formula, variables, count, .depth = 0};
    double value = parse_sum(&parser);
    if (*parser.at)
        refuse(&parser, "an operator is missing");
    parser.outcome.value = isfinite(value) && !parser.outcome.fault ? value : NAN;
    return parser.outcome;
}

void formula_set(struct formula_variable variables[FORMULA_SETTINGS],
                 struct formula_setting setting)
{
    const struct formula_variable all[FORMULA_SETTINGS] = {
        {"time", setting.seconds},
        {"inverseClock", setting.clock_hz > 0 ? 1 / setting.clock_hz : NAN},
        {"num_sockets", setting.sockets},
        {"num_numadomains", setting.numa_nodes},
        {"true", 1},
        {"false", 0},
    };
    memcpy(variables, all, sizeof all);
}

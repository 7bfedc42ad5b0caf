/* Dependences that the subscripts spell out. An optimiser can keep such an element in a register,
 * or turn the loops round, so that no trace shows them. What is left in doubt here is the trace's.
 */
#include <stdlib.h>

#include "base/hash.h"
#include "language/reader.h"

#define MOST_TERMS 24
#define MOST_SUBSCRIPTS 8
#define DEEPEST_VALUE 12
#define LARGEST_FACTOR ((int64_t)1 << 30)
#define FARTHEST 64 /* trips; no register keeps a value for longer */

/* A whole number times some names. */
struct term {
    int64_t factor;
    uint64_t names; /* the sum of their hashes, less the index's */
    bool has_index;
    bool is_inner; /* one of them changes within a trip */
};

struct polynomial {
    struct term terms[MOST_TERMS];
    size_t count;
    bool is_unknown;
};

static void add_term(struct polynomial *sum, struct term term)
{
    struct term *same = sum->terms, *end = same + sum->count;
    while (same < end && (same->names != term.names || same->has_index != term.has_index))
        same++;
    sum->is_unknown |= labs(term.factor) > LARGEST_FACTOR || same == sum->terms + MOST_TERMS;
    if (sum->is_unknown || !term.factor)
        return;
    if (same == end)
        sum->terms[sum->count++] = term;
    else if (!(same->factor += term.factor))
        *same = sum->terms[--sum->count];
    sum->is_unknown |= same < sum->terms + sum->count && labs(same->factor) > LARGEST_FACTOR;
}

#define EACH_TERM(term, polynomial)                    \
    for (const struct term *term = (polynomial).terms; \
         term < (polynomial).terms + (polynomial).count; term++)

static void add_times(struct polynomial *sum, const struct polynomial *part, struct term times)
{
    sum->is_unknown |= part->is_unknown;
    EACH_TERM (term, *part) {
        sum->is_unknown |= term->has_index && times.has_index;
        add_term(sum, (struct term){term->factor * times.factor, term->names + times.names,
                                    term->has_index || times.has_index,
                                    term->is_inner || times.is_inner});
    }
}

static struct polynomial polynomial_of(const struct reader *reader, struct tokens tokens,
                                       int depth);

/* The one assignment that the loop has for a variable, or NULL. */
static const struct name_use *only_assignment(const struct reader *reader, const struct token *name)
{
    const struct name_use *found = NULL;
    EACH_BODY_USE (use, reader) {
        if (!use->writes || !token_is(use->name, name->text))
            continue;
        if (found || use->reads || use->is_part || !use->assignment ||
            use->statement->kind != STATEMENT_SIMPLE || use->value.end > name)
            return NULL;
        found = use;
    }
    return found;
}

static bool constant_of(const struct reader *reader, struct tokens tokens, int64_t *value)
{
    const struct declaration *declared =
        tokens.end - tokens.first == 1 ? routine_look_up(reader->routine, tokens.first) : NULL;
    if (declared && declared->traits & NAME_CONSTANT && token_is(declared->name + 1, "=") &&
        declared->name[2].kind == TOKEN_NUMBER &&
        !token_is_any(declared->name + 3, "+ - * / % ** << >> & | ^ ? < > == != && ||"))
        tokens = (struct tokens){declared->name + 2, declared->name + 3};
    return tokens_are_whole(tokens, value);
}

static struct polynomial factor_of(const struct reader *reader, struct tokens tokens, int depth)
{
    struct polynomial one = {0};
    struct term term = {1, .names = 0};
    bool is_name = tokens.end - tokens.first == 1 && tokens.first->kind == TOKEN_NAME;
    const struct name_use *assignment = is_name ? only_assignment(reader, tokens.first) : NULL;
    if (assignment || tokens_unbracketed(tokens).first != tokens.first)
        return polynomial_of(reader, assignment ? assignment->value : tokens, depth + 1);
    term.has_index = is_name && is_index(reader, tokens.first);
    if (!term.has_index && !constant_of(reader, tokens, &term.factor)) {
        term.factor = 1;
        EACH_TOKEN (token, tokens) {
            term.names = hash_bytes(term.names, token->text, strlen(token->text));
            term.is_inner |= token->kind == TOKEN_NAME && is_written_in(reader, token->text);
        }
        one.is_unknown = tokens.first == tokens.end || tokens_vary(reader, tokens);
    }
    add_term(&one, term);
    return one;
}

static struct polynomial product_of(const struct reader *reader, struct tokens tokens, int depth)
{
    const struct token *star = tokens_find(tokens, "*");
    if (star == tokens.end || tokens_find(tokens, "/ % **") < tokens.end)
        return factor_of(reader, tokens, depth);
    struct polynomial left = factor_of(reader, (struct tokens){tokens.first, star}, depth),
                      right = product_of(reader, (struct tokens){star + 1, tokens.end}, depth),
                      product = {.is_unknown = left.is_unknown};
    EACH_TERM (term, left)
        add_times(&product, &right, *term);
    return product;
}

static struct polynomial polynomial_of(const struct reader *reader, struct tokens tokens, int depth)
{
    tokens = tokens_unbracketed(tokens);
    struct polynomial sum = {.is_unknown =
                                 depth > DEEPEST_VALUE || tokens.first >= tokens.end ||
                                 tokens.end - tokens.first > 8 * MOST_TERMS ||
                                 tokens_find(tokens, "? : < > << & | ^ ++ --") < tokens.end};
    for (struct tokens rest = tokens; !sum.is_unknown && rest.first < rest.end;) {
        int64_t sign = token_is(rest.first, "-") ? -1 : 1;
        rest.first += token_is_any(rest.first, "+ -");
        struct tokens term = {rest.first, tokens_find(rest, "+ -")};
        struct polynomial part = product_of(reader, term, depth);
        add_times(&sum, &part, (struct term){sign, .names = 0});
        rest.first = term.end;
    }
    return sum;
}

struct reference {
    const struct name_use *use;
    struct polynomial subscripts[MOST_SUBSCRIPTS];
    size_t count;
    struct tokens members; /* what follows them */
};

static void read_reference(const struct reader *reader, struct reference *reference)
{
    const struct name_use *use = reference->use;
    const struct token *bracket = use->name + 1;
    for (; bracket < use->end && bracket->partner > 0; bracket = token_after(bracket))
        for (struct tokens rest = tokens_inside(bracket);
             rest.first < rest.end && reference->count < MOST_SUBSCRIPTS;)
            reference->subscripts[reference->count++] =
                polynomial_of(reader, tokens_next_item(&rest), 0);
    reference->members = (struct tokens){bracket, use->end};
}

enum relation {
    RELATION_UNKNOWN,
    RELATION_FREE /* says nothing of the trips */,
    RELATION_SHIFT,
    RELATION_HIT
};

/* The terms with the index, without it; or the rest. */
static struct polynomial part_of(const struct polynomial *whole, bool with_index)
{
    struct polynomial part = {0};
    EACH_TERM (term, *whole)
        if (term->has_index == with_index)
            add_term(&part, (struct term){term->factor, term->names, false, term->is_inner});
    return part;
}

static struct polynomial less(struct polynomial a, const struct polynomial *b, int64_t times)
{
    add_times(&a, b, (struct term){-times, .names = 0});
    return a;
}

static bool is_number(const struct polynomial *value, int64_t *number)
{
    *number = value->count ? value->terms->factor : 0;
    return !value->is_unknown && (!value->count || (value->count == 1 && !value->terms->names &&
                                                    !value->terms->has_index));
}

static bool has_inner_term(const struct polynomial *value)
{
    EACH_TERM (term, *value)
        if (term->is_inner)
            return true;
    return false;
}

/* A subscript that moves, and one that stays at an element which some trip reaches. */
static enum relation hit_of(const struct reader *reader, const struct polynomial *moving,
                            const struct polynomial *fixed, int64_t step)
{
    struct polynomial slope = part_of(moving, true), rest = part_of(moving, false),
                      start = polynomial_of(reader, reader->loop->counting.start, 0);
    struct polynomial way = less(less(*fixed, &rest, 1), &start, 1);
    int64_t factor, distance;
    return is_number(&slope, &factor) && factor == 1 && is_number(&way, &distance) &&
                   !(distance % step) && distance / step >= 0 && distance / step <= FARTHEST
               ? RELATION_HIT
               : RELATION_UNKNOWN;
}

/* `shift` gets how much later in the index the second reaches what the first does. An inner loop
 * makes up for a difference of a few elements. */
static enum relation relation_of(const struct reader *reader, const struct polynomial *a,
                                 const struct polynomial *b, int64_t step, int64_t *shift)
{
    struct polynomial slope = part_of(a, true), other = part_of(b, true), gap = less(*a, b, 1);
    int64_t rest;
    if (a->is_unknown || b->is_unknown)
        return RELATION_UNKNOWN;
    if (!slope.count != !other.count)
        return slope.count ? hit_of(reader, a, b, step) : hit_of(reader, b, a, step);
    if (!slope.count)
        return is_number(&gap, &rest) && (!rest || has_inner_term(a)) ? RELATION_FREE
                                                                      : RELATION_UNKNOWN;
    *shift = 0;
    EACH_TERM (term, gap)
        if (term->names == slope.terms->names && !term->has_index)
            *shift = term->factor / slope.terms->factor;
    gap = less(gap, &slope, *shift);
    return *shift && is_number(&gap, &rest) && (!rest || (has_inner_term(a) && slope.terms->names))
               ? RELATION_SHIFT
               : RELATION_UNKNOWN;
}

static void add_dependence(const struct reader *reader, const struct name_use *earlier,
                           const struct name_use *later, int64_t distance)
{
    enum note_kind kind = !earlier->writes ? NOTE_ANTI : later->reads ? NOTE_FLOW : NOTE_OUTPUT;
    bool is_forward = distance && earlier < later;
    struct loop_note *note = add_note(reader->notes, kind, later->name, later->name);
    bool is_first = !note->other_line;
    if (!is_first && (is_forward || (!note->is_forward && note->amount <= distance)))
        return;
    note->amount = distance;
    note->line = later->name->line;
    note->other_line = earlier->name->line;
    note->is_forward = is_forward;
    note->is_sure = is_steady(reader, earlier) && is_steady(reader, later);
}

static void compare(const struct reader *reader, const struct reference *store,
                    const struct reference *other, int64_t step)
{
    int64_t shift = 0;
    bool hits = false;
    if (store->count != other->count || !tokens_equal(store->members, other->members))
        return;
    for (size_t i = 0; i < store->count; i++) {
        int64_t own = shift;
        enum relation relation =
            relation_of(reader, &store->subscripts[i], &other->subscripts[i], step, &own);
        if (!relation || (shift && own != shift))
            return;
        shift = own;
        hits |= relation == RELATION_HIT;
    }
    int64_t distance = shift / step;
    if (hits && !shift)
        add_dependence(reader, store->use, other->use, 0);
    else if (!hits && shift && !(shift % step) && labs(distance) <= FARTHEST)
        add_dependence(reader, distance > 0 ? store->use : other->use,
                       distance > 0 ? other->use : store->use, labs(distance));
}

/* Its subscripts read an array, maybe by way of a variable. */
static bool is_indirect(const struct reader *reader, struct tokens subscripts, int depth)
{
    EACH_TOKEN (token, subscripts) {
        if (token->kind != TOKEN_NAME)
            continue;
        const struct name_use *assignment = only_assignment(reader, token);
        if ((token[1].partner > 0 && !token_is_any(token - 1, ". -> %") &&
             !is_pure_function(token) && tokens_vary(reader, tokens_inside(token + 1))) ||
            (assignment && depth < 3 && is_indirect(reader, assignment->value, depth + 1)))
            return true;
    }
    return false;
}

static bool is_stored_array(const struct reader *reader, const struct name_use *reference)
{
    if (!reference->is_part || is_declared_inside(reader, reference))
        return false;
    bool is_stored = false;
    EACH_BODY_USE (use, reader) {
        if (use->writes && !use->is_part && is_same_variable(use, reference))
            return false;
        is_stored |= use->writes && is_same_variable(use, reference);
    }
    return is_stored;
}

/* Whether the index moves an element by an amount that the compiler may not know. */
static bool has_variable_slope(const struct reader *reader, const struct name_use *use)
{
    struct reference reference = {use, .count = 0};
    read_reference(reader, &reference);
    for (size_t i = 0; i < reference.count; i++)
        EACH_TERM (term, reference.subscripts[i])
            if (term->has_index && term->names)
                return true;
    return false;
}

/* As where a stride is the constant 0. */
static bool only_seems_to_move(const struct reader *reader, const struct reference *reference)
{
    for (size_t i = 0; i < reference->count; i++) {
        const struct polynomial *subscript = &reference->subscripts[i];
        if (subscript->is_unknown || part_of(subscript, true).count || has_inner_term(subscript))
            return false;
    }
    return reference->count && tokens_vary(reader, selectors_of(reference->use)) &&
           !tokens_vary(reader, reference->members);
}

/* Such as an upwind index. A trace may show it moving evenly, but a compiler cannot count on that.
 */
static void read_chosen_subscripts(const struct reader *reader)
{
    EACH_BODY_USE (store, reader) {
        if (!store->writes || store->is_part || store->reads)
            continue;
        EACH_BODY_USE (use, reader)
            if (use > store && use->is_in_subscript && is_same_variable(use, store) &&
                !runs_whenever(store, use))
                add_note(reader->notes, NOTE_CHOSEN_SUBSCRIPT, store->name, store->name);
    }
}

void read_subscripts(const struct reader *reader)
{
    const struct counting *counting = &reader->loop->counting;
    LIST(struct reference) references = {0};
    int64_t step = 1;
    bool has_step = counting->step.first == counting->step.end ||
                    (tokens_are_whole(counting->step, &step) && step);
    EACH_BODY_USE (use, reader) {
        if (use->is_part && loop_around(use->statement) == reader->loop &&
            (!has_step || has_variable_slope(reader, use)))
            add_note(reader->notes, NOTE_VARIABLE_STRIDE, NULL, use->name);
        if (!is_stored_array(reader, use))
            continue;
        LIST_ADD(references)->use = use;
        read_reference(reader, &references.items[references.count - 1]);
        if (use->writes && only_seems_to_move(reader, &references.items[references.count - 1]))
            add_note(reader->notes, NOTE_SHARED, use->name, use->name);
        if (is_indirect(reader, selectors_of(use), 0))
            add_note(reader->notes, NOTE_INDIRECT, use->name, use->name)->amount |= use->writes;
    }
    LIST_EACH (one, references)
        LIST_EACH (other, references)
            if (is_same_variable(one->use, other->use) &&
                !tokens_equal(selectors_of(one->use), selectors_of(other->use)))
                add_note(reader->notes, NOTE_OFFSETS, NULL, NULL);
    LIST_EACH (store, references)
        LIST_EACH (other, references)
            if (has_step && store != other && store->use->writes &&
                is_same_variable(store->use, other->use))
                compare(reader, store, other, counting->descends ? -step : step);
    free(references.items);
    read_chosen_subscripts(reader);
}

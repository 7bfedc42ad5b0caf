#include "passes/advice/carriers.h"

#include <string.h>

#include "analysis/places.h"

static const struct result_context *context_at(const struct analysis *analysis, int64_t id)
{
    return &analysis->result->contexts.items[id];
}

static bool is_in_callee(const struct analysis *analysis, const struct facts *loop, int64_t context)
{
    return context_at(analysis, context)->function !=
           analysis->result->loops.items[loop->row->id].function;
}

bool is_by_callee(const struct analysis *analysis, const struct facts *loop,
                  const struct result_dependence *dependence)
{
    return is_in_callee(analysis, loop, dependence->sink);
}

const struct loop_note *passed_note(const struct facts *loop, enum passing least, int64_t shapes)
{
    EACH_NOTE (note, loop)
        if (note->kind == NOTE_PASSED && note->amount >= least && note->shapes & shapes)
            return note;
    return NULL;
}

const struct loop_note *changed_by_inlined(const struct facts *loop, enum passing least)
{
    const struct loop_note *writes = note_of(loop, NOTE_CALLEE_WRITES);
    return writes ? passed_note(loop, least, writes->shapes) : NULL;
}

static bool has_clause(const struct facts *loop, const char *name)
{
    EACH_NOTE (note, loop)
        if (note->kind <= NOTE_INDEX && !strcmp(note->name, name))
            return true;
    return false;
}

bool text_shows_all(const struct facts *loop)
{
    EACH_NOTE (note, loop)
        if ((note->kind >= NOTE_CARRIED && note->kind <= NOTE_STATE && note->kind != NOTE_ANTI) ||
            (note->kind < NOTE_LINEAR && note->amount == COPIES_MIXED_ARRAY))
            return false;
    return has_text(loop) && !changed_by_inlined(loop, PASSES_GLOBAL);
}

/* A compiler keeps a value for the next trip to save working it out again. */
static bool is_reuse(const struct analysis *analysis, const struct facts *loop,
                     const struct result_dependence *dependence)
{
    bool is_spilled = dependence->on_stack && !dependence->moves &&
                      !(is_by_callee(analysis, loop, dependence) && note_of(loop, NOTE_PASSED));
    return (dependence->kind == DEPENDENCE_CARRIED_SCALAR ||
            dependence->kind == DEPENDENCE_RECURRENCE) &&
           (!dependence->in_memory || is_spilled) && !dependence->is_stored && text_shows_all(loop);
}

static struct overwritten stored_at(const struct analysis *analysis, const struct facts *loop,
                                    int64_t context)
{
    const char *function = context_name(analysis->result, context);
    bool is_own = !is_in_callee(analysis, loop, context);
    struct overwritten found = {0};
    EACH_NOTE (note, loop) {
        if (note->line != context_at(analysis, context)->line)
            continue;
        found.is_read |= note->kind == NOTE_LINE_READ && !strcmp(note->name, function);
        if (note->kind == NOTE_STORE && note->detail && !strcmp(note->detail, function) &&
            !(is_own && has_clause(loop, note->name)))
            found.note = note;
    }
    return found;
}

/* Either end can name the memory: the other may be a library's memset. */
struct overwritten overwritten_at(const struct analysis *analysis, const struct facts *loop,
                                  const struct result_dependence *dependence)
{
    struct overwritten later = stored_at(analysis, loop, dependence->sink);
    return later.is_read || dependence->source == NONE
               ? later
               : stored_at(analysis, loop, dependence->source);
}

/* Whether each trip will have its own of what it overwrites. The maths library sets errno. */
static bool is_private(const struct analysis *analysis, const struct facts *loop,
                       const struct result_dependence *dependence)
{
    struct overwritten overwritten = overwritten_at(analysis, loop, dependence);
    if (overwritten.is_read && !overwritten.note)
        return true;
    if (dependence->kind == DEPENDENCE_OUTPUT)
        return false;
    if (is_system_library(analysis->result, context_at(analysis, dependence->sink)->function) &&
        !dependence->moves && !(loop->traits & TRAIT(OWN_CALL)))
        return true;
    return dependence->on_stack && (!has_text(loop) || is_by_callee(analysis, loop, dependence));
}

/* An index that is stored as data may be an element that each trip takes from the last. */
static bool hides_recurrence(const struct facts *loop, const struct result_dependence *dependence)
{
    return dependence->is_stored && !note_of(loop, NOTE_STORES_INDEX) &&
           !note_of(loop, NOTE_LINEAR) && !note_of(loop, NOTE_REDUCTION);
}

bool dependence_ties(const struct analysis *analysis, const struct facts *loop,
                     const struct result_dependence *dependence)
{
    /* The loader binds a function at its first call. */
    if (dependence->source != NONE &&
        module_matches(analysis->result, context_at(analysis, dependence->source)->function,
                       "ld-*"))
        return false;
    if (dependence->kind == DEPENDENCE_PRIVATE || dependence->kind == DEPENDENCE_OUTPUT)
        return !is_private(analysis, loop, dependence);
    if (dependence->kind == DEPENDENCE_INDUCTION)
        return (has_text(loop) && hides_recurrence(loop, dependence)) ||
               (dependence->in_memory && is_by_callee(analysis, loop, dependence) &&
                (!dependence->on_stack || passed_note(loop, PASSES_POINTER, ANY_SHAPE)));
    return dependence->kind >= DEPENDENCE_FLOW && !is_reuse(analysis, loop, dependence);
}

#include "language/notes.h"

struct loop_note *add_note(note_list *notes, enum note_kind kind, const struct token *name,
                           const struct token *place)
{
    bool is_for_line = kind == NOTE_STORE || kind == NOTE_INDEX_BRANCH;
    LIST_EACH (note, *notes)
        if (note->kind == kind && (!is_for_line || note->line == place->line) &&
            !strcmp(name ? name->text : "", note->name))
            return note;
    struct loop_note *note = LIST_ADD(*notes);
    *note = (struct loop_note){text_valid(name ? name->text : ""), .kind = kind,
                               .line = place ? place->line : 0};
    return note;
}

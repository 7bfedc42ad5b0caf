#include "model/view.h"

#include <strings.h>

const struct view *view_after(const struct view *previous)
{
    bool is_next = !previous;
    EACH_SOURCE (source) {
        for (const struct view *const *view = source->views; view && *view; view++) {
            if (is_next)
                return *view;
            is_next = *view == previous;
        }
    }
    return NULL;
}

const struct view *view_named(const char *name)
{
    EACH_VIEW (view)
        if (view->name && !strcasecmp(view->name, name))
            return view;
    return NULL;
}

/* The result as a reader asked to see it: cut to a function or a stretch of time, with libraries
 * folded, and with names that fit a line. The rules of analysis/analysis.h hold. */
#pragma once

#include "analysis/analysis.h"

/* The same selection as the views of hotspots show it: cut, folded and named as the query asks. It
 * belongs to this one. Rules never read it, so findings do not depend on how they are shown. */
const struct analysis *hotspots_analysis(const struct analysis *analysis);

/* A view's table, from the analysis that it is built from. */
static inline const struct table *shown_table(const struct analysis *analysis,
                                              const struct view *view)
{
    return analysis_get(view->follows & BY_TIME ? hotspots_analysis(analysis) : analysis, view);
}

static inline bool view_follows(const struct view *view, const struct query *query)
{
    return !(cuts_of(query) & ~view->follows);
}

/* What the query has cut the views to, as "under solve, from 1.00 s to 2.00 s"; or NULL. */
const char *cut_text(const struct analysis *analysis);

/* For analysis_open. Fails if the cut names nothing. */
bool shapes_prepare(struct analysis *analysis, struct error *error);

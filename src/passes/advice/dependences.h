/* Dependences and doubts in words. Text lives as long as the analysis. */
#pragma once

#include "passes/advice/facts.h"

const char *dependence_name(enum dependence_kind kind);
/* "app.c:12"; where there is no line, "the loop" or "another line". */
const char *context_text(const struct analysis *analysis, int64_t context);
/* The same for a line of the loop's file. */
const char *line_text(const struct analysis *analysis, const struct facts *loop, int64_t line);

struct judgement dependence_judgement(const struct analysis *analysis,
                                      const struct result_dependence *dependence);
/* Of a note that ties trips, or that stands in the way of a directive. */
struct judgement note_judgement(const struct analysis *analysis, const struct facts *loop,
                                const struct loop_note *note);
/* Why the windows prove nothing; or nothing, if they do. */
struct judgement unseen_judgement(const struct analysis *analysis, const struct facts *loop);
/* What was seen in a loop that nothing blocks. */
const char *independence_text(const struct analysis *analysis, const struct facts *loop);

#define UNVERIFIED "unverified"

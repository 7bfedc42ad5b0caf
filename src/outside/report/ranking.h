/* Renderers of the ranking of jobs, as those of report/report.h. */
#pragma once

#include "report/report.h"

void report_ranking_text(const struct report *report);
/* The report's table, or else the programs. */
void report_ranking_csv(const struct report *report);
void report_ranking_json(const struct report *report);
void report_ranking_html(const struct report *report);

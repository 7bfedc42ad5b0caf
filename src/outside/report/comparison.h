/* Renderers of `eaves compare` and `eaves check`, as those of report/report.h. */
#pragma once

#include "report/report.h"

void report_comparison_text(const struct report *report);
void report_comparison_json(const struct report *report);
void report_comparison_html(const struct report *report);
/* An SVG badge with the flagship's parallel efficiency. */
void report_comparison_badge(const struct report *report);

void report_checks_text(const struct report *report);
void report_checks_markdown(const struct report *report);
void report_checks_json(const struct report *report);

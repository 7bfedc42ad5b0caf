#include "sources/counters/tables.h"

#include "model/schema.h"

/* clang-format off */
#define ROW struct result_metric
STORED_TABLE(metrics, SCOPE_CATALOGUE, FIELDS(
    REFERENCE(group, groups, KEY), FIELD(label, KEY), FIELD(formula, SAME)));
#undef ROW

#define ROW struct result_meter
STORED_TABLE(meters, SCOPE_THREAD, FIELDS(
    REFERENCE(thread, threads, KEY), ONE_OF(kind, METER_KIND_COUNT, KEY),
    REFERENCE(region, regions, KEY, OPTIONAL), REFERENCE(group, groups, KEY, OPTIONAL),
    FIELD(cpu, SAME), FIELD(calls, SUM, OPTIONAL),
    FIELD(began, LEAST, OPTIONAL), FIELD(time, SUM, OPTIONAL)));
#undef ROW

#define ROW struct result_event_count
STORED_TABLE(event_counts, SCOPE_THREAD, FIELDS(
    REFERENCE(meter, meters, KEY), REFERENCE(event, events, KEY), ONE_OF(doubt, DOUBT_COUNT, MOST),
    REAL_FIELD(count, SUM), REAL_FIELD(running, LEAST)));
#undef ROW

#define ROW struct result_event_sample
STORED_TABLE(event_samples, SCOPE_THREAD, FIELDS(
    REFERENCE(thread, threads, KEY), REFERENCE(context, contexts, KEY), REGION_SET,
    REFERENCE(event, events, KEY), REAL_FIELD(count, SUM)));
#undef ROW
/* clang-format on */

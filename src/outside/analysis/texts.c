/* Text and other memory that lives as long as the analysis. */
#include <stdarg.h>

#include "analysis/parts.h"
#include "base/text.h"

const char *analysis_keep(struct analysis *analysis, char *owned)
{
    return *LIST_ADD(analysis->texts) = owned;
}

void *analysis_new(struct analysis *analysis, size_t count, size_t size)
{
    return *LIST_ADD(analysis->texts) = memory_new(count, size);
}

const char *analysis_text(struct analysis *analysis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return analysis_keep(analysis, text);
}

const char *duration_text(struct analysis *analysis, double time)
{
    return analysis_keep(analysis, text_duration(time));
}

const char *number_text(struct analysis *analysis, double value)
{
    return analysis_keep(analysis, text_number(value));
}

const char *bytes_text(struct analysis *analysis, double bytes)
{
    return analysis_keep(analysis, text_bytes((int64_t)fmin(fmax(bytes, 0), 0x1p62)));
}

#include "sources/python/probe/lines.h"

#include <stdbool.h>

#define NO_LINE_3_10 (-128)
enum form { FORM_ONE_LINE = 10, FORM_NO_COLUMNS = 13, FORM_NONE = 15 };

/* Pairs: how far to the next change of line, and by how much it changes. */
static int64_t line_in_3_9(const uint8_t *at, const uint8_t *end, int64_t line, int64_t unit)
{
    for (int64_t start = 0; at + 1 < end && (start += at[0]) <= 2 * unit; at += 2)
        line += (int8_t)at[1];
    return line;
}

/* Pairs: the length of a range, and how its line differs from the one before. */
static int64_t line_in_3_10(const uint8_t *at, const uint8_t *end, int64_t line, int64_t unit)
{
    for (int64_t stop = 0; at + 1 < end; at += 2) {
        bool has_line = (int8_t)at[1] != NO_LINE_3_10;
        line += has_line ? (int8_t)at[1] : 0;
        if ((stop += at[0]) > 2 * unit)
            return has_line ? line : 0;
    }
    return 0;
}

/* Six bits in each byte, the lowest first; the lowest of all is the sign. */
static int64_t signed_number(const uint8_t *at, const uint8_t *end)
{
    int64_t number = 0;
    bool has_more = true;
    for (int shift = 0; has_more && at < end && shift < 36; shift += 6, at++) {
        number |= (int64_t)(*at & 0x3f) << shift;
        has_more = *at & 0x40;
    }
    return number & 1 ? -(number >> 1) : number >> 1;
}

/* Only the first byte of an entry has its top bit set. It has the entry's form and length. */
static int64_t line_from_3_11(const uint8_t *at, const uint8_t *end, int64_t line, int64_t unit)
{
    for (int64_t stop = 0; at < end; at++) {
        if (!(*at & 0x80))
            continue;
        int form = *at >> 3 & 0xf;
        if (form >= FORM_ONE_LINE && form != FORM_NONE)
            line += form < FORM_NO_COLUMNS ? form - FORM_ONE_LINE : signed_number(at + 1, end);
        if ((stop += (*at & 7) + 1) > unit)
            return form == FORM_NONE ? 0 : line;
    }
    return 0;
}

int64_t python_line(unsigned minor, const uint8_t *table, size_t size, int64_t first_line,
                    int64_t unit)
{
    return (minor == 9    ? line_in_3_9
            : minor == 10 ? line_in_3_10
                          : line_from_3_11)(table, table + size, first_line, unit);
}

#include "result/packing.h"

#include <string.h>

static void pack_number(byte_list *bytes, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        *LIST_ADD(*bytes) = (uint8_t)(number | 0x80);
    *LIST_ADD(*bytes) = (uint8_t)number;
}

static uint64_t count_fields(const struct stored_table *table)
{
    uint64_t count = 0;
    EACH_FIELD (field, table)
        count++;
    return count;
}

/* A real number goes by its bits. */
static void pack_row(byte_list *bytes, const struct stored_table *table, const char *row,
                     int64_t first_thread)
{
    uint64_t values[64], mask = 0;
    size_t count = 0;
    EACH_FIELD (field, table) {
        if (field->type == FIELD_TEXT || field->references == &stored_processes)
            continue;
        memcpy(&values[count], row + field->offset, sizeof *values);
        values[count] -= field->references == &stored_threads ? (uint64_t)first_thread : 0;
        mask |= (uint64_t)(values[count] != 0) << (field - table->fields);
        count += values[count] != 0;
    }
    pack_number(bytes, mask);
    for (size_t i = 0; i < count; i++)
        pack_number(bytes, values[i] + 1);
}

void pack_rows(byte_list *bytes, const struct stored_table *table, struct rows rows,
               int64_t first_thread)
{
    for (size_t i = 0; i <= strlen(table->name); i++)
        *LIST_ADD(*bytes) = (uint8_t)table->name[i];
    pack_number(bytes, count_fields(table));
    pack_number(bytes, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        pack_row(bytes, table, rows.items + i * table->row_size, first_thread);
}

struct unpacking {
    struct result *result;
    const uint8_t *at, *end;
    int64_t process, first_thread;
    bool is_damaged;
};

static uint64_t unpack_number(struct unpacking *from)
{
    uint64_t number = 0;
    for (int shift = 0; from->at < from->end && shift < 64; shift += 7) {
        number |= (uint64_t)(*from->at & 0x7f) << shift;
        if (*from->at++ < 0x80)
            return number;
    }
    from->is_damaged = true;
    return 0;
}

/* Fields that are newer than the bytes are absent or 0, as they are in an older file's tables. */
static void unpack_row(struct unpacking *from, const struct stored_table *table, uint64_t fields)
{
    char *row = rows_add(from->result, table);
    uint64_t mask = unpack_number(from);
    EACH_FIELD (field, table) {
        uint64_t place = (uint64_t)(field - table->fields);
        uint64_t value = mask >> place & 1                       ? unpack_number(from) - 1
                         : place >= fields && field->is_optional ? (uint64_t)NONE
                                                                 : 0;
        if (field->references == &stored_threads)
            value = MIN(value, INT32_MAX) + (uint64_t)from->first_thread;
        else if (field->references == &stored_processes)
            value = (uint64_t)from->process;
        if (field->type != FIELD_TEXT)
            memcpy(row + field->offset, &value, sizeof value);
        from->is_damaged |=
            field->type == FIELD_NUMBER && !field_accepts(from->result, field, (int64_t)value);
    }
}

static const struct stored_table *unpack_name(struct unpacking *from)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        const struct stored_table *table = stored_tables[i];
        size_t size = strlen(table->name) + 1;
        if (table_is_packed(table) && size <= (size_t)(from->end - from->at) &&
            !memcmp(from->at, table->name, size)) {
            from->at += size;
            return table;
        }
    }
    return NULL;
}

bool unpack_process(struct result *result, const struct result_packed_process *packed)
{
    struct unpacking from = {result, packed->rows.items, packed->rows.items + packed->rows.count,
                             packed->process, .first_thread = (int64_t)result->threads.count};
    while (from.at < from.end && !from.is_damaged) {
        const struct stored_table *table = unpack_name(&from);
        if (!table)
            return false;
        uint64_t fields = unpack_number(&from);
        for (uint64_t left = unpack_number(&from); left && !from.is_damaged; left--)
            unpack_row(&from, table, fields);
    }
    return !from.is_damaged;
}

#include "report/protobuf.h"

#include <stdlib.h>
#include <string.h>

enum wire_type { WIRE_VARINT, WIRE_FIXED_64, WIRE_BYTES };

void message_varint(message *to, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *LIST_ADD(*to) = (unsigned char)(number | 0x80);
    *LIST_ADD(*to) = (unsigned char)number;
}

static void add_tag(message *to, int field, enum wire_type type)
{
    message_varint(to, (uint64_t)field << 3 | type);
}

static void add_bytes(message *to, int field, const void *bytes, size_t size)
{
    add_tag(to, field, WIRE_BYTES);
    message_varint(to, size);
    for (size_t i = 0; i < size; i++)
        *LIST_ADD(*to) = ((const unsigned char *)bytes)[i];
}

void message_number(message *to, int field, int64_t number)
{
    add_tag(to, field, WIRE_VARINT);
    message_varint(to, (uint64_t)number);
}

void message_double(message *to, int field, double number)
{
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    add_tag(to, field, WIRE_FIXED_64);
    for (size_t i = 0; i < sizeof bits; i++, bits >>= 8)
        *LIST_ADD(*to) = (unsigned char)bits;
}

void message_text(message *to, int field, const char *text)
{
    add_bytes(to, field, text, strlen(text));
}

void message_nest(message *to, int field, message *inner)
{
    add_bytes(to, field, inner->items, inner->count);
    free(inner->items);
    *inner = (message){0};
}

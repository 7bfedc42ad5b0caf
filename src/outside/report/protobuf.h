/* Protocol Buffers' wire format, as much as the exports write. A message starts zeroed, and
 * allocates as base/memory.h does. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/memory.h"

typedef LIST(unsigned char) message;

/* With no field number, as in a packed list. */
void message_varint(message *to, uint64_t number);

void message_number(message *to, int field, int64_t number);
void message_double(message *to, int field, double number);
void message_text(message *to, int field, const char *text);

/* Frees the inner message, and leaves it empty. */
void message_nest(message *to, int field, message *inner);

/* Containers that never call malloc. Hold the lock. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* Zeroed address space for an array that fills from its start and never moves, or NULL. */
void *store_reserve(size_t size);

/* From keys that are not 0 to numbers. Starts zeroed. */
struct index {
    struct __attribute__((packed, aligned(4))) index_slot {
        uint64_t key;
        uint32_t value;
    } * slots;
    uint32_t count, bits;
};

/* 0 if the key is absent. */
uint32_t index_get(const struct index *index, uint64_t key);
/* The place of the key's value, which is 0 if it is new; NULL if there is no memory. */
uint32_t *index_at(struct index *index, uint64_t key);
/* Numbers keys from 1, in the order in which they come; 0 if there is no memory. */
uint32_t index_number(struct index *index, uint64_t key);
void index_clear(struct index *index);

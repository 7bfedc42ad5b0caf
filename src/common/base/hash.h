/* Non-cryptographic hashes. Pure and async-signal-safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Take table indexes from the high bits: they depend on every bit of the word. */
static inline uint64_t hash_word(uint64_t word)
{
    return word * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t word)
{
    hash = hash_word(hash ^ word);
    return hash ^ (hash >> 29);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = hash_combine(hash + 1, ((const unsigned char *)bytes)[i]);
    return hash;
}

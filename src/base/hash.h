// Fast hashes for tables and seeds. They are not for stored formats.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

// A bijection in which every input bit affects every output bit (the constants are SplitMix64's).
static inline uint64_t hash_mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

static inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
    return hash_mix((hash + 0x9e3779b97f4a7c15U) ^ hash_mix(value));
}

// A well-mixed hash as a number in [0, 1).
static inline double hash_unit(uint64_t hash) {
    return (double)(hash >> 11) * 0x1p-53;
}

static inline uint64_t hash_bytes(const void *bytes, size_t length) {
    uint64_t hash = length;
    for (size_t done = 0; done < length; done += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done, length - done < sizeof word ? length - done : sizeof word);
        hash = hash_mix(hash ^ word) + 1;
    }
    return hash;
}

// Numbers as files store them, at any alignment: with the low byte first (little) or last (big).
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t bytes_little_16(const void *bytes) {
    const uint8_t *at = bytes;
    return at[0] | (uint32_t)at[1] << 8;
}

static inline uint32_t bytes_little_32(const void *bytes) {
    return bytes_little_16(bytes) | bytes_little_16((const uint8_t *)bytes + 2) << 16;
}

static inline uint32_t bytes_big_16(const void *bytes) {
    const uint8_t *at = bytes;
    return (uint32_t)at[0] << 8 | at[1];
}

static inline uint32_t bytes_big_32(const void *bytes) {
    return bytes_big_16(bytes) << 16 | bytes_big_16((const uint8_t *)bytes + 2);
}

// The float that has these bits.
static inline float bytes_as_float(uint32_t bits) {
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

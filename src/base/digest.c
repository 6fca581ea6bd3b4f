#include "base/digest.h"

#include <string.h>
#include <xxhash.h>

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length) {
    return XXH3_64bits_withSeed(bytes, length, digest);
}

uint64_t digest_string(uint64_t digest, const char *string) {
    return digest_bytes(digest, string, strlen(string));
}

// A short input is merely combined with XXH3's seed, so the two are hashed side by side.
uint64_t digest_word(uint64_t digest, uint64_t word) {
    const uint64_t both[] = {digest, word};
    return XXH3_64bits(both, sizeof both);
}

uint64_t digest_number(uint64_t digest, double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return digest_word(digest, bits);
}

// Hashes that are stored in files, and so are the same on every machine: XXH3, 64 bits. Each call carries on
// from the digest of what came before. They find accidents, and are no defence against forgery.
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length);
uint64_t digest_string(uint64_t digest, const char *string);
uint64_t digest_word(uint64_t digest, uint64_t word);
uint64_t digest_number(uint64_t digest, double number);

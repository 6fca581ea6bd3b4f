// Many small allocations with one lifetime. Not thread-safe. Zero is an empty arena.
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Arena {
    struct ArenaChunk *chunk;
    size_t used;
} Arena;

// Zeroed, and aligned for any scalar.
void *arena_alloc(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *source, size_t bytes) __attribute__((returns_nonnull));
char *arena_string(Arena *arena, const char *source) __attribute__((returns_nonnull));
// The first `length` bytes, as a string.
char *arena_substring(Arena *arena, const char *source, size_t length) __attribute__((returns_nonnull));
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));

// Releases everything and leaves the arena empty.
void arena_free(Arena *arena);

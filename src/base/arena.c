#include "base/arena.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t capacity;
    alignas(max_align_t) unsigned char bytes[];
} ArenaChunk;

enum { FIRST_CHUNK = 1 << 10, LARGEST_CHUNK = 1 << 20, ALIGNMENT = alignof(max_align_t) };

static void add_chunk(Arena *arena, size_t bytes) {
    size_t capacity = arena->chunk ? arena->chunk->capacity * 2 : FIRST_CHUNK;
    capacity = capacity > LARGEST_CHUNK ? LARGEST_CHUNK : capacity;
    capacity = capacity < bytes ? bytes : capacity;
    ArenaChunk *chunk = memory_zeroed(1, sizeof(ArenaChunk) + capacity);
    chunk->previous = arena->chunk;
    chunk->capacity = capacity;
    *arena = (Arena){chunk, 0};
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        bytes = PTRDIFF_MAX; // fails as exhausted memory
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->chunk || bytes > arena->chunk->capacity - arena->used)
        add_chunk(arena, bytes);
    void *block = arena->chunk->bytes + arena->used;
    arena->used += bytes;
    return block;
}

void *arena_copy(Arena *arena, const void *source, size_t bytes) {
    void *copy = arena_alloc(arena, 1, bytes);
    if (bytes)
        memcpy(copy, source, bytes);
    return copy;
}

char *arena_string(Arena *arena, const char *source) {
    return arena_copy(arena, source, strlen(source) + 1);
}

char *arena_substring(Arena *arena, const char *source, size_t length) {
    return memcpy(arena_alloc(arena, length + 1, 1), source, length);
}

char *arena_printf(Arena *arena, const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    char *kept = arena_string(arena, text_string(&text));
    text_free(&text);
    return kept;
}

void arena_free(Arena *arena) {
    while (arena->chunk) {
        ArenaChunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
    arena->used = 0;
}

#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static void (*exhausted_handler)(size_t bytes);

void memory_set_exhausted_handler(void (*handler)(size_t bytes)) {
    exhausted_handler = handler;
}

static void *require(void *block, size_t bytes) {
    if (block)
        return block;
    if (exhausted_handler)
        exhausted_handler(bytes);
    abort();
}

// At least 1, since allocators may answer a request for nothing with NULL.
static size_t byte_count(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        require(NULL, SIZE_MAX);
    return bytes ? bytes : 1;
}

void *memory_zeroed(size_t count, size_t size) {
    size_t bytes = byte_count(count, size);
    return require(calloc(1, bytes), bytes);
}

void *memory_resize(void *block, size_t count, size_t size) {
    size_t bytes = byte_count(count, size);
    return require(realloc(block, bytes), bytes);
}

void *memory_copy(const void *source, size_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    if (count)
        memcpy(copy, source, count * size);
    return copy;
}

char *memory_string(const char *source) {
    return memory_copy(source, strlen(source) + 1, 1);
}

void *memory_aligned(size_t count, size_t size) {
    size_t bytes = byte_count(count, size);
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    void *block = NULL;
    if (posix_memalign(&block, alignment, bytes) != 0)
        block = NULL;
#ifdef MADV_HUGEPAGE
    // Large trees are read at random, where small pages cost a TLB miss for each node.
    if (block && alignment == HUGE_PAGE)
        madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return require(block, bytes);
}

void *memory_aligned_zeroed(size_t count, size_t size) {
    return memset(memory_aligned(count, size), 0, count * size);
}

void *memory_reserve(void *items, size_t *capacity, size_t wanted, size_t size) {
    if (items && wanted <= *capacity)
        return items;
    size_t grown = *capacity + *capacity / 2 + 8;
    *capacity = wanted > grown ? wanted : grown;
    return memory_resize(items, *capacity, size);
}

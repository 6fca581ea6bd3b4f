// Allocation that cannot return NULL, and growable arrays.
// Sizes that come from input are checked against their limits first, so a failure here means that the
// machine is out of memory. That goes to one handler, which lets callers skip the checks.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// The handler must not return. Set it before any thread starts; the default aborts.
void memory_set_exhausted_handler(void (*handler)(size_t bytes));

// All of these are released with free().
void *memory_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_copy(const void *source, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_string(const char *source) __attribute__((returns_nonnull));
// Uninitialised, and aligned for any vector unit.
void *memory_aligned(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_aligned_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));

// A growable array. Zero is empty; release it with free(array.items).
#define ARRAY(Type)                                                                                          \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

void *memory_reserve(void *items, size_t *capacity, size_t wanted, size_t size)
    __attribute__((returns_nonnull));

#define ARRAY_RESERVE(array, wanted)                                                                         \
    ((array).items =                                                                                         \
         memory_reserve((array).items, &(array).capacity, (wanted), sizeof(__typeof__(*(array).items))))

// The value must not refer to the array's own items, which may move.
#define ARRAY_PUSH(array, ...)                                                                               \
    ((void)((array).count < (array).capacity || ARRAY_RESERVE(array, (array).count + 1)),                    \
     (void)((array).items[(array).count] = (__VA_ARGS__)), (void)(array).count++)

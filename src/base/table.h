// A hash table from byte strings to integers. It keeps copies of its keys. Zero is an empty table.
#pragma once

#include "base/arena.h"

#include <stdint.h>

enum { TABLE_ABSENT = -1 };

typedef struct Table {
    struct TableSlot *slots;
    size_t count, capacity;
    Arena keys;
} Table;

// The key's value, or TABLE_ABSENT.
int table_get(const Table *table, const void *key, size_t length);
// Where the key's value is kept until the next call. A new key starts as TABLE_ABSENT.
int *table_slot(Table *table, const void *key, size_t length);
void table_free(Table *table);

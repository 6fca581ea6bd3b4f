#include "base/table.h"

#include "base/hash.h"
#include "base/memory.h"

typedef struct TableSlot {
    const void *key; // NULL in a free slot
    size_t length;
    uint32_t hash;
    int value;
} TableSlot;

static TableSlot *probe(const Table *table, const void *key, size_t length, uint32_t hash) {
    for (size_t i = hash;; i++) {
        TableSlot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->key ||
            (slot->hash == hash && slot->length == length && memcmp(slot->key, key, length) == 0))
            return slot;
    }
}

static void grow(Table *table) {
    TableSlot *old = table->slots;
    size_t old_capacity = table->capacity;
    table->capacity = old_capacity ? old_capacity * 2 : 16;
    table->slots = memory_zeroed(table->capacity, sizeof *old);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].key)
            *probe(table, old[i].key, old[i].length, old[i].hash) = old[i];
    free(old);
}

int table_get(const Table *table, const void *key, size_t length) {
    if (!table->count)
        return TABLE_ABSENT;
    const TableSlot *slot = probe(table, key, length, (uint32_t)hash_bytes(key, length));
    return slot->key ? slot->value : TABLE_ABSENT;
}

int *table_slot(Table *table, const void *key, size_t length) {
    if (table->count * 2 >= table->capacity)
        grow(table);
    uint32_t hash = (uint32_t)hash_bytes(key, length);
    TableSlot *slot = probe(table, key, length, hash);
    if (!slot->key) {
        *slot = (TableSlot){arena_copy(&table->keys, key, length), length, hash, TABLE_ABSENT};
        table->count++;
    }
    return &slot->value;
}

void table_free(Table *table) {
    free(table->slots);
    arena_free(&table->keys);
    *table = (Table){0};
}

#include "physics/rigid/broad.h"

#include "physics/collider.h"

enum { TICKS_AHEAD = 6, MOVES_PER_BUILD = 3 };

typedef struct BroadEntry {
    Bounds box, old_box; // they differ only during an update
    Presence presence;
    bool moved;
} BroadEntry;

static Bounds entry_box(const void *entries, size_t item) {
    const BroadEntry *entry = (const BroadEntry *)entries + item;
    return bounds_is_empty(entry->box) ? (Bounds){0} : entry->box;
}

static bool holds(const Bounds *outer, const Bounds *inner) {
    return outer->min.x <= inner->min.x && outer->min.y <= inner->min.y && outer->min.z <= inner->min.z &&
           outer->max.x >= inner->max.x && outer->max.y >= inner->max.y && outer->max.z >= inner->max.z;
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void start_afresh(Broad *broad, const BroadItem *items, size_t count) {
    broad->entries.count = broad->pairs.count = broad->endless.count = 0;
    broad->wear = MOVES_PER_BUILD * count;
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_PUSH(broad->entries, (BroadEntry){bounds_empty(), bounds_empty(), items[i].presence});
        if (items[i].presence == PRESENCE_ENDLESS)
            ARRAY_PUSH(broad->endless, i);
    }
    for (uint32_t i = 0; i < count; i++)
        for (size_t k = 0; items[i].presence == PRESENCE_LOOSE && k < broad->endless.count; k++)
            ARRAY_PUSH(broad->fresh, broad_key(i, broad->endless.items[k]));
}

static void find_fresh(Broad *broad, uint32_t own) {
    const BroadEntry *entry = &broad->entries.items[own];
    BoxSearch search;
    box_search_start(&search, &broad->tree, entry->box);
    for (uint32_t item; box_search_next(&search, &item);) {
        const BroadEntry *other = &broad->entries.items[item];
        if (!(other->moved && item >= own) &&
            (entry->presence == PRESENCE_LOOSE || other->presence == PRESENCE_LOOSE) &&
            !boxes_meet(&entry->old_box, &other->old_box) && boxes_meet(&entry->box, &other->box))
            ARRAY_PUSH(broad->fresh, broad_key(own, item));
    }
}

static void merge_fresh(Broad *broad) {
    PairKeys *fresh = &broad->fresh, merged = broad->merged;
    if (fresh->count)
        qsort(fresh->items, fresh->count, sizeof *fresh->items, compare_keys);
    merged.count = 0;
    ARRAY_PUSH(*fresh, UINT64_MAX);
    ARRAY_RESERVE(merged, broad->pairs.count + fresh->count);
    const uint64_t *next = fresh->items;
    for (size_t i = 0; i < broad->pairs.count; i++) {
        const uint64_t key = broad->pairs.items[i];
        while (*next < key)
            merged.items[merged.count++] = *next++;
        const BroadEntry *a = &broad->entries.items[key >> 32], *b = &broad->entries.items[(uint32_t)key];
        if (!(a->moved || b->moved) || a->presence == PRESENCE_ENDLESS || b->presence == PRESENCE_ENDLESS ||
            boxes_meet(&a->box, &b->box))
            merged.items[merged.count++] = key;
    }
    while (*next != UINT64_MAX)
        merged.items[merged.count++] = *next++;
    broad->merged = broad->pairs;
    broad->pairs = merged;
}

void broad_update(Broad *broad, const BroadItem *items, size_t count, Pool *pool) {
    broad->fresh.count = broad->moved.count = 0;
    bool same = broad->entries.count == count;
    for (size_t i = 0; same && i < count; i++)
        same = items[i].presence == broad->entries.items[i].presence;
    if (!same)
        start_afresh(broad, items, count);
    for (uint32_t i = 0; i < count; i++) {
        const BroadItem *item = &items[i];
        BroadEntry *entry = &broad->entries.items[i];
        if (item->presence == PRESENCE_NONE || item->presence == PRESENCE_ENDLESS ||
            holds(&entry->box, &item->box))
            continue;
        // Far ahead of a bullet there would be too much to pair it with.
        const Vec3 most = vec3_all(8 * item->room);
        const Vec3 ahead =
            vec3_min(vec3_max(vec3_scale(item->move, TICKS_AHEAD), vec3_scale(most, -1)), most);
        entry->box = box_widen(box_swept(item->box, ahead), item->room);
        entry->moved = true;
        ARRAY_PUSH(broad->moved, i);
    }
    if (!broad->moved.count && !broad->fresh.count)
        return;
    broad->wear += broad->moved.count;
    if (broad->wear >= MOVES_PER_BUILD * count) {
        box_tree_build(&broad->tree, count, entry_box, broad->entries.items, pool);
        broad->wear = 0;
    } else {
        box_tree_refit(&broad->tree, entry_box, broad->entries.items);
    }
    for (size_t i = 0; i < broad->moved.count; i++)
        find_fresh(broad, broad->moved.items[i]);
    merge_fresh(broad);
    for (size_t i = 0; i < broad->moved.count; i++) {
        BroadEntry *entry = &broad->entries.items[broad->moved.items[i]];
        entry->old_box = entry->box;
        entry->moved = false;
    }
}

void broad_free(Broad *broad) {
    free(broad->pairs.items);
    free(broad->fresh.items);
    free(broad->merged.items);
    free(broad->entries.items);
    free(broad->moved.items);
    free(broad->endless.items);
    box_tree_free(&broad->tree);
}

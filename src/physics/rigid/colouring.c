#include "physics/rigid/colouring.h"

#include <string.h>

enum { MASK_COLOURS = 32 };

// Contacts between moving bodies and those with fixed things have separate colours. The second kind are
// solved last, so that a pile cannot press a body through the floor.
typedef struct Palette {
    uint32_t used[2];
    uint32_t beyond[2]; // how many more it has, once those are all taken
} Palette;

typedef struct Swatch {
    Manifold *manifold;
    uint32_t pair, colour;
    uint8_t fixed, count;
} Swatch;

static uint32_t take_colour(Palette *a, Palette *b, int kind) {
    const uint32_t used = a->used[kind] | b->used[kind];
    if (~used) {
        const uint32_t colour = (uint32_t)__builtin_ctz(~used);
        a->used[kind] |= 1U << colour;
        b->used[kind] |= 1U << colour;
        return colour;
    }
    const uint32_t beyond = a->beyond[kind] > b->beyond[kind] ? a->beyond[kind] : b->beyond[kind];
    a->beyond[kind] = b->beyond[kind] = beyond + 1;
    return MASK_COLOURS + beyond;
}

static void colour_all(Colouring *colouring, const PairList *list, const Drive *drives, uint32_t bodies,
                       uint32_t counts[2]) {
    Palette *palettes = memset(ARRAY_RESERVE(colouring->palettes, bodies + 1), 0, bodies * sizeof *palettes);
    colouring->swatches.count = 0;
    for (uint32_t i = 0; i < list->pairs.count; i++) {
        const Pair *pair = &list->pairs.items[i];
        if (!pair->count)
            continue;
        const bool a_moves = drives[pair->a].inverse_mass > 0, b_moves = drives[pair->b].inverse_mass > 0;
        const uint8_t fixed = !(a_moves && b_moves);
        Manifold *manifold = pair_manifolds(list, pair);
        for (uint32_t m = 0; (a_moves || b_moves) && m < pair->count; m++, manifold++) {
            const uint32_t colour = take_colour(&palettes[a_moves ? pair->a : pair->b],
                                                &palettes[b_moves ? pair->b : pair->a], fixed);
            counts[fixed] = colour >= counts[fixed] ? colour + 1 : counts[fixed];
            ARRAY_PUSH(colouring->swatches, (Swatch){manifold, i, colour, fixed, (uint8_t)manifold->count});
        }
    }
}

// Within a colour, manifolds with more points come first, so that few lanes idle.
static size_t bin_of(const Swatch *swatch, const uint32_t counts[2]) {
    return (size_t)(swatch->colour + swatch->fixed * counts[0]) * FOOTPRINT_POINTS + FOOTPRINT_POINTS -
           swatch->count;
}

void colouring_update(Colouring *colouring, const PairList *list, const Drive *drives, uint32_t spare) {
    uint32_t counts[2] = {0};
    colour_all(colouring, list, drives, spare, counts);
    const size_t bins = (size_t)(counts[0] + counts[1]) * FOOTPRINT_POINTS;
    size_t *places = memset(ARRAY_RESERVE(colouring->places, bins + 1), 0, bins * sizeof *places), next = 0;
    for (size_t i = 0; i < colouring->swatches.count; i++)
        places[bin_of(&colouring->swatches.items[i], counts)]++;
    colouring->ends.count = 0;
    for (size_t bin = 0; bin < bins; bin++) {
        const size_t size = places[bin];
        places[bin] = next;
        next += size;
        if (bin % FOOTPRINT_POINTS == FOOTPRINT_POINTS - 1) {
            next = (next + BATCH_WIDTH - 1) / BATCH_WIDTH * BATCH_WIDTH;
            ARRAY_PUSH(colouring->ends, next / BATCH_WIDTH);
        }
    }
    colouring->count = next / BATCH_WIDTH;
    if (colouring->count > colouring->capacity) {
        free(colouring->batches);
        colouring->capacity = colouring->count + colouring->count / 2;
        colouring->batches = memory_aligned(colouring->capacity, sizeof(Batch));
    }
    colouring->blank.normal.y = 1;
    for (size_t i = 0; i < colouring->swatches.count; i++) {
        const Swatch *swatch = &colouring->swatches.items[i];
        const size_t place = places[bin_of(swatch, counts)]++, lane = place % BATCH_WIDTH;
        Batch *batch = &colouring->batches[place / BATCH_WIDTH];
        batch->bodies[0][lane] = (int32_t)list->pairs.items[swatch->pair].a;
        batch->bodies[1][lane] = (int32_t)list->pairs.items[swatch->pair].b;
        batch->manifolds[lane] = swatch->manifold;
        batch->pairs[lane] = swatch->pair;
    }
    for (size_t bin = FOOTPRINT_POINTS - 1; bin < bins; bin += FOOTPRINT_POINTS)
        for (size_t place = places[bin]; place % BATCH_WIDTH; place++) {
            Batch *batch = &colouring->batches[place / BATCH_WIDTH];
            batch->bodies[0][place % BATCH_WIDTH] = batch->bodies[1][place % BATCH_WIDTH] = (int32_t)spare;
            batch->manifolds[place % BATCH_WIDTH] = &colouring->blank;
        }
}

void colouring_free(Colouring *colouring) {
    free(colouring->batches);
    free(colouring->ends.items);
    free(colouring->palettes.items);
    free(colouring->swatches.items);
    free(colouring->places.items);
}

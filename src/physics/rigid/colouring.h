// Sorts manifolds into colours, within which no two share a body that moves. A colour can then be solved in
// any order, by any number of lanes and threads, with the same result.
#pragma once

#include "physics/rigid/batch.h"
#include "physics/rigid/pairs.h"

// Zero is empty.
typedef struct Colouring {
    Batch *batches;
    size_t count, capacity;
    ARRAY(size_t) ends; // of each colour's batches
    ARRAY(struct Palette) palettes;
    ARRAY(struct Swatch) swatches;
    ARRAY(size_t) places;
    Manifold blank; // for lanes that are not in use
} Colouring;

// Takes the manifolds that have a body with an inverse mass. `spare` is a body with none, for unused lanes.
void colouring_update(Colouring *colouring, const PairList *list, const Drive *drives, uint32_t spare);
void colouring_free(Colouring *colouring);

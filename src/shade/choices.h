// Random choices among cells of unequal weight, by the inverse of a cumulative distribution.
#pragma once

#include <stddef.h>
#include <stdint.h>

// There may be many, end to end. A choice among `count` cells takes count + 1 entries. Zero is empty.
typedef struct Choices {
    float *starts;   // from 0 to 1
    int32_t *guides; // the cell that holds i / count, where a search can begin
} Choices;

Choices choices_create(size_t entries);
void choices_free(Choices *choices);
// Completes the choice whose entries begin at `first`, and whose weights wait in `starts`. Returns their sum.
double choices_accumulate(const Choices *choices, size_t first, int count);

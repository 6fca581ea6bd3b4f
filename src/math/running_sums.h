// Choices among items of unequal weight.
#pragma once

#include <stddef.h>

// sums[i] is the weight of the items up to and including i, and there is at least one. An even `share` in
// [0, 1) gives each item as often as its weight says.
static inline size_t running_sums_pick(const double *sums, size_t count, double share) {
    const double target = share * sums[count - 1];
    size_t low = 0, high = count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (sums[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

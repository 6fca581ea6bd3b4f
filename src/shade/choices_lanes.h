// Makes a choice for each lane.
#pragma once

#include "math/lanes_vec.h"
#include "shade/choices.h"

// Finds the cell that holds `u`, in the choice whose entries begin at `first`, and stretches `u` over it.
// The guides leave a cell or two to search on average. Unlike an alias table, this keeps strata whole.
LANES_INLINE Ints choices_pick(const Choices *choices, Ints first, int count, Floats *u) {
    const Records guides = VRECORDS(choices->guides, first + vto_int(*u * (float)count));
    const Floats4 range = vread(&guides, 0);
    Ints low = first + (Ints)range.xyz.x, high = first + (Ints)range.xyz.y;
    while (vany(high - low > 2)) {
        const Ints middle = (low + high + 1) >> 1;
        const Mask beyond = vgather(choices->starts, middle) <= *u;
        low = vselect_int(beyond, middle, low);
        high = vselect_int(beyond, high, middle - 1);
    }
    const Records last = VRECORDS(choices->starts, low);
    const Floats4 starts = vread(&last, 0);
    const Mask second = starts.xyz.y <= *u, third = second & (starts.xyz.z <= *u);
    const Floats start = vselect(third, starts.xyz.z, vselect(second, starts.xyz.y, starts.xyz.x)),
                 end = vselect(third, starts.w, vselect(second, starts.xyz.z, starts.xyz.y));
    *u = vclamp((*u - start) / (end - start), 0x1p-16F, 1 - 0x1p-16F);
    return low - first - second - third;
}

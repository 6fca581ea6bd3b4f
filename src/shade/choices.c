#include "shade/choices.h"

#include "base/memory.h"

Choices choices_create(size_t entries) {
    // The renderer reads four entries at a time.
    return (Choices){memory_aligned_zeroed(entries + 3, sizeof(float)),
                     memory_aligned_zeroed(entries + 3, sizeof(int32_t))};
}

void choices_free(Choices *choices) {
    free(choices->starts);
    free(choices->guides);
    *choices = (Choices){0};
}

double choices_accumulate(const Choices *choices, size_t first, int count) {
    float *starts = choices->starts + first;
    int32_t *guides = choices->guides + first;
    double total = 0, sum = 0;
    for (int i = 0; i < count; i++)
        total += starts[i];
    for (int i = 0; i < count; i++) {
        const double weight = starts[i];
        starts[i] = (float)(total > 0 ? sum / total : (double)i / count);
        sum += weight;
    }
    starts[count] = 1;
    // The product is rounded as the renderer will round it.
    for (int i = 0, cell = 0; i <= count; i++) {
        while (cell + 1 < count && starts[cell + 1] * (float)count < (float)i)
            cell++;
        guides[i] = cell;
    }
    return total;
}

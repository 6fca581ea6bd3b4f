#include "render/filter.h"

#include "math/scalar.h"

static const double RADII[] = {
    [FILTER_BOX] = 0.5, [FILTER_TENT] = 1, [FILTER_GAUSSIAN] = 1.5, [FILTER_BLACKMAN_HARRIS] = 1.5};

// `x` runs from -1 to 1 across the filter.
static double height(Filter filter, double x) {
    switch (filter) {
    case FILTER_TENT:
        return 1 - fabs(x);
    case FILTER_GAUSSIAN: // cut at three standard deviations
        return scalar_exp(-4.5 * x * x);
    case FILTER_BLACKMAN_HARRIS:
        return 0.35875 + 0.48829 * scalar_cos(PI * x) + 0.14128 * scalar_cos(2 * PI * x) +
               0.01168 * scalar_cos(3 * PI * x);
    case FILTER_BOX:
        break;
    }
    return 1;
}

static double height_at(Filter filter, double pixels) {
    return fabs(pixels) < RADII[filter] ? height(filter, pixels / RADII[filter]) : 0;
}

static void tabulate_shares(Filter filter, FilterTable *table) {
    double sum = 0;
    for (int step = 0; step < FILTER_STEPS; step++) {
        const double offset = (step + 0.5) / FILTER_STEPS - 0.5, next = height_at(filter, offset - 1);
        table->shares[step] =
            (float)(next / (height_at(filter, offset + 1) + height_at(filter, offset) + next));
        sum += table->shares[step];
    }
    table->mean_share = (float)(sum / FILTER_STEPS);
}

void filter_tabulate(Filter filter, FilterTable *table) {
    enum { SLICES = 512 };
    double sums[SLICES + 1] = {0};
    for (int i = 0; i < SLICES; i++)
        sums[i + 1] = sums[i] + height(filter, (i + 0.5) * 2 / SLICES - 1);
    for (int step = 0, i = 0; step <= FILTER_STEPS; step++) {
        double wanted = sums[SLICES] * step / FILTER_STEPS;
        while (i < SLICES - 1 && sums[i + 1] < wanted)
            i++;
        double slice = i + (wanted - sums[i]) / (sums[i + 1] - sums[i]);
        table->offsets[step] = (float)((slice * 2 / SLICES - 1) * RADII[filter]);
    }
    tabulate_shares(filter, table);
}

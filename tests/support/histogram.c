#include "histogram.h"

static int bin_of(double share, int count) {
    return (int)scalar_clamp(share * count, 0, count - 1);
}

void histogram_observe(Histogram *histogram, Vec3 direction) {
    const int ring = bin_of((direction.z - histogram->lowest) / (1 - histogram->lowest), HISTOGRAM_RINGS);
    const int sector = bin_of(0.5 + atan2(direction.y, direction.x) / (2 * PI), HISTOGRAM_SECTORS);
    histogram->observed[ring * HISTOGRAM_SECTORS + sector] +=
        isfinite(direction.x + direction.y + direction.z) ? 1 : NAN;
}

int histogram_node_count(const Histogram *histogram) {
    return HISTOGRAM_BINS * histogram->fineness * histogram->fineness;
}

// Each bin's points form a sheared lattice, so that an edge along the bin's side is found finely too.
Vec3 histogram_node(const Histogram *histogram, int node) {
    const int n = histogram->fineness, bin = node / (n * n), ring = bin / HISTOGRAM_SECTORS,
              row = node / n % n, column = node % n;
    const double down = (row + (column + 0.5) / n) / n, across = (column + (row + 0.5) / n) / n;
    const double z = scalar_lerp(histogram->lowest, 1, (ring + down) / HISTOGRAM_RINGS),
                 radius = sqrt(1 - z * z);
    const double angle = 2 * PI * ((bin % HISTOGRAM_SECTORS + across) / HISTOGRAM_SECTORS - 0.5);
    return (Vec3){radius * cos(angle), radius * sin(angle), z};
}

double histogram_node_size(const Histogram *histogram) {
    return 2 * PI * (1 - histogram->lowest) / histogram_node_count(histogram);
}

void histogram_expect(Histogram *histogram, int node, double density) {
    histogram->chances[node / (histogram->fineness * histogram->fineness)] +=
        density * histogram_node_size(histogram);
}

double histogram_surprise(const Histogram *histogram, int draws) {
    double statistic = 0, rare_observed = 0, rare_expected = 0;
    int terms = 1;
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        const double expected = histogram->chances[bin] * draws, off = histogram->observed[bin] - expected;
        if (expected < 5) { // these are pooled
            rare_observed += histogram->observed[bin];
            rare_expected += expected;
        } else {
            statistic += off * off / expected;
            terms++;
        }
    }
    statistic += (rare_observed - rare_expected) * (rare_observed - rare_expected) / (rare_expected + 1);
    return (statistic - terms) / sqrt(2.0 * terms);
}

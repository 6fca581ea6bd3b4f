// Pearson's chi-square test of sampled directions against the density that they claim.
#pragma once

#include "math/vec.h"

enum { HISTOGRAM_RINGS = 12, HISTOGRAM_SECTORS = 16, HISTOGRAM_BINS = HISTOGRAM_RINGS * HISTOGRAM_SECTORS };

// Over the directions whose z is above `lowest`. Zero the rest.
typedef struct Histogram {
    double lowest;
    int fineness; // the density is added up at this many points along each side of a bin
    double observed[HISTOGRAM_BINS], chances[HISTOGRAM_BINS];
} Histogram;

void histogram_observe(Histogram *histogram, Vec3 direction);

// Give the density at each of these directions to histogram_expect.
int histogram_node_count(const Histogram *histogram);
Vec3 histogram_node(const Histogram *histogram, int node);
void histogram_expect(Histogram *histogram, int node, double density);
// The solid angle that each stands for.
double histogram_node_size(const Histogram *histogram);

// How many standard deviations the statistic lies above its mean, after this many draws.
double histogram_surprise(const Histogram *histogram, int draws);

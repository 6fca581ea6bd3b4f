// The waves that a steady wind raises. Private to this folder.
#pragma once

#include "anim/water/motion.h"
#include "anim/water/water.h"

enum { WIND_BUNDLES = 44 };

// Four are worked on together, in the same way on every processor.
typedef float Float4 __attribute__((vector_size(16)));

typedef struct WindBundle {
    double cycles_x[4], cycles_z[4], frequency[4], phase[4]; // per metre, per second, and in turns
    Float4 x, z;                                             // the unit direction
    Float4 cycles, amplitude;
    double sway;     // the level motion over the upright
    double variance; // of the slopes of this bundle and all after it
} WindBundle;

// From the longest wave to the shortest.
typedef struct WindSea {
    int count;
    WindBundle bundles[WIND_BUNDLES];
} WindSea;

// The level shift's derivative stays within `pinch`.
void wind_raise(WindSea *sea, const Water *water, double pinch);
void wind_add(const WindSea *sea, const Sampling *sampling, Motion *motion);

// How much light the microfacet lobes return in all, by viewing angle and roughness. A lobe models one bounce
// among the facets and loses the rest; dividing by these puts it back (Turquin, "Practical multiple
// scattering compensation for microfacet models", 2019). They also say what a layer leaves for the one below.
#pragma once

#include "math/vec.h"

// Rows run over roughness from 0 to 1, and columns over the square root of the viewer's cosine.
enum { REFLECTION_STEPS = 32, GLASS_STEPS = 16, GLASS_INDICES = 16 };

// Each is integrated when a material first needs it. Zero is none.
typedef struct AlbedoTables {
    const Float2
        *reflection;     // the shares of the reflectances straight on and at grazing, by Schlick's formula
    const Float2 *sheen; // in x
    const Float2 *glass; // in x, with a table for each of GLASS_INDICES ratios of refractive index
} AlbedoTables;

// The ratios are spaced evenly in the signed root of (eta - 1) / (eta + 1), up to this.
#define GLASS_INDEX_REACH 0.72F

// Also makes the table for sheen.
void albedo_prepare_reflection(AlbedoTables *tables);
void albedo_prepare_glass(AlbedoTables *tables);

// Light from all around, held as a latitude-longitude map with tables for sampling it.
//
// Radiance is interpolated bilinearly between the centres of the pixels, and so is the pdf, which therefore
// follows even a sun of one pixel exactly. A cell is the patch between four neighbouring centres.
#pragma once

#include "image/decode.h"
#include "shade/choices.h"
#include "shade/light.h"

typedef struct PanoramaNode {
    Float3 radiance;
    float density; // of samples, over the unit square of the map
} PanoramaNode;

// Zero is empty.
typedef struct Panorama {
    int width, height; // in pixels
    // Rows of width + 1, the last repeating the first. There is one for each pole, so height + 2 in all.
    PanoramaNode *nodes;
    Choices rows, columns;
    double power;     // luminance, summed over the sphere
    double highlight; // the part of that which stands far above the mean
    Float3 axes[3];   // the map's own, in the world
} Panorama;

// The middle of the picture lies towards -Z, its right half towards +X and its top towards +Y.
// Negative samples count as 0. It replaces what the panorama held.
void panorama_build(Panorama *panorama, const Picture *picture, Pool *pool);
void panorama_free(Panorama *panorama);

// The rotation in a transform, or the mirror image of one, without its scale and shear.
Affine panorama_turn_of(const Affine *transform);
// The panorama must last as long as the set's lights. `irradiance` is as for light_set_push_distant.
void panorama_add(LightSet *set, Panorama *panorama, const Affine *world_from_map, Vec3 strength,
                  double irradiance);

// Path guiding for rooms: finds the windows and the patches of sunlight, so that bounces can be aimed at
// them. Private to render/.
//
// A few paths scout before the frame. A box is fitted to where they bounce, and the cells on its faces are
// weighted by the light that came from there. The box only proposes directions, which are mixed with the
// BSDF's own, so a poor fit costs noise but adds no bias.
#pragma once

#include "render/workers.h"
#include "shade/choices.h"

enum { PORTAL_CELLS = 32, PORTAL_ROWS = 6 * PORTAL_CELLS }; // along an edge; on all faces

// The box is upright. In its own space it runs from -1 to 1, and face 2 * axis + 1 is at the high end. Its
// columns run along the next axis, and its rows along the one after. Zero is empty.
typedef struct Portal {
    Float3 center, half_size;
    float cosine, sine; // its x axis is (cosine, 0, sine)
    Choices rows, columns;
    float *densities; // of each cell: its chance over its area
    // Of each face: its chance, and the middle of its light in the world.
    float face_chances[6];
    Float3 focuses[6];
} Portal;

// A bounce of a scout.
typedef struct Sighting {
    int32_t sample;
    Float3 origin, normal, direction;
    float pdf;
    bool matte;        // it could have been aimed
    float before;      // the luminance that the path had gathered
    float gain, total; // what it gathered up to its next sighting, and from here on in all
    size_t next;       // 0 if there is none
} Sighting;

typedef struct Sightings {
    Sighting *items;
    size_t count, capacity;
    size_t settled; // these have their `before`
} Sightings;

// For the path tracer, once the shadow rays of a step have brought their light.
void portal_settle_sightings(const Batch *batch);

// Returns whether the frame gains by a portal. It depends on neither the threads nor the crop.
bool portal_find(Portal *portal, const FrameJob *job, Workers *workers);
void portal_free(Portal *portal);

// Hair and grass. A few guide strands are simulated, and the many that are drawn follow the nearest three.
#pragma once

#include "physics/elastic/elastic.h"
#include "physics/elastic/surface.h"

enum { HAIR_GUIDES_PER_STRAND = 3, HAIR_MAX_VERTICES = 30000000 };

typedef struct HairParams {
    ElasticParams elastic;
    NodeRef surface, inside;
    Vec3 facing, comb, root_color, tip_color;
    int count, guides, segments;
    double angle, length, vary, radius, taper, stiffness, density, drag;
    double frizz, clump, curl, turns, mottle;
} HairParams;

typedef struct Guide {
    Anchor anchor;
    Vec3 direction; // in the anchor's frame
} Guide;

typedef struct Strand {
    uint32_t guides[HAIR_GUIDES_PER_STRAND]; // nearest first
    float weights[HAIR_GUIDES_PER_STRAND];
    Float3 roots[HAIR_GUIDES_PER_STRAND]; // in the frame of each
    Float2 uv;
} Strand;

// A guide's points are one below the surface, which sets its direction, then its root, and then the rest.
typedef struct Hair {
    Elastic elastic;
    Guide *guides;
    Affine *frames, *earlier_frames; // of each guide's anchor, at the end and the start of the last tick
    size_t guide_count, points_per_guide;
    Strand *strands;
    size_t strand_count;
    size_t triangle_count; // of what it grows on
    double length;         // at the start
    double spacing;        // between guides
    uint64_t seed;
} Hair;

// Scatters the guides and strands over the mesh.
bool hair_plant(Hair *hair, const Mesh *mesh, const Setup *setup, Complaint *complaint);
size_t hair_drawn_vertices(const HairParams *params); // of each strand
void hair_draw(const void *simulator, const Moment *moment, Geometry *geometry);

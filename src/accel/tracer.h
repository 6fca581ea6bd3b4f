// The state of the rays in flight. Private to accel/.
#pragma once

#include "accel/trace.h"

enum {
    FLIGHT_SLOTS = 96,
    // Two trees deep, with room for a last push. An odd number of cache lines spreads the stacks over the
    // cache.
    STACK_ROOM = 31 * 16,
    QUEUE_ROOM = FLIGHT_SLOTS + 16,
    // There is a queue for each BvhKind, and this much further on one for those that are blended.
    QUEUE_BLENDED = BVH_INSTANCE,
    QUEUE_COUNT = QUEUE_BLENDED + BVH_CURVES + 1,
};
_Static_assert(STACK_ROOM >= 2 * BVH_MAX_DEPTH * (BVH_WIDTH - 1) + 2 * BVH_WIDTH + 1, "stacks can overflow");

// A ray as the tests need it, in the world's space or an instance's. The first cache line serves nodes.
// Each line of this struct is four words, written together.
typedef struct RayView {
    // The ray crosses a plane at t = plane * inverse + bias; the two biases err early and late.
    alignas(64) float inverse[3];
    uint8_t near_sides[3], signs; // in bytes from the lower planes; a bit for each axis
    float near_bias[3];
    int32_t ray;
    float far_bias[3];
    int32_t instance;                             // 0 in the world's space
    const char *tree;                             // the frame before the ray's time
    float share;                                  // of the next frame
    uint32_t blended_kinds : 5, frame_lines : 27; // a bit for each BvhKind; a frame's size in cache lines

    float origin[3];
    float time;
    float direction[3];
    int32_t ignore;
    // The triangle test looks along the direction's largest axis, `depth_axis`, and shears the next two.
    float shear[3];
    uint32_t depth_axis;
    float sheared_origin[3]; // the origin, in that order of axes
    float inverse_square;    // of the direction's length
} RayView;

// One array holds the stacks of all rays: each has its references, with BVH_END at the bottom, and then the
// distances at which they begin.
enum { STACK_WORDS = 2 * STACK_ROOM };

// A ray that waits to visit something.
typedef struct Visit {
    uint32_t view; // twice the ray's slot, plus one inside an instance
    BvhRef ref;
} Visit;

// A leaf in which a ray met something.
typedef struct Candidate {
    alignas(32) float distance[BVH_WIDTH];              // infinite where it met nothing
    float u[BVH_WIDTH], v[BVH_WIDTH], total[BVH_WIDTH]; // a triangle's weights, and their divisor
    const LeafIds *ids;
    uint32_t view;
} Candidate;

struct Tracer {
    RayView views[2 * FLIGHT_SLOTS + 1]; // the last takes what unused lanes write
    BvhRef stacks[FLIGHT_SLOTS * STACK_WORDS];
    Candidate candidates[FLIGHT_SLOTS];
    uint32_t tops[FLIGHT_SLOTS]; // the first free place of each stack
    float reaches[FLIGHT_SLOTS];
    Visit queues[QUEUE_COUNT][QUEUE_ROOM]; // the one for BVH_END holds the free slots
    Visit *queue_ends[QUEUE_COUNT];
    Isa isa;
};

typedef void Traversal(Tracer *tracer, const World *world, const Rays *rays, Hits *hits, bool any);
ISA_DECLARE(Traversal, traverse);

// Follows turtle commands to lay out a plant's whole life: every stretch that it ever has, and when.
// Time is counted in seasons, in each of which every shoot grows by one stretch.
#pragma once

#include "geom/plants/derive.h"
#include "math/vec.h"

#define TURTLE_NEVER UINT32_MAX

typedef struct TurtleHabit {
    double angle, step, radius, leaf_size; // for commands without an argument; in degrees and metres
    Vec3 tropism;
    Vec3 light_direction;
    double light_seeking, prune_below, shading;
} TurtleHabit;

typedef struct Stretch {
    Vec3 end, direction;
    double length, radius;
    uint32_t parent;     // comes before it
    uint32_t born, shed; // the seasons at whose ends it is complete, and gone
    bool drawn;
} Stretch;

typedef struct Leaf {
    Vec3 heading, up;
    double size;
    uint32_t stretch; // at whose end it grows
} Leaf;

// Zero is empty.
typedef struct Plant {
    ARRAY(Stretch) stretches; // the first is the root, which has no length
    ARRAY(Leaf) leaves;
    uint32_t seasons;
} Plant;

// The caller frees the plant.
Plant turtle_grow(const Commands *commands, const TurtleHabit *habit);
void plant_free(Plant *plant);

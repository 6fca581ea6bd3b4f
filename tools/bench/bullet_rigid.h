// Bullet's side of bench_rigid.c.
#pragma once

#include <stddef.h>

typedef enum { TOY_BOX, TOY_BALL, TOY_CAPSULE, TOY_CYLINDER, TOY_ROCK, TOY_KINDS } ToyKind;
enum { ROCK_CORNERS = 12 };

// Each fits a cube of side 1, and weighs 1 kg. A capsule or cylinder has this radius.
#define TOY_RADIUS 0.3
#define TOY_FRICTION 0.5

typedef struct Toy {
    ToyKind kind;
    double position[3], rotation[4]; // the second is a quaternion, w last
    double speed;
} Toy;

// Toys on the plane y = 0, and between four walls this far from the origin unless that is 0.
typedef struct Playpen {
    Toy *toys;
    size_t count;
    double walls;
    float rock[ROCK_CORNERS][3];
} Playpen;

// Simulates with Bullet's default solver and no sleeping, and moves the toys. `clock` is called before the
// first tick and after the last; returns the difference.
#ifdef __cplusplus
extern "C"
#endif
    double
    bullet_play(Playpen *pen, double step, int ticks, double (*clock)(void));

// A square of Bullet's cloth that hangs from its top edge.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BulletCloth BulletCloth;

// `iterations` of the solver run in each step.
BulletCloth *bullet_cloth_create(int points_across, double size, double mass, double damping, double step,
                                 int iterations, bool bending);
void bullet_cloth_step(BulletCloth *cloth);
// The mean height of its bottom edge; the top one is at 0.
double bullet_cloth_hem(const BulletCloth *cloth);
void bullet_cloth_destroy(BulletCloth *cloth);

#ifdef __cplusplus
}
#endif

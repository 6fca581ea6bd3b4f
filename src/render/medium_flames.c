// Fire lights the scene through point lights with a radius, one for each part of it. Scattered rays do not
// find those, so paths that light sampling competes with pass through flames without gathering their glow.
#include "geom/gas.h"
#include "render/medium.h"

// Light from a flame fades by the square of the distance plus this share of the square of its radius, which
// bounds it within the flame.
static const double SOFTENING = 0.25;

void medium_add_flames(Snapshot *snapshot) {
    for (size_t i = 0; snapshot->traits & TRAIT_TURBID && i < snapshot->appearances.count; i++) {
        const Gas *gas = snapshot->appearances.items[i].geometry->gas;
        if (!gas)
            continue;
        const Affine place = affine_from_float(&snapshot->world.instances.items[i].world_from_local);
        for (const GasFlame *flame = gas->flames; flame < gas->flames + gas->flame_count; flame++) {
            const Vec3 center = affine_point(&place, flame->center);
            const Light light = {.strength = vec3_to_float(flame->intensity),
                                 .kind = LIGHT_point,
                                 .a = vec3_to_float(center),
                                 .size = (float)flame->radius,
                                 .b = {(float)(SOFTENING * flame->radius * flame->radius), 0, 1}};
            light_set_push_nearby(&snapshot->lights, light, bounds_around(center, vec3_all(flame->radius)), 1,
                                  vec3_all(1));
        }
    }
}

#include "geom/gas.h"

#include "base/memory.h"
#include "math/color.h"

enum { FINEST_FLAME = 4 }; // in spacings

Gas *gas_create(Vec3 origin, double spacing, const int size[3]) {
    size_t points = 1, bricks = 1;
    int counts[3];
    for (int axis = 0; axis < 3; axis++) {
        counts[axis] = (size[axis] + GAS_BRICK - 2) / GAS_BRICK;
        points *= (size_t)size[axis];
        bricks *= (size_t)counts[axis];
    }
    Gas *gas = memory_zeroed(1, sizeof *gas + points * (sizeof(GasPoint) + sizeof(GasDrift)) +
                                    2 * bricks * sizeof(GasBrick));
    *gas = (Gas){origin, spacing, {size[0], size[1], size[2]}, {counts[0], counts[1], counts[2]}};
    gas->points = (GasPoint *)(gas + 1);
    gas->bricks = (GasBrick *)(gas->points + points);
    gas->swept_bricks = gas->bricks + bricks;
    gas->drifts = (GasDrift *)(gas->swept_bricks + bricks);
    gas->last = (vto_float((Ints){size[0], size[1], size[2], 1}) - 1) * (1 - 0x1p-22F);
    return gas;
}

static GasBrick survey_brick(const Gas *gas, int left, int bottom, int back) {
    GasBrick brick = {0};
    for (int z = back; z <= back + GAS_BRICK && z < gas->size[2]; z++)
        for (int y = bottom; y <= bottom + GAS_BRICK && y < gas->size[1]; y++)
            for (int x = left; x <= left + GAS_BRICK && x < gas->size[0]; x++) {
                const GasPoint point = gas->points[gas_index(gas, x, y, z)];
                brick.densest = point.density > brick.densest ? point.density : brick.densest;
                brick.glows |= point.shade > 0;
            }
    return brick;
}

static void sweep_bricks(Gas *gas) {
    const int *counts = gas->brick_counts;
    for (int at = 0; at < counts[0] * counts[1] * counts[2]; at++)
        for (int i = 0; i < 27; i++) {
            const int x = at % counts[0] + i % 3 - 1, y = at / counts[0] % counts[1] + i / 3 % 3 - 1,
                      z = at / counts[0] / counts[1] + i / 9 - 1;
            if (x < 0 || y < 0 || z < 0 || x >= counts[0] || y >= counts[1] || z >= counts[2])
                continue;
            const GasBrick other = gas->bricks[(z * counts[1] + y) * counts[0] + x];
            GasBrick *swept = &gas->swept_bricks[at];
            *swept = (GasBrick){fmaxf(swept->densest, other.densest), swept->glows || other.glows};
        }
}

// The glow of one cube of the grid.
typedef struct Ember {
    int corner[3];
    Vec3 intensity, moment;
    double weight, square_moment;
} Ember;

typedef ARRAY(Ember) Embers;

// Brightness is steep in the temperature, so it is summed between the points, as rays meet it.
static Ember gather_ember(const Gas *gas, int left, int bottom, int back) {
    Ember ember = {{left, bottom, back}};
    for (int i = 0; i < 8 * FINEST_FLAME * FINEST_FLAME * FINEST_FLAME; i++) {
        const int side = 2 * FINEST_FLAME, x = i % side, y = i / side % side, z = i / side / side;
        const Vec3 place = {left + 0.25 + 0.5 * x, bottom + 0.25 + 0.5 * y, back + 0.25 + 0.5 * z};
        const Vec3 glow = gas_glow(gas, gas_at(gas, place, 0).shade);
        const double weight = color_luminance(glow);
        ember.intensity = vec3_add_scaled(ember.intensity, glow, 1.0 / 8);
        ember.moment = vec3_add_scaled(ember.moment, place, weight);
        ember.square_moment += weight * vec3_dot(place, place);
        ember.weight += weight;
    }
    return ember;
}

// Joins the embers that share a cube of this side. Fails if that leaves too many.
static bool join_embers(const Embers *embers, int side, Ember joined[GAS_MOST_FLAMES], int *count) {
    *count = 0;
    for (const Ember *ember = embers->items; ember < embers->items + embers->count; ember++) {
        const int x = ember->corner[0] / side, y = ember->corner[1] / side, z = ember->corner[2] / side;
        Ember *sum = joined;
        while (sum < joined + *count && (sum->corner[0] != x || sum->corner[1] != y || sum->corner[2] != z))
            sum++;
        if (sum == joined + GAS_MOST_FLAMES)
            return false;
        if (sum == joined + *count)
            joined[(*count)++] = (Ember){{x, y, z}};
        sum->intensity = vec3_add(sum->intensity, ember->intensity);
        sum->moment = vec3_add(sum->moment, ember->moment);
        sum->square_moment += ember->square_moment;
        sum->weight += ember->weight;
    }
    return true;
}

static void make_flames(Gas *gas, const Embers *embers, double lighting) {
    Ember joined[GAS_MOST_FLAMES] = {0};
    int side = FINEST_FLAME;
    while (embers->count && !join_embers(embers, side, joined, &gas->flame_count))
        side *= 2;
    for (int i = 0; i < gas->flame_count; i++) {
        const Ember *sum = &joined[i];
        const Vec3 center = vec3_scale(sum->moment, 1 / sum->weight);
        // A disc that spreads as widely as the glow does, seen from one side.
        const double variance = sum->square_moment / sum->weight - vec3_dot(center, center);
        gas->flames[i] =
            (GasFlame){vec3_add_scaled(gas->origin, center, gas->spacing),
                       vec3_scale(sum->intensity, lighting * gas->spacing * gas->spacing * gas->spacing),
                       gas->spacing * sqrt(scalar_max(variance * 4 / 3, 1))};
    }
}

void gas_finish(Gas *gas, double lighting) {
    Embers embers = {0};
    GasBrick *brick = gas->bricks;
    for (int z = 0; z < gas->size[2] - 1; z += GAS_BRICK)
        for (int y = 0; y < gas->size[1] - 1; y += GAS_BRICK)
            for (int x = 0; x < gas->size[0] - 1; x += GAS_BRICK, brick++) {
                *brick = survey_brick(gas, x, y, z);
                for (int i = 0; brick->glows && i < 8; i++) {
                    const Ember ember = gather_ember(gas, x + i % 2 * FINEST_FLAME,
                                                     y + i / 2 % 2 * FINEST_FLAME, z + i / 4 * FINEST_FLAME);
                    if (ember.weight > 0)
                        ARRAY_PUSH(embers, ember);
                }
            }
    sweep_bricks(gas);
    make_flames(gas, &embers, lighting);
    free(embers.items);
}

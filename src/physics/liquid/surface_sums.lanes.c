// The surface's sums over particles. Each lane is a point, and the particles are added in one order, so the
// result does not depend on the width of a vector.
#include "physics/liquid/surface.h"

#include "math/lanes_vec.h"

// With this many particles in the 27 bins round it, of 287 at rest, a particle is deep in the liquid.
enum { DEEP_CROWD = 245 };
// A particle with less density than this counts for more, so that drops and sheets keep their volume.
static const float SPARSE = 0.7F;
// Behind a wall, the density fades to nothing between these depths.
static const float FADE_START = 0.5F, FADE_END = 1.1F;
static const float PER_REACH_SQUARED = 1 / (SURFACE_REACH * SURFACE_REACH);

LANES_INLINE Floats cube_if_positive(Floats values) {
    const Floats rest = vmax(values, vsplat(0));
    return rest * rest * rest;
}

// The share of the kernel round a point that lies before a wall, whose distance over SURFACE_REACH is from -1
// to 1.
LANES_INLINE Floats open_share(Floats t) {
    const Floats square = t * t;
    return 0.5F +
           315.0F / 256 * t *
               (1 + square * (-4.0F / 3 + square * (1.2F + square * (-4.0F / 7 + square * (1.0F / 9)))));
}

// Lanes past the count repeat the last point.
LANES_INLINE Floats3 load_points(const Float3 *points, size_t count) {
    float columns[3][LANES];
    for (size_t lane = 0; lane < LANES; lane++) {
        const Float3 point = points[lane < count ? lane : count - 1];
        columns[0][lane] = point.x, columns[1][lane] = point.y, columns[2][lane] = point.z;
    }
    return (Floats3){vload(columns[0]), vload(columns[1]), vload(columns[2])};
}

static void weigh_some(Cloud *cloud, const Vicinity *vicinity, size_t first, size_t count) {
    const uint32_t *starts = cloud->bins.starts.items;
    const Floats3 points = load_points(cloud->positions + first, count);
    Floats sums = {0};
    for (int row = 0; row < 9; row++)
        for (uint32_t i = starts[vicinity->rows[row].first], end = starts[vicinity->rows[row].end]; i < end;
             i++) {
            const Floats3 away = v3_sub(points, v3_splat(cloud->positions[i]));
            sums += cube_if_positive(1 - v3_dot(away, away) * PER_REACH_SQUARED);
        }
    for (size_t lane = 0; lane < count; lane++) {
        const Wall *walls = wall_list(&cloud->walls, first + lane);
        float open = SURFACE_INTEGRAL;
        for (int k = 0; k < cloud->walls.counts.items[first + lane]; k++)
            open *= open_share(vclamp(vsplat(walls[k].distance / SURFACE_REACH), 0, 1))[0];
        cloud->densities[first + lane] = sums[lane] / open;
    }
}

void LANES_NAME(surface_weigh)(Cloud *cloud, size_t first_bin, size_t end_bin) {
    const uint32_t *starts = cloud->bins.starts.items;
    Vicinity vicinity = {0};
    for (size_t bin = first_bin; bin < end_bin; bin++) {
        bins_look_round(&cloud->bins, cloud->bins.cells.items[bin], &vicinity);
        uint32_t crowd = 0;
        for (int row = 0; row < 9; row++)
            crowd += starts[vicinity.rows[row].end] - starts[vicinity.rows[row].first];
        for (size_t i = starts[bin], end = starts[bin + 1]; i < end; i += crowd < DEEP_CROWD ? LANES : 1) {
            if (crowd < DEEP_CROWD)
                weigh_some(cloud, &vicinity, i, end - i < LANES ? end - i : LANES);
            else
                cloud->densities[i] = 1;
        }
    }
}

// What multiplies a particle's kernel at nodes with these distances from one of its walls.
LANES_INLINE Floats wall_factor(Floats distance) {
    const Floats t = vclamp(distance * (1 / SURFACE_REACH), -FADE_END / SURFACE_REACH, 1);
    return vclamp((distance + FADE_END) * (1 / (FADE_END - FADE_START)), 0, 1) / open_share(t);
}

// The nodes along one axis that a particle reaches.
typedef struct NodeRun {
    int first, last;
} NodeRun;

LANES_INLINE NodeRun nodes_round(float at) {
    return (NodeRun){(int)float_clamp((at - SURFACE_REACH) * (1 / SURFACE_STEP) + 1, 0, BRICK_SIDE),
                     (int)float_clamp((at + SURFACE_REACH) * (1 / SURFACE_STEP), 0, BRICK_SIDE - 1)};
}

LANES_INLINE void splat(Float3 at, float weight, const Wall *walls, int wall_count, float *values) {
    const NodeRun rows = nodes_round(at.y), layers = nodes_round(at.z);
    for (int node = rows.first * BRICK_SIDE / LANES * LANES; node < (rows.last + 1) * BRICK_SIDE;
         node += LANES) {
        const Ints nodes = vlane_numbers() + node, row = nodes >> 3;
        const Floats dx = vto_float(nodes & 7) * SURFACE_STEP - at.x,
                     dy = vto_float(row) * SURFACE_STEP - at.y;
        // A wide vector holds a further row, where rounding might leave a trace.
        const Floats flat =
            vkeep((row >= rows.first) & (row <= rows.last), 1 - (dx * dx + dy * dy) * PER_REACH_SQUARED);
        for (int z = layers.first; z <= layers.last; z++) {
            const float dz = (float)z * SURFACE_STEP - at.z;
            Floats value = cube_if_positive(flat - dz * dz * PER_REACH_SQUARED) * weight;
            for (const Wall *wall = walls; wall < walls + wall_count; wall++)
                value *= wall_factor(wall->distance + wall->normal.z * dz + wall->normal.y * dy +
                                     wall->normal.x * dx);
            float *sums = values + (size_t)z * BRICK_AREA + node;
            vstore(sums, vload(sums) + value);
        }
    }
}

void LANES_NAME(surface_sample)(const Cloud *cloud, Crowd crowd, Float3 corner, float values[BRICK_NODES]) {
    for (int i = 0; i < BRICK_NODES; i += LANES)
        vstore(values + i, vsplat(-0.5F));
    for (const uint32_t *member = crowd.members; member < crowd.members + crowd.count; member++) {
        const Float3 at = f3_sub(cloud->positions[*member], corner);
        const float weight = float_max(SPARSE / cloud->densities[*member], 1) * (1 / SURFACE_INTEGRAL);
        const int wall_count = cloud->walls.counts.items[*member];
        if (wall_count)
            splat(at, weight, wall_list(&cloud->walls, *member), wall_count, values);
        else
            splat(at, weight, NULL, 0, values);
    }
}

void LANES_NAME(surface_feel)(const Cloud *cloud, Crowd crowd, const Float3 *points, size_t count,
                              Feeling *feelings) {
    for (size_t first = 0; first < count; first += LANES) {
        const Floats3 point = load_points(points + first, count - first);
        Floats3 velocity = {{0}}, outward = {{0}};
        Floats weights = vsplat(1e-12F), density = {0}, most = {0};
        Ints nearest = vsplat_int(-1);
        for (const uint32_t *member = crowd.members; member < crowd.members + crowd.count; member++) {
            const Floats3 away = v3_sub(point, v3_splat(cloud->positions[*member]));
            const Floats rest = 1 - v3_dot(away, away) * PER_REACH_SQUARED, weight = cube_if_positive(rest);
            velocity = v3_add_scaled(velocity, v3_splat(cloud->velocities[*member]), weight);
            outward = v3_add_scaled(outward, away, weight);
            weights += weight, density += weight * cloud->densities[*member];
            nearest = vselect_int(rest > most, vsplat_int((int32_t)*member), nearest);
            most = vmax(rest, most);
        }
        velocity = v3_scale(velocity, 1 / weights), outward = v3_scale(outward, 1 / weights);
        density /= weights;
        for (unsigned lane = 0; lane < LANES && first + lane < count; lane++)
            feelings[first + lane] =
                (Feeling){v3_lane(velocity, lane), v3_lane(outward, lane), density[lane], nearest[lane]};
    }
}

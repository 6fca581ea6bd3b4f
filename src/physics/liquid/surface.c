// Draws a liquid: finds its net, sinks the wetted parts into the walls, and smooths the rest.
#include "physics/liquid/surface.h"

enum { BINS_PER_TASK = 256 };
// In spacings: how far the surface reaches into a thick wall and into the tank.
static const float OVERLAP = 0.2F, TANK_OVERLAP = 0.05F;
static const float WETTING_REACH = 1;
// That of a ball with a particle's volume.
static const float DROP_RADIUS = 0.62F;

typedef struct Drawing {
    const Liquid *liquid;
    double share;        // of the span
    Surroundings around; // at the end of the tick
    ColliderList *near;  // for each worker
    Cloud cloud;
    Float3 *final_positions;
    Net net;
    Grain *grains;
    Float3 *velocities;
} Drawing;

// Walls are found at the end of the tick, and go back to the moment with their particles.
static void fill_cloud(void *context, size_t task, int worker) {
    Drawing *drawing = context;
    Cloud *cloud = &drawing->cloud;
    const size_t first = task * DROPS_PER_TASK, end = liquid_task_end(task, cloud->count);
    const double tick_end = liquid_share(drawing->liquid, 1);
    for (size_t i = first; i < end; i++) {
        const Drop *drop = &drawing->liquid->drops.items[cloud->bins.order.items[i]];
        cloud->positions[i] = drop_position(drop, drawing->share);
        cloud->velocities[i] = drop_velocity(drop, drawing->share);
        drawing->final_positions[i] = drop_position(drop, tick_end);
    }
    wall_lists_find(&cloud->walls, &drawing->around, drawing->final_positions, first, end,
                    &drawing->near[worker]);
}

static void find_densities(void *context, size_t task, int worker) {
    (void)worker;
    static SurfaceWeigh *const VERSIONS[] = ISA_VERSIONS(surface_weigh);
    Cloud *cloud = context;
    const size_t end = (task + 1) * BINS_PER_TASK, count = cloud->bins.cells.count;
    VERSIONS[cloud->isa](cloud, task * BINS_PER_TASK, end < count ? end : count);
}

static void make_cloud(Drawing *drawing, Pool *pool) {
    const size_t count = drawing->liquid->drops.count;
    Cloud *cloud = &drawing->cloud;
    *cloud = (Cloud){count,
                     .positions = memory_resize(NULL, count, sizeof(Float3)),
                     .velocities = memory_resize(NULL, count, sizeof(Float3)),
                     .densities = memory_resize(NULL, count, sizeof(float)),
                     .pool = pool,
                     .isa = drawing->liquid->isa};
    drawing->final_positions = memory_resize(NULL, count, sizeof(Float3));
    wall_lists_reserve(&cloud->walls, count);
    for (size_t i = 0; i < count; i++)
        cloud->positions[i] = drop_position(&drawing->liquid->drops.items[i], drawing->share);
    bins_build(&cloud->bins, cloud->positions, count, SURFACE_REACH);
    pool_for(pool, liquid_tasks(count), fill_cloud, drawing);
    pool_for(pool, (cloud->bins.cells.count + BINS_PER_TASK - 1) / BINS_PER_TASK, find_densities, cloud);
}

// Replaces a particle's wall by the plane that is nearest to a point, and returns how far the surface may go
// into it: not past its middle, and not through a sheet at all.
static float fit_wall(const Drawing *drawing, Wall *wall, Float3 point) {
    if (wall->collider == TANK_WALL)
        return TANK_OVERLAP;
    const Space *space = &drawing->liquid->space;
    const Collider *collider = &drawing->around.colliders->items[wall->collider];
    Touch touch, inner;
    if (!collider_nearest(collider,
                          space_to_world(space, f3_add_scaled(point, wall->normal, 0.3F - wall->distance)), 1,
                          WALL_REACH * space->spacing, &touch))
        return OVERLAP;
    if (f3_dot(vec3_to_float(touch.normal), wall->normal) > 0.5F) {
        wall->normal = vec3_to_float(touch.normal);
        wall->distance = f3_dot(wall->normal, f3_sub(point, space_point(space, touch.point)));
    }
    if (collider->kind == COLLIDER_MESH && !collider->shell->closed)
        return -0.01F;
    float overlap = OVERLAP;
    for (int tries = 0; tries < 5; tries++, overlap /= 2) {
        const double depth = overlap * space->spacing;
        if (!collider_nearest(collider, vec3_add_scaled(touch.point, touch.normal, -depth), 1, 0.8 * depth,
                              &inner) ||
            inner.distance < -0.8 * depth)
            break;
    }
    return overlap;
}

// Deeper points stay deeper, so that no triangle folds over. Where the bulk faces a wall from nearby it is
// taken to wet it, since the particles only sample the liquid. `facing` is zero elsewhere.
static bool bury(const Drawing *drawing, uint32_t particle, Float3 facing, Float3 *position) {
    const Cloud *cloud = &drawing->cloud;
    const Float3 ahead = f3_sub(drawing->final_positions[particle], cloud->positions[particle]);
    bool buried = false;
    for (int k = 0; k < cloud->walls.counts.items[particle]; k++) {
        Wall wall = wall_list(&cloud->walls, particle)[k];
        walls_follow(&wall, 1, f3_sub(*position, cloud->positions[particle]));
        const float reach = f3_dot(facing, wall.normal) < -0.7F ? WETTING_REACH : 0;
        const float overlap =
            wall.distance < reach + 0.2F ? fit_wall(drawing, &wall, f3_add(*position, ahead)) : 0;
        if (wall.distance >= reach)
            continue;
        const float share = (wall.distance - reach) / (wall.distance - reach - 0.2F);
        *position = f3_add_scaled(*position, wall.normal,
                                  -wall.distance - overlap * (overlap > 0 ? share : 2 - share));
        buried = true;
    }
    return buried;
}

static void place_vertices(void *context, size_t task, int worker) {
    (void)worker;
    Drawing *drawing = context;
    const Cloud *cloud = &drawing->cloud;
    // A ripple one spacing long travels about this fast.
    const float ripple = (float)(0.5 * sqrt(drawing->liquid->gravity)) + 1e-6F;
    for (size_t i = task * DROPS_PER_TASK, end = liquid_task_end(task, drawing->net.vertex_count); i < end;
         i++) {
        const Feeling *feeling = &drawing->net.vertices[i].feeling;
        Float3 *position = &drawing->net.positions[i];
        drawing->velocities[i] = f3_scale(feeling->velocity, (float)drawing->liquid->space.spacing);
        drawing->grains[i] = (Grain){float_clamp((feeling->density - 0.35F) * (1 / 0.3F), 0, 1),
                                     float_clamp(1.5F - sqrtf(f3_squared(feeling->velocity)) / ripple, 0, 1)};
        if (feeling->nearest < 0)
            continue;
        // A lone drop is too small for the lattice, and would tremble as it crossed it.
        const Float3 center = cloud->positions[feeling->nearest];
        const float alone = float_min((0.2F - cloud->densities[feeling->nearest]) * (1 / 0.04F), 1);
        if (alone > 0)
            *position =
                f3_lerp(*position,
                        f3_add_scaled(center, f3_normalize(f3_sub(*position, center)), DROP_RADIUS), alone);
        drawing->grains[i].buried =
            cloud->walls.counts.items[feeling->nearest] &&
            bury(drawing, (uint32_t)feeling->nearest,
                 f3_scale(f3_normalize(feeling->outward), feeling->density > 0.55F), position);
    }
}

static int buried_corners(const Drawing *drawing, const Triangle *triangle) {
    const uint32_t *corners = triangle->corners;
    return drawing->grains[corners[0]].buried + drawing->grains[corners[1]].buried +
           drawing->grains[corners[2]].buried;
}

// A vertex at the waterline gets a copy for its buried triangles, so that the crease stays sharp.
static void split_waterline(Drawing *drawing) {
    Net *net = &drawing->net;
    Triangle *end = net->triangles + net->triangle_count;
    uint32_t *copies = memory_zeroed(net->vertex_count, sizeof *copies);
    for (const Triangle *one = net->triangles; one < end; one++)
        for (int k = buried_corners(drawing, one) % 3 ? 0 : 3; k < 3; k++)
            copies[one->corners[k]] = drawing->grains[one->corners[k]].buried;
    size_t count = net->vertex_count;
    for (size_t i = 0; i < net->vertex_count; i++)
        copies[i] = copies[i] ? (uint32_t)count++ : (uint32_t)i;
    net->positions = memory_resize(net->positions, count, sizeof(Float3));
    drawing->velocities = memory_resize(drawing->velocities, count, sizeof(Float3));
    for (size_t i = 0; i < net->vertex_count; i++) {
        net->positions[copies[i]] = net->positions[i];
        drawing->velocities[copies[i]] = drawing->velocities[i];
    }
    for (Triangle *one = net->triangles; one < end; one++)
        if (buried_corners(drawing, one) == 3)
            *one = (Triangle){{copies[one->corners[0]], copies[one->corners[1]], copies[one->corners[2]]}};
    net->vertex_count = count;
    free(copies);
}

static void draw_surface(Drawing *drawing, double smoothing, Geometry *geometry) {
    Net *net = &drawing->net;
    *net = surface_net(&drawing->cloud);
    const size_t woven = net->vertex_count;
    drawing->grains = memory_resize(NULL, woven, sizeof(Grain));
    drawing->velocities = memory_resize(NULL, woven, sizeof(Float3));
    pool_for(drawing->cloud.pool, liquid_tasks(woven), place_vertices, drawing);
    split_waterline(drawing);
    Float3 *normals = surface_smooth(net, woven, drawing->grains, smoothing, drawing->cloud.pool);
    for (size_t i = 0; i < net->vertex_count; i++)
        net->positions[i] = vec3_to_float(space_to_world(&drawing->liquid->space, net->positions[i]));
    geometry->velocities = drawing->velocities;
    geometry->mesh = (Mesh){net->positions, normals, .vertex_count = net->vertex_count,
                            .triangles = net->triangles, .triangle_count = net->triangle_count};
}

static void draw_particles(const Liquid *liquid, double share, Geometry *geometry) {
    const size_t count = liquid->drops.count;
    *geometry = (Geometry){GEOMETRY_POINTS,
                           {memory_zeroed(count, sizeof(Float3)), .vertex_count = count},
                           .radius = liquid->space.spacing * WALL_CLEARANCE,
                           .velocities = memory_zeroed(count, sizeof(Float3)),
                           .ids = memory_zeroed(count, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++) {
        const Drop *drop = &liquid->drops.items[i];
        geometry->mesh.positions[i] =
            vec3_to_float(space_to_world(&liquid->space, drop_position(drop, share)));
        geometry->velocities[i] = f3_scale(drop_velocity(drop, share), (float)liquid->space.spacing);
        geometry->ids[i] = drop->id;
    }
}

void liquid_draw(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Liquid *liquid = simulator;
    if (!liquid->drops.count)
        return;
    const LiquidParams *params = moment->values;
    const double share = liquid_share(liquid, moment->share);
    if (params->draw == LIQUID_AS_PARTICLES) {
        draw_particles(liquid, share, geometry);
        return;
    }
    Drawing drawing = {liquid,
                       share,
                       {liquid->space, liquid->colliders, &liquid->tank,
                        tank_sides(&liquid->tank, &liquid->space, 1, false), 1, moment->step},
                       memory_zeroed((size_t)pool_size(moment->pool), sizeof(ColliderList))};
    make_cloud(&drawing, moment->pool);
    draw_surface(&drawing, params->smoothing, geometry);
    for (int i = 0; i < pool_size(moment->pool); i++)
        free((void *)drawing.near[i].items);
    Cloud *cloud = &drawing.cloud;
    bins_free(&cloud->bins);
    wall_lists_free(&cloud->walls);
    void *arrays[] = {cloud->positions,        cloud->velocities,    cloud->densities, drawing.near,
                      drawing.final_positions, drawing.net.vertices, drawing.grains};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

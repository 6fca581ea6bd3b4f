// Draws a liquid: finds its net, sinks the wetted parts into the walls, and smooths the rest.
#include "physics/liquid/surface.h"

enum { POINTS_PER_SEARCH = 64, FLATTENING_ROUNDS = 8, BLURRING_ROUNDS = 6, CALM_BLURRING_ROUNDS = 44 };
// With this many particles in the 27 bins round it, of 287 at rest, a particle is deep in the liquid.
enum { DEEP_CROWD = 245 };
// In spacings: how far the surface reaches into a thick wall and into the tank, and how far smoothing moves
// it.
static const float OVERLAP = 0.2F, TANK_OVERLAP = 0.05F, MOST_FLATTENING = 0.3F;
static const float WETTING_REACH = 1;
// That of a ball with a particle's volume.
static const float DROP_RADIUS = 0.62F;

typedef struct Vertex {
    Float3 start, velocity;
    float bulk;  // from 0 on a drop or a thread to 1 on deep liquid
    float calm;  // from 0 in motion to 1 at rest
    bool buried; // in a wall
} Vertex;

typedef struct Drawing {
    const Liquid *liquid;
    const Moment *moment;
    Surroundings around; // at the end of the tick
    ColliderList *near;  // for each worker
    Cloud cloud;
    Float3 *final_positions;
    Net net;
    Vertex *vertices;
    Float3 *normals, *next;
    int round;
} Drawing;

static void find_walls(void *context, size_t task, int worker) {
    Drawing *drawing = context;
    Cloud *cloud = &drawing->cloud;
    const size_t end = liquid_task_end(task, cloud->count);
    for (size_t first = task * DROPS_PER_TASK; first < end; first += POINTS_PER_SEARCH)
        walls_find(&drawing->around, drawing->final_positions + first,
                   end - first < POINTS_PER_SEARCH ? end - first : POINTS_PER_SEARCH, &drawing->near[worker],
                   cloud->walls + first, cloud->wall_counts + first);
}

// The runs of particles round a point, kept from the last point if it was in the same bin.
typedef struct Vicinity {
    CellKey key;
    BinRun runs[9];
    int count;
} Vicinity;

static void look_round(Vicinity *vicinity, const Cloud *cloud, Float3 point) {
    const CellKey key = bins_key(&cloud->bins, point);
    if (key != vicinity->key)
        vicinity->count = bins_around(&cloud->bins, vicinity->key = key, vicinity->runs);
}

static void find_densities(void *context, size_t task, int worker) {
    (void)worker;
    Cloud *cloud = &((Drawing *)context)->cloud;
    Vicinity vicinity = {0};
    for (size_t i = task * DROPS_PER_TASK; i < liquid_task_end(task, cloud->count); i++) {
        look_round(&vicinity, cloud, cloud->positions[i]);
        uint32_t crowd = 0;
        for (int k = 0; k < vicinity.count; k++)
            crowd += vicinity.runs[k].end - vicinity.runs[k].first;
        cloud->densities[i] = 1;
        if (crowd >= DEEP_CROWD)
            continue;
        float sum = 0;
        for (const BinRun *run = vicinity.runs; run < vicinity.runs + vicinity.count; run++)
            for (uint32_t k = run->first; k < run->end; k++)
                sum += surface_kernel(f3_squared(f3_sub(cloud->positions[k], cloud->positions[i])));
        for (int k = 0; k < cloud->wall_counts[i]; k++) {
            const float t = float_clamp(cloud->walls[i][k].distance / SURFACE_REACH, 0, 1);
            sum /= SURFACE_OPEN_SHARE(t);
        }
        cloud->densities[i] = sum / SURFACE_INTEGRAL;
    }
}

// Walls are found at the end of the tick, and go back to the moment with their particles.
static void make_cloud(Drawing *drawing) {
    const Drop *drops = drawing->liquid->drops.items;
    const size_t count = drawing->liquid->drops.count;
    const double share = drawing->moment->share;
    Cloud *cloud = &drawing->cloud;
    *cloud = (Cloud){count,
                     {0},
                     memory_zeroed(count, sizeof(Float3)),
                     memory_zeroed(count, sizeof(Float3)),
                     memory_zeroed(count, sizeof(float)),
                     memory_aligned(count, sizeof *cloud->walls),
                     memory_zeroed(count, 1),
                     drawing->moment->pool};
    drawing->final_positions = memory_zeroed(count, sizeof(Float3));
    for (size_t i = 0; i < count; i++)
        cloud->positions[i] = drop_position(&drops[i], share);
    bins_build(&cloud->bins, cloud->positions, count, SURFACE_REACH);
    for (size_t i = 0; i < count; i++) {
        const Drop *drop = &drops[cloud->bins.order.items[i]];
        cloud->positions[i] = drop_position(drop, share);
        cloud->velocities[i] = drop_velocity(drop, share);
        drawing->final_positions[i] = drop->position;
    }
    pool_for(cloud->pool, liquid_tasks(count), find_walls, drawing);
    pool_for(cloud->pool, liquid_tasks(count), find_densities, drawing);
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
    for (int k = 0; k < cloud->wall_counts[particle]; k++) {
        Wall wall = cloud->walls[particle][k];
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
    Vicinity vicinity = {0};
    for (size_t i = task * DROPS_PER_TASK; i < liquid_task_end(task, drawing->net.vertex_count); i++) {
        Float3 position = drawing->net.positions[i], velocity = {0}, outward = {0};
        float weights = 1e-12F, density = 0, least = INFINITY;
        uint32_t nearest = 0;
        look_round(&vicinity, cloud, position);
        for (const BinRun *run = vicinity.runs; run < vicinity.runs + vicinity.count; run++)
            for (uint32_t k = run->first; k < run->end; k++) {
                const float squared = f3_squared(f3_sub(cloud->positions[k], position));
                if (squared >= SURFACE_REACH * SURFACE_REACH)
                    continue;
                const float weight = surface_kernel(squared);
                velocity = f3_add_scaled(velocity, cloud->velocities[k], weight);
                outward = f3_add_scaled(outward, f3_sub(position, cloud->positions[k]), weight);
                weights += weight, density += weight * cloud->densities[k];
                if (squared < least)
                    least = squared, nearest = k;
            }
        velocity = f3_scale(velocity, 1 / weights);
        density /= weights;
        // A lone drop is too small for the lattice, and would tremble as it crossed it.
        const Float3 center = cloud->positions[nearest];
        const float alone = isinf(least) ? 0 : float_clamp((0.2F - cloud->densities[nearest]) / 0.04F, 0, 1);
        position = f3_lerp(position,
                           f3_add_scaled(center, f3_normalize(f3_sub(position, center)), DROP_RADIUS), alone);
        const bool buried =
            !isinf(least) &&
            bury(drawing, nearest, f3_scale(f3_normalize(outward), density > 0.55F), &position);
        drawing->net.positions[i] = position;
        drawing->vertices[i] =
            (Vertex){position, velocity, float_clamp((density - 0.35F) / 0.3F, 0, 1),
                     float_clamp(1.5F - sqrtf(f3_squared(velocity)) / ripple, 0, 1), buried};
    }
}

static bool is_buried(const Drawing *drawing, const Triangle *triangle) {
    const uint32_t *corners = triangle->corners;
    return drawing->vertices[corners[0]].buried && drawing->vertices[corners[1]].buried &&
           drawing->vertices[corners[2]].buried;
}

// A vertex at the waterline gets a copy for its buried triangles, so that the crease stays sharp.
static void split_waterline(Drawing *drawing) {
    Net *net = &drawing->net;
    uint32_t *copies = memory_zeroed(net->vertex_count, sizeof *copies);
    for (const Triangle *one = net->triangles.items; one < net->triangles.items + net->triangles.count; one++)
        for (int k = 0; k < 3 && !is_buried(drawing, one); k++)
            copies[one->corners[k]] = drawing->vertices[one->corners[k]].buried;
    size_t count = net->vertex_count;
    for (size_t i = 0; i < net->vertex_count; i++)
        copies[i] = copies[i] ? (uint32_t)count++ : (uint32_t)i;
    net->positions = memory_resize(net->positions, count, sizeof(Float3));
    drawing->vertices = memory_resize(drawing->vertices, count, sizeof(Vertex));
    for (size_t i = 0; i < net->vertex_count; i++) {
        net->positions[copies[i]] = net->positions[i];
        drawing->vertices[copies[i]] = drawing->vertices[i];
    }
    for (Triangle *one = net->triangles.items; one < net->triangles.items + net->triangles.count; one++)
        if (is_buried(drawing, one))
            *one = (Triangle){{copies[one->corners[0]], copies[one->corners[1]], copies[one->corners[2]]}};
    net->vertex_count = count;
    free(copies);
}

static void find_normals(Drawing *drawing) {
    const Net *net = &drawing->net;
    const Mesh mesh = {net->positions, .triangles = net->triangles.items};
    free(drawing->normals);
    drawing->normals = memory_zeroed(net->vertex_count, sizeof(Float3));
    for (size_t i = 0; i < net->triangles.count; i++) {
        const Float3 face = vec3_to_float(mesh_face_vector(&mesh, i));
        for (const uint32_t *corner = mesh.triangles[i].corners; corner < mesh.triangles[i].corners + 3;
             corner++)
            drawing->normals[*corner] = f3_add(drawing->normals[*corner], face);
    }
    for (size_t i = 0; i < net->vertex_count; i++)
        drawing->normals[i] =
            f3_squared(drawing->normals[i]) > 1e-20F ? f3_normalize(drawing->normals[i]) : (Float3){0, 1, 0};
}

// The mean of the values at a vertex's neighbours in the open, or its own.
static Float3 mean_beside(const Drawing *drawing, const Float3 *values, size_t vertex) {
    Float3 sum = {0};
    float count = 0;
    for (int k = 0; k < 6 && drawing->net.beside[vertex][k] != NO_VERTEX; k++)
        if (!drawing->vertices[drawing->net.beside[vertex][k]].buried)
            sum = f3_add(sum, values[drawing->net.beside[vertex][k]]), count++;
    return count > 0 ? f3_scale(sum, 1 / count) : values[vertex];
}

static float round_strength(const Drawing *drawing, const Vertex *vertex, float rounds) {
    const float smoothing = (float)((const LiquidParams *)drawing->moment->values)->smoothing;
    return 0.7F * float_clamp(smoothing * rounds * vertex->bulk - (float)drawing->round, 0, 1);
}

static void flatten(void *context, size_t task, int worker) {
    (void)worker;
    Drawing *drawing = context;
    for (size_t i = task * DROPS_PER_TASK; i < liquid_task_end(task, drawing->net.vertex_count); i++) {
        const Vertex *vertex = &drawing->vertices[i];
        const Float3 position = drawing->net.positions[i], normal = drawing->normals[i];
        const float strength =
            vertex->buried
                ? 0
                : round_strength(drawing, vertex, FLATTENING_ROUNDS * (0.5F + 0.5F * vertex->calm));
        const float rise =
            strength > 0
                ? strength * f3_dot(normal, f3_sub(mean_beside(drawing, drawing->net.positions, i), position))
                : 0;
        drawing->next[i] =
            f3_add(vertex->start,
                   f3_limit(f3_sub(f3_add_scaled(position, normal, rise), vertex->start), MOST_FLATTENING));
    }
}

// The waterline takes the normals of the open surface beside it.
static void blur(void *context, size_t task, int worker) {
    (void)worker;
    Drawing *drawing = context;
    for (size_t i = task * DROPS_PER_TASK; i < liquid_task_end(task, drawing->net.vertex_count); i++) {
        const Vertex *vertex = &drawing->vertices[i];
        const float strength =
            round_strength(drawing, vertex, BLURRING_ROUNDS + CALM_BLURRING_ROUNDS * vertex->calm);
        const Float3 own = drawing->normals[i];
        const Float3 mixed =
            strength > 0 ? f3_lerp(own, mean_beside(drawing, drawing->normals, i), strength) : own;
        drawing->next[i] = f3_squared(mixed) > 0.1F ? f3_normalize(mixed) : own;
    }
}

// Runs rounds that each replace the first `count` of the values.
static void smooth(Drawing *drawing, PoolTask *task, Float3 *values, size_t count, int rounds) {
    const size_t all = drawing->net.vertex_count;
    drawing->net.vertex_count = count;
    for (drawing->round = 0;
         drawing->round < rounds * ((const LiquidParams *)drawing->moment->values)->smoothing;
         drawing->round++) {
        pool_for(drawing->cloud.pool, liquid_tasks(count), task, drawing);
        for (size_t i = 0; i < count; i++)
            values[i] = drawing->next[i];
    }
    drawing->net.vertex_count = all;
}

static void draw_surface(Drawing *drawing, Geometry *geometry) {
    Net *net = &drawing->net;
    *net = surface_net(&drawing->cloud);
    const size_t woven = net->vertex_count;
    drawing->vertices = memory_zeroed(woven, sizeof(Vertex));
    drawing->next = memory_zeroed(woven, sizeof(Float3));
    pool_for(drawing->cloud.pool, liquid_tasks(woven), place_vertices, drawing);
    split_waterline(drawing);
    find_normals(drawing);
    smooth(drawing, blur, drawing->normals, woven, BLURRING_ROUNDS / 2);
    smooth(drawing, flatten, net->positions, woven, FLATTENING_ROUNDS);
    find_normals(drawing);
    smooth(drawing, blur, drawing->normals, woven, BLURRING_ROUNDS + CALM_BLURRING_ROUNDS);

    const Space *space = &drawing->liquid->space;
    geometry->velocities = memory_zeroed(net->vertex_count, sizeof(Float3));
    for (size_t i = 0; i < net->vertex_count; i++) {
        net->positions[i] = vec3_to_float(space_to_world(space, net->positions[i]));
        geometry->velocities[i] = f3_scale(drawing->vertices[i].velocity, (float)space->spacing);
    }
    geometry->mesh = (Mesh){net->positions, drawing->normals, .vertex_count = net->vertex_count,
                            .triangles = net->triangles.items, .triangle_count = net->triangles.count};
}

static void draw_particles(const Liquid *liquid, const Moment *moment, Geometry *geometry) {
    const size_t count = liquid->drops.count;
    *geometry = (Geometry){GEOMETRY_POINTS,
                           {memory_zeroed(count, sizeof(Float3)), .vertex_count = count},
                           .radius = liquid->space.spacing * WALL_CLEARANCE,
                           .velocities = memory_zeroed(count, sizeof(Float3)),
                           .ids = memory_zeroed(count, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++) {
        const Drop *drop = &liquid->drops.items[i];
        geometry->mesh.positions[i] =
            vec3_to_float(space_to_world(&liquid->space, drop_position(drop, moment->share)));
        geometry->velocities[i] = f3_scale(drop_velocity(drop, moment->share), (float)liquid->space.spacing);
        geometry->ids[i] = drop->id;
    }
}

void liquid_draw(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Liquid *liquid = simulator;
    if (!liquid->drops.count)
        return;
    if (((const LiquidParams *)moment->values)->draw == LIQUID_AS_PARTICLES) {
        draw_particles(liquid, moment, geometry);
        return;
    }
    Drawing drawing = {liquid,
                       moment,
                       {liquid->space, liquid->colliders, &liquid->tank,
                        tank_sides(&liquid->tank, &liquid->space, 1, false), 1, moment->step},
                       memory_zeroed((size_t)pool_size(moment->pool), sizeof(ColliderList))};
    make_cloud(&drawing);
    draw_surface(&drawing, geometry);
    for (int i = 0; i < pool_size(moment->pool); i++)
        free((void *)drawing.near[i].items);
    Cloud *cloud = &drawing.cloud;
    bins_free(&cloud->bins);
    void *arrays[] = {cloud->positions,   cloud->velocities, cloud->densities,        cloud->walls,
                      cloud->wall_counts, drawing.near,      drawing.final_positions, drawing.net.beside,
                      drawing.vertices,   drawing.next};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

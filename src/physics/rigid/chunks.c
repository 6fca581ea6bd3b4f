// A chunk is the part of the surface between some planes. Its hollow is how far its triangles lie below its
// hull. The chunk with the deepest hollow is cut again and again, each time by the best of a few planes.
#include "physics/rigid/chunks.h"

#include "base/hash.h"

#include <assert.h>

enum { SAMPLE_TRIANGLES = 120, ROUGH_VERTICES = 48 };
// As shares of the mesh's diagonal.
static const double SHALLOW = 0.005, ROUNDING = 2e-6, SHEET = 0.002;

typedef struct Shard {
    Vec3 corners[3], normal;
} Shard;

typedef ARRAY(Shard) Shards;

typedef struct Chunk {
    Shards shards;
    double depth; // of its hollow
    size_t deepest;
} Chunk;

typedef struct Cutter {
    bool closed;
    double diagonal;
    PointList points;
    Walls walls;
} Cutter;

static Vec3 middle_of(const Shard *shard) {
    return vec3_scale(vec3_add(vec3_add(shard->corners[0], shard->corners[1]), shard->corners[2]), 1.0 / 3);
}

static double area_of(const Shard *shard) {
    const Vec3 *c = shard->corners;
    return vec3_length(vec3_cross(vec3_sub(c[1], c[0]), vec3_sub(c[2], c[0]))) / 2;
}

// About six shards share each corner, and hulls take most of the time. So it skips those seen lately.
static void list_corners(const Shards *shards, PointList *points) {
    enum { REMEMBERED = 4096 };
    uint32_t places[REMEMBERED] = {0}; // by hash, from 1
    points->count = 0;
    for (size_t i = 0; i < shards->count; i++) {
        for (int k = 0; k < 3; k++) {
            const Float3 point = vec3_to_float(shards->items[i].corners[k]);
            uint32_t *place = &places[hash_bytes(&point, sizeof point) % REMEMBERED];
            const Float3 *seen = *place ? &points->items[*place - 1] : NULL;
            if (seen && float3_equal(*seen, point))
                continue;
            ARRAY_PUSH(*points, point);
            *place = (uint32_t)points->count;
        }
    }
}

// How far the hull is along the shard's normal. The nearest wall limits that, since a sliver that lies in
// the hull's surface may face any way.
static double depth_of(const Cutter *cutter, const Shard *shard) {
    const Vec3 middle = middle_of(shard);
    double nearest = INFINITY, ahead = INFINITY, behind = INFINITY;
    for (const Wall *wall = cutter->walls.items; wall < cutter->walls.items + cutter->walls.count; wall++) {
        const double below = wall->offset - vec3_dot(wall->normal, middle),
                     facing = vec3_dot(wall->normal, shard->normal);
        if (facing > 0 && below < ahead * facing)
            ahead = below / facing;
        if (!cutter->closed && facing < 0 && below < -behind * facing)
            behind = -below / facing;
        nearest = facing != 0 || below != 0 ? scalar_min(nearest, below) : nearest;
    }
    return scalar_max(cutter->closed ? scalar_min(ahead, 16 * nearest) : scalar_max(ahead, behind) / 2, 0);
}

static void measure(Cutter *cutter, Chunk *chunk) {
    chunk->depth = 0;
    list_corners(&chunk->shards, &cutter->points);
    if (!polytope_thin_out(&cutter->points, ROUGH_VERTICES) ||
        !polytope_walls(&cutter->points, &cutter->walls))
        return;
    for (size_t i = 0; i < chunk->shards.count; i++) {
        const double depth = depth_of(cutter, &chunk->shards.items[i]);
        if (depth > chunk->depth && isfinite(depth))
            chunk->depth = depth, chunk->deepest = i;
    }
}

// The volume between the shards and their hull, roughly.
static double hollow_of(Cutter *cutter, const Shards *shards) {
    list_corners(shards, &cutter->points);
    double hollow = 0;
    if (polytope_walls(&cutter->points, &cutter->walls))
        for (size_t i = 0; i < shards->count; i++)
            hollow += area_of(&shards->items[i]) *
                      scalar_min(depth_of(cutter, &shards->items[i]), cutter->diagonal);
    return hollow;
}

static void split_shard(const Shard *shard, const double heights[3], Shards halves[2]) {
    for (int side = 0; side < 2; side++) {
        Vec3 kept[4];
        int count = 0;
        for (int k = 0; k < 3; k++) {
            const int next = (k + 1) % 3;
            if (side ? heights[k] >= 0 : heights[k] <= 0)
                kept[count++] = shard->corners[k];
            if (heights[k] * heights[next] < 0)
                kept[count++] = vec3_lerp(shard->corners[k], shard->corners[next],
                                          heights[k] / (heights[k] - heights[next]));
        }
        for (int k = 2; k < count; k++)
            ARRAY_PUSH(halves[side], (Shard){{kept[0], kept[k - 1], kept[k]}, shard->normal});
    }
}

// Takes every `stride`th shard. One that lies in the plane goes with the solid behind it.
static bool split(const Cutter *cutter, const Shards *shards, size_t stride, Vec3 normal, Vec3 through,
                  Shards halves[2]) {
    halves[0].count = halves[1].count = 0;
    for (size_t i = 0; i < shards->count; i += stride) {
        const Shard *shard = &shards->items[i];
        double heights[3];
        for (int k = 0; k < 3; k++) {
            heights[k] = vec3_dot(vec3_sub(shard->corners[k], through), normal);
            heights[k] = fabs(heights[k]) > 10 * ROUNDING * cutter->diagonal ? heights[k] : 0;
        }
        if (heights[0] == 0 && heights[1] == 0 && heights[2] == 0)
            ARRAY_PUSH(halves[vec3_dot(shard->normal, normal) < 0], *shard);
        else
            split_shard(shard, heights, halves);
    }
    return halves[0].count && halves[1].count;
}

// Tries the plane of the deepest shard, planes across it, and those that halve the bounds.
static bool cut(Cutter *cutter, const Chunk *chunk, Shards halves[2]) {
    assert(chunk->shards.items);
    const Shard *deepest = &chunk->shards.items[chunk->deepest];
    list_corners(&chunk->shards, &cutter->points);
    const Vec3 center = bounds_center(polytope_point_bounds(&cutter->points));
    const size_t stride = (chunk->shards.count / SAMPLE_TRIANGLES) | 1;
    double least = INFINITY;
    Vec3 best_normal = deepest->normal, best_point = center;
    for (int k = 0; k < 7; k++) {
        const Vec3 through = k < 4 ? middle_of(deepest) : center;
        const Vec3 normal = k == 0  ? deepest->normal
                            : k < 4 ? vec3_normalize(vec3_cross(deepest->normal, vec3_unit_axis(k - 1)))
                                    : vec3_unit_axis(k - 4);
        if (vec3_length(normal) == 0 || !split(cutter, &chunk->shards, stride, normal, through, halves))
            continue;
        const double hollow = hollow_of(cutter, &halves[0]) + hollow_of(cutter, &halves[1]);
        if (hollow < least)
            least = hollow, best_normal = normal, best_point = through;
    }
    return split(cutter, &chunk->shards, 1, best_normal, best_point, halves);
}

static void add_hull(const Cutter *cutter, const Shards *shards, int most, Chunks *chunks) {
    assert(shards->items && shards->count);
    PointList points = {0};
    list_corners(shards, &points);
    // Every chunk has some thickness, behind its surface.
    size_t largest = 0;
    for (size_t i = 1; i < shards->count; i++)
        largest = area_of(&shards->items[i]) > area_of(&shards->items[largest]) ? i : largest;
    if (!polytope_thin_out(&points, most)) {
        list_corners(shards, &points);
        const Vec3 inward = vec3_scale(shards->items[largest].normal, -SHEET * cutter->diagonal);
        for (size_t i = 0, count = points.count; i < count; i++) {
            const Float3 behind = vec3_to_float(vec3_add(vec3_from_float(points.items[i]), inward));
            ARRAY_PUSH(points, behind);
        }
        if (!polytope_thin_out(&points, most)) {
            free(points.items);
            return;
        }
    }
    ARRAY_PUSH(chunks->hulls, points);
}

static Chunk whole_mesh(const Mesh *mesh) {
    Chunk chunk = {0};
    const double sign = mesh_volume(mesh) < 0 ? -1 : 1;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const Vec3 normal = vec3_scale(vec3_normalize(mesh_face_vector(mesh, i)), sign);
        if (vec3_length(normal) > 0)
            ARRAY_PUSH(
                chunk.shards,
                (Shard){{mesh_corner(mesh, i, 0), mesh_corner(mesh, i, 1), mesh_corner(mesh, i, 2)}, normal});
    }
    return chunk;
}

static double hull_volume(const Cutter *cutter) {
    assert(cutter->points.items);
    const Vec3 inside = vec3_from_float(cutter->points.items[0]);
    double volume = 0;
    for (const Wall *wall = cutter->walls.items; wall < cutter->walls.items + cutter->walls.count; wall++)
        volume += wall->area * (wall->offset - vec3_dot(wall->normal, inside)) / 3;
    return volume;
}

static int cut_deepest(Cutter *cutter, Chunk *pending, int most) {
    int count = 1;
    measure(cutter, pending);
    while (count < most) {
        Chunk *worst = pending;
        for (Chunk *other = pending + 1; other < pending + count; other++)
            worst = other->depth > worst->depth ? other : worst;
        if (worst->depth < SHALLOW * cutter->diagonal)
            break;
        Shards halves[2] = {0};
        if (!cut(cutter, worst, halves)) {
            worst->depth = 0;
            free(halves[0].items);
            free(halves[1].items);
            continue;
        }
        free(worst->shards.items);
        worst->shards = halves[0];
        pending[count].shards = halves[1];
        measure(cutter, worst);
        measure(cutter, &pending[count++]);
    }
    return count;
}

Chunks chunks_cut(const Mesh *mesh, bool closed, int most) {
    Chunks chunks = {0};
    Chunk pending[CHUNKS_MAX] = {whole_mesh(mesh)};
    Cutter cutter = {.closed = closed};
    list_corners(&pending[0].shards, &cutter.points);
    cutter.diagonal = vec3_length(bounds_size(polytope_point_bounds(&cutter.points)));
    int count = 1;
    if (polytope_walls(&cutter.points, &cutter.walls)) {
        chunks.convex = closed && fabs(mesh_volume(mesh)) > 0.9999 * hull_volume(&cutter);
        count = chunks.convex ? 1 : cut_deepest(&cutter, pending, most);
        const int vertices = count == 1 ? POLYTOPE_MAX_VERTICES : count < 8 ? 96 : ROUGH_VERTICES;
        for (int i = 0; i < count; i++)
            add_hull(&cutter, &pending[i].shards, vertices, &chunks);
    }
    for (int i = 0; i < count; i++)
        free(pending[i].shards.items);
    free(cutter.points.items);
    free(cutter.walls.items);
    return chunks;
}

void chunks_free(Chunks *chunks) {
    for (size_t i = 0; i < chunks->hulls.count; i++)
        free(chunks->hulls.items[i].items);
    free(chunks->hulls.items);
}
